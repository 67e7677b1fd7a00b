//! The types and constant values that the checker gives valid programs.

use super::{accepted, check_files};
use crate::Std;
use crate::headers::BUNDLED;
use crate::typed::{Expr, ExprKind, StmtKind};

/// Asserts that, after `declarations`, each expression has its type.
#[track_caller]
fn assert_types(declarations: &str, cases: &[(&str, &str)]) {
    for (expr, ty) in cases {
        let same = format!("__builtin_types_compatible_p(typeof({expr}), {ty})");
        accepted(&format!("{declarations} _Static_assert({same}, \"\");"));
    }
}

#[track_caller]
fn assert_hold(declarations: &str, conditions: &[&str]) {
    for condition in conditions {
        accepted(&format!("{declarations}\n_Static_assert({condition}, \"\");"));
    }
}

#[test]
fn literals() {
    let cases = [
        ("2147483647", "int"),
        ("2147483648", "long"),
        ("0x80000000", "unsigned"),
        ("0x8000000000000000", "unsigned long"),
        ("4294967296u", "unsigned long"),
        ("1ll", "long long"),
        ("0xffffffffffffffffll", "unsigned long long"),
        ("'a'", "int"),
        ("u'a'", "unsigned short"),
        ("L\"ab\"", "int[3]"),
        ("\"ab\"", "char[3]"),
        ("1.f", "float"),
    ];
    assert_types("", &cases);
}

#[test]
fn arithmetic_conversions() {
    let cases = [
        ("c + c", "int"),
        ("+c", "int"),
        ("u + 1", "unsigned"),
        ("u + l", "long"),
        ("1ul + 1ll", "unsigned long long"),
        ("c << l", "int"),
        ("l + 1.f", "float"),
        ("c += 1.0", "char"),
        ("l < 1.0", "int"),
        ("c ? c : c", "int"),
        ("(l, c)", "char"),
        ("c ? l : (void)0", "void"),
    ];
    assert_types("char c; unsigned u; long l;", &cases);
}

#[test]
fn bit_fields_promote_by_their_width() {
    let cases = [
        ("-s.narrow", "int"),
        ("-s.full", "unsigned"),
        ("-s.short_long", "int"),
        ("-(s.narrow = 1)", "int"),
        ("-(0, s.narrow)", "int"),
        ("-(unsigned)s.narrow", "unsigned"),
    ];
    assert_types("struct { unsigned narrow : 31, full : 32; long short_long : 20; } s;", &cases);
}

#[test]
fn pointers() {
    let cases = [
        ("a + 1", "int (*)[3]"),
        ("1[a]", "int[3]"),
        ("&a", "int (*)[2][3]"),
        ("p - p", "long"),
        ("**f", "int (void)"),
        ("1 ? p : 0", "int *"),
        ("1 ? (void *)0 : p", "int *"),
        ("1 ? (void *)1 : c", "const void *"),
        ("1 ? p : c", "const int *"),
        ("1 ? (int (*)[])0 : a", "int (*)[3]"),
        ("&s.m", "const int *"),
    ];
    assert_types("int a[2][3], *p, f(void); const int *c; const struct { int m; } s;", &cases);
}

#[test]
fn enumerations() {
    let declarations = "enum plain { A, B = 5, C }; enum negative { D = -1 }; \
        enum wide { E = 1L << 40 }; enum __attribute__((packed)) small { F = 200 };";
    let conditions = [
        "C == 6",
        "(enum plain)-1 > 0 && (enum negative)-1 < 0",
        "sizeof(enum wide) == 8 && sizeof E == 8 && sizeof(enum small) == 1 && sizeof F == 4",
        "_Generic((enum plain)0, enum small: 0, unsigned: 1)",
    ];
    assert_hold(declarations, &conditions);
    assert_hold("enum a { A }; enum b { B };", &["_Generic((enum a)0, enum b: 0, enum a: 1)"]);
}

#[test]
fn constant_expressions() {
    let conditions = [
        "-7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4",
        "-1 > 0u && -1 < 0l && (char)-1 == 255 && (_Bool)0.5",
        "0xffffffffffffffff * 0xffffffffffffffff == 1",
        "(int)-1.9 == -1 && (long)16777217.f == 16777216",
        "(long)(float)0x20000020000001 == 0x20000040000000",
        "(0 && 1 / 0) == 0 && (1 ? 2 : 1 / 0) == 2",
        "(long)&((struct s *)0)->b[1] == 8",
        "__builtin_offsetof(struct s, c) == 16",
        "__builtin_expect(3, 0) == 3 && __builtin_constant_p(1 + 1)",
    ];
    assert_hold("struct s { char a; int b[2]; union { long c; }; };", &conditions);
}

#[test]
fn layouts() {
    let cases = [
        ("struct s { char a; long b; char c; }", 24, 8),
        ("struct s { char a; int b : 24; }", 4, 4),
        ("struct s { char a; int b : 25; }", 8, 4),
        ("struct s { char a; long : 0; char b; }", 9, 1),
        ("struct s { char a; int : 3; }", 2, 1),
        ("struct __attribute__((packed)) s { char a : 1; long b : 64; }", 9, 1),
        ("#pragma pack(2)\nstruct s { char a; long b; }", 10, 2),
        ("struct s { char a; _Alignas(16) char b; }", 32, 16),
        ("struct s { char a; long b[]; }", 8, 8),
        ("typedef long l __attribute__((aligned(2))); struct s { char a; l b[2]; }", 18, 2),
    ];
    for (record, size, align) in cases {
        let condition = format!("sizeof(struct s) == {size} && _Alignof(struct s) == {align}");
        assert_hold(&format!("{record};"), &[&condition]);
    }
}

#[test]
fn scopes() {
    accepted(
        "struct s { int a; }; void f(void) { struct s; struct s *p; struct s { long b; }; p->b; }",
    );
    accepted("int a[3]; void f(void) { extern int a[]; _Static_assert(sizeof a == 12, \"\"); }");
    accepted("int f(enum { A, B } f) { return f == B; } int A;");
    accepted("enum { A }; void f(void) { if (sizeof(enum { A = 1 })); _Static_assert(!A, \"\"); }");
    accepted("int sum(int n, int values[n]);");
}

#[test]
fn pointers_may_differ_in_qualifiers_and_signedness_at_any_depth() {
    accepted("int f(short *const **a, volatile unsigned short ***b) { a = b; return a != b; }");
}

#[test]
fn local_names_do_not_disturb_a_header() {
    accepted("#include <string.h>\nlong f(char *s) { int size_t = 0; return strlen(s) + size_t; }");
}

#[test]
fn every_declaration_of_every_header_is_valid() {
    for (name, _) in BUNDLED {
        let Some(crate::syntax::Item::Include(header)) = crate::syntax::Item::include(name) else {
            panic!("{name} is not bundled");
        };
        let unit = crate::syntax::Unit { items: header.items.clone() };
        crate::check(&[unit], Std::C11).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

#[test]
fn old_style_code() {
    let source = "add(a, b) char a; float b; { return a + b; }\n\
        main() { int *p = malloc(4); char *q = p; return add(1, 2.0) + later(q); }\n\
        later(s) char *s; { return; }";
    let program = check_files(Std::C89, &[source]).unwrap();
    let type_of = |name| {
        let function = program.functions.values().find(|function| function.name == name).unwrap();
        program.types.describe(function.ty)
    };
    assert_eq!(type_of("add"), "int (int, double)");
    assert_eq!(type_of("malloc"), "void *(unsigned long)");
}

#[test]
fn printf_without_a_prototype_is_variadic_unless_that_would_move_an_argument() {
    for (argument, expected) in [("1", 1), ("1.0", 2)] {
        let program =
            accepted(&format!("int printf(); int main(void) {{ printf(\"\", {argument}); }}"));
        let body = program.functions[program.main().unwrap()].body.as_ref().unwrap();
        let StmtKind::Expr(Expr { kind: ExprKind::Call(call), .. }) = &body.block.stmts[0].kind
        else {
            panic!("the first statement is a call");
        };
        assert_eq!(call.named, expected);
    }
}
