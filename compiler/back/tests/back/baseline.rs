//! What the baseline tells the passes about a program. What it computes is checked by running it.

use phasefuzz_back::ir::{Access, Kind, Object, Overflow, Program, ScalarType, SlotRole, Symbol};
use phasefuzz_back::{Faults, lower, verify_program};
use phasefuzz_front::{self as front, Diagnostic, SourceMap, Std};

fn try_baseline(source: &[u8]) -> Result<Program, Diagnostic> {
    let unit = front::parse_text(source, Std::default(), &mut SourceMap::new())?;
    lower(&front::check(&[unit], Std::default())?, &Faults::NONE)
}

pub fn baseline(source: impl AsRef<[u8]>) -> Program {
    let program = try_baseline(source.as_ref()).unwrap();
    verify_program(&program).unwrap();
    program
}

/// The instructions of the last function.
fn code(program: &Program) -> impl Iterator<Item = Kind> {
    program.functions.last().unwrap().insts().map(|inst| inst.kind)
}

/// The facts about the last store of the last function.
fn last_store(source: &str) -> Access {
    let store = |kind| if let Kind::Store { access, .. } = kind { Some(access) } else { None };
    code(&baseline(source)).filter_map(store).last().unwrap()
}

#[test]
fn the_code_is_that_of_a_stack_machine() {
    let expected = "\
.function @f(a0.w) -> (a0.w)
    .slot slot0, 4, 4, local
    .slot slot1, 8, 8, temporary
block0:
    sw a0, 0(slot0) [slot0 int]
    la a0, 0(slot0)
    lw a0, 0(a0) [slot0 int]
    sd a0, 0(slot1) [slot1]
    li a0, 1
    ld a1, 0(slot1) [slot1]
    addw a0, a1, a0 [nsw]
    ret

.effects @f
";
    assert_eq!(baseline("int f(int n) { return n + 1; }").to_string(), expected);
}

#[test]
fn signatures_follow_lp64d() {
    let signature = |declarations: &str, heading: &str| {
        baseline(format!("{declarations} {heading} {{}}")).functions[0].signature.to_string()
    };
    let takes =
        |members: &str| signature(&format!("struct s {{ {members} }};"), "void f(struct s s)");
    assert_eq!(takes("float a[2];"), "(fa0, fa1)");
    assert_eq!(takes("char a; struct { double b; } c;"), "(a0, fa0)");
    assert_eq!(takes("float a; int : 0; long b : 20;"), "(a0, fa0)");
    assert_eq!(takes("float a[3];"), "(a0, a1)");
    assert_eq!(takes("void *a; double b;"), "(a0, a1)");
    assert_eq!(takes("union { float a; } b;"), "(a0)");
    assert_eq!(takes("long a[3];"), "(a0)");
    assert_eq!(takes(""), "()");
    assert_eq!(signature("struct s { long a[3]; };", "struct s f(char c)"), "(a0, a1.w)");
    let split = "float f(long a, long b, long c, long d, long e, long g, long h, struct s s)";
    assert_eq!(
        signature("struct s { long a, b; };", split),
        "(a0, a1, a2, a3, a4, a5, a6, a7, stack 8) -> (fa0)"
    );
}

#[test]
fn a_local_escapes_only_when_a_pointer_to_it_is_made() {
    let escapes = |statement: &str| {
        let program = baseline(format!(
            "void g(void *); void f(int i) {{ struct {{ int a[9]; }} s, t; {statement}; }}"
        ));
        program.functions[0].slots.values().any(|slot| slot.role == SlotRole::Escaped)
    };
    assert!(!escapes("s.a[i] = 1; t = s; i = (i ? s : t).a[0]"));
    assert!(escapes("g(s.a)"));
    assert!(escapes("g(&s.a[i])"));
    assert!(escapes("*&i = 1"));
}

#[test]
fn a_global_escapes_through_code_data_or_linkage() {
    let program = baseline(
        "static int kept[2], in_code, in_data; int external; static int *pointer = &in_data;
         int *f(int i) { kept[i] = *pointer; return &in_code; }",
    );
    let escapes = |symbol: &&Symbol| symbol.data().is_some_and(|it| it.escapes);
    let mut names: Vec<_> =
        program.module.symbols.values().filter(escapes).map(|it| &*it.name).collect();
    names.sort_unstable();
    assert_eq!(names, ["external", "in_code", "in_data"]);
}

#[test]
fn an_access_claims_only_what_c_guarantees() {
    let store = |target: &str| {
        last_store(&format!(
            "struct s {{ int a, b[2]; unsigned bits : 3; volatile char c; }};
             union u {{ struct s s; float f; }};
             void f(struct s *s, union u *u) {{ {target} = 1; }}"
        ))
    };
    let (a, b) = (store("s->a"), store("s->b[1]"));
    assert_eq!((a.object, a.scalar, a.volatile), (Object::Unknown, ScalarType::Int, false));
    assert_eq!([a, b].map(|access| access.field.unwrap().member), [0, 1]);
    assert!(store("s->c").volatile);
    for overlapping in ["u->f", "u->s.a", "u->s.b[0]", "s->bits"] {
        assert_eq!(store(overlapping), Access::default(), "{overlapping}");
    }
}

#[test]
fn only_signed_arithmetic_and_indexing_promise_not_to_overflow() {
    let promises = |expression: &str| {
        let program = baseline(format!("void f(int i, unsigned u, char *p) {{ {expression}; }}"));
        code(&program).any(|kind| matches!(kind, Kind::Binary { overflow: Overflow::Never, .. }))
    };
    assert_eq!(["i + i", "i * 2L", "-i", "i--", "(int *)p + u"].map(promises), [true; 5]);
    assert_eq!(["i + u", "-u", "i << i", "p - i", "p++"].map(promises), [false; 5]);
}

#[test]
fn a_long_local_array_is_aligned_as_on_x86_64() {
    let program = baseline("void f(void) { char a[7], b[15], c[16]; a[0] = b[0] = c[0] = 0; }");
    let locals = program.functions[0].slots.values().filter(|slot| slot.role == SlotRole::Local);
    assert_eq!(locals.map(|slot| slot.align).collect::<Vec<_>>(), [1, 8, 16]);
}

#[test]
fn a_huge_frame_is_refused_by_name() {
    for locals in ["char a[1L << 30] = {[(1L << 30) - 1] = 1};", "char a[200 << 20], b[200 << 20];"]
    {
        let error = try_baseline(format!("void big(void) {{ {locals} }}").as_bytes()).unwrap_err();
        assert_eq!(&*error.message, "the local variables of `big` exceed the limit of 256 MiB");
    }
}
