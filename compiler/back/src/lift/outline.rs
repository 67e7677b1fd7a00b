//! Cuts a file of assembly into functions and the rest, and notes who refers to which label.

use phasefuzz_asm::parse::{
    Binding, Directive, Expr, Instruction, Name, SectionKind, Statement, Text, split_label,
};
use phasefuzz_isa::{Op, Reg};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(PartialEq)]
pub(super) enum Content<'a> {
    Label(&'a str),
    Instruction(Instruction<'a>),
    Directive(Directive<'a>),
    /// A macro or a condition, which may stand for anything.
    Unknown,
}

pub(super) struct Line<'a> {
    text: &'a [u8],
    pub(super) content: Content<'a>,
    pub(super) section: SectionKind,
}

impl Line<'_> {
    /// Whether it is part of a function's code, and goes when that is printed anew.
    pub(super) fn is_code(&self) -> bool {
        let is_about_code = match self.content {
            Content::Directive(ref directive) => matches!(
                directive,
                Directive::Align { .. } | Directive::Location(..) | Directive::Ignored
            ),
            _ => true,
        };
        // These two must stay paired, and one may lie after the function.
        let is_bracket =
            self.text.starts_with(b".cfi_startproc") || self.text.starts_with(b".cfi_endproc");
        self.section == SectionKind::Code && is_about_code && !is_bracket
    }
}

/// The lines from a function's label to its `.size`, or else to the next function.
pub(super) struct SourceFunction<'a> {
    pub(super) name: &'a str,
    pub(super) lines: Vec<Line<'a>>,
}

impl<'a> SourceFunction<'a> {
    pub(super) fn code(&self) -> impl Iterator<Item = &Content<'a>> {
        self.lines.iter().filter(|line| line.is_code()).map(|line| &line.content)
    }

    /// The labels in its code, without its own name.
    pub(super) fn labels(&self) -> impl Iterator<Item = &'a str> {
        self.code().skip(1).filter_map(|content| {
            if let Content::Label(label) = *content { Some(label) } else { None }
        })
    }

    pub(super) fn instructions(&self) -> impl Iterator<Item = &Instruction<'a>> {
        self.code().filter_map(|content| {
            if let Content::Instruction(instruction) = content { Some(instruction) } else { None }
        })
    }

    /// What lies among the code without being part of it, such as a jump table.
    pub(super) fn outside_text(&self) -> String {
        text_of(self.lines.iter().filter(|line| !line.is_code()))
    }
}

pub(super) enum Part<'a> {
    Function(SourceFunction<'a>),
    Other(Vec<Line<'a>>),
}

impl<'a> Part<'a> {
    fn lines(&self) -> &[Line<'a>] {
        match self {
            Part::Function(SourceFunction { lines, .. }) | Part::Other(lines) => lines,
        }
    }

    pub(super) fn text(&self) -> String {
        text_of(self.lines().iter())
    }
}

fn text_of<'a>(lines: impl Iterator<Item = &'a Line<'a>>) -> String {
    let mut text = String::new();
    for line in lines {
        let is_label = matches!(line.content, Content::Label(_));
        text.push_str(if is_label { "" } else { "\t" });
        // Only a string can hold bytes that are not UTF-8, and there an escape means the same.
        for chunk in line.text.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:03o}")));
        }
        text.push_str(if is_label { ":\n" } else { "\n" });
    }
    text
}

/// Who mentions a name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Referrer<'a> {
    Function(&'a str),
    Data,
    /// Debugging information, and `.size`.
    Notes,
    Other,
}

pub(super) struct Outline<'a> {
    pub(super) parts: Vec<Part<'a>>,
    /// Every name that the file defines, in order.
    pub(super) defined: Vec<&'a str>,
    pub(super) referrers: FxHashMap<&'a str, Vec<Referrer<'a>>>,
    /// The definitions that another file may override.
    pub(super) weak: FxHashSet<&'a str>,
    pub(super) has_macros: bool,
    /// If so, any label may be mentioned in a way that is not parsed.
    pub(super) has_debug_information: bool,
}

impl<'a> Outline<'a> {
    pub(super) fn new(text: &'a Text) -> Outline<'a> {
        let lines = lines(text);
        let starts = function_names(&lines);
        let has_macros = lines.iter().any(|line| line.content == Content::Unknown);
        let has_debug_information =
            lines.iter().any(|line| line.content == Content::Directive(Directive::Leb128));
        let mut outline = Outline {
            has_debug_information,
            parts: Vec::new(),
            defined: Vec::new(),
            referrers: FxHashMap::default(),
            weak: FxHashSet::default(),
            has_macros,
        };
        let mut is_open = false;
        for line in lines {
            match line.content {
                Content::Label(name)
                    if line.section == SectionKind::Code && starts.contains(name) =>
                {
                    outline.parts.push(Part::Function(SourceFunction { name, lines: Vec::new() }));
                }
                _ if !is_open => outline.parts.push(Part::Other(Vec::new())),
                _ => {}
            }
            let ends = |function: &SourceFunction| matches!(line.content, Content::Directive(Directive::Size(name, _)) if name == function.name);
            let inside = if let Some(Part::Function(function)) = outline.parts.last() {
                Some(function)
            } else {
                None
            };
            is_open = !inside.is_some_and(ends);
            outline.note_names(&line, inside.map(|function| function.name));
            if let Some(Part::Function(SourceFunction { lines, .. }) | Part::Other(lines)) =
                outline.parts.last_mut()
            {
                lines.push(line);
            }
        }
        outline
    }

    fn note_names(&mut self, line: &Line<'a>, function: Option<&'a str>) {
        let (referrer, expressions) = match &line.content {
            Content::Instruction(
                Instruction::Symbolic(_, _, it)
                | Instruction::LoadImmediate(_, it)
                | Instruction::PcRelative(_, it),
            ) => (function.map_or(Referrer::Other, Referrer::Function), std::slice::from_ref(it)),
            Content::Directive(Directive::Integers(_, values)) => (
                if line.section == SectionKind::Unloaded {
                    Referrer::Notes
                } else {
                    Referrer::Data
                },
                &values[..],
            ),
            Content::Directive(Directive::Size(_, size)) => {
                (Referrer::Notes, std::slice::from_ref(size))
            }
            Content::Directive(Directive::Set(name, value)) => {
                self.defined.push(name);
                (Referrer::Other, std::slice::from_ref(value))
            }
            Content::Label(name) | Content::Directive(Directive::Common { name, .. }) => {
                return self.defined.push(name);
            }
            Content::Directive(Directive::Bind(Binding::Weak, names)) => {
                return self.weak.extend(names);
            }
            _ => return,
        };
        let mut pending: Vec<&Expr<Name>> = expressions.iter().collect();
        while let Some(expression) = pending.pop() {
            match expression {
                Expr::Symbol(Name::Plain(name)) => {
                    self.referrers.entry(name).or_default().push(referrer)
                }
                Expr::Binary(_, operands) => pending.extend(&operands[..]),
                _ => {}
            }
        }
    }

    /// The statements that bear on what the program does.
    fn statements(&self) -> impl Iterator<Item = &Line<'a>> {
        let is_remark = |line: &Line| {
            use Directive::{File, Ignored, Location};
            matches!(line.content, Content::Directive(Ignored | File(..) | Location(..)))
        };
        self.parts.iter().flat_map(Part::lines).filter(move |line| !is_remark(line))
    }

    /// Whether the two files differ only in their spacing and their remarks.
    pub(super) fn has_statements_of(&self, other: &Outline<'a>) -> bool {
        let unspaced = |line: &Line<'a>| line.text.iter().filter(|it| !it.is_ascii_whitespace());
        let (mut ours, mut theirs) = (self.statements(), other.statements());
        let is_next = |line: &Line<'a>| {
            theirs
                .next()
                .is_some_and(|it| it.content == line.content && unspaced(it).eq(unspaced(line)))
        };
        ours.all(is_next) && theirs.next().is_none()
    }

    /// Whether the two files differ only inside the code of their functions.
    pub(super) fn is_alike_but_for_code(&self, other: &Outline<'a>) -> bool {
        fn frame<'a, 'b>(outline: &'b Outline<'a>) -> impl Iterator<Item = &'b Content<'a>> {
            let lines = outline.parts.iter().flat_map(|part| {
                let is_function = matches!(part, Part::Function(_));
                let lines = part.lines().iter().enumerate();
                lines.filter(move |(at, line)| !is_function || *at == 0 || !line.is_code())
            });
            lines.map(|(_, line)| &line.content)
        }
        self.functions().count() == other.functions().count() && frame(self).eq(frame(other))
    }

    pub(super) fn functions(&self) -> impl Iterator<Item = &SourceFunction<'a>> {
        self.parts.iter().filter_map(|part| {
            if let Part::Function(function) = part { Some(function) } else { None }
        })
    }
}

fn lines(text: &Text) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let (mut section, mut previous, mut pushed) =
        (SectionKind::Code, SectionKind::Code, Vec::new());
    for (_, mut statement) in text.statements() {
        while let Some((label, rest)) = split_label(statement) {
            lines.push(Line { text: label.as_bytes(), content: Content::Label(label), section });
            statement = rest;
        }
        let content = match Statement::parse(statement) {
            _ if statement.is_empty() => continue,
            Ok(Statement::Instruction(instruction)) => Content::Instruction(instruction),
            Ok(Statement::Directive(directive)) => Content::Directive(directive),
            Err(_) => Content::Unknown,
        };
        let next = match content {
            Content::Directive(Directive::Section(_, kind)) => Some(kind),
            Content::Directive(Directive::PushSection(_, kind)) => {
                pushed.push(section);
                Some(kind)
            }
            Content::Directive(Directive::PopSection) => pushed.pop(),
            Content::Directive(Directive::PreviousSection) => Some(previous),
            _ => None,
        };
        if let Some(next) = next {
            (previous, section) = (section, next);
        }
        lines.push(Line { text: statement, content, section });
    }
    lines
}

/// The labels that are declared as functions, are global, or are called.
fn function_names<'a>(lines: &[Line<'a>]) -> FxHashSet<&'a str> {
    let mut names = FxHashSet::default();
    for line in lines {
        match &line.content {
            Content::Directive(Directive::Function(name)) => _ = names.insert(*name),
            Content::Directive(Directive::Bind(Binding::Global | Binding::Weak, bound)) => {
                names.extend(bound)
            }
            Content::Instruction(
                Instruction::PcRelative(inst, target) | Instruction::Symbolic(inst, _, target),
            ) => {
                if let (Op::Jal | Op::Jalr, Reg::RA, Expr::Symbol(Name::Plain(name))) =
                    (inst.op, inst.rd, target)
                {
                    names.insert(*name);
                }
            }
            _ => {}
        }
    }
    names
}
