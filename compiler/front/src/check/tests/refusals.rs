//! Programs that the checker must refuse, each for the stated reason.

use super::assert_refused;
use crate::Std;

#[track_caller]
fn assert_all_refused(cases: &[(&str, &str)]) {
    for (source, reason) in cases {
        assert_refused(Std::C11, &[source], reason);
    }
}

/// As [`assert_all_refused`], for statements in a function with a variable of each kind.
#[track_caller]
fn assert_statements_refused(cases: &[(&str, &str)]) {
    let prelude = "struct s { int m : 3; const int c; } s, get(void); struct later *later; \
        int i, a[2], *p, one(int); long *l; double d; void *v;";
    for (statements, reason) in cases {
        assert_refused(Std::C11, &[&format!("{prelude} int f(void) {{ {statements} }}")], reason);
    }
}

#[test]
fn features_outside_the_subset_are_named() {
    assert_all_refused(&[
        ("void f(int n) { int a[n]; }", "variable-length arrays"),
        ("const int n = 2; void f(void) { int a[n]; }", "variable-length arrays"),
        ("void f(int n, int a[n++]) {}", "variable-length arrays"),
        ("double d = 1.0L;", "`long double`"),
        ("long double x; double f(void) { return x; }", "`long double`"),
        ("long double f(void); void g(void) { f(); }", "`long double`"),
        (
            "#include <stdio.h>\nvoid f(void) { fopen(\"a\", \"r\"); }",
            "2: outside the supported subset of C: files",
        ),
        ("void *f(void) { return __builtin_return_address(0); }", "`__builtin_return_address`"),
    ]);
}

#[test]
fn declarations() {
    assert_all_refused(&[
        ("int x;\nlong x;", "2: conflicting types for `x`: `long`, earlier `int`"),
        ("int f(); int f(char);", "conflicting types"),
        ("int x; const int x;", "conflicting types"),
        ("#include <stdio.h>\nvoid puts(int);", "2: conflicting types"),
        ("void puts(int);\n#include <stdio.h>", "1: conflicting types"),
        ("int x; static int x;", "with and without `static`"),
        ("int x = 1, x = 2;", "defined more than once"),
        ("enum { A }; int A;", "already declared"),
        ("void f(int x) { int x; }", "already declared"),
        ("static int f(void); int g(void) { return f(); }", "never defined"),
        ("struct s x;", "incomplete type `struct s`"),
        ("int a[-1];", "negative"),
        ("int a[2][];", "cannot hold elements of type `int []`"),
        ("int f(void)[2];", "cannot return"),
        ("_Alignas(1) int x;", "cannot lower"),
        ("_Alignas(3) char x;", "power of two"),
        ("_Static_assert(sizeof(int) == 8, \"wide\");", "static assertion failed: \"wide\""),
    ]);
}

#[test]
fn records() {
    assert_all_refused(&[
        ("struct s { int a; }; struct s { int a; };", "defined more than once"),
        ("struct s; union s *p;", "already declared as `struct s`"),
        ("struct s { struct s inner; };", "cannot have the type `struct s`"),
        ("struct s { int a; union { int a; }; };", "already a member named `a`"),
        ("struct s { int n, a[], b; };", "must come last"),
        ("struct s { int a : 33; };", "width of 33"),
        ("struct s { float a : 3; };", "needs an integer type"),
    ]);
}

#[test]
fn initialisers() {
    assert_all_refused(&[
        ("int a[1] = {1, 2};", "too many values"),
        ("union { int a, b; } u = {1, 2};", "too many values"),
        ("int x = {1, 2};", "exactly one value"),
        ("int a[2] = {[2] = 1};", "lies outside"),
        ("int a[2] = {.m = 1};", "only a struct or union has members"),
        ("int a[2] = 1;", "a list in braces"),
        ("char s[1] = \"ab\";", "too long"),
        ("int x, y = x;", "needs a constant initialiser"),
        ("int x, y = (int)&x;", "needs a constant initialiser"),
        ("void f(void) { int x; static int *p = &x; }", "needs a constant initialiser"),
        ("int x = 1 / 0;", "divides by zero"),
        ("int x = 1 << 32;", "out of range"),
        ("int x = 1e10;", "out of range"),
        ("void f(void) { struct { int n, a[]; } s = {1, 2}; }", "static storage"),
        ("void f(int n) { int a[] = {[0 ... 1] = n++}; }", "side effect"),
    ]);
}

#[test]
fn expressions() {
    assert_statements_refused(&[
        ("unknown;", "not declared"),
        ("unknown();", "-std=c89"),
        ("p = l;", "expected `int *`, found `long *`"),
        ("signed char *text = \"\";", "expected `signed char *`, found `char *`"),
        ("p = 1;", "expected `int *`, found `int`"),
        ("i = p;", "expected `int`"),
        ("p = (int *)d;", "cannot cast"),
        ("p + p;", "`+` cannot take"),
        ("p < 0;", "`<` cannot take"),
        ("p == l;", "`==` cannot take"),
        ("d % 2;", "`%` cannot take"),
        ("~d;", "`~` cannot take"),
        ("i += p;", "cannot take"),
        ("i ? p : d;", "`?:` cannot take"),
        ("later + 1;", "complete object type"),
        ("*later;", "incomplete type"),
        ("a = p;", "nothing can be assigned"),
        ("i + 1 = 2;", "only an lvalue"),
        ("get().m = 1;", "only an lvalue"),
        ("s.c++;", "`const`"),
        ("s = get();", "`const` member"),
        ("&s.m;", "a bit-field has no address"),
        ("sizeof s.m;", "a bit-field has no size"),
        ("register int r; &r;", "no address"),
        ("s.other;", "no member `other`"),
        ("s->m;", "`->` needs a pointer"),
        ("a[d];", "must be an integer"),
        ("i();", "only a function"),
        ("one();", "too few arguments"),
        ("one(1, 2);", "too many arguments"),
        ("_Generic(d, int: 1);", "no association"),
        ("__builtin_va_start(v, i);", "needs a function with `...`"),
        ("__builtin_va_arg(v, float);", "matches `...`"),
    ]);
}

#[test]
fn statements() {
    assert_statements_refused(&[
        ("if (s);", "a condition must be"),
        ("switch (d);", "must be an integer"),
        ("switch (i) { case 1: case 0x100000001:; }", "already has a `case 1`"),
        ("switch (i) { case i:; }", "must be a constant"),
        ("switch (i) { default: default:; }", "already has a `default`"),
        ("switch (i) { ({ case 1:; }); }", "outside any `switch`"),
        ("switch (i) continue;", "outside any loop"),
        ("while (({ break; 1; }));", "outside any loop"),
        ("goto nowhere;", "not defined"),
        ("x: x:;", "defined more than once"),
        ("goto inside; ({ inside:; });", "cannot enter"),
        ("return;", "must return a value"),
    ]);
}

#[test]
fn limits() {
    assert_all_refused(&[
        ("char a[1L << 40][1L << 40];", "too large"),
        ("char a[(1L << 30) + 1];", "limit of 1 GiB"),
        ("char a[1 << 30], b[1];", "limit of 1 GiB"),
        ("char a[] = {[0xffffffffffffffff] = 1};", "limit of 1 GiB"),
        ("char a[] = {[0 ... 1 << 29] = 1};", "range designators cover more than"),
    ]);
    let chain: String = (0..300).map(|n| format!("typedef t{n} *t{};", n + 1)).collect();
    assert_all_refused(&[(&format!("typedef int t0; {chain}"), "nested more than 256 deep")]);
}

#[test]
fn types_that_share_their_parts_take_no_exponential_time() {
    let chain = |name: char, first: &str| {
        let links =
            (0..100).map(|n| format!("typedef void (*{name}{})({name}{n}, {name}{n});", n + 1));
        format!("typedef int (*{name}0)[{first}]; {}", links.collect::<String>())
    };
    let source = format!("{} {} a100 x; b100 x; int x;", chain('a', ""), chain('b', "1"));
    assert_all_refused(&[(&source, "conflicting types")]);
}
