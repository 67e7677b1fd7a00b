//! `globals`: gives small globals fixed places before one anchor, so that a function which has the
//! anchor's address reaches each in one instruction. Static ones that nothing writes become constants.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use phasefuzz_asm::layout::{DataItem, DataKind, lay_out_data};

use super::{Context, Pass, Run};
use crate::analysis::{Cfg, Dominators, Frequencies, Location, Loops};
use crate::ir::{
    Address, Base, BlockId, Class, Data, Definition, Edits, Function, Kind, Linkage, Module,
    Object, Point, Program, Symbol, SymbolId,
};

pub(super) static PASS: Pass = Pass {
    name: "globals",
    summary: "gives globals fixed places, each reached in one instruction",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Program(run),
};

rules! {
    CONSTANT = Rewrite("constant", "made a static global that nothing writes read-only");
    PIN = Rewrite("pin", "gave the small globals fixed places");
    ANCHOR = Rewrite("anchor", "made a function reach the globals from the anchor");
    DOES_NOT_PAY = Declined("does-not-pay", "the function uses the globals too seldom to pay for the anchor's address");
}

faults! { "globals":
    INDEXED_STORES = CONSTANT("indexed-stores", "overlooks stores through a computed address");
}

/// No C name has a dot.
const ANCHOR_NAME: &str = ".Lglobals";
/// What a negative immediate reaches, less room for alignment.
const MAX_PINNED_BYTES: u64 = 2000;
const MAX_GLOBAL_BYTES: u64 = 64;
/// Zeros cost nothing until they are read-only.
const MAX_CONSTANT_BYTES: u64 = 1 << 16;
/// Taking the anchor's address costs two instructions, and it occupies a register.
const ANCHOR_COST: f32 = 3.0;

fn data_mut(program: &mut Program, symbol: SymbolId) -> Option<&mut Data> {
    let Definition::Data(data) = &mut Arc::make_mut(&mut program.module).symbols[symbol].definition
    else {
        return None;
    };
    Some(data)
}

fn run(program: &mut Program, cx: &mut Context) {
    find_constants(program, cx);
    let Some(anchor) = anchor(&program.module).or_else(|| pin(program, cx)) else { return };
    let offsets = offsets(&program.module, anchor);
    for function in program.functions.iter_mut().filter(|function| function.can_grow_frame()) {
        if let Some(edits) = use_anchor(function, anchor, &offsets, cx) {
            edits.apply(Arc::make_mut(function));
        }
    }
}

fn find_constants(program: &mut Program, cx: &mut Context) {
    let insts = program.functions.iter().flat_map(|function| function.insts());
    let changing = insts.filter_map(|inst| {
        let location = Location::of(&inst.kind)?;
        let overlooked = matches!(location.address.base, Base::Reg(_)) && cx.fault(INDEXED_STORES);
        let Object::Symbol(symbol) = location.object() else { return None };
        (inst.kind.has_effect() && !overlooked).then_some(symbol)
    });
    let changing: BTreeSet<SymbolId> = changing.collect();
    for symbol in program.module.symbols.keys().filter(|symbol| !changing.contains(symbol)) {
        let is_constant = |data: &Data| {
            !(data.escapes || data.read_only || data.pinned) && data.size <= MAX_CONSTANT_BYTES
        };
        if program.module.symbols[symbol].data().is_some_and(is_constant)
            && cx.rewrite(CONSTANT)
            && let Some(data) = data_mut(program, symbol)
        {
            data.read_only = true;
        }
    }
}

/// The global that an instruction names as its base and stays inside.
fn direct_global(kind: &Kind) -> Option<(SymbolId, i32)> {
    let location = Location::of(kind)?;
    let Address { base: Base::Symbol(symbol), offset } = location.address else { return None };
    (location.object() == Object::Symbol(symbol)).then_some((symbol, offset))
}

/// Pins the small globals that the code names, and adds the anchor after them.
fn pin(program: &mut Program, cx: &mut Context) -> Option<SymbolId> {
    let named: BTreeSet<SymbolId> = program
        .functions
        .iter()
        .flat_map(|function| function.insts())
        .filter_map(|inst| Some(direct_global(&inst.kind)?.0))
        .collect();
    let mut room = MAX_PINNED_BYTES;
    let fits = |&symbol: &SymbolId| {
        let data = program.module.symbols[symbol]
            .data()
            .filter(|data| !data.read_only && data.size <= MAX_GLOBAL_BYTES && data.align <= 8);
        data.and_then(|data| room.checked_sub(data.size.next_multiple_of(8)))
            .map(|left| room = left)
            .is_some()
    };
    let chosen: Vec<SymbolId> = named.into_iter().filter(fits).collect();
    (!chosen.is_empty() && cx.rewrite(PIN)).then_some(())?;
    for symbol in chosen {
        data_mut(program, symbol)?.pinned = true;
    }
    let definition = Definition::Data(Data { align: 8, pinned: true, ..Data::default() });
    Some(Arc::make_mut(&mut program.module).symbols.push(Symbol {
        name: ANCHOR_NAME.into(),
        linkage: Linkage::Internal,
        definition,
    }))
}

pub(super) fn anchor(module: &Module) -> Option<SymbolId> {
    module.symbols.iter().find(|(_, symbol)| symbol.name == ANCHOR_NAME).map(|(id, _)| id)
}

/// The distance from the anchor to each pinned global.
pub(super) fn offsets(module: &Module, anchor: SymbolId) -> BTreeMap<SymbolId, i64> {
    let pinned = || module.globals().filter(|(_, data)| data.pinned);
    let items: Vec<DataItem> = pinned()
        .map(|(_, data)| DataItem { kind: DataKind::Writable, size: data.size, align: data.align })
        .collect();
    let addresses = lay_out_data(&items).map(|layout| layout.addresses).unwrap_or_default();
    let addresses: BTreeMap<SymbolId, u64> =
        pinned().map(|(symbol, _)| symbol).zip(addresses).collect();
    addresses
        .iter()
        .map(|(&symbol, &address)| (symbol, address as i64 - addresses[&anchor] as i64))
        .collect()
}

fn use_anchor(
    function: &Function,
    anchor: SymbolId,
    offsets: &BTreeMap<SymbolId, i64>,
    cx: &mut Context,
) -> Option<Edits> {
    let cfg = Cfg::new(function);
    let accesses = function.walk(cfg.reverse_postorder()).filter_map(|(point, kind)| {
        let (symbol, offset) = direct_global(kind)?;
        Some((point, symbol, offsets.get(&symbol)? + i64::from(offset)))
    });
    let accesses: Vec<(Point, SymbolId, i64)> = accesses.collect();
    let dominators = Dominators::new(&cfg);
    let lowest =
        accesses.iter().map(|(point, ..)| point.block).reduce(|a, b| dominators.common(a, b))?;
    let frequencies = Frequencies::new(&cfg, &Loops::new(&cfg, &dominators));
    let above = std::iter::successors(Some(lowest), |&block| dominators.immediate(block));
    let rarest: BlockId = above.min_by(|&a, &b| frequencies.of(a).total_cmp(&frequencies.of(b)))?;
    if accesses.iter().map(|(point, ..)| frequencies.of(point.block)).sum::<f32>()
        <= ANCHOR_COST * frequencies.of(rarest)
    {
        cx.decline(DOES_NOT_PAY);
        return None;
    }
    cx.rewrite(ANCHOR).then_some(())?;

    let mut edits = Edits::default();
    let rd = edits.spare(function, Class::Int);
    let first = accesses.iter().map(|&(point, ..)| point).find(|point| point.block == rarest);
    edits.insert(
        first.unwrap_or(function.end_of(rarest)),
        [Kind::Addr { rd, address: Base::Symbol(anchor).into() }],
    );
    for (point, symbol, offset) in accesses {
        let mut kind = function[point];
        if let Kind::Load { address, access, .. } | Kind::Store { address, access, .. } = &mut kind
        {
            (*address, access.object) =
                (Address { base: Base::Reg(rd), offset: offset as i32 }, Object::Symbol(symbol));
        }
        edits.replace(point, [kind]);
    }
    Some(edits)
}
