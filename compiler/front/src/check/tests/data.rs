//! The bytes that initialisers give objects with static storage.

use super::{accepted, global};
use crate::typed::Symbol;

/// Asserts the bytes of the object `x` that each source defines.
#[track_caller]
fn assert_bytes(cases: &[(&str, &[u8])]) {
    for (source, expected) in cases {
        let program = accepted(source);
        let data = global(&program, "x").data.as_ref().unwrap();
        let mut bytes = data.bytes.clone();
        bytes.resize(data.size as usize, 0);
        assert_eq!(bytes, *expected, "{source}");
    }
}

#[test]
fn scalars() {
    assert_bytes(&[
        ("short x = -2;", &[0xfe, 0xff]),
        ("_Bool x = 256;", &[1]),
        ("char x = {2.9};", &[2]),
        ("float x = -1;", &[0, 0, 0x80, 0xbf]),
        ("float x = 0.f / 0.f;", &[0, 0, 0xc0, 0x7f]),
        ("const char a[] = {1, 2}; char x = a[1] + \"ab\"[1];", &[100]),
    ]);
}

#[test]
fn strings() {
    assert_bytes(&[
        ("char x[] = \"ab\";", b"ab\0"),
        ("char x[2] = {\"ab\"};", b"ab"),
        ("signed char x[][2] = {\"\\xff\", \"b\"};", b"\xff\0b\0"),
        ("unsigned short x[] = u\"\\x1234\";", &[0x34, 0x12, 0, 0]),
        ("struct { char s[3], c; } x[] = {\"a\", 1, \"bc\"};", b"a\0\0\x01bc\0\0"),
    ]);
}

#[test]
fn braces_and_designators() {
    assert_bytes(&[
        ("char x[][2] = {1, 2, {3}, 4};", &[1, 2, 3, 0, 4, 0]),
        ("char x[] = {[2] = 1, 2, [0] = 3};", &[3, 0, 1, 2]),
        ("char x[2][2] = {[0][1] = 1, 2};", &[0, 1, 2, 0]),
        ("char x[][2] = {[0 ... 1][1] = 7, 8};", &[0, 7, 0, 7, 8, 0]),
        ("struct { char a; struct { char b, c; }; char d; } x = {.c = 1, 2};", &[0, 0, 1, 2]),
        ("struct { char a : 2, : 3, b : 3; } x = {1, 5};", &[0b1010_0001]),
        ("struct { union { char a; short b; } u; char c; } x = {1, 2};", &[1, 0, 2, 0]),
        ("struct { char n, rest[]; } x = {1, {2, 3}};", &[1, 2, 3]),
        ("struct s { char a, b; } x[] = {(struct s){1, 2}, 3};", &[1, 2, 3, 0]),
    ]);
}

#[test]
fn later_values_override_earlier_ones() {
    assert_bytes(&[
        ("char x[] = {1, 2, [0] = 4};", &[4, 2]),
        ("char x[1][2] = {1, 2, [0] = {4}};", &[4, 0]),
        ("char x[1][3] = {\"ab\", [0][0] = 'c'};", b"cb\0"),
        ("char x[3][2] = {[1][1] = 1, [0 ... 2] = {2}};", &[2, 0, 2, 0, 2, 0]),
        ("union { char a[2], b; } x = {.a[1] = 1, .b = 2, .a[0] = 4};", &[4, 0]),
    ]);
}

#[test]
fn addresses() {
    let program = accepted(
        "struct { int a, b[4]; } s; int f(void); \
         void *x[] = {[2] = &s.b[2] - 1, [0] = f, (char *)8 + 1};",
    );
    let data = global(&program, "x").data.as_ref().unwrap();
    let name = |symbol| match symbol {
        Symbol::Global(id) => &*program.globals[id].name,
        Symbol::Function(id) => &*program.functions[id].name,
    };
    let found: Vec<_> =
        data.relocations.iter().map(|r| (r.offset, name(r.target), r.addend)).collect();
    assert_eq!(found, [(0, "f", 0), (16, "s", 8)]);
    assert_eq!(data.bytes, [0, 0, 0, 0, 0, 0, 0, 0, 9]);
}

#[test]
fn zeros_take_no_memory() {
    let program = accepted("int x[100000000] = {1, [99999999] = 0};");
    assert_eq!(global(&program, "x").data.as_ref().unwrap().bytes, [1]);
}
