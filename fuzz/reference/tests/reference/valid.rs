//! Valid programs get their right answer, and no alarm.

use std::fs;
use std::path::Path;

use phasefuzz_front::{self as front, SourceMap, Std};
use phasefuzz_reference::{End, Options};

use crate::{run, strict};

#[track_caller]
fn assert_prints(expected: &str, source: &str) {
    let outcome = run(source, &strict());
    assert_eq!((outcome.end, str::from_utf8(&outcome.stdout).unwrap()), (End::Exit(0), expected));
}

#[test]
fn the_fixed_programs_give_their_expected_results() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixed17");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|e| e == "c")).collect();
    assert_eq!(programs.len(), 17);
    for path in programs {
        let beside = |extension| fs::read(path.with_added_extension(extension)).unwrap_or_default();
        let unit = front::parse_text(&fs::read(&path).unwrap(), Std::C11, &mut SourceMap::new());
        let program = front::check(&[unit.unwrap()], Std::C11).unwrap();
        let options = Options { stdin: &beside("stdin"), ..Options::default() };
        let outcome = phasefuzz_reference::run(&program, &options);
        let status = String::from_utf8(beside("status")).unwrap().trim().parse().unwrap_or(0);
        assert_eq!(outcome.end, End::Exit(status), "{}", path.display());
        assert_eq!(outcome.stdout, beside("expected"), "{}", path.display());
    }
}

#[test]
fn padding_and_pointers_survive_a_copy_by_characters() {
    assert_prints(
        "b 2 a 1",
        r#"
        struct item { char name; unsigned bits : 3; int *value; };
        void swap(void *a, void *b, size_t n) {
            for (char *p = a, *q = b; n--; p++, q++) { unsigned char t = *p; *p = *q; *q = t; }
        }
        int main(void) {
            int one = 1, two = 2;
            struct item x = {'a', 1, &one}, y = {'b', 2, &two};
            swap(&x, &y, sizeof x);
            printf("%c %d %c %d", x.name, *x.value, y.name, y.bits);
        }"#,
    );
}

#[test]
fn tagged_pointers_and_offsets_do_not_depend_on_addresses() {
    assert_prints(
        "1 7 5",
        r#"
        struct node { int key; struct link { struct link *next; } link; };
        int main(void) {
            struct node node = {7};
            unsigned long tagged = (unsigned long)&node.link | 1;
            char *link = (char *)(tagged & ~1ul);
            struct node *owner = (struct node *)(link - __builtin_offsetof(struct node, link));
            void *number = (void *)5;
            printf("%lu %d %ld", tagged & 1, owner->key, (long)number);
        }"#,
    );
}

#[test]
fn jumps_enter_and_leave_blocks_and_expressions() {
    assert_prints(
        "0 1 3 |abcab|9",
        r#"
        struct pair { int a, b; };
        int first(struct pair p, int n) { return p.a + n; }
        int early(void) { return first((struct pair){1, 2}, ({ return 9; 0; })); }
        int main(void) {
            for (int i = 0; i < 9; i++)
                printf("%d ", first((struct pair){i}, ({ if (i == 2) continue; if (i > 3) goto out; 0; })));
        out:
            putchar('|');
            int n = 2;
            switch (n) do { default: putchar('c'); case 2: putchar('a'); case 1: putchar('b'); } while (--n);
            printf("|%d", early());
        }"#,
    );
}

#[test]
fn updates_give_the_old_or_the_kept_value() {
    assert_prints(
        "3 -4 1 255 0 2.5",
        r#"
        struct { int f : 3; _Bool b; unsigned char c; float x; } s = {3, 1, 255, 1.5};
        int main(void) {
            printf("%d", s.f++); printf(" %d", s.f); printf(" %d", ++s.b);
            printf(" %d", s.c++); printf(" %d %g", s.c, ++s.x);
        }"#,
    );
}

#[test]
fn the_library_calls_back_and_hands_out_pointers() {
    assert_prints(
        "1 2 3 x 12 3,1 bye",
        r#"
        int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
        void say(const char *format, ...) { va_list l; va_start(l, format); vprintf(format, l); va_end(l); }
        void bye(void) { say(" %s", "bye"); }
        int main(void) {
            int a[] = {3, 1, 2};
            char *end;
            atexit(bye);
            qsort(a, 3, sizeof *a, order);
            long n = strtol("12x", &end, 10);
            say("%d %d %d %c %ld %d,%d", a[0], a[1], a[2], *end, n, div(7, 2).quot, div(7, 2).rem);
        }"#,
    );
}

#[test]
fn a_program_gets_its_arguments_and_input() {
    let source =
        r#"int main(int n, char **v) { printf("%d %s %d", n, v[1], !v[2]); return getchar(); }"#;
    let args = ["name".to_owned(), "word".to_owned()];
    let outcome = run(source, &Options { stdin: b"A", args: &args, ..strict() });
    assert_eq!((outcome.end, &outcome.stdout[..]), (End::Exit(b'A'), &b"2 word 1"[..]));
    assert!(outcome.read_input);
    assert!(!run("int main(void) { return puts(\"\"); }", &strict()).read_input);
}

#[test]
fn a_race_that_cannot_change_the_result_is_allowed() {
    let source = r#"
        long known[60];
        long fib(int n) { return n < 2 ? n : known[n] ? known[n] : (known[n] = fib(n - 1) + fib(n - 2)); }
        int main(void) { printf("%ld", fib(50)); }"#;
    let outcome = run(source, &Options::default());
    assert_eq!((outcome.end, &outcome.stdout[..]), (End::Exit(0), &b"12586269025"[..]));
}
