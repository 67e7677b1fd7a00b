//! Where arguments and results travel under LP64D (RISC-V psABI, "Procedure Calling Convention").
//!
//! Callers, callees and `va_arg` all ask here, so they cannot disagree.

use phasefuzz_front::types::{Field, RecordKind, Scalar, Type, TypeId, Types};
use smallvec::{SmallVec, smallvec};

use crate::ir::{Class, Passed, Reg, Signature};

/// Argument registers of each class.
pub(super) const REGISTERS: u8 = 8;
/// The bytes of an integer register, and of a stack argument.
pub(super) const XLEN: u64 = 8;
/// The alignment of `sp`.
pub(super) const STACK_ALIGN: u64 = 16;

/// Where up to eight bytes travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    Reg(Reg),
    /// At this offset from the first stack argument.
    Stack(u32),
}

impl Home {
    /// Whatever is not in a float register travels as an integer.
    pub fn class(self) -> Class {
        match self {
            Home::Reg(reg) => reg.class(),
            Home::Stack(_) => Class::Int,
        }
    }
}

/// Some bytes of a value, and where they travel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub offset: u64,
    pub size: u64,
    pub home: Home,
}

/// How one value travels.
#[derive(Clone, Debug)]
pub(super) enum Passing {
    /// A scalar in one piece, or a record in up to two. `void` has none.
    Direct(SmallVec<[Piece; 2]>),
    /// The address of a copy travels instead.
    Indirect(Home),
}

/// How everything travels in one call.
pub(super) struct Convention {
    pub result: Passing,
    pub arguments: Vec<Passing>,
    pub signature: Signature,
    /// Registers skipped to align a pair.
    pub padding: SmallVec<[Reg; 2]>,
}

impl Convention {
    /// The convention for arguments of these types, of which the first `named` match parameters.
    pub fn new(
        types: &Types,
        result: TypeId,
        arguments: impl Iterator<Item = TypeId>,
        named: usize,
    ) -> Convention {
        let mut results = Assigner::new(types);
        let result = results.assign(result, true);
        let mut assigner = Assigner::new(types);
        if let Passing::Indirect(_) = result {
            // The caller passes a buffer as a first argument, and nothing comes back.
            std::mem::swap(&mut results, &mut assigner);
        }
        let arguments = arguments.enumerate().map(|(at, ty)| assigner.assign(ty, at < named));
        let arguments = arguments.collect();
        let signature = Signature {
            arguments: assigner.passed,
            results: results.passed,
            stack_bytes: assigner.stack_bytes,
            variadic: false,
        };
        Convention { result, arguments, signature, padding: assigner.padding }
    }
}

/// Whether the integer convention passes a value of this type by reference.
pub(super) fn is_indirect(types: &Types, ty: TypeId) -> bool {
    types.size(ty) > 2 * XLEN
}

/// Whether a value of this type starts at an even position on the stack or among unnamed arguments.
pub(super) fn is_aligned_pair(types: &Types, ty: TypeId) -> bool {
    types.align(ty) >= STACK_ALIGN && types.size(ty) > 0 && !is_indirect(types, ty)
}

/// Hands out registers and stack, from left to right.
struct Assigner<'a> {
    types: &'a Types,
    passed: Passed,
    stack_bytes: u32,
    padding: SmallVec<[Reg; 2]>,
}

impl Assigner<'_> {
    fn new(types: &Types) -> Assigner<'_> {
        Assigner { types, passed: Passed::default(), stack_bytes: 0, padding: SmallVec::new() }
    }

    fn assign(&mut self, ty: TypeId, named: bool) -> Passing {
        if named && let Some(pieces) = self.with_float_registers(ty) {
            return Passing::Direct(pieces);
        }
        if is_indirect(self.types, ty) {
            return Passing::Indirect(self.next_integer());
        }
        if is_aligned_pair(self.types, ty) {
            self.align_pair(named);
        }
        let size = self.types.size(ty);
        if self.types.int(ty).is_some() && size <= 4 && self.passed.ints < REGISTERS {
            self.passed.words |= 1 << self.passed.ints;
        }
        let piece =
            |offset| Piece { offset, size: XLEN.min(size - offset), home: self.next_integer() };
        Passing::Direct((0..size).step_by(XLEN as usize).map(piece).collect())
    }

    /// The floating-point convention takes one float, two floats, or a float and an integer, if
    /// there are registers for all of it.
    fn with_float_registers(&mut self, ty: TypeId) -> Option<SmallVec<[Piece; 2]>> {
        let leaves = flatten(self.types, ty)?;
        let floats = leaves.iter().filter(|leaf| leaf.class == Class::Float).count() as u8;
        let ints = leaves.len() as u8 - floats;
        let fits = self.passed.floats + floats <= REGISTERS && self.passed.ints + ints <= REGISTERS;
        let piece = |Leaf { offset, size, class }| Piece {
            offset,
            size,
            home: Home::Reg(self.next_register(class)),
        };
        (floats > 0 && fits).then(|| leaves.into_iter().map(piece).collect())
    }

    fn align_pair(&mut self, named: bool) {
        if !named && self.passed.ints % 2 == 1 {
            let skipped = self.next_register(Class::Int);
            self.padding.push(skipped);
        }
        self.stack_bytes = self.stack_bytes.next_multiple_of(STACK_ALIGN as u32);
    }

    fn next_integer(&mut self) -> Home {
        if self.passed.ints < REGISTERS {
            return Home::Reg(self.next_register(Class::Int));
        }
        let offset = self.stack_bytes;
        self.stack_bytes += XLEN as u32;
        Home::Stack(offset)
    }

    fn next_register(&mut self, class: Class) -> Reg {
        let used = match class {
            Class::Int => &mut self.passed.ints,
            Class::Float => &mut self.passed.floats,
        };
        *used += 1;
        Reg::argument(class, *used - 1)
    }
}

/// A number inside a value, at any depth.
#[derive(Clone, Copy)]
struct Leaf {
    offset: u64,
    size: u64,
    class: Class,
}

type Leaves = SmallVec<[Leaf; 2]>;

/// The numbers that make up `ty`, unless there are more than two or it holds anything else.
fn flatten(types: &Types, ty: TypeId) -> Option<Leaves> {
    let size = types.size(ty);
    let leaf = |class| Some(smallvec![Leaf { offset: 0, size, class }]);
    match types[ty] {
        Type::Array { len: None, .. } => None,
        _ if size == 0 => Some(Leaves::new()),
        Type::Array { element, len: Some(len) } => {
            let (leaves, stride) = (flatten(types, element)?, types.size(element));
            // A third element is enough to show that there are too many.
            join((0..len.min(3)).map(|index| (index * stride, Some(leaves.clone()))))
        }
        Type::Record(id) if types[id].kind == RecordKind::Struct => {
            join(types[id].fields().iter().map(|field| (field.offset, flatten_field(types, field))))
        }
        _ => match types.scalar(ty)? {
            Scalar::Int(_) => leaf(Class::Int),
            Scalar::Float | Scalar::Double => leaf(Class::Float),
            Scalar::Pointer => None,
        },
    }
}

fn flatten_field(types: &Types, field: &Field) -> Option<Leaves> {
    let Some(bits) = field.bits else { return flatten(types, field.ty) };
    // Beside nothing but a float, a bit-field starts on a byte.
    let (offset, size) = (u64::from(bits.shift / 8), u64::from(bits.width.div_ceil(8)));
    Some(smallvec![Leaf { offset, size, class: Class::Int }])
}

fn join(parts: impl Iterator<Item = (u64, Option<Leaves>)>) -> Option<Leaves> {
    let mut joined = Leaves::new();
    for (start, leaves) in parts {
        joined.extend(leaves?.into_iter().map(|leaf| Leaf { offset: start + leaf.offset, ..leaf }));
        if joined.len() > 2 {
            return None;
        }
    }
    Some(joined)
}
