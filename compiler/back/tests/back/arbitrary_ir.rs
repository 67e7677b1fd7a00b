//! Random IR that uses every field, including those that no pass sets yet. It need not verify.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use phasefuzz_back::ir::*;
use phasefuzz_isa::{self as isa, Format, Op, Rounding};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::select;

const SYMBOLS: usize = 4;
const SLOTS: usize = 3;
const BLOCKS: usize = 3;

/// Symbols named like the other words of the text, which must not confuse the parser.
const NAMES: [&str; SYMBOLS] = ["a0", "slot0", "static", "größe.1$"];

pub fn program() -> impl Strategy<Value = Program> {
    let symbol =
        (any::<bool>(), definition(), prop::option::of(function()), prop::option::of(effects()));
    vec(symbol, SYMBOLS).prop_map(|symbols| {
        let (mut module, mut functions) = (Module::default(), Vec::new());
        for ((internal, definition, body, effects), name) in symbols.into_iter().zip(NAMES) {
            let body = body.filter(|_| matches!(definition, Definition::Function { .. }));
            let linkage = if internal { Linkage::Internal } else { Linkage::External };
            let symbol = module.symbols.push(Symbol { name: name.into(), linkage, definition });
            module.effects.extend(effects.map(|effects| (symbol, effects)));
            functions.extend(body.map(|body| Arc::new(Function { symbol, ..body })));
        }
        Program { module: Arc::new(module), functions }
    })
}

fn id<Id: EntityRef + std::fmt::Debug>(count: usize) -> impl Strategy<Value = Id> + Clone {
    (0..count).prop_map(Id::new)
}

fn effects() -> impl Strategy<Value = Effects> {
    let globals = prop::option::of(btree_set(id(SYMBOLS), 0..3));
    let reach = (any::<bool>(), globals).prop_map(|(escaped, globals)| Reach {
        escaped,
        all_globals: globals.is_none(),
        globals: globals.into_iter().flatten().collect(),
    });
    (reach.clone(), reach, any::<bool>()).prop_map(|(reads, writes, observable)| Effects {
        reads,
        writes,
        observable,
    })
}

fn definition() -> impl Strategy<Value = Definition> {
    let relocation = (any::<u64>(), id(SYMBOLS), any::<i64>())
        .prop_map(|(offset, symbol, addend)| Relocation { offset, symbol, addend });
    let data =
        (any::<[u64; 2]>(), vec(any::<u8>(), 0..80), vec(relocation, 0..3), any::<[bool; 3]>())
            .prop_map(|([size, align], bytes, relocations, [read_only, escapes, pinned])| {
                Definition::Data(Data {
                    size,
                    align,
                    bytes,
                    relocations,
                    read_only,
                    escapes,
                    pinned,
                })
            });
    prop_oneof![
        3 => any::<bool>().prop_map(|noinline| Definition::Function { noinline }),
        1 => data,
        1 => Just(Definition::Imported),
    ]
}

fn function() -> impl Strategy<Value = Function> {
    let role = select(&[SlotRole::Escaped, SlotRole::Local, SlotRole::Temporary][..]);
    let slot =
        (any::<[u32; 2]>(), role).prop_map(|([size, align], role)| Slot { size, align, role });
    let block = (vec(kind().prop_map(Inst::from), 0..6), terminator(), select(&[0, 64][..]))
        .prop_map(|(insts, terminator, align)| Block { align, ..Block::new(insts, terminator) });
    let frame = prop::option::of(id(BLOCKS))
        .prop_map(|block| block.map_or(Frame::LaidOut, |prologue| Frame::Symbolic { prologue }));
    (signature(), clobbers(), frame, vec(slot, SLOTS), vec(block, BLOCKS), 0..6u32).prop_map(
        |(signature, clobbers, frame, slots, blocks, virtuals)| Function {
            clobbers,
            frame,
            slots: slots.into_iter().collect(),
            blocks: blocks.into_iter().collect(),
            virtuals,
            ..Function::new(SymbolId::new(0), signature)
        },
    )
}

fn reg() -> impl Strategy<Value = Reg> + Clone {
    (0..72usize).prop_map(Reg::from_index)
}

fn clobbers() -> impl Strategy<Value = RegSet> {
    prop_oneof![Just(RegSet::CALLER_SAVED), vec(reg(), 0..4).prop_map(RegSet::from_iter)]
}

fn signature() -> impl Strategy<Value = Signature> {
    let passed = (0..=8u8, 0..=8u8, any::<u8>()).prop_map(|(ints, floats, words)| Passed {
        ints,
        floats,
        words: words & u8::MAX.unbounded_shr(8 - u32::from(ints)),
    });
    (passed.clone(), passed, 0..3u32, any::<bool>()).prop_map(
        |(arguments, results, words, variadic)| Signature {
            arguments,
            results,
            stack_bytes: 8 * words,
            variadic,
        },
    )
}

fn call() -> impl Strategy<Value = Call> {
    let callee =
        prop_oneof![id(SYMBOLS).prop_map(Callee::Direct), reg().prop_map(Callee::Indirect)];
    (callee, signature(), clobbers()).prop_map(|(callee, signature, clobbers)| Call {
        callee,
        signature,
        clobbers,
    })
}

fn address() -> impl Strategy<Value = Address> {
    let base = prop_oneof![
        reg().prop_map(Base::Reg),
        id(SLOTS).prop_map(Base::Slot),
        id(SYMBOLS).prop_map(Base::Symbol),
        Just(Base::Incoming),
        Just(Base::Outgoing),
    ];
    (base, any::<i32>()).prop_map(|(base, offset)| Address { base, offset })
}

fn access() -> impl Strategy<Value = Access> {
    use ScalarType::*;
    let object = prop_oneof![
        Just(Object::Unknown),
        id(SLOTS).prop_map(Object::Slot),
        id(SYMBOLS).prop_map(Object::Symbol),
    ];
    let field = any::<(u16, u8)>().prop_map(|(record, member)| Field { record, member });
    let scalar = select(&[Any, Short, Int, Long, Pointer, Float, Double][..]);
    (object, prop::option::of(field), scalar, any::<bool>())
        .prop_map(|(object, field, scalar, volatile)| Access { object, field, scalar, volatile })
}

fn op(formats: &[Format]) -> impl Strategy<Value = Op> + use<> {
    let fits = |op: &Op| formats.contains(&op.format()) && op.kind() != isa::Kind::Jump;
    select(Op::ALL.iter().copied().filter(fits).collect::<Vec<_>>())
}

fn kind() -> impl Strategy<Value = Kind> {
    use Format::*;
    let overflow = select(&[Overflow::Wraps, Overflow::Never][..]);
    prop_oneof![
        (reg(), any::<i64>()).prop_map(|(rd, value)| Kind::Const { rd, value }),
        (reg(), reg()).prop_map(|(rd, rs)| Kind::Copy { rd, rs }),
        (reg(), address()).prop_map(|(rd, address)| Kind::Addr { rd, address }),
        (op(&[Binary, BinaryRounded]), reg(), reg(), reg(), overflow.clone())
            .prop_map(|(op, rd, rs1, rs2, overflow)| Kind::Binary { op, rd, rs1, rs2, overflow }),
        (op(&[Immediate, Shift, ShiftWord]), reg(), reg(), any::<i32>(), overflow)
            .prop_map(|(op, rd, rs, imm, overflow)| Kind::Immediate { op, rd, rs, imm, overflow }),
        (op(&[Unary, UnaryRounded, Widen]), reg(), reg(), select(&Rounding::ALL[..]))
            .prop_map(|(op, rd, rs, rounding)| Kind::Unary { op, rd, rs, rounding }),
        (op(&[Load]), reg(), address(), access())
            .prop_map(|(op, rd, address, access)| Kind::Load { op, rd, address, access }),
        (op(&[Store]), reg(), address(), access())
            .prop_map(|(op, rs, address, access)| Kind::Store { op, rs, address, access }),
        call().prop_map(Kind::Call),
    ]
}

fn terminator() -> impl Strategy<Value = Terminator> {
    let case = (any::<i64>(), id(BLOCKS)).prop_map(|(value, target)| Case { value, target });
    prop_oneof![
        id(BLOCKS).prop_map(Terminator::Jump),
        (op(&[Format::Branch]), reg(), reg(), id(BLOCKS), id(BLOCKS)).prop_map(
            |(op, rs1, rs2, taken, otherwise)| Terminator::Branch {
                op,
                rs1,
                rs2,
                taken,
                otherwise
            }
        ),
        (reg(), vec(case, 0..4), id(BLOCKS))
            .prop_map(|(selector, cases, default)| Terminator::Switch { selector, cases, default }),
        (reg(), vec(id(BLOCKS), 0..4))
            .prop_map(|(offset, targets)| Terminator::Table { offset, targets }),
        Just(Terminator::Return),
        call().prop_map(Terminator::TailCall),
        Just(Terminator::Trap),
    ]
}
