//! A program that needs too much ends the run with a reason, and never the host.

use phasefuzz_reference::{End, Limit, Options};

use crate::run;

fn end(source: &str) -> End {
    run(source, &Options { steps: 30_000_000, output_limit: 1000, ..Options::default() }).end
}

#[test]
fn deep_recursion_needs_no_host_stack() {
    let source = "int f(int n) { return n ? 1 + f(n - 1) : 0; } int main(void) { return f(300000) != 300000; }";
    assert_eq!(end(source), End::Exit(0));
}

#[test]
fn each_limit_is_named() {
    let cases = [
        (Limit::Steps, "int main(void) { for (;;); }"),
        (Limit::Steps, "int main(void) { for (;;) { char a[1 << 20]; *a = 0; } }"),
        (Limit::Output, "int main(void) { for (;;) putchar('x'); }"),
        (Limit::Memory, "char a[1 << 29]; int main(void) { return *a; }"),
        (Limit::Memory, "int main(void) { return !malloc(1L << 32); }"),
        (Limit::CallDepth, "int main(void) { return main(); }"),
        (
            Limit::CallDepth,
            "int f(const void *a, const void *b) { int v[2] = {0}; qsort(v, 2, 4, f); return 0; } \
             int main(void) { return f(0, 0); }",
        ),
    ];
    for (limit, source) in cases {
        assert_eq!(end(source), End::Exceeded(limit), "{source}");
    }
}

#[test]
fn a_missing_definition_is_named() {
    for source in [
        "int x(void); int main(void) { return x(); }",
        "extern int x; int main(void) { return x; }",
    ] {
        assert_eq!(end(source), End::Unsupported("`x` is used but not defined".to_owned()));
    }
}
