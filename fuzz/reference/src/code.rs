//! The stack code that functions are translated to.
//!
//! Operations take their operands from a stack and leave their result on it. A call also has
//! numbered *slots*. A scalar whose address is never taken lives in its slot; the slot of any other
//! local owns an object, made when it is first needed. A struct or union on the stack owns an object
//! too. Leaving a block empties its slots, which is all that ends a lifetime.

use phasefuzz_front::Loc;
use phasefuzz_front::typed::{BinaryOp, Call, CompareOp, Initializer, Local, UnaryOp};
use phasefuzz_front::types::{IntType, Scalar, TypeId};

use crate::Undefined;
use crate::memory::Access;
use crate::sequence::Level;
use crate::value::Pointer;

/// A slot of the running call.
pub(crate) type Slot = u32;

/// An index into [`Code::ops`].
pub(crate) type Position = u32;

/// Every function that has been translated.
#[derive(Default)]
pub(crate) struct Code<'p> {
    pub ops: Vec<Op<'p>>,
    /// Where each operation came from.
    pub locs: Vec<Loc>,
    /// The cases of every `switch`, each switch's sorted by value.
    pub cases: Vec<(i64, Position)>,
}

/// A translated function.
#[derive(Clone, Copy)]
pub(crate) struct Routine {
    pub entry: Position,
    /// How many slots a call needs. The arguments arrive in the first ones.
    pub slots: u32,
}

/// One step. Comments show the top of the stack, before and after.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Op<'p> {
    /// `-- number`
    Constant(i64),
    /// `-- address`, of a global or function.
    Address(Pointer),
    /// `-- nothing`, the value of a `void` expression.
    Void,
    /// `value --`
    Drop,
    /// Pushes a copy of the scalar that has this many values above it.
    Pick(u32),
    /// Reverses the order of this many values.
    Reverse(u32),

    /// `-- value`
    Get(Slot),
    /// `value --`
    Set(Slot),
    /// `-- address`, of the object that the slot owns.
    Local(Slot, &'p Local),
    /// Moves the argument in a slot into an object, or makes the object that holds it the parameter.
    Adopt(Slot, &'p Local),
    /// Makes a local's value indeterminate.
    Forget(Slot),
    /// Empties the slots from the first up to the second.
    Clear(Slot, Slot),
    /// `values address --`
    Initialise(&'p Initializer),

    /// `pointer -- pointer`, which must lead to an object of this type and alignment.
    Follow { ty: TypeId, align: u32 },
    /// `address -- address`, this many bytes on.
    Field(u32),
    /// `address index -- address`, where the index must be below `limit`.
    Element { limit: u32, scale: u32 },
    /// `address -- value`
    Load(Access),
    /// `address value --`, or `-- value` if it is kept.
    Store { access: Access, level: Level, keep: bool },
    /// `address -- record`
    LoadRecord(TypeId),
    /// `address record --`, or `-- record` if it is kept.
    StoreRecord { ty: TypeId, level: Level, keep: bool },
    /// `to from --`, for an assignment of one struct or union to another.
    CopyRecord { ty: TypeId, level: Level },

    /// `value -- value`
    Convert { from: Scalar, to: Scalar },
    /// `value -- value`
    Unary(UnaryOp, Scalar),
    /// `left right -- value`
    Integer(BinaryOp, IntType),
    /// `left -- value`, with a constant on the right.
    IntegerWith(BinaryOp, IntType, i64),
    /// `left right -- value`
    Floating(BinaryOp, Scalar),
    /// `left right -- int`
    Compare(CompareOp, Scalar),
    /// `pointer index -- pointer`
    PointerAdd { scale: i64, signed: bool },
    /// `pointer pointer -- long`
    PointerDiff { scale: u64 },

    /// Goes on elsewhere.
    Jump(Position),
    /// `condition --`, and jumps if its truth is `when`.
    Branch { when: bool, to: Position },
    /// `left right --`, and jumps if the truth of the comparison is `when`.
    CompareBranch { op: CompareOp, ty: Scalar, when: bool, to: Position },
    /// `value --`, and jumps if it is among these [`Code::cases`].
    Switch { first: u32, count: u32 },
    /// `[callee] arguments -- result`. If the result is `used`, there must be one.
    Call { call: &'p Call, result: TypeId, used: bool },
    /// `result --`
    Return,
    /// `-- va_list`
    VaStart,
    /// `address -- value`, given the address of a `va_list`.
    VaArg { ty: TypeId, level: Level },
    /// Notes in a slot the work in progress outside a statement expression.
    Mark(Slot),
    /// Abandons the work begun since a [`Op::Mark`], for a jump out of the statement expression.
    Unwind(Slot),
    /// Stops the program.
    Fail(Undefined),

    /// Opens a group of operands that may race.
    OpenGroup { interleaves: bool },
    /// Begins the next operand of the group.
    NextOperand,
    /// Closes the group.
    CloseGroup,
    /// `address value -- address value`: checks that an assignment's operands, the open group, did
    /// not write these bits of its target. A compound assignment has no level.
    CheckTarget { shift: u8, width: u32, level: Option<Level> },

    /// Tells the observer that a statement runs.
    ReportStatement,
    /// Tells the observer the value on the stack.
    ReportValue(Scalar),
}
