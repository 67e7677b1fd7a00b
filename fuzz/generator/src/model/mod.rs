//! The program under construction: a typed tree that is quick to run and to repair.
//!
//! A program is a row of *chapters* that share nothing but the checksum. Each has its own types,
//! globals and functions and its own part of `main`, so a repair reruns one chapter, and the time
//! to make a program grows no faster than its size.

mod expr;
mod stmt;
mod types;

use cranelift_entity::{PrimaryMap, entity_impl};
use phasefuzz_front::syntax::Name;

pub(crate) use self::expr::*;
pub(crate) use self::stmt::*;
pub(crate) use self::types::*;
use crate::Features;

/// A variable or parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VarId(u32);
entity_impl!(VarId);

/// A function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FunctionId(u32);
entity_impl!(FunctionId);

/// What a chapter declares. Running it changes none of this, only its [`Exprs`].
#[derive(Default)]
pub(crate) struct Chapter {
    pub features: Features,
    pub types: Types,
    pub enumerators: Vec<(Name, i32)>,
    pub variables: PrimaryMap<VarId, Variable>,
    pub functions: PrimaryMap<FunctionId, Function>,
    /// The variables at file scope.
    pub globals: Vec<VarId>,
    /// The functions in the order of the file, which puts callees first.
    pub definitions: Vec<FunctionId>,
    /// The labels of each `switch`.
    pub case_labels: Vec<ExprList>,
    /// The bytes of all variables whose home is [`Home::Static`].
    pub static_size: u32,
    /// The chapter's part of `main`.
    pub driver: Body,
}

/// The first static variable of each chapter is the program's checksum.
pub(crate) const CHECKSUM: VarId = VarId(0);

/// A variable or parameter.
pub(crate) struct Variable {
    pub name: Name,
    pub ty: Type,
    pub home: Home,
    pub initializer: Option<ExprId>,
    pub style: Style,
}

/// Where a variable lives while the chapter is rehearsed.
#[derive(Clone, Copy)]
pub(crate) enum Home {
    Static(u32),
    Frame(u32),
}

/// What a declaration says that does not change its values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Plain,
    Static,
    Const,
    Volatile,
    /// `_Alignas(16)`
    Aligned,
    /// The type is `__typeof__` the initialiser.
    Inferred,
    /// There is no declaration: each use prints the string literal that is the variable's name.
    Literal,
}

/// A function other than `main`.
pub(crate) struct Function {
    pub name: Name,
    pub result: Type,
    pub parameters: Vec<VarId>,
    /// How many parameters have names. The rest are locals that `va_arg` fills.
    pub named: usize,
    pub is_static: bool,
    pub is_noinline: bool,
    /// Whether something earlier in the file names this function.
    pub needs_prototype: bool,
    pub body: Body,
}

/// Statements with the frame that their variables need.
#[derive(Default)]
pub(crate) struct Body {
    pub statements: Block,
    pub frame_size: u32,
}
