//! The typed tree: a whole linked program, with nothing left implicit.
//!
//! Whoever walks this tree needs none of C's typing rules. Each conversion, load, decay and pointer
//! scaling is a node, names are ids, and initialisers are flat. Nothing is folded except where C
//! demands a constant. Each node has the [`Loc`] of the syntax that it came from.

mod expr;
mod stmt;

use cranelift_entity::{PrimaryMap, entity_impl};
use smol_str::SmolStr;

pub use expr::{
    BinaryOp, Call, Callee, CompareOp, Expr, ExprKind, LogicalOp, Place, PlaceKind, UnaryOp,
    Update, UpdateOp,
};
pub use stmt::{Block, Case, InitStore, Initializer, Loop, Stmt, StmtKind, Switch};

use crate::Loc;
use crate::types::{Qualifiers, TypeId, Types};

/// A function of a [`Program`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "function");

/// An object of a [`Program`] with static storage.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

/// An object of a [`Body`] with automatic storage.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocalId(u32);
entity_impl!(LocalId, "local");

/// A label, `case` or `default` of a [`Body`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LabelId(u32);
entity_impl!(LabelId, "label");

/// All the files of a program, checked and linked.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Every type.
    pub types: Types,
    /// The functions that are defined or used.
    pub functions: PrimaryMap<FunctionId, Function>,
    /// The objects that are defined or used.
    pub globals: PrimaryMap<GlobalId, Global>,
}

impl Program {
    /// The definition of `main`, if there is one.
    pub fn main(&self) -> Option<FunctionId> {
        let is_main = |function: &Function| {
            function.name == "main"
                && function.linkage == Linkage::External
                && function.body.is_some()
        };
        self.functions.iter().find_map(|(id, function)| is_main(function).then_some(id))
    }
}

/// Whether code outside the program can name a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Linkage {
    /// It cannot.
    Internal,
    /// It can.
    External,
}

/// Something with an address that is known at link time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// An object.
    Global(GlobalId),
    /// A function.
    Function(FunctionId),
}

/// A function.
#[derive(Clone, Debug)]
pub struct Function {
    /// The link name, unique among all functions and globals.
    pub name: SmolStr,
    /// A function type. For a definition it is a prototype that lists the types of
    /// [`Body::params`], however the source wrote it.
    pub ty: TypeId,
    /// Whether outside code can call it.
    pub linkage: Linkage,
    /// Whether it has the `noinline` attribute.
    pub noinline: bool,
    /// None if it is defined elsewhere, as the library's functions are.
    pub body: Option<Body>,
    /// The definition, or else the first use.
    pub loc: Loc,
}

/// The definition of a [`Function`].
#[derive(Clone, Debug)]
pub struct Body {
    /// The locals that receive the arguments. They live for the whole call, and no block lists them.
    pub params: Vec<LocalId>,
    /// Every parameter, variable and temporary.
    pub locals: PrimaryMap<LocalId, Local>,
    /// Labels are numbered from zero up to this.
    pub label_count: usize,
    /// The code. That of `main` ends with a `return 0`; any other may run off its end.
    pub block: Block,
}

/// An object with automatic storage.
#[derive(Clone, Debug)]
pub struct Local {
    /// None for a temporary or compound literal.
    pub name: Option<SmolStr>,
    /// A complete type.
    pub ty: TypeId,
    /// The declared qualifiers.
    pub qualifiers: Qualifiers,
    /// The alignment, which `_Alignas` may have raised, even above the stack's.
    pub align: u64,
    /// The declarator.
    pub loc: Loc,
}

/// An object with static storage: a variable of any scope, or a string or compound literal.
#[derive(Clone, Debug)]
pub struct Global {
    /// The link name, unique among all functions and globals. Those that the checker makes up or
    /// alters contain a dot.
    pub name: SmolStr,
    /// Complete if the object is defined.
    pub ty: TypeId,
    /// The declared qualifiers. A string literal counts as `const`.
    pub qualifiers: Qualifiers,
    /// The alignment in bytes.
    pub align: u64,
    /// Whether outside code can name it.
    pub linkage: Linkage,
    /// Whether it is a string or `const` compound literal, which may share storage with its like.
    pub is_literal: bool,
    /// None if it is defined elsewhere, as `stdout` is.
    pub data: Option<Data>,
    /// The definition, or else the first use.
    pub loc: Loc,
}

impl Global {
    /// Whether the object can lie in read-only memory.
    pub fn is_read_only(&self) -> bool {
        self.qualifiers.is_const && !self.qualifiers.is_volatile
    }
}

/// The initial contents of a [`Global`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Data {
    /// The size in bytes. An initialised flexible array member makes it more than the type's.
    pub size: u64,
    /// The first bytes. The rest are zero, and so are those under a relocation.
    pub bytes: Vec<u8>,
    /// The addresses in it, by rising offset.
    pub relocations: Vec<Relocation>,
}

/// Eight bytes of [`Data`] that hold an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Where the address goes.
    pub offset: u64,
    /// What it points into.
    pub target: Symbol,
    /// How far, in bytes.
    pub addend: i64,
}
