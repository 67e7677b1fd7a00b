//! The parser and the printer, through each other.

use phasefuzz_front::syntax::*;
use phasefuzz_front::{MAX_NESTING, SourceMap, Std, parse_text};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn parse(source: impl AsRef<[u8]>, std: Std) -> Result<Unit, String> {
    let mut sources = SourceMap::new();
    let mut unit =
        parse_text(source.as_ref(), std, &mut sources).map_err(|error| error.render(&sources))?;
    unit.renumber();
    Ok(unit)
}

/// `source` prints as `expected`, white space aside, and that parses to the same tree.
#[track_caller]
fn prints(source: impl AsRef<[u8]>, expected: &str) {
    let unit = parse(source, Std::C89).unwrap();
    let text = unit.to_string();
    assert_eq!(text.split_whitespace().collect::<Vec<_>>().join(" "), expected);
    assert_eq!(parse(text, Std::C89), Ok(unit));
}

#[track_caller]
fn keeps(source: &str) {
    prints(source, source);
}

#[track_caller]
fn refuses(source: impl AsRef<[u8]>, cause: &str) {
    let error = parse(source, Std::C11).expect_err("the source is invalid");
    assert!(error.contains(cause), "{error}");
}

fn initializer(source: &str) -> ExprKind {
    match parse(format!("int x = {source};"), Std::C11).unwrap().items.remove(0) {
        Item::Declaration(mut declaration) => match declaration.declarators.remove(0).initializer {
            Some(Initializer::Expr(value)) => value.kind,
            other => panic!("{other:?}"),
        },
        other => panic!("{other:?}"),
    }
}

#[test]
fn derivations_are_in_reading_order() {
    let Item::Declaration(declaration) =
        &parse("int *const (*a[3])(void);", Std::C11).unwrap().items[0]
    else {
        panic!()
    };
    use Derivation::*;
    let derivations = &declaration.declarators[0].declarator.derivations;
    assert!(
        matches!(derivations[..], [Array(Some(_), _), Pointer(inner), Function(_), Pointer(outer)] if !inner.is_const && outer.is_const)
    );
}

#[test]
fn declarations() {
    keeps("void (*handler(int, void (*)(int)))(int);");
    keeps(
        "struct s { int a : 3, : 0; union { char b; }; long rest[]; } v = {.a = 1, [2 ... 3].b = {4}};",
    );
    keeps(
        "enum e { A, B = A + 1 }; _Static_assert(B, \"b\"); static _Alignas(16) __typeof__(A) x;",
    );
    prints("long int const static unsigned long ((x));", "static const unsigned long long x;");
    prints("f(a, b) char *b; { return a; }", "int f(a, b) char *b; { return a; }");
    prints(
        "struct { int a; } __attribute__((__packed__, unused)) x __attribute__((aligned(8)));",
        "struct __attribute__((packed)) { int a; } x __attribute__((aligned(8)));",
    );
}

#[test]
fn a_name_is_a_type_only_where_its_typedef_is_visible() {
    let function = |body: &str| format!("typedef int T; void f(int a) {{ {body} }}");
    prints(function("{ int T; T * a; } T * b;"), &function("{ int T; T * a; } T *b;"));
    prints(function("for (T T;;) (T) - a; (T) - a;"), &function("for (T T;;) T - a; (T)-a;"));
    prints(function("enum { T }; T * a;"), &function("enum { T }; T * a;"));
    keeps(&function("T: a = sizeof(T); struct { T T; } s; T b;"));
    prints(
        "typedef int T; void f(int T) { T * 2; } void g(int (T)); T x;",
        "typedef int T; void f(int T) { T * 2; } void g(int (T)); T x;",
    );
}

#[test]
fn statements() {
    keeps(
        "void f(void) { switch (a) { case 1: default: break; } do a++; while (b); l: for (;;) goto l; }",
    );
    keeps("int f(void) { if (a) if (b) c(); else d(); return ({ int t = 1; t; }); }");
    keeps(
        "int x = _Generic(a, int: 1, default: 2) + sizeof((int []){1}) + __builtin_offsetof(struct s, a.b[1]);",
    );
}

#[test]
fn an_else_stays_with_its_if() {
    let inner = StmtKind::If(Expr::name("b"), Box::new(StmtKind::Break.into()), None);
    let outer = StmtKind::If(
        Expr::name("a"),
        Box::new(inner.into()),
        Some(Box::new(StmtKind::Continue.into())),
    );
    assert_eq!(Stmt::from(outer).to_string(), "if (a) {\n  if (b) break;\n} else continue;");
}

#[test]
fn parentheses_are_those_that_help() {
    prints(
        "int x = ((a + (b * c))) - (d - e), y = - - a, z = a & b == c || d && e << 1 + f;",
        "int x = a + b * c - (d - e), y = -(-a), z = a & (b == c) || (d && e << (1 + f));",
    );
}

#[test]
fn packing_stays_with_its_record() {
    prints(
        "#pragma pack(push, 2)\nstruct a { int m; };\n#pragma pack(pop)\nstruct b { int m; };",
        "#pragma pack(push, 2) struct a { int m; }; #pragma pack(pop) struct b { int m; };",
    );
}

#[test]
fn standard_macros_keep_their_names() {
    let with =
        |header: &str, body| parse(format!("{header}\n{body}"), Std::C11).unwrap().to_string();
    let calls = "int f(int n, ...) { va_list l; va_start(l, n); return va_arg(l, int); }";
    assert!(!with("#include <stdarg.h>", calls).contains("__builtin"));
    assert!(with("", "int x = __builtin_offsetof(struct s, a);").contains("__builtin_offsetof"));
}

#[test]
fn numbers() {
    prints(
        "int x[] = {010, 0b11, 0XfUl, 1llu, 0, 1.f, 0x1.8p1, 09.5, 1e400, 1e-7L};",
        "int x[] = {0x8, 0x3, 0xfUL, 1ULL, 0, 1.0f, 3.0, 9.5, 1e9999, 1e-7L};",
    );
    // Rounding to `double` first would make this a tie, and then one.
    let value = f64::from(1.0f32.next_up());
    assert_eq!(
        initializer("1.00000005960464477539062500001f"),
        ExprKind::Float(FloatLiteral { value, precision: Precision::Float })
    );
    for invalid in ["1uu", "1lL", "08", "0x", "1e", "0x1.8", "1.2.3", "0xe+1"] {
        refuses(format!("int x = {invalid};"), "invalid");
    }
    refuses("int x = 18446744073709551616;", "64 bits");
}

#[test]
fn strings_keep_their_bytes() {
    let units = |source| match initializer(source) {
        ExprKind::String(string) => string.units,
        other => panic!("{other:?}"),
    };
    assert_eq!(units(r#""é\0018" "\x41" u8"\u00e9""#), [0xc3, 0xa9, 1, 0x38, 0x41, 0xc3, 0xa9]);
    assert_eq!(units(r#""é" u"😀""#), [0xe9, 0xd83d, 0xde00]);
    prints(
        b"char *s = \"\xe9\\n\x95\x5c\x8e\xa6??/\";",
        r#"char *s = "\351\n\225\\\216\246?\?/";"#,
    );
    prints(
        r#"int x[] = {'ab', '\'', '\0', L"あa"[0]};"#,
        r#"int x[] = {'ab', '\'', '\0', L"\x3042\141"[0]};"#,
    );
    refuses(r"int c = '\x100';", "out of range");
}

#[test]
fn errors_name_their_cause_and_place() {
    refuses("int a;\r\n\tint b = (1 + ;", "program.c:2:15");
    refuses("\u{feff}size_t n;", "program.c:1:1");
    refuses("void f(void) { size_t n; }", "unknown type `size_t`");
    refuses("main() {}", "-std=c89");
    refuses("int f(a) int a; {}", "-std=c89");
    refuses("int a\u{3000}= 1;", "U+3000");
    refuses("int\u{a0}main(void) {}", "U+00A0");
    refuses("#include\u{a0}<stdio.h>", "U+00A0");
    refuses(b"\x7fELF\x02\x01", "is this file C source?");
    refuses("char *s = \"abc;\n", "never closed");
    refuses("struct s { int a; ; };", "stray `;`");
    refuses("short long x;", "do not go together");
    refuses("void f(void) { l: int a; }", "cannot stand here");
    refuses("void f(void) {", "the file ends");
}

#[test]
fn what_is_outside_the_subset_is_named() {
    refuses("void f(void) { __asm__ volatile(\"nop\"); }", "inline assembly");
    refuses("double _Complex z;", "complex numbers");
    refuses("_Atomic int a;", "atomics");
    refuses("_Thread_local int a;", "threads");
    refuses("int a __attribute__((vector_size(16)));", "`vector_size`");
}

#[test]
fn every_kind_of_nesting_is_limited() {
    let shapes = [
        ("int x = ", "(", "1", ")", ";"),
        ("int x = ", "!", "1", "", ";"),
        ("int x = ", "", "1", "+1", ";"),
        ("int x = ", "", "a", "[0]", ";"),
        ("int x = ", "a ? b : ", "c", "", ";"),
        ("int x = ", "{", "1", "}", ";"),
        ("int ", "*", "x", "", ";"),
        ("int ", "(", "x", ")", ";"),
        ("", "struct {", "int a;", "} a;", ""),
        ("void f(void) {", "if (a); else ", ";", "", "}"),
        ("void f(void) {", "{", ";", "}", "}"),
    ];
    let check = move || {
        for (start, open, middle, close, end) in shapes {
            let nested = |depth| {
                format!("{start}{}{middle}{}{end}", open.repeat(depth), close.repeat(depth))
            };
            assert!(parse(nested(MAX_NESTING - 10), Std::C11).is_ok(), "{open} {close}");
            refuses(nested(MAX_NESTING + 1), "nests deeper");
        }
        // Each chain is short, but each is the first operand of the next.
        refuses(
            format!(
                "int x = {}1{};",
                "(".repeat(100),
                format!("{})", "+1".repeat(100)).repeat(100)
            ),
            "nests deeper",
        );
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap();
}

fn any_expr() -> impl Strategy<Value = Expr> {
    use BinaryOp::*;
    use UnaryOp::*;
    let units = prop::collection::vec(prop_oneof![0..128u32, any::<u32>()], 0..4);
    let leaf = prop_oneof![
        Just(Expr::name("a")),
        (0..i64::MAX).prop_map(Expr::int),
        prop::num::f64::POSITIVE.prop_map(|value| ExprKind::Float(FloatLiteral {
            value,
            precision: Precision::Double
        })
        .into()),
        prop::collection::vec(any::<u8>(), 0..4).prop_map(Expr::string),
        units.prop_map(
            |units| ExprKind::String(StringLiteral { units, encoding: Encoding::Wide }).into()
        ),
    ];
    leaf.prop_recursive(5, 40, 3, |inner| {
        let unary = prop::sample::select(&[
            Plus,
            Neg,
            BitNot,
            Not,
            Deref,
            AddressOf,
            PreIncrement,
            PreDecrement,
            PostIncrement,
        ]);
        let binary = prop::sample::select(&[
            Mul, Div, Add, Sub, Shl, Lt, Eq, BitAnd, BitXor, BitOr, LogicalAnd, LogicalOr, Comma,
        ]);
        (0..10, unary, binary, [inner.clone(), inner.clone(), inner]).prop_map(
            |(form, unary, binary, [a, b, c])| match form {
                0 => Expr::assign(Some(Shr), a, b),
                1 => Expr::conditional(a, b, c),
                2 => Expr::cast(BaseType::Long, a),
                3 => a.call(vec![b, c]),
                4 => a.index(b).member("m"),
                5 => ExprKind::SizeOf(TypeOrExpr::Expr(a.into())).into(),
                6 | 7 => Expr::unary(unary, a),
                _ => Expr::binary(binary, a, b),
            },
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_printed_expression_parses_to_itself(expr in any_expr()) {
        let declaration = Declaration::single(BaseType::Int, Declarator::new("x", vec![]), Some(Initializer::Expr(expr)));
        let mut unit = Unit { items: vec![Item::Declaration(declaration)] };
        unit.renumber();
        prop_assert_eq!(parse(unit.to_string(), Std::C11), Ok(unit));
    }
}
