//! Instructions and their operands.

use super::alias::{self, Form};
use super::{Expr, Name};
use crate::error::{Problem, Result, invalid, shown};
use phasefuzz_isa::{Csr, Format, Inst, Kind, Op, Operand, Reg, RegClass, Rounding};

/// A machine instruction, or a pseudo-instruction that may stand for several.
#[derive(Clone, Debug, PartialEq)]
pub enum Instruction<'a> {
    /// One instruction, complete.
    Plain(Inst),
    /// One instruction whose `imm` is yet to come from an expression.
    Symbolic(Inst, Modifier, Expr<Name<'a>>),
    /// `li`
    LoadImmediate(Reg, Expr<Name<'a>>),
    /// `auipc` into this instruction's `rs1`, then the instruction, so that `imm(rs1)` is the
    /// target: `la`, `call`, `tail`, `jump`, or a load or store that names a symbol.
    PcRelative(Inst, Expr<Name<'a>>),
}

/// How an immediate follows from an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    /// It is the value.
    Value,
    /// It is the distance to the value: the target of a branch or `jal`.
    Distance,
    /// `%hi`
    High,
    /// `%lo`
    Low,
    /// `%pcrel_hi`
    PcRelativeHigh,
    /// `%got_pcrel_hi`: as `%pcrel_hi` of a word that holds the value.
    GotHigh,
    /// `%pcrel_lo`, whose operand is the label of the matching `auipc`.
    PcRelativeLow,
}

type Reference<'a> = (Modifier, Expr<Name<'a>>);

impl<'a> Instruction<'a> {
    pub(super) fn parse(mnemonic: &str, operands: &[&'a [u8]]) -> Result<Self> {
        let (op, ordering) = machine_op(mnemonic).unzip();
        let mut first_problem = None;
        let own_forms = op.into_iter().flat_map(|op| own_forms(op, ordering.unwrap_or(0)));
        let forms = own_forms.chain(alias::forms(mnemonic).iter().copied());
        if let Some(sequence) = Self::sequence(mnemonic, op, operands)? {
            return Ok(sequence);
        }
        for form in forms.clone().filter(|form| form.operands.len() == operands.len()) {
            match fill(form, operands) {
                Ok((inst, reference)) => return Self::single(inst, reference),
                Err(problem) => first_problem = first_problem.or(Some(problem)),
            }
        }
        let usual_count =
            forms.map(|form| form.operands.len()).next().or(sequence_operands(mnemonic));
        Err(first_problem.unwrap_or_else(|| match usual_count {
            Some(1) => invalid!("`{mnemonic}` takes 1 operand, not {}", operands.len()),
            Some(count) => invalid!("`{mnemonic}` takes {count} operands, not {}", operands.len()),
            None if mnemonic.starts_with("c.") => {
                Problem::Unsupported("writing compressed instructions by name".into())
            }
            None => Problem::UnknownInstruction(shown(mnemonic.as_bytes())),
        }))
    }

    fn single(inst: Inst, reference: Option<Reference<'a>>) -> Result<Self> {
        Ok(match reference {
            None => Self::Plain(inst),
            Some((Modifier::Value, Expr::Number(value))) => {
                Self::Plain(Inst { imm: check_immediate(inst.op, value)?, ..inst })
            }
            Some((modifier, value)) => Self::Symbolic(inst, modifier, value),
        })
    }

    /// The pseudo-instructions that stand for more than one instruction.
    fn sequence(mnemonic: &str, op: Option<Op>, operands: &[&'a [u8]]) -> Result<Option<Self>> {
        let integer = |operand| register(operand, RegClass::Int);
        let jump = |link, scratch| Inst::immediate(Op::Jalr, link, scratch, 0);
        let (second, target) = match (mnemonic, op, operands) {
            ("li", _, &[rd, value]) => {
                return Ok(Some(Self::LoadImmediate(integer(rd)?, constant_operand(value)?)));
            }
            ("la" | "lla" | "lga", _, &[rd, target]) => {
                (Inst::unary(Op::Addi, integer(rd)?, integer(rd)?), target)
            }
            ("call", _, &[target]) => (jump(Reg::RA, Reg::RA), target),
            ("call", _, &[link, target]) => (jump(integer(link)?, Reg::T1), target),
            ("tail", _, &[target]) => (jump(Reg::ZERO, Reg::T1), target),
            ("jump", _, &[target, scratch]) => (jump(Reg::ZERO, integer(scratch)?), target),
            ("la.tls.ie" | "la.tls.gd", ..) => return Err(thread_local()),
            (_, Some(op), &[rd, target])
                if op.kind() == Kind::Load
                    && op.rd_class() == Some(RegClass::Int)
                    && split_base(target).is_none() =>
            {
                (Inst::unary(op, integer(rd)?, integer(rd)?), target)
            }
            (_, Some(op), &[value, target, scratch])
                if matches!(op.kind(), Kind::Load | Kind::Store) =>
            {
                let form = Form {
                    inst: Inst::new(op),
                    operands: &op.format().operands()[..1],
                    same_sources: false,
                };
                (Inst { rs1: integer(scratch)?, ..fill(form, &[value])?.0 }, target)
            }
            _ => return Ok(None),
        };
        Ok(Some(match target_operand(target)? {
            Expr::Number(_) if second.op == Op::Addi => {
                Self::LoadImmediate(second.rd, Expr::parse(target)?)
            }
            Expr::Number(_) if second.op != Op::Jalr => return Err(expected_address(target)),
            target => Self::PcRelative(second, target),
        }))
    }
}

fn sequence_operands(mnemonic: &str) -> Option<usize> {
    match mnemonic {
        "call" | "tail" => Some(1),
        "li" | "la" | "lla" | "lga" | "jump" => Some(2),
        _ => None,
    }
}

/// The operation with this mnemonic, and the `imm` that any suffix for memory ordering gives it.
fn machine_op(mnemonic: &str) -> Option<(Op, i32)> {
    if let Some(op) = Op::from_mnemonic(mnemonic) {
        return Some((op, 0));
    }
    let (stem, suffix) = mnemonic.rsplit_once('.')?;
    let ordering = ["rl", "aq", "aqrl"].iter().position(|&known| known == suffix)? as i32 + 1;
    Some((Op::from_mnemonic(stem).filter(|op| op.kind() == Kind::Atomic)?, ordering))
}

/// The forms that the instruction table gives: without any rounding mode, and then with it.
fn own_forms(op: Op, imm: i32) -> impl Iterator<Item = Form> + Clone {
    let operands = op.format().operands();
    let counts = operands.len() - usize::from(op.format().is_rounded())..=operands.len();
    let inst = Inst { imm, ..Inst::new(op) };
    counts.map(move |count| Form { inst, operands: &operands[..count], same_sources: false })
}

fn fill<'a>(form: Form, operands: &[&'a [u8]]) -> Result<(Inst, Option<Reference<'a>>)> {
    let mut inst = form.inst;
    let mut reference = None;
    let [rs1, rs2, rs3] = inst.op.source_classes();
    let register = |text, class: Option<RegClass>| register(text, class.unwrap_or(RegClass::Int));
    for (&operand, &text) in form.operands.iter().zip(operands) {
        match operand {
            Operand::Rd => inst.rd = register(text, inst.op.rd_class())?,
            Operand::Rs1 => inst.rs1 = register(text, rs1)?,
            Operand::Rs2 => inst.rs2 = register(text, rs2)?,
            Operand::Rs3 => inst.rs3 = register(text, rs3)?,
            Operand::Imm => reference = Some(immediate(text, inst.op)?),
            Operand::Target => reference = Some((Modifier::Distance, target_operand(text)?)),
            Operand::Address => {
                let (offset, base) = split_base(text).ok_or_else(|| expected_address(text))?;
                inst.rs1 = register(base, rs1)?;
                reference = (!offset.is_empty()).then(|| immediate(offset, inst.op)).transpose()?;
            }
            Operand::Base => match split_base(text) {
                Some((b"" | b"0", base)) => inst.rs1 = register(base, rs1)?,
                _ => return Err(invalid!("expected `(register)`, found `{}`", shown(text))),
            },
            Operand::Rounding => {
                let mode = Rounding::from_name(ascii(text));
                inst.rounding =
                    mode.ok_or_else(|| invalid!("`{}` is not a rounding mode", shown(text)))?;
            }
            Operand::Csr => match Csr::from_name(ascii(text)) {
                Some(csr) => inst.imm = csr as i32,
                None => inst.imm = small_number(text, 0xfff, "a control register of user mode")?,
            },
            Operand::CsrValue => {
                inst.rs1 = Reg::new(RegClass::Int, small_number(text, 31, "a value")? as u32)
            }
            Operand::Predecessors => inst.imm |= fence_set(text)? << 4,
            Operand::Successors => inst.imm |= fence_set(text)?,
        }
    }
    if form.same_sources {
        inst.rs2 = inst.rs1;
    }
    Ok((inst, reference))
}

/// `text` as a string, to be looked up among names that are all ASCII.
fn ascii(text: &[u8]) -> &str {
    str::from_utf8(text).unwrap_or_default()
}

fn register(text: &[u8], class: RegClass) -> Result<Reg> {
    let kind = |class| if class == RegClass::Int { "an integer" } else { "a floating-point" };
    match Reg::from_name(ascii(text)) {
        Some(register) if register.class() == class => Ok(register),
        Some(other) => Err(invalid!(
            "expected {} register, but `{}` is {} one",
            kind(class),
            shown(text),
            kind(other.class())
        )),
        None => Err(invalid!("expected {} register, found `{}`", kind(class), shown(text))),
    }
}

/// Cuts `offset(register)` in two.
fn split_base(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let unclosed = text.strip_suffix(b")")?;
    let open = unclosed.iter().rposition(|&byte| byte == b'(')?;
    let (offset, base) = (unclosed[..open].trim_ascii(), unclosed[open + 1..].trim_ascii());
    // After a number it can only be meant as a register, and is reported as a bad one.
    (offset.last().is_some_and(u8::is_ascii_digit) || Reg::from_name(ascii(base)).is_some())
        .then_some((offset, base))
}

fn expected_address(text: &[u8]) -> Problem {
    invalid!("expected `offset(register)`, found `{}`", shown(text))
}

fn thread_local() -> Problem {
    Problem::Unsupported("thread-local storage".into())
}

/// A place to go to or to reach, which may be named like a register.
fn target_operand(text: &[u8]) -> Result<Expr<Name<'_>>> {
    Expr::parse(text.strip_suffix(b"@plt").unwrap_or(text))
}

fn constant_operand(text: &[u8]) -> Result<Expr<Name<'_>>> {
    match Reg::from_name(ascii(text)) {
        Some(_) => Err(invalid!("expected an immediate, but `{}` is a register", shown(text))),
        None => Expr::parse(text),
    }
}

fn immediate(text: &[u8], op: Op) -> Result<Reference<'_>> {
    let Some(modified) = text.strip_prefix(b"%") else {
        return Ok((Modifier::Value, constant_operand(text)?));
    };
    let (name, operand) = super::split_word(modified);
    let takes_low = matches!(op.format(), Format::Immediate | Format::Load | Format::Store);
    let (modifier, fits) = match name {
        "hi" => (Modifier::High, op == Op::Lui),
        "pcrel_hi" => (Modifier::PcRelativeHigh, op == Op::Auipc),
        "got_pcrel_hi" => (Modifier::GotHigh, op == Op::Auipc),
        "lo" => (Modifier::Low, takes_low),
        "pcrel_lo" => (Modifier::PcRelativeLow, takes_low),
        _ if name.starts_with("tprel") || name.starts_with("tls") => return Err(thread_local()),
        _ => return Err(invalid!("unknown modifier `%{}`", shown(name.as_bytes()))),
    };
    if !fits {
        return Err(invalid!("`{op}` cannot take `%{name}`"));
    }
    Ok((modifier, Expr::parse(operand)?))
}

/// `value` as the `imm` of `op`, if it can be.
pub(crate) fn check_immediate(op: Op, value: i64) -> Result<i32> {
    let (least, most) = op.format().imm_range().into_inner();
    match op.format() {
        _ if op.accepts_imm(value) => Ok(value as i32),
        Format::Branch | Format::Jump if value % 2 != 0 => {
            Err(invalid!("the target of `{op}` is at an odd address"))
        }
        Format::Branch | Format::Jump => Err(invalid!(
            "the target is {value} bytes away, but `{op}` reaches from {least} to {most}"
        )),
        _ => Err(invalid!("the immediate {value} is out of range: `{op}` takes {least} to {most}")),
    }
}

fn small_number(text: &[u8], most: i64, what: &str) -> Result<i32> {
    match Expr::parse(text) {
        Ok(Expr::Number(value)) if (0..=most).contains(&value) => Ok(value as i32),
        _ => Err(invalid!("expected {what} from 0 to {most}, found `{}`", shown(text))),
    }
}

fn fence_set(text: &[u8]) -> Result<i32> {
    let mut rest = text.strip_prefix(b"0").unwrap_or(text);
    let mut set = 0;
    for letter in b"iorw" {
        let present = rest.first() == Some(letter);
        set = set << 1 | i32::from(present);
        rest = &rest[present.into()..];
    }
    if text.is_empty() || !rest.is_empty() {
        return Err(invalid!("expected letters of `iorw`, found `{}`", shown(text)));
    }
    Ok(set)
}
