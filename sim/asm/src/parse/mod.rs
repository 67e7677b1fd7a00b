//! GNU assembly as statements. Pseudo-instructions are resolved and operands are checked here;
//! addresses and the values of symbols are left to the caller.

mod alias;
mod directive;
mod expr;
mod instruction;
mod text;

pub use directive::{Binding, Directive, SectionKind};
pub use expr::{BinaryOp, Expr, Name};
pub(crate) use instruction::check_immediate;
pub use instruction::{Instruction, Modifier};
pub use text::{Text, split_label};
pub(crate) use text::{is_name_byte, split_operands, split_word};

use crate::Problem;

/// What follows the labels of a statement.
#[derive(Clone, Debug, PartialEq)]
pub enum Statement<'a> {
    /// Code.
    Instruction(Instruction<'a>),
    /// Anything else.
    Directive(Directive<'a>),
}

impl<'a> Statement<'a> {
    /// Parses a statement of a [`Text`], once [`split_label`] has taken its labels off.
    pub fn parse(text: &'a [u8]) -> Result<Self, Problem> {
        let (word, rest) = split_word(text);
        if let Some(value) = rest.strip_prefix(b"=") {
            return Ok(Self::Directive(Directive::Set(
                text::name(word.as_bytes())?,
                Expr::parse(value)?,
            )));
        }
        let lowered;
        let word = if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
            lowered = word.to_ascii_lowercase();
            &lowered
        } else {
            word
        };
        match word.as_bytes() {
            [] => Err(crate::error::invalid!("expected a label, an instruction or a directive")),
            [b'.', ..] => Directive::parse(word, rest).map(Self::Directive),
            _ => Instruction::parse(word, &split_operands(rest)).map(Self::Instruction),
        }
    }
}
