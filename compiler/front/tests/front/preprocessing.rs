//! The preprocessor, through the text of `-E`.

use std::io;
use std::path::Path;

use phasefuzz_front::{Options, SourceMap, preprocess};

const FILES: [(&str, &str); 6] = [
    ("src/near.h", "near __FILE__ __LINE__"),
    ("lib/far.h", "#include \"deep/once.h\"\nfar"),
    ("lib/deep/once.h", "#pragma once\nonce"),
    ("src/../lib/deep/once.h", "#pragma once\nonce"),
    ("src/self.h", "#include \"self.h\"\n"),
    ("src/open.h", "#if 1\n"),
];

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let found = FILES.iter().find(|(name, _)| Path::new(name) == path);
    found.map(|(_, text)| text.as_bytes().into()).ok_or(io::ErrorKind::NotFound.into())
}

/// The output with single spaces between its words, or the rendered error.
fn run(source: &[u8]) -> Result<String, String> {
    let defines = vec!["ONE".into(), "TWICE(x)=x x".into()];
    let options = Options { defines, include_dirs: vec!["lib".into()], ..Options::default() };
    let mut sources = SourceMap::new();
    let text = preprocess(Path::new("src/main.c"), source, &options, &read, &mut sources)
        .map_err(|error| error.render(&sources))?;
    Ok(String::from_utf8_lossy(&text).split_whitespace().collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn gives(source: impl AsRef<[u8]>, expected: &str) {
    assert_eq!(run(source.as_ref()).as_deref(), Ok(expected));
}

#[track_caller]
fn refuses(source: impl AsRef<[u8]>, cause: &str) {
    let error = run(source.as_ref()).expect_err("the source is invalid");
    assert!(error.contains(cause), "{error}");
}

#[test]
fn a_macro_does_not_expand_within_itself() {
    gives("#define a b a\n#define b a b\na", "a b a");
    gives("#define f(x) x f\nf(1)(2)", "1 f(2)");
    gives("#define id(x) x\n#define n n + 1\nid(id(n))", "n + 1");
    gives("#define id(x) x\n#define open id(open\nopen)", "open");
}

#[test]
fn a_call_may_finish_outside_the_macro_that_began_it() {
    gives("#define sq(x) x*x\n#define name sq\nname\n(3) name;", "3*3 sq;");
    gives("#define f(x) [x]\nf(\n#ifdef ONE\n1\n#else\n2\n#endif\n)", "[1]");
}

#[test]
fn stringifying_keeps_spelling_and_spacing() {
    let define = "#define s(x) #x\n#define t(x) s(x)\n";
    gives(format!("{define}s( a  +\nb/**/c ) s() s(ONE) t(ONE)"), r#""a + b c" "" "ONE" "1""#);
    gives(format!(r#"{define}s("\n" '"' <:)"#), r#""\"\\n\" '\"' <:""#);
}

#[test]
fn pasting_skips_empty_arguments() {
    gives(
        "#define j(a, b, c) [a ## b ## c]\nj(x,y,z) j(,y,) j(x,,z) j(,,) j(<,<,=) j(O,N,E)",
        "[xyz] [y] [xz] [] [<<=] [1]",
    );
    gives("#define j(a, b) x a ## b\nj(,y) j(ONE,2)", "x y x ONE2");
    refuses("#define j(a, b) a ## b\nj(+, x)", "not one token");
}

#[test]
fn variadic_macros() {
    gives("#define p(f, ...) g(f, ## __VA_ARGS__)\np(1) p(1, ONE, (3, 4))", "g(1) g(1, 1, (3, 4))");
    gives("#define s(rest...) #rest\ns(a, b) s()", r#""a, b" """#);
    refuses("#define f(a, b) a\nf(1)", "takes 2 arguments, not 1");
}

#[test]
fn conditions_use_64_bit_arithmetic() {
    let true_conditions = [
        "-1 < 0 && -1 > 0u",
        "1 << 40 == 1099511627776 && -8 >> 1u == -4",
        "-7 / 2 == -3 && -7 % 2 == -1",
        "defined ONE && defined(TWICE) && !defined none && !none",
        "1 || 1 / 0",
        "(0 ? 1u : -1) > 0",
        "'\\xff' == 255 && L'é' == 0xe9",
        "__has_include(<stdbool.h>) && __has_include(\"near.h\") && !__has_include(<near.h>)",
    ];
    for condition in true_conditions {
        gives(format!("#if {condition}\nyes\n#else\nno\n#endif"), "yes");
    }
    refuses("#if 1 / 0\n#endif", "division by zero");
    refuses("#if 1 2\n#endif", "expected an operator");
    refuses("#if\n#endif", "expected a value");
}

#[test]
fn skipped_groups_need_not_be_c() {
    gives("#if 0\nit's @\n#if /\n#else\n#endif\n#elif 1\na\n#elif 1 / 0\nb\n#else\nc\n#endif", "a");
    refuses("#if 0\n#else\n#else\n#endif", "already had");
    refuses("#include \"open.h\"\n#endif", "no `#endif`");
    refuses("#endif", "no `#if`");
}

#[test]
fn includes_search_beside_the_file_and_then_the_folders() {
    gives("#include \"near.h\"", "near \"src/near.h\" 1");
    gives(
        "#define H <far.h>\n#include H\n#include \"far.h\"\n#include \"../lib/deep/once.h\"",
        "once far far",
    );
    refuses("#include <near.h>", "cannot find `near.h`");
    refuses("#include <setjmp.h>", "subset of C: setjmp");
}

#[test]
fn bundled_headers_stay_lines_and_define_their_macros() {
    gives("#include <stdbool.h>\nbool\n#include <stdbool.h>", "#include <stdbool.h> _Bool");
    let text = run(b"#define NDEBUG\n#include <assert.h>\nassert(a)\n#undef NDEBUG\n#include <assert.h>\nassert(b)").unwrap();
    assert!(!text.contains("\"a\"") && text.contains("\"b\""), "{text}");
}

#[test]
fn builtin_macros_and_pragmas() {
    gives(
        "#define L __LINE__\n\nL\n#line 70 \"x.c\"\nL __FILE__ __COUNTER__ __COUNTER__",
        "3 70 \"x.c\" 0 1",
    );
    gives("#pragma push_macro(\"ONE\")\n#undef ONE\nONE\n#pragma pop_macro(\"ONE\")\nONE", "ONE 1");
    gives("TWICE(a _Pragma(\"pack(2)\"))", "a #pragma pack(2) a #pragma pack(2)");
    refuses("#error no  good", "#error no good");
    refuses("#pragma weak f", "subset");
}

#[test]
fn output_does_not_merge_tokens() {
    gives("#define m -\n#define e\n-m +e+ a++", "- - + + a++");
}

#[test]
fn files_read_the_same_however_they_are_saved() {
    let clean = "#define SUM a + \\\n b\n// note\nSU\\\nM __LINE__";
    for saved in [
        clean.into(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\u{feff}{clean}\n\x1a"),
    ] {
        gives(saved, "a + b 5");
    }
    gives(b"/* caf\xe9 */ a // \x95\x5c\nb", "a b");
    gives("// 表\\\na\nb", "b");
    refuses(b"\xff\xfei\0n\0t\0", "UTF-16");
    refuses("a\n/* b", "main.c:2:1");
}

#[test]
fn runaway_input_is_refused() {
    refuses("#include \"self.h\"", "nests deeper");
    refuses(format!("#define f(x) x\n{}1{}", "f(".repeat(600), ")".repeat(600)), "nest deeper");
    refuses(format!("#if {}1\n#endif", "!".repeat(600)), "nest deeper");
    let doubled = format!("{}x{}", "d(".repeat(60), ")".repeat(60));
    refuses(format!("#define j(a) a ## a\n#define d(a) j(a)\n{doubled}"), "exceed the limit");
}
