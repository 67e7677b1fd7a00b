//! `argpromote`: where a static function only reads a few fields through a pointer, its callers
//! pass those fields instead. Arguments that are unused, or always the same constant, go too.

use std::sync::Arc;

use phasefuzz_isa::Op;

use super::blocks::MAX_GROWN_SIZE;
use super::extension::Extension;
use super::{Context, Pass, Rule, Run};
use crate::analysis::{CallGraph, Location, Paths, PointerUses, Source, Value, View};
use crate::ir::{
    Access, Address, Base, BlockId, Call, Callee, Class, Edits, Function, Kind, Passed, Point,
    Program, Reg, RegSet,
};

pub(super) static PASS: Pass = Pass {
    name: "argpromote",
    summary: "passes the fields of a struct argument as arguments of their own",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Program(run),
};

rules! {
    FIELDS = Rewrite("fields", "passed the fields that are read in place of a pointer");
    UNUSED = Rewrite("unused", "stopped passing an argument that is never used");
    CONSTANT = Rewrite("constant", "stopped passing an argument that is always the same");
    OTHER_USE = Declined("other-use", "the argument is used for more than loads");
    MEMORY_CHANGED = Declined("memory-changed", "a field may change between the call and its load");
    MAY_TRAP = Declined("may-trap", "the callee may not have made the load at all");
    NO_REGISTER = Declined("no-register", "the fields would not fit the argument registers");
}

faults! { "argpromote":
    STORE_BEFORE = FIELDS("store-before", "passes a field that the callee changes before it reads it");
}

const ARGUMENT_REGISTERS: usize = 8;

/// One value that the callee loads, and the places where it does.
struct Field {
    op: Op,
    offset: i32,
    access: Access,
    loads: Vec<Point>,
}

/// What becomes of an integer argument.
enum Fate {
    Kept,
    Constant(Kind),
    Fields(Vec<Field>),
}

/// A function that calls the callee, and where.
struct Caller<'a> {
    position: usize,
    view: View<'a>,
    calls: Vec<Point>,
}

fn run(program: &mut Program, cx: &mut Context) {
    let graph = CallGraph::new(program);
    for position in graph.bottom_up().filter(|&position| !graph.is_exposed(position)) {
        for (changed, function) in promote(program, &graph, position, cx).unwrap_or_default() {
            program.functions[changed] = Arc::new(function);
        }
    }
}

/// The new versions of a function and its callers.
fn promote(
    program: &Program,
    graph: &CallGraph,
    position: usize,
    cx: &mut Context,
) -> Option<Vec<(usize, Function)>> {
    let callee = &*program.functions[position];
    let signature = callee.signature;
    let is_plain = !signature.variadic
        && signature.stack_bytes == 0
        && callee.clobbers == RegSet::CALLER_SAVED;
    (is_plain && callee.can_grow_frame() && signature.arguments.ints > 0).then_some(())?;
    let callers = callers(program, graph, position)?;
    let view = View::new(callee, &program.module);
    let fates = fates(&view, &callers, cx);
    fates.iter().any(|fate| !matches!(fate, Fate::Kept)).then_some(())?;

    let mut own_edits = Edits::default();
    let arguments = receive(callee, &fates, &mut own_edits);
    let mut changed = Vec::new();
    for caller in &callers {
        let mut edits = Edits::default();
        let target = if caller.position == position { &mut own_edits } else { &mut edits };
        caller
            .calls
            .iter()
            .for_each(|&call| pass(caller.view.function, call, &fates, arguments, target));
        if caller.position != position {
            let mut function = caller.view.function.clone();
            edits.apply(&mut function);
            changed.push((caller.position, function));
        }
    }
    let mut function = callee.clone();
    own_edits.apply(&mut function);
    function.signature.arguments = arguments;
    changed.push((position, function));
    Some(changed)
}

/// Every caller, if all their calls are ordinary ones.
fn callers<'a>(
    program: &'a Program,
    graph: &CallGraph,
    position: usize,
) -> Option<Vec<Caller<'a>>> {
    let callee = &program.functions[position];
    let expected = Call::new(Callee::Direct(callee.symbol), callee.signature);
    let callers = graph.callers(position).chunk_by(|a, b| a == b).map(|sites| {
        let function = &*program.functions[sites[0]];
        (function.can_grow_frame() && function.size() <= MAX_GROWN_SIZE).then_some(())?;
        let view = View::new(function, &program.module);
        let calls: Vec<Point> = view
            .insts()
            .filter(|(_, kind)| **kind == Kind::Call(expected))
            .map(|(point, _)| point)
            .collect();
        (calls.len() == sites.len()).then_some(Caller { position: sites[0], view, calls })
    });
    callers.collect::<Option<Vec<_>>>().filter(|callers| !callers.is_empty())
}

/// What each call passes in `reg`.
fn passed<'a>(callers: &'a [Caller], reg: Reg) -> impl Iterator<Item = (&'a View<'a>, Value)> {
    callers.iter().flat_map(move |Caller { view, calls, .. }| {
        calls.iter().map(move |&call| (view, view.ssa.value_in(reg, call)))
    })
}

fn fates(view: &View, callers: &[Caller], cx: &mut Context) -> Vec<Fate> {
    let arguments = view.function.signature.arguments;
    let mut counts = [arguments.ints, arguments.floats].map(usize::from);
    let (uses, mut paths) = (view.pointer_uses(), Paths::new(view.function));
    let mut fate_of = |reg: Reg| {
        let entry = view.ssa.value_in(reg, Point::start_of(BlockId::ENTRY));
        let Some(uses) = uses.get(&entry) else {
            return cx.rewrite(UNUSED).then(|| Fate::Fields(Vec::new()));
        };
        if let Some(constant) = common_constant(callers, reg) {
            return cx.rewrite(CONSTANT).then_some(Fate::Constant(constant));
        }
        let fields = fields(view, uses, &mut paths, || passed(callers, reg), cx)
            .map_err(|reason| cx.decline(reason))
            .ok()?;
        let mut needed = [counts[0] - 1, counts[1]];
        fields.iter().for_each(|field| needed[class_of(field) as usize] += 1);
        if needed.iter().any(|&count| count > ARGUMENT_REGISTERS) {
            cx.decline(NO_REGISTER);
            return None;
        }
        counts = needed;
        cx.rewrite(FIELDS).then_some(Fate::Fields(fields))
    };
    arguments
        .regs()
        .of_class(Class::Int)
        .iter()
        .map(|reg| fate_of(reg).unwrap_or(Fate::Kept))
        .collect()
}

fn class_of(field: &Field) -> Class {
    field.op.rd_class().unwrap_or(Class::Int)
}

fn common_constant(callers: &[Caller], reg: Reg) -> Option<Kind> {
    let mut constants = passed(callers, reg).map(|(view, value)| match view.address(value) {
        Some(address @ Address { base: Base::Symbol(_), .. }) => {
            Some(Kind::Addr { rd: reg, address })
        }
        _ => view.constant(value).map(|value| Kind::Const { rd: reg, value }),
    });
    let first = constants.next()??;
    constants.all(|other| other == Some(first)).then_some(first)
}

fn fields<'a, Passed: Iterator<Item = (&'a View<'a>, Value)>>(
    view: &View,
    uses: &PointerUses,
    paths: &mut Paths,
    passed: impl Fn() -> Passed,
    cx: &Context,
) -> Result<Vec<Field>, &'static Rule> {
    if uses.is_lost || uses.is_tested || !uses.arguments.is_empty() {
        return Err(OTHER_USE);
    }
    let entry = Point::start_of(BlockId::ENTRY);
    let first_call = view
        .function
        .points(entry.block)
        .find(|&point| matches!(view.function[point], Kind::Call(_)));
    let mut fields: Vec<Field> = Vec::new();
    for &point in &uses.accesses {
        let (Kind::Load { op, access: access @ Access { volatile: false, .. }, .. }, Some(place)) =
            (view.function[point], view.place(point))
        else {
            return Err(OTHER_USE);
        };
        let offset = place
            .pointer
            .filter(|&it| view.ssa.source(it) == Source::Entry)
            .map(|_| place.location.address.offset)
            .ok_or(OTHER_USE)?;
        if !paths.are_clear(&view.cfg, entry, point, |between| view.may_change(between, &place))
            && !cx.fault(STORE_BEFORE)
        {
            return Err(MEMORY_CHANGED);
        }
        let is_in_bounds = |(caller, pointer): (&View, Value)| {
            let address = caller.address(pointer).and_then(|address| address.moved(offset.into()));
            address.is_some_and(|address| {
                caller.aliases.is_safe_to_load(&Location { address, ..place.location })
            })
        };
        match fields.iter_mut().find(|field| (field.op, field.offset) == (op, offset)) {
            Some(field) => {
                field.loads.push(point);
                field.access = if field.access == access { access } else { Access::default() };
            }
            None if point < first_call.unwrap_or(view.function.end_of(entry.block))
                || passed().all(is_in_bounds) =>
            {
                fields.push(Field { op, offset, access, loads: vec![point] });
            }
            None => return Err(MAY_TRAP),
        }
    }
    Ok(fields)
}

/// Hands out the next argument register of a class.
fn next_argument(arguments: &mut Passed, class: Class, is_word: bool) -> Reg {
    arguments.words |= u8::from(is_word).unbounded_shl(arguments.ints.into());
    let count = if class == Class::Int { &mut arguments.ints } else { &mut arguments.floats };
    *count += 1;
    Reg::argument(class, *count - 1)
}

/// A new argument's register, the old register that it comes from, and its field if it is one.
type Assigned<'a> = (Reg, Reg, Option<&'a Field>);

fn assign(old: Passed, fates: &[Fate]) -> (Passed, Vec<Assigned<'_>>) {
    let mut arguments = Passed { floats: old.floats, ..Passed::default() };
    let mut assigned = Vec::new();
    for (reg, fate) in old.regs().iter().zip(fates) {
        match fate {
            Fate::Kept => assigned.push((
                next_argument(&mut arguments, Class::Int, old.is_word(reg)),
                reg,
                None,
            )),
            Fate::Constant(_) => {}
            Fate::Fields(fields) => assigned.extend(fields.iter().map(|field| {
                let is_word = Extension::WORD.absorbs(Extension::of_load(field.op));
                (next_argument(&mut arguments, class_of(field), is_word), reg, Some(field))
            })),
        }
    }
    (arguments, assigned)
}

/// Makes the callee take its new arguments, and returns them.
fn receive(callee: &Function, fates: &[Fate], edits: &mut Edits) -> Passed {
    let entry = Point::start_of(BlockId::ENTRY);
    let (arguments, assigned) = assign(callee.signature.arguments, fates);
    let mut restored: Vec<Kind> = fates
        .iter()
        .filter_map(|fate| if let Fate::Constant(kind) = fate { Some(*kind) } else { None })
        .collect();
    for (new, old, field) in assigned {
        let held = edits.new_virtual(callee, new.class());
        edits.insert_first(entry, Kind::Copy { rd: held, rs: new });
        match field {
            Some(field) => field.loads.iter().for_each(|&load| {
                edits.replace(load, callee[load].def().map(|rd| Kind::Copy { rd, rs: held }))
            }),
            None => restored.push(Kind::Copy { rd: old, rs: held }),
        }
    }
    restored.into_iter().for_each(|kind| edits.insert_first(entry, kind));
    arguments
}

fn pass(caller: &Function, point: Point, fates: &[Fate], arguments: Passed, edits: &mut Edits) {
    let Kind::Call(mut call) = caller[point] else { return };
    let mut moves = Vec::new();
    for (new, old, field) in assign(call.signature.arguments, fates).1 {
        let rd = edits.new_virtual(caller, new.class());
        let fetch =
            field.map_or(Kind::Copy { rd, rs: old }, |&Field { op, offset, access, .. }| {
                Kind::Load { op, rd, address: Address { base: Base::Reg(old), offset }, access }
            });
        edits.insert(point, [fetch]);
        moves.push(Kind::Copy { rd: new, rs: rd });
    }
    call.signature.arguments = arguments;
    edits.replace(point, moves.into_iter().chain([Kind::Call(call)]));
}
