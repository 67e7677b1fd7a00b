//! Typed expressions. An [`Expr`] yields a value; a [`Place`] designates an object.

use super::{Block, FunctionId, GlobalId, Initializer, LocalId};
use crate::Loc;
use crate::types::{BitField, TypeId};

/// An expression that yields a scalar, a struct or union, or nothing.
#[derive(Clone, Debug)]
pub struct Expr {
    /// What it does.
    pub kind: ExprKind,
    /// A scalar type, a complete record type or `void`.
    pub ty: TypeId,
    /// The syntax that it came from.
    pub loc: Loc,
}

/// What an [`Expr`] does. A *condition* is any scalar, and holds if it is not zero.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum ExprKind {
    /// A constant of an integer type, sign-extended if that is signed and zero-extended if not.
    Int(i64),
    /// A `float` or `double` constant, exact in its type.
    Float(f64),
    /// The value in a place, with the place's type.
    Load(Box<Place>),
    /// `&place`. The place may be `*null`, or the element one past the end of an array.
    AddressOf(Box<Place>),
    /// The address of the first element of an array.
    Decay(Box<Place>),
    /// The address of a function.
    Function(FunctionId),
    /// Converts between any two scalar types, but never between a pointer and a floating type.
    /// An implicit conversion has the `loc` of its operand.
    Convert { operand: Box<Expr>, implicit: bool },
    /// Evaluates an expression of any type for its effects. The type is `void`.
    Discard(Box<Expr>),
    /// See [`UnaryOp`].
    Unary(UnaryOp, Box<Expr>),
    /// Arithmetic in this expression's type, which is at least as wide as `int`. Both operands have
    /// that type, except that a shift count has any promoted integer type.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// Compares two pointers, or two numbers of one promoted type. The type is `int`.
    Compare(CompareOp, Box<Expr>, Box<Expr>),
    /// Combines two conditions, evaluating the second only if needed. The type is `int`.
    Logical(LogicalOp, Box<Expr>, Box<Expr>),
    /// Moves a pointer by `index * scale` bytes. The index is a 64-bit integer of either
    /// signedness. Subtraction has a negative scale.
    PointerAdd { pointer: Box<Expr>, index: Box<Expr>, scale: i64 },
    /// The distance in bytes between two pointers, divided by `scale`. The type is `long`.
    PointerDiff { left: Box<Expr>, right: Box<Expr>, scale: u64 },
    /// Stores a value of the place's type, and yields what a bit-field would keep of it.
    Assign(Box<Place>, Box<Expr>),
    /// A compound assignment, `++` or `--`.
    Update(Box<Update>),
    /// `condition ? then : otherwise`. Both arms have this expression's type.
    Conditional { condition: Box<Expr>, then: Box<Expr>, otherwise: Box<Expr> },
    /// Evaluates the first operand, of any type, and then yields the second.
    Comma(Box<Expr>, Box<Expr>),
    /// A call.
    Call(Box<Call>),
    /// A statement expression: runs the block, then evaluates the result while the block's locals
    /// still live. A jump may leave it, but none enters it.
    Block { block: Box<Block>, result: Option<Box<Expr>> },
    /// A `va_list`, which is a `void *`, at this function's first unnamed argument.
    VaStart,
    /// Takes an argument of this expression's type from the `va_list` in a place, and advances it.
    VaArg(Box<Place>),
    /// `__builtin_unreachable()`: evaluating it is undefined. The type is `void`.
    Unreachable,
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `-`, on an operand of the result's type.
    Negate,
    /// `~`, on an operand of the result's type.
    Complement,
    /// `!`, on a condition. The result is an `int`.
    Not,
}

/// An arithmetic operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
}

/// A comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum CompareOp {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// A short-circuit operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LogicalOp {
    /// `&&`.
    And,
    /// `||`.
    Or,
}

/// Loads from a place, converts to `computation`, applies `op`, converts back and stores.
///
/// The load, the operation and the store are one step: the place's address and the operand are
/// evaluated first, calls included (C11 6.5.16.2).
#[derive(Clone, Debug)]
pub struct Update {
    /// A scalar place, whose address is evaluated once.
    pub place: Place,
    /// The operation.
    pub op: UpdateOp,
    /// The right operand, typed as in [`ExprKind::Binary`] or [`ExprKind::PointerAdd`].
    pub operand: Expr,
    /// The type in which `op` works.
    pub computation: TypeId,
    /// Whether the result is the old value, rather than what the place holds afterwards.
    pub postfix: bool,
}

/// The operation of an [`Update`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpdateOp {
    /// As [`ExprKind::Binary`].
    Binary(BinaryOp),
    /// As [`ExprKind::PointerAdd`].
    PointerAdd {
        /// Bytes for each unit of the operand.
        scale: i64,
    },
}

/// A call. The result has the type of the [`Expr`] that holds it.
#[derive(Clone, Debug)]
pub struct Call {
    /// What is called.
    pub callee: Callee,
    /// The function type as the caller sees it, which may differ from the definition's.
    pub ty: TypeId,
    /// The arguments, converted or promoted to the types in which they travel.
    pub args: Vec<Expr>,
    /// How many of them travel as named arguments; the rest match a `...`.
    pub named: usize,
}

/// The target of a [`Call`].
#[derive(Clone, Debug)]
pub enum Callee {
    /// A function by name.
    Direct(FunctionId),
    /// A pointer to a function.
    Indirect(Expr),
}

/// An expression that designates an object.
#[derive(Clone, Debug)]
pub struct Place {
    /// How the object is found.
    pub kind: PlaceKind,
    /// Any object type. For a bit-field it is the declared type.
    pub ty: TypeId,
    /// Whether accesses are volatile.
    pub volatile: bool,
    /// The alignment that the address is sure to have. Packing makes it less than the type's.
    pub align: u32,
    /// The syntax that it came from.
    pub loc: Loc,
}

impl Place {
    /// Where the bits lie, if this is a bit-field.
    #[inline]
    pub fn bit_field(&self) -> Option<BitField> {
        match self.kind {
            PlaceKind::Field { bits, .. } => bits,
            _ => None,
        }
    }
}

/// How a [`Place`] finds its object.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum PlaceKind {
    /// A parameter or variable.
    Local(LocalId),
    /// A variable or literal with static storage.
    Global(GlobalId),
    /// What a pointer points to. `p[i]` is this around a [`ExprKind::PointerAdd`].
    Deref(Box<Expr>),
    /// Field number `index` of a struct or union, with its `offset` and `bits` repeated.
    Field { base: Box<Place>, index: u32, offset: u64, bits: Option<BitField> },
    /// `array[index]`. The index is a 64-bit integer of either signedness.
    Element { array: Box<Place>, index: Box<Expr> },
    /// Initialises a local each time that it is evaluated, and designates it: a compound literal,
    /// or the temporary that holds `f()` in `f().x`. The enclosing block lists the local.
    Temporary(LocalId, Box<Initializer>),
}
