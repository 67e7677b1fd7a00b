//! Expressions, in an arena. One may stand in several places, and a repair changes them all.

use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, entity_impl};
use phasefuzz_front::typed::{BinaryOp, CompareOp, LogicalOp, UnaryOp};
use phasefuzz_front::types::IntType;
use phasefuzz_reference::Number;

use super::{FunctionId, Type, TypeId, VarId};

/// An expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ExprId(u32);
entity_impl!(ExprId);

/// A list of expressions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExprList {
    start: u32,
    pub length: u32,
}

/// An expression and its type in C, but for a bit-field's, which is `int`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub ty: Type,
    pub kind: Kind,
}

/// The forms of expression. Conversions that cannot fail are implicit, as in C.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Constant(Number),
    /// A constant that is not printed as a number.
    Named(Number, Spelling),
    Null,
    Function(FunctionId),
    Var(VarId),
    Field(ExprId, u8),
    /// An index into an array, or from a pointer.
    Element(ExprId, ExprId),
    Deref(ExprId),
    AddressOf(ExprId),
    /// An array as the pointer to its first element.
    Decay(ExprId),
    Unary(UnaryOp, ExprId),
    Binary(Operation),
    Compare(Comparison),
    Logical(LogicalOp, ExprId, ExprId),
    Comma(ExprId, ExprId),
    Conditional(ExprId, ExprId, ExprId),
    /// A condition that is negated, if need be, to give `first` the first time.
    Steered {
        condition: ExprId,
        first: bool,
        negated: bool,
    },
    /// A conversion to the node's type. It is not `spelled` only where C converts anyway.
    Cast {
        operand: ExprId,
        spelled: bool,
    },
    Assign(ExprId, ExprId),
    /// Stores the result of an operation in its left operand.
    Update(Operation, UpdateForm),
    Call(ExprId, ExprList),
    Library(Library, ExprList),
    /// An initialiser list, or a compound literal. What it leaves out is zero.
    Aggregate {
        items: ExprList,
        designated: bool,
    },
    /// `({ T variable = ...; result; })`
    Let(VarId, ExprId),
    /// `_Generic(control, T: chosen, default: other)`, where `T` is the type of `control`.
    Generic {
        control: ExprId,
        chosen: ExprId,
        other: ExprId,
    },
    /// `malloc` or `calloc` of an array. A variable that is never declared stands in for the heap.
    Allocate {
        storage: VarId,
        zeroed: bool,
    },
}

/// How a [`Kind::Named`] constant is printed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Spelling {
    Character,
    Enumerator(u8),
    /// `sizeof` this type.
    SizeOf(TypeId),
}

/// Arithmetic on two numbers, or on a pointer and an integer or pointer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operation {
    pub op: BinaryOp,
    pub left: ExprId,
    pub right: ExprId,
    /// Whether casts make signed arithmetic unsigned.
    pub wraps: bool,
    pub aim: Aim,
}

/// How an operation is adjusted to its operands, the first time that it runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aim {
    None,
    /// The constant on the right of `-` or `^` becomes whatever gives this result, but for rounding.
    LandOn(Number),
    /// The operands change places if the quotient would be zero.
    LargerDividend,
}

/// A comparison.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Comparison {
    pub op: CompareOp,
    pub subject: ExprId,
    pub bound: ExprId,
    /// The first time, `bound` is made to differ from `subject` by this much. It is a constant, or
    /// an operation that is aimed with [`Aim::LandOn`].
    pub tie: Option<i8>,
    /// Whether it is printed with the bound on the left.
    pub mirrored: bool,
}

/// How a [`Kind::Update`] is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UpdateForm {
    /// `a += b`
    Compound,
    /// `a = a + b`
    Expanded,
    Prefix,
    Postfix,
}

/// A function that the program does not define.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Library {
    Memcpy,
    Memmove,
    Memset,
    Strlen,
    Abs,
    Labs,
    Fabs,
    Fabsf,
    Sqrt,
    Sqrtf,
    Free,
    Expect,
    Popcount,
    LeadingZeros,
    SwapBytes,
}

/// The expressions of a chapter.
#[derive(Default)]
pub(crate) struct Exprs {
    nodes: PrimaryMap<ExprId, Node>,
    lists: Vec<ExprId>,
}

impl Exprs {
    /// How many nodes there are.
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    pub fn add(&mut self, ty: impl Into<Type>, kind: Kind) -> ExprId {
        self.nodes.push(Node { ty: ty.into(), kind })
    }

    pub fn add_list(&mut self, items: &[ExprId]) -> ExprList {
        let start = self.lists.len() as u32;
        self.lists.extend_from_slice(items);
        ExprList { start, length: items.len() as u32 }
    }

    pub fn list(&self, list: ExprList) -> &[ExprId] {
        &self.lists[list.start as usize..][..list.length as usize]
    }

    pub fn list_mut(&mut self, list: ExprList) -> &mut [ExprId] {
        &mut self.lists[list.start as usize..][..list.length as usize]
    }

    /// A constant. C has none narrower than `int`.
    pub fn constant(&mut self, value: Number) -> ExprId {
        let value = promoted(value);
        self.add(Type::Number(value.ty()), Kind::Constant(value))
    }

    pub fn int(&mut self, value: impl Into<i128>) -> ExprId {
        self.constant(Number::int(IntType::Int, value.into()))
    }

    pub fn is_constant(&self, expr: ExprId) -> bool {
        matches!(self[expr].kind, Kind::Constant(_) | Kind::Named(..))
    }

    pub fn unary(&mut self, op: UnaryOp, operand: ExprId) -> ExprId {
        let ty = if op == UnaryOp::Not { Type::INT } else { self[operand].ty.promoted() };
        self.add(ty, Kind::Unary(op, operand))
    }

    pub fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        self.aimed(op, left, right, Aim::None)
    }

    pub fn aimed(&mut self, op: BinaryOp, left: ExprId, right: ExprId, aim: Aim) -> ExprId {
        let operation = Operation { op, left, right, wraps: false, aim };
        self.add(self.computation_type(&operation), Kind::Binary(operation))
    }

    pub fn with_int(&mut self, op: BinaryOp, left: ExprId, right: impl Into<i128>) -> ExprId {
        let right = self.int(right);
        self.binary(op, left, right)
    }

    /// The type of an operation's result.
    pub fn computation_type(&self, operation: &Operation) -> Type {
        let (left, right) = (self[operation.left].ty, self[operation.right].ty);
        match (operation.op, right) {
            (BinaryOp::Shl | BinaryOp::Shr, _) => left.promoted(),
            (_, Type::Pointer(..)) => IntType::Long.into(),
            _ => left.common(right),
        }
    }

    pub fn compare(&mut self, op: CompareOp, subject: ExprId, bound: ExprId) -> ExprId {
        let comparison = Comparison { op, subject, bound, tie: None, mirrored: false };
        self.add(Type::INT, Kind::Compare(comparison))
    }

    pub fn logical(&mut self, op: LogicalOp, left: ExprId, right: ExprId) -> ExprId {
        self.add(Type::INT, Kind::Logical(op, left, right))
    }

    pub fn conditional(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        let ty = self[then].ty.common(self[otherwise].ty);
        self.add(ty, Kind::Conditional(condition, then, otherwise))
    }

    pub fn steered(&mut self, condition: ExprId, first: bool) -> ExprId {
        self.add(Type::INT, Kind::Steered { condition, first, negated: false })
    }

    pub fn cast(&mut self, ty: impl Into<Type>, operand: ExprId) -> ExprId {
        self.add(ty, Kind::Cast { operand, spelled: true })
    }

    pub fn assign(&mut self, target: ExprId, value: ExprId) -> ExprId {
        self.add(self[target].ty, Kind::Assign(target, value))
    }

    pub fn update(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        operand: ExprId,
        form: UpdateForm,
    ) -> ExprId {
        let operation =
            Operation { op, left: target, right: operand, wraps: false, aim: Aim::None };
        self.add(self[target].ty, Kind::Update(operation, form))
    }

    pub fn library(&mut self, ty: impl Into<Type>, function: Library, args: &[ExprId]) -> ExprId {
        let args = self.add_list(args);
        self.add(ty, Kind::Library(function, args))
    }
}

impl Index<ExprId> for Exprs {
    type Output = Node;

    fn index(&self, id: ExprId) -> &Node {
        &self.nodes[id]
    }
}

impl IndexMut<ExprId> for Exprs {
    fn index_mut(&mut self, id: ExprId) -> &mut Node {
        &mut self.nodes[id]
    }
}

/// `value` after the integer promotions.
pub(crate) fn promoted(value: Number) -> Number {
    match value {
        Number::Int(ty, bits) => Number::Int(ty.promoted(), bits),
        floating => floating,
    }
}
