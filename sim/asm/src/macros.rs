//! The directives that repeat or select statements: `.macro`, `.rept`, `.irp` and `.if`.
//!
//! What they produce is attributed to the line that set it off.

use crate::assemble::Assembler;
use crate::error::{Result, invalid};
use crate::parse::{Expr, Statement, is_name_byte, split_label, split_operands, split_word};
use rustc_hash::FxHashMap;
use std::rc::Rc;

const MAX_DEPTH: u32 = 100;
/// The most text that the expansions of one file may produce.
const MAX_EXPANSION: usize = 16 << 20;
const MAX_PARAMETERS: usize = 64;

/// Passes a file's statements on to its assembler, expanding as it goes.
#[derive(Default)]
pub(crate) struct Expander {
    macros: FxHashMap<Box<str>, Rc<Macro>>,
    recording: Option<Recording>,
    conditions: Vec<Condition>,
    depth: u32,
    expanded: usize,
    /// For `\@`.
    invocations: u64,
}

struct Macro {
    /// Each name with its default.
    parameters: Vec<Argument>,
    body: Vec<Vec<u8>>,
}

type Argument = (Box<str>, Vec<u8>);

/// A body whose end is yet to come.
struct Recording {
    purpose: Purpose,
    body: Vec<Vec<u8>>,
    /// How many bodies are open inside it.
    nested: u32,
    line: u32,
}

enum Purpose {
    Define(Box<str>, Vec<Argument>),
    Repeat(i64),
    ForEach(Box<str>, Vec<Vec<u8>>),
}

/// Where an `.if` stands.
#[derive(Clone, Copy, PartialEq)]
enum Condition {
    Taken,
    /// No arm has been taken yet.
    Pending,
    /// No further arm will be.
    Settled,
}

impl Expander {
    pub fn feed(&mut self, statement: &[u8], assembler: &mut Assembler) -> Result<()> {
        if self.recording.is_some() {
            return self.record(statement, assembler);
        }
        let active = self.conditions.last().is_none_or(|&innermost| innermost == Condition::Taken);
        let mut statement = statement;
        while let Some((label, rest)) = split_label(statement) {
            if active {
                assembler.label(label)?;
            }
            statement = rest;
        }
        let (word, rest) = split_word(statement);
        let purpose = match word {
            ".elseif" | ".else" | ".endif" => {
                return self.continue_condition(word, rest, assembler);
            }
            _ if word.starts_with(".if") => {
                let condition =
                    if active { test(word, rest, assembler)? } else { Condition::Settled };
                self.conditions.push(condition);
                return Ok(());
            }
            _ if !active || statement.is_empty() => return Ok(()),
            ".macro" => Purpose::Define(split_word(rest).0.into(), parameters(split_word(rest).1)?),
            ".rept" => Purpose::Repeat(assembler.constant(&Expr::parse(rest)?)?),
            ".irp" => Purpose::ForEach(split_word(rest).0.into(), arguments(split_word(rest).1)),
            ".endm" | ".endr" => return Err(invalid!("`{word}` has nothing to end")),
            _ if let Some(invoked) = self.macros.get(word) => {
                return self.invoke(&invoked.clone(), rest, assembler);
            }
            _ => return assembler.statement(Statement::parse(statement)?),
        };
        self.recording =
            Some(Recording { purpose, body: Vec::new(), nested: 0, line: assembler.line.number });
        Ok(())
    }

    /// Checks that the file has closed what it opened.
    pub fn finish(self) -> Result<()> {
        match self.recording {
            Some(Recording { line, .. }) => {
                Err(invalid!("the body that starts on line {line} has no end"))
            }
            None if self.conditions.is_empty() => Ok(()),
            None => Err(invalid!("an `.endif` is missing")),
        }
    }

    fn continue_condition(
        &mut self,
        word: &str,
        rest: &[u8],
        assembler: &mut Assembler,
    ) -> Result<()> {
        let condition = self.conditions.pop().ok_or_else(|| invalid!("`{word}` has no `.if`"))?;
        self.conditions.push(match (word, condition) {
            (".endif", _) => return Ok(()),
            (".else", Condition::Pending) => Condition::Taken,
            (_, Condition::Pending) => test(".if", rest, assembler)?,
            _ => Condition::Settled,
        });
        Ok(())
    }

    fn record(&mut self, statement: &[u8], assembler: &mut Assembler) -> Result<()> {
        let Some(mut recording) = self.recording.take() else { return Ok(()) };
        let mut unlabelled = statement;
        while let Some((_, rest)) = split_label(unlabelled) {
            unlabelled = rest;
        }
        match split_word(unlabelled).0 {
            ".endm" | ".endr" if recording.nested == 0 => {
                recording.body.push(statement[..statement.len() - unlabelled.len()].into());
                return self.play(recording, assembler);
            }
            ".endm" | ".endr" => recording.nested -= 1,
            ".macro" | ".rept" | ".irp" => recording.nested += 1,
            _ => {}
        }
        recording.body.push(statement.into());
        self.recording = Some(recording);
        Ok(())
    }

    fn play(
        &mut self,
        Recording { purpose, body, line, .. }: Recording,
        assembler: &mut Assembler,
    ) -> Result<()> {
        assembler.line.number = line;
        match purpose {
            Purpose::Define(name, parameters) => {
                self.macros.insert(name, Rc::new(Macro { parameters, body }));
                Ok(())
            }
            Purpose::Repeat(count) => {
                (0..count).try_for_each(|_| self.expand(&body, &[], assembler))
            }
            Purpose::ForEach(name, values) => values
                .into_iter()
                .try_for_each(|value| self.expand(&body, &[(name.clone(), value)], assembler)),
        }
    }

    fn invoke(
        &mut self,
        invoked: &Macro,
        operands: &[u8],
        assembler: &mut Assembler,
    ) -> Result<()> {
        let mut bound = invoked.parameters.clone();
        self.spend(bound.iter().map(|(name, default)| name.len() + default.len()).sum())?;
        for (position, argument) in arguments(operands).into_iter().enumerate() {
            let (index, value) = match split_word(&argument) {
                (name, [b'=', value @ ..])
                    if let Some(index) = bound.iter().position(|known| *known.0 == *name) =>
                {
                    (index, value)
                }
                _ => (position, &*argument),
            };
            let count = bound.len();
            let parameter = bound
                .get_mut(index)
                .ok_or_else(|| invalid!("too many arguments: the macro takes {count}"))?;
            if !value.is_empty() {
                parameter.1 = value.into();
            }
        }
        bound.push(("@".into(), self.invocations.to_string().into()));
        self.invocations += 1;
        self.expand(&invoked.body, &bound, assembler)
    }

    fn expand(
        &mut self,
        body: &[Vec<u8>],
        bound: &[Argument],
        assembler: &mut Assembler,
    ) -> Result<()> {
        if self.depth == MAX_DEPTH {
            return Err(invalid!("macros are nested more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        for statement in body {
            let statement = self.substitute(statement, bound)?;
            self.feed(statement.trim_ascii(), assembler)?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.expanded += bytes;
        if self.expanded > MAX_EXPANSION {
            return Err(invalid!("macros expand to more than {} MiB", MAX_EXPANSION >> 20));
        }
        Ok(())
    }

    /// Replaces each `\name` that is bound, and drops the separator `\()`.
    fn substitute(&mut self, mut text: &[u8], bound: &[Argument]) -> Result<Vec<u8>> {
        // An empty statement costs something too, or a `.rept` of nothing could run for ever.
        self.spend(text.len() + 8)?;
        let mut result = Vec::with_capacity(text.len());
        while let Some(&byte) = text.split_off_first() {
            let length = match (byte, text) {
                (b'\\', [b'@', ..]) => 1,
                (b'\\', [b'(', b')', ..]) if !bound.is_empty() => {
                    text = &text[2..];
                    continue;
                }
                (b'\\', _) => text.iter().take_while(|&&byte| is_name_byte(byte)).count(),
                _ => 0,
            };
            match bound.iter().find(|(name, _)| length > 0 && name.as_bytes() == &text[..length]) {
                Some((_, value)) => {
                    self.spend(value.len())?;
                    result.extend_from_slice(value);
                    text = &text[length..];
                }
                None => result.push(byte),
            }
        }
        Ok(result)
    }
}

fn test(word: &str, operand: &[u8], assembler: &mut Assembler) -> Result<Condition> {
    let mut value = || assembler.constant(&Expr::parse(operand)?);
    let holds = match word {
        ".if" | ".ifne" => value()? != 0,
        ".ifeq" => value()? == 0,
        ".iflt" => value()? < 0,
        ".ifle" => value()? <= 0,
        ".ifgt" => value()? > 0,
        ".ifge" => value()? >= 0,
        ".ifdef" => assembler.is_defined(split_word(operand).0),
        ".ifndef" => !assembler.is_defined(split_word(operand).0),
        ".ifb" => operand.is_empty(),
        ".ifnb" => !operand.is_empty(),
        _ => return Err(crate::Problem::Unsupported(format!("the directive `{word}`"))),
    };
    Ok(if holds { Condition::Taken } else { Condition::Pending })
}

/// Arguments are separated by commas, or by spaces that have no operator beside them.
fn arguments(text: &[u8]) -> Vec<Vec<u8>> {
    let is_operator = |byte: Option<&u8>| byte.is_some_and(|byte| b"+-*/%<>|&^=".contains(byte));
    let mut arguments = Vec::new();
    for operand in split_operands(text.strip_prefix(b",").unwrap_or(text)) {
        if let [b'"', quoted @ .., b'"'] = operand {
            arguments.push(quoted.into());
            continue;
        }
        let mut argument = Vec::new();
        for word in operand.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
            if !argument.is_empty() && !is_operator(argument.last()) && !is_operator(word.first()) {
                arguments.push(std::mem::take(&mut argument));
            }
            argument.extend_from_slice(word);
        }
        arguments.push(argument);
    }
    arguments
}

fn parameters(text: &[u8]) -> Result<Vec<Argument>> {
    let declared = arguments(text);
    if declared.len() > MAX_PARAMETERS {
        return Err(invalid!("a macro takes at most {MAX_PARAMETERS} parameters"));
    }
    let parameter = |declared: &Vec<u8>| match split_word(declared) {
        (name, [b'=', default @ ..]) => Ok((name.into(), default.into())),
        (name, b"" | b":req") => Ok((name.into(), Vec::new())),
        _ => Err(crate::Problem::Unsupported(format!(
            "the parameter `{}`",
            crate::error::shown(declared)
        ))),
    };
    declared.iter().map(parameter).collect()
}
