//! The state of lowering one function, and its frame.

use cranelift_entity::PrimaryMap;
use phasefuzz_front::typed::{self, Body, Expr, FunctionId, LocalId};
use phasefuzz_front::types::{Scalar, Type, TypeId, Types};
use phasefuzz_front::{Diagnostic, Loc};
use phasefuzz_isa as isa;

use super::abi::{Convention, Passing, REGISTERS, STACK_ALIGN, XLEN};
use super::builder::{Builder, RESULT, physical};
use super::memory::Location;
use super::stmt::Exits;
use super::symbols::Symbols;
use crate::fault::Faults;
use crate::ir::{Access, Base, BlockId, Function, Object, Reg, Slot, SlotId, SlotRole};

/// Keeps every offset into a frame well within 32 bits.
const MAX_FRAME_BYTES: u64 = 256 << 20;

/// Holds the address of an object that is aligned more strictly than the stack.
const REALIGNED: Reg = physical(isa::Reg::T3);

/// An object in the frame.
#[derive(Clone, Copy)]
pub(super) struct Storage {
    slot: SlotId,
    align: u64,
    volatile: bool,
}

/// Lowers one function. Its methods are spread over the files of this module, by construct.
pub(super) struct Lowerer<'a> {
    pub types: &'a Types,
    pub body: &'a Body,
    pub symbols: &'a mut Symbols,
    pub faults: &'a Faults,
    pub code: Builder,
    pub locals: PrimaryMap<LocalId, Storage>,
    /// The block of each of the body's labels.
    pub labels: Vec<BlockId>,
    pub exits: Exits,
    /// How the function's result travels.
    pub result: Passing,
    /// Keeps the address to which a large result goes.
    pub result_buffer: Option<Storage>,
    /// How many integer registers the named parameters take.
    pub named_ints: u8,
}

impl Lowerer<'_> {
    pub fn lower(
        program: &typed::Program,
        id: FunctionId,
        body: &Body,
        symbols: &mut Symbols,
        faults: &Faults,
    ) -> Result<Function, Diagnostic> {
        let (types, function) = (&program.types, &program.functions[id]);
        let declared = types.signature(function.ty).expect("a function has a function type");
        let params = body.params.iter().map(|&param| body.locals[param].ty);
        let convention = Convention::new(types, declared.result, params, body.params.len());
        let mut signature = convention.signature;
        if declared.variadic {
            (signature.variadic, signature.arguments.ints) = (true, REGISTERS);
        }
        let empty = Function::new(symbols.function(id), signature);
        let mut code = Builder::new(empty, function.loc.into());
        let mut lowerer = Lowerer {
            types,
            body,
            symbols,
            faults,
            locals: PrimaryMap::with_capacity(body.locals.len()),
            labels: (0..body.label_count).map(|_| code.new_label()).collect(),
            code,
            exits: Exits::default(),
            result: convention.result.clone(),
            result_buffer: None,
            named_ints: convention.signature.arguments.ints,
        };

        lowerer.allocate_locals();
        lowerer.check_frame(function)?;
        lowerer.receive_arguments(&convention);
        lowerer.block(&body.block);
        lowerer.return_(None);
        lowerer.check_frame(function)?;
        Ok(lowerer.code.finish())
    }

    /// Attributes the code that `lower` emits to `loc`.
    pub fn at<T>(&mut self, loc: Loc, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.code.origin, loc.into());
        let lowered = lower(self);
        self.code.origin = outer;
        lowered
    }

    pub fn scalar(&self, ty: TypeId) -> Scalar {
        self.types.scalar(ty).expect("the checker allows only a scalar here")
    }

    /// Room for a value that the source does not name.
    pub fn temporary(&mut self, ty: TypeId, role: SlotRole) -> Storage {
        self.allocate(ty, self.types.align(ty), role)
    }

    /// Makes `storage` addressable, until the next expression is evaluated.
    pub fn locate(&mut self, storage: Storage) -> Location {
        self.locate_with(storage, REALIGNED)
    }

    /// Computes the address of `storage` in `a0`.
    pub fn address_in_result(&mut self, storage: Storage) -> Location {
        let location = self.locate_with(storage, RESULT.int);
        self.code.take_address(RESULT.int, location.address);
        location.via(RESULT.int)
    }

    /// Evaluates a struct or union, and copies it to `storage`.
    pub fn record_into(&mut self, storage: Storage, record: &Expr) {
        let from = self.record(record);
        let to = self.locate(storage);
        self.code.copy(to, from, self.types.size(record.ty));
    }

    fn locate_with(&mut self, Storage { slot, align, volatile }: Storage, base: Reg) -> Location {
        let access = Access { volatile, ..Access::to(Object::Slot(slot)) };
        let location = Location { address: Base::Slot(slot).into(), access, align };
        if align <= STACK_ALIGN {
            return location;
        }
        self.code.take_address(base, location.address);
        self.code.align_up(base, align);
        location.via(base)
    }

    fn allocate_locals(&mut self) {
        for local in self.body.locals.values() {
            let storage = self.allocate(local.ty, local.align, SlotRole::Local);
            self.locals.push(Storage { volatile: local.qualifiers.is_volatile, ..storage });
        }
    }

    fn allocate(&mut self, ty: TypeId, align: u64, role: SlotRole) -> Storage {
        let size = self.types.size(ty).max(1);
        let align = align.max(match self.types[ty] {
            // The x86-64 ABI promises this, and C written there relies on it.
            Type::Array { .. } if size >= STACK_ALIGN => STACK_ALIGN,
            // Arrays and records are then filled a register at a time.
            _ if size >= XLEN => XLEN,
            _ => 1,
        });
        // An object aligned more strictly than the stack lies somewhere in a larger slot.
        let slack = align.saturating_sub(STACK_ALIGN);
        let slot = self.code.function.slots.push(Slot {
            size: (size + slack).try_into().unwrap_or(u32::MAX),
            align: align.min(STACK_ALIGN) as u32,
            role: if slack > 0 { SlotRole::Escaped } else { role },
        });
        Storage { slot, align, volatile: false }
    }

    fn check_frame(&self, function: &typed::Function) -> Result<(), Diagnostic> {
        let sizes = self.code.function.slots.values().map(|slot| u64::from(slot.size));
        if sizes.sum::<u64>() <= MAX_FRAME_BYTES {
            return Ok(());
        }
        let (name, limit) = (&function.name, MAX_FRAME_BYTES >> 20);
        let message = format!("the local variables of `{name}` exceed the limit of {limit} MiB");
        Err(Diagnostic::new(function.loc, message))
    }
}
