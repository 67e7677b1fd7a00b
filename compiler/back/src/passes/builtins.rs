//! `builtins`: expands small calls of the C library in place.
//!
//! A call destroys the temporary registers, so its expansion is free to use them.

use phasefuzz_isa::{Op, Rounding};

use super::extension::Extension;
use super::{Context, Pass, Rule, Run};
use crate::analysis::{Value, View};
use crate::ir::{Access, Address, Base, Call, Edits, Function, Kind, Module, Point, Reg};

pub(super) static PASS: Pass = Pass {
    name: "builtins",
    summary: "expands small `memcpy`, `memset`, `strlen`, `abs`, `fabs` and `sqrt` calls in place",
    parameters: &[],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

rules! {
    COPY = Rewrite("memcpy", "copied a few bytes with loads and stores");
    FILL = Rewrite("memset", "filled a few bytes with stores");
    LENGTH = Rewrite("strlen", "replaced the length of a constant string by its value");
    ABS = Rewrite("abs", "took an integer's magnitude with its sign as a mask");
    FLOAT = Rewrite("float", "used the instruction for `fabs` or `sqrt`");
    UNKNOWN_OPERAND = Declined("unknown-operand", "the length or the contents are not constant, or are too long");
    ERRNO = Declined("errno", "the program may look at what `sqrt` leaves in `errno`");
}

faults! { "builtins":
    ODD_TAIL = COPY("odd-tail", "leaves out the last byte of a copy of odd length");
}

/// The most stores that a call may become.
const MAX_PIECES: usize = 12;

fn run(function: &mut Function, module: &Module, cx: &mut Context) {
    if !function.calls().any(|call| module.library_callee(call).is_some()) {
        return;
    }
    let view = View::new(function, module);
    let mut edits = Edits::default();
    for (point, kind) in view.insts() {
        if let Kind::Call(call) = kind
            && let Some((rule, code)) = expand(&view, call, point, cx)
            && cx.rewrite(rule)
        {
            edits.replace(point, code);
        }
    }
    edits.apply(function);
}

fn expand(
    view: &View,
    call: &Call,
    point: Point,
    cx: &mut Context,
) -> Option<(&'static Rule, Vec<Kind>)> {
    let module = view.aliases.module;
    let (a0, fa0, t0) = (Reg::A0, Reg::FA0, Reg::T0);
    let argument = |reg| view.ssa.value_in(reg, point);
    let magnitude = |shift, bits, subtract| {
        vec![
            Kind::immediate(shift, t0, a0, bits),
            Kind::binary(Op::Xor, a0, a0, t0),
            Kind::binary(subtract, a0, a0, t0),
        ]
    };
    let arguments = call.signature.arguments;
    let (rule, code) = match (module.library_callee(call)?, arguments.ints, arguments.floats) {
        ("abs", 1, 0) => (ABS, Some(magnitude(Op::Sraiw, 31, Op::Subw))),
        ("labs" | "llabs", 1, 0) => (ABS, Some(magnitude(Op::Srai, 63, Op::Sub))),
        ("fabs", 0, 1) => (FLOAT, Some(vec![Kind::binary(Op::FsgnjxD, fa0, fa0, fa0)])),
        ("fabsf", 0, 1) => (FLOAT, Some(vec![Kind::binary(Op::FsgnjxS, fa0, fa0, fa0)])),
        ("sqrt" | "sqrtf", 0, 1)
            if module
                .symbols
                .values()
                .any(|it| ["__errno_location", "perror"].contains(&&*it.name)) =>
        {
            cx.decline(ERRNO);
            return None;
        }
        (name @ ("sqrt" | "sqrtf"), 0, 1) => {
            let op = if name == "sqrt" { Op::FsqrtD } else { Op::FsqrtS };
            (FLOAT, Some(vec![Kind::Unary { op, rd: fa0, rs: fa0, rounding: Rounding::Dynamic }]))
        }
        ("strlen", 1, 0) => (
            LENGTH,
            string_length(view, argument(a0)).map(|value| vec![Kind::Const { rd: a0, value }]),
        ),
        ("memcpy", 3, 0) => (COPY, copy(view, [a0, Reg::A1, Reg::A2].map(argument), cx)),
        ("memset", 3, 0) => (FILL, fill(view, [a0, Reg::A1, Reg::A2].map(argument))),
        _ => return None,
    };
    if code.is_none() {
        cx.decline(UNKNOWN_OPERAND);
    }
    Some((rule, code?))
}

fn string_length(view: &View, pointer: Value) -> Option<i64> {
    let Address { base: Base::Symbol(symbol), offset } = view.address(pointer)? else {
        return None;
    };
    let data = view.aliases.module.symbols[symbol]
        .data()
        .filter(|data| data.read_only && data.relocations.is_empty())?;
    let text = data.bytes.get(usize::try_from(offset).ok()?..)?;
    Some(text.iter().take_while(|&&byte| byte != 0).count() as i64)
}

/// The alignment, up to eight, that `pointer` is known to have.
fn alignment(view: &View, pointer: Value) -> u64 {
    let Some(Address { base, offset }) = view.address(pointer) else { return 1 };
    let of_base = match base {
        Base::Slot(slot) => view.function.slots[slot].align.into(),
        Base::Symbol(symbol) => {
            view.aliases.module.symbols[symbol].data().map_or(1, |data| data.align)
        }
        _ => 1,
    };
    1 << (of_base | offset as u64 | 8).trailing_zeros()
}

/// Covers `length` bytes with the widest pieces that the alignment allows.
fn pieces(length: i64, align: u64) -> Option<Vec<(i32, Extension)>> {
    let mut pieces = Vec::new();
    let mut done = 0;
    while let Some(left) = (length as u64).checked_sub(done).filter(|&left| left > 0) {
        let width = align.min(1 << left.ilog2());
        pieces.push((done as i32, Extension { bits: 8 * width as u32, signed: true }));
        done += width;
        (pieces.len() <= MAX_PIECES).then_some(())?;
    }
    Some(pieces)
}

fn at(base: Reg, offset: i32) -> Address {
    Address { base: Base::Reg(base), offset }
}

fn copy(view: &View, [to, from, length]: [Value; 3], cx: &Context) -> Option<Vec<Kind>> {
    let length = view.constant(length)? & if cx.fault(ODD_TAIL) { !1 } else { !0 };
    let mut code = Vec::new();
    for (offset, piece) in pieces(length, alignment(view, to).min(alignment(view, from)))? {
        code.push(Kind::Load {
            op: piece.load()?,
            rd: Reg::T0,
            address: at(Reg::A1, offset),
            access: Access::default(),
        });
        code.push(Kind::Store {
            op: piece.store(),
            rs: Reg::T0,
            address: at(Reg::A0, offset),
            access: Access::default(),
        });
    }
    Some(code)
}

fn fill(view: &View, [to, byte, length]: [Value; 3]) -> Option<Vec<Kind>> {
    let pieces = pieces(view.constant(length)?, alignment(view, to))?;
    let pattern = i64::from_le_bytes([view.constant(byte)? as u8; 8]);
    let value = pieces.first().map_or(0, |(_, widest)| widest.apply(pattern));
    let stores = pieces.iter().map(|&(offset, piece)| Kind::Store {
        op: piece.store(),
        rs: Reg::T0,
        address: at(Reg::A0, offset),
        access: Access::default(),
    });
    Some([Kind::Const { rd: Reg::T0, value }].into_iter().chain(stores).collect())
}
