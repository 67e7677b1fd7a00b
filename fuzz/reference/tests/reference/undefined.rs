//! Each kind of undefined behaviour is caught on its line, and its nearest valid twin is not.
//!
//! A case holds one `«bad¦good»`. Up to `@` it stands at file scope, and the rest is in `main`.

use phasefuzz_libc::Misuse;
use phasefuzz_reference::Undefined::{self, *};
use phasefuzz_reference::{End, Options};

use crate::{load, run, strict};

/// The bad and the good program of a case. The difference is on a line of its own, marked `//!`.
fn twins(case: &str) -> [String; 2] {
    let (outside, inside) = case.split_once('@').unwrap_or(("", case));
    let source = format!("{outside}\nint main(void) {{ {inside} return 0; }}");
    let (before, rest) = source.split_once('«').unwrap();
    let (choice, after) = rest.split_once('»').unwrap();
    let (bad, good) = choice.split_once('¦').unwrap();
    [bad, good].map(|choice| format!("{before}\n{choice} //!\n{after}"))
}

#[track_caller]
fn assert_caught(expected: Undefined, source: &str, options: &Options) {
    let (program, sources) = load(source);
    let end = phasefuzz_reference::run(&program, options).end;
    let End::Undefined(kind, loc) = end else { panic!("{end} from\n{source}") };
    let line = sources.position(loc).unwrap().text;
    assert_eq!(kind, expected, "{source}");
    assert!(line.ends_with(b"//!"), "blamed `{}` in\n{source}", line.escape_ascii());
}

#[track_caller]
fn assert_valid(source: &str, options: &Options) {
    assert_eq!(run(source, options).end, End::Exit(0), "{source}");
}

#[track_caller]
fn catches(kind: Undefined, cases: &[&str]) {
    for [bad, good] in cases.iter().copied().map(twins) {
        for options in [Options::default(), strict()] {
            assert_caught(kind, &bad, &options);
            assert_valid(&good, &options);
        }
    }
}

#[track_caller]
fn only_strict_catches(kind: Undefined, cases: &[&str]) {
    for [bad, good] in cases.iter().copied().map(twins) {
        assert_caught(kind, &bad, &strict());
        assert_valid(&bad, &Options::default());
        assert_valid(&good, &strict());
    }
}

#[test]
fn arithmetic() {
    catches(
        Overflow,
        &[
            "int x = INT_MAX; «x + 1;¦x + 1u;»",
            "int x = INT_MAX; «x++;¦x--;»",
            "long x = LONG_MIN; «-x;¦~x;»",
            "int x = INT_MIN; «x % -1;¦x % -1L;»",
            "long x = LONG_MIN; «x /= -1;¦x /= 1;»",
            "unsigned short x = 65535; «x * x;¦x * (unsigned)x;»",
            "long x = 1L << 32; «x * x;¦x * (x >> 2);»",
            "signed char c = 127; int x = INT_MAX; «c += x;¦c += 1;»",
        ],
    );
    catches(DivisionByZero, &["int x = 0; «1 / x;¦1.0 / x;»", "unsigned x = 0; «1 % x;¦x % 1;»"]);
    catches(
        ShiftCount,
        &[
            "int n = 32; «1u << n;¦1ul << n;»",
            "int n = -1; «1 >> n;¦n >> 1;»",
            "long n = 1L << 32; «1 << n;¦n << 1;»",
        ],
    );
    catches(ShiftOverflow, &["int x = 1; «x << 31;¦x << 30;»", "int x = -1; «x << 0;¦x >> 0;»"]);
    catches(
        FloatConversion,
        &[
            "double d = 2147483648.0; «(int)d;¦(int)(d - 0.5);»",
            "float f = -1; «(unsigned)f;¦(unsigned)(f / 2);»",
            "double d = 0; d /= d; «(long)d;¦(_Bool)d;»",
            "unsigned char c = 255; «c += 1.0;¦c += 0.5;»",
        ],
    );
}

#[test]
fn bounds() {
    catches(
        OutOfBounds,
        &[
            "int a[3] = {0}; «a[3];¦&a[3];»",
            "int a[3] = {0}, i = -1; «a[i] = 1;¦a[-i] = 1;»",
            "int a[2][2] = {0}; «a[0][2];¦a[1][0];»",
            "struct { int a[2], b; } s = {0}; «s.a[2];¦s.b;»",
            "int a[3], *p = a; «p + 4;¦p + 3;»",
            "int a[3], *p = a; «p--;¦p++;»",
            "int x = 0, *p = &x + 1; «*p;¦p[-1];»",
            "char *p = malloc(3); «p[3] = 0;¦p[2] = 0;»",
            "char s[3]; «strcpy(s, \"abc\");¦strcpy(s, \"ab\");»",
            "char s[2] = \"ab\"; «puts(s);¦printf(\"%.2s\", s);»",
            "struct s { int n, a[1]; } *p = malloc(12); «p->a[2] = 0;¦p->a[1] = 0;»",
        ],
    );
    catches(
        NullPointer,
        &[
            "int *p = 0; «*p;¦!p;»",
            "struct { int a, b; } *p = 0; «p->b = 1;¦p == 0;»",
            "void (*f)(void) = 0; «f();¦if (f) f();»",
            "char *p = 0; «strlen(p);¦free(p);»",
        ],
    );
    only_strict_catches(
        NullPointer,
        &["struct { int a, b; } s, *p = 0; «&p->a;¦&s.a;»", "char s[1], *p = 0; «p + 0;¦s + 0;»"],
    );
    catches(
        WildPointer,
        &[
            "int *p = (int *)0x12345678900; «*p;¦(long)p * 3;»",
            "char *device = (char *)0x10000000; @ «puts(device);¦printf(\"%p\", device);»",
        ],
    );
    catches(
        UnrelatedPointers,
        &["int a[2], b[2]; «a < b;¦a < a + 1;»", "int a[2], b[2]; «a - b;¦a + 2 - a;»"],
    );
}

#[test]
fn lifetimes() {
    catches(
        Dangling,
        &[
            "int y = 0, *p; { int x = 1; p = &x; } «*p;¦y;»",
            "int *f(void) { int x = 1; return &x; } @ int *p = f(); «*p = 1;¦»",
            "int *p = calloc(1, 4); free(p); int *q = calloc(1, 4); «*p;¦*q;»",
            "int *p = calloc(1, 4), *q = realloc(p, 800); «*p;¦*q;»",
            "int *p = 0; for (int i = 0; i < 2; i++) { int x = i; if (p) «*p;¦x;» p = &x; }",
            "int *p; { int x = 1; p = &x; goto out; } out: «*p;¦;»",
            "int *p; while (1) { p = &(int){1}; break; } «*p;¦»",
            "int *p = ({ int x = 1; &x; }); «*p;¦»",
            "int *p; for (int i = 0; i < 5000; i++) { int x = 1; if (!i) p = &x; else if (i == 2048) «*p;¦*&x;» else *&x; }",
        ],
    );
    catches(
        InvalidFree,
        &[
            "int *p = malloc(4); free(p); «free(p);¦free(0);»",
            "char *p = malloc(4); «free(p + 1);¦free(p);»",
            "int x; «free(&x);¦»",
        ],
    );
    catches(
        ReadOnly,
        &[
            "char *s = \"a\", t[] = \"a\"; «*s = 0;¦*t = 0;»",
            "const int x = 1; «*(int *)&x = 2;¦*(int *)&x;»",
            "const int a[2] = {1}; @ «memset((int *)a, 0, 8);¦»",
        ],
    );
}

#[test]
fn alignment() {
    catches(
        Misaligned,
        &[
            "char *p = calloc(1, 8); «*(int *)(p + 2);¦*(int *)(p + 4);»",
            "struct __attribute__((packed)) { char c; int x; } s = {0}; int *p = &s.x; «*p;¦s.x;»",
            "char a[8] = {0}; «*(long *)a;¦long x; memcpy(&x, a, 8);»",
        ],
    );
}

#[test]
fn uninitialised_values() {
    catches(
        Uninitialised,
        &[
            "int x; «x + 1;¦(void)x;»",
            "int x, *p = &x; «*p + 1;¦*p = 1;»",
            "unsigned char a[2], b; b = a[0]; «if (b) {}¦a[1] = b;»",
            "struct { int a, b; } s, t; s.a = 1; t = s; «t.b + 1;¦t.a + 1;»",
            "struct { int a : 3, b : 3; } s; s.a = 1; «s.b + 1;¦s.a + 1;»",
            "int *p = malloc(8); p[0] = 1; p = realloc(p, 16); «p[1] + 1;¦p[0] + 1;»",
            "for (int i = 0; i < 2; i++) { int x; if (i) «x++;¦i++;» x = 1; }",
            "goto in; int x = 1; in: «x++;¦x = 1;»",
            "int n = 0; again:; int a[1]; if (n++) «return a[0];¦return 0;» a[0] = 0; goto again;",
            "union { char c; int i; } u = {1}; «u.i + 1;¦u.c + 1;»",
            "struct { char c; int i; } s = {1, 2}, t = s; «memcmp(&s, &t, 8);¦memcmp(&s, &t, 1);»",
            "char s[4]; s[0] = 'a'; «strlen(s);¦»",
        ],
    );
    catches(InvalidBool, &["union { char c; _Bool b; } u = {2}; «u.b + 1;¦u.c + 1;»"]);
}

#[test]
fn aliasing() {
    catches(
        Aliasing,
        &[
            "float f = 1; «*(int *)&f;¦*(char *)&f;»",
            "int x = 1; «*(short *)&x = 0;¦*(unsigned *)&x = 0;»",
            "long x = 1; «*(long long *)&x;¦*(const unsigned long *)&x;»",
            "int *p = 0; «*(float **)&p;¦*(void **)&p;»",
            "union { int i; float f; } u; u.f = 1; int *p = &u.i; «*p;¦u.i;»",
            "void *p = malloc(4); *(float *)p = 1; «*(int *)p;¦*(int *)p = 1; *(int *)p;»",
            "struct a { int x; } a = {1}; struct b { int x; }; «((struct b *)&a)->x;¦*(int *)&a;»",
            "struct { int i; float f; } s[2] = {0}; int *p = &s[0].i; «p[3];¦p[2];»",
        ],
    );
    only_strict_catches(
        Aliasing,
        &[
            "_Alignas(8) char pool[16]; «*(long *)pool = 1;¦*pool = 1;»",
            "union { int i; float f; } u = {1}; float *p = &u.f; «*p = 1;¦u.f = 1;»",
        ],
    );
    catches(
        OverlappingAssignment,
        &[
            "struct p { int a, b; }; union { struct p x; struct { int n; struct p y; }; } u = {.y = {1}}; \
         «u.x = u.y;¦u.y = u.y;»",
        ],
    );
}

#[test]
fn calls() {
    catches(MissingReturn, &["int f(int x) { if (x) return 1; } @ «f(0) + 1;¦f(0); f(1) + 1;»"]);
    catches(
        CallMismatch,
        &[
            "int f(int x) { return x; } @ «((int (*)(long))f)(1);¦((int (*)())f)(1);»",
            "int f(int x) { return x; } @ int (*g)() = f; «g();¦g(1);»",
            "int x; «((void (*)(void))&x)();¦»",
        ],
    );
    let sum = "long f(int n, ...) { va_list l; va_start(l, n); long x = 0; while (n--) x += ";
    catches(
        VariableArgument,
        &[
            &format!("{sum} «va_arg(l, long);¦va_arg(l, int);» return x; }} @ f(1, 2);"),
            &format!("{sum} «va_arg(l, int);¦0;» return x; }} @ f(2, 1);"),
            "«printf(\"%d\", 1L);¦printf(\"%ld\", 1L);»",
            "«printf(\"%f\");¦printf(\"%f\", 1.f);»",
        ],
    );
    catches(
        Unreachable,
        &["int x = 1; «if (x) __builtin_unreachable();¦if (!x) __builtin_unreachable();»"],
    );
    catches(
        Library(Misuse::Overlap),
        &["char s[4] = \"abc\"; «memcpy(s, s + 1, 2);¦memmove(s, s + 1, 2);»"],
    );
    catches(Library(Misuse::Overflow), &["«abs(INT_MIN);¦labs(INT_MIN);»"]);
}

#[test]
fn unsequenced_effects() {
    catches(
        Unsequenced,
        &[
            "int i = 0; «i++ + i;¦i++ && i;»",
            "int i = 0; «i + i++;¦i + i;»",
            "int i = 0; «i = i++;¦i = (i++, 1);»",
            "int i = 0; «i = i++ + (0, 1);¦i = i++ ? 1 : 2;»",
            "int i = 0, a[2]; «a[i] = i++;¦a[i] = i;»",
            "int i = 0; «i += (i = 1, 2);¦i += i;»",
            "int f(int a, int b) { return 0; } @ int i = 0; «f(i++, i++);¦i = f(i++, 0);»",
            "int a[2] = {0}, *p = a, *q = a; «(*p)++ + (*q)++;¦(*p)++ + q[1]++;»",
            "int a[2] = {0}; «a[a[0]++] = 1;¦a[a[0]] = 1;»",
            "struct { int a : 3, b : 3; } s = {0}; «s.a++ + s.b++ + s.a;¦s.a++ + (s.b = 1, s.b);»",
            "union { int i; char c[4]; } u = {0}; «u.i + u.c[3]++;¦u.c[2] + u.c[3]++;»",
            "int i = 0, c = 1; «(c ? i++ : 0) + (c ? i++ : 0);¦(c ? i++ : 0) + (c ? 0 : i++);»",
        ],
    );
}

#[test]
fn evaluation_order() {
    let next = "int n; int next(void) { return ++n; } @";
    catches(
        EvaluationOrder,
        &[
            "«putchar('a') + putchar('b');¦putchar('a') && putchar('b');»",
            &format!("{next} «printf(\"%d\", n + next());¦n += next(); n = next();»"),
            "int n; int f(void) { return n++; } @ «printf(\"%d %d\", f(), f());¦f(), f();»",
            "int i = 0; «int a[] = {i++, i++};¦int a[] = {i, i};» printf(\"%d\", a[0]);",
            "«printf(\"%d\", rand() - rand());¦rand() - abs(1);»",
            "char s[2] = \"a\"; «printf(\"%lu\", strlen(s) + (*s = 0));¦strlen(s) + (s[0] == 0);»",
            "int stop(void) { exit(0); } @ «stop() + putchar('a');¦stop(), putchar('a');»",
        ],
    );
    only_strict_catches(
        EvaluationOrder,
        &[
            "int calls; int f(int n) { calls++; return n < 2 ? n : «f(n - 1) + f(n - 2);¦f(n - 1);» } @ printf(\"%d\", f(9));",
        ],
    );
}

#[test]
fn the_race_that_changes_the_result_is_blamed() {
    let [bad, _] = twins("int n; int f(void) { return n++; } @ f() + f(); «return f() - f();¦»");
    assert_caught(EvaluationOrder, &bad, &Options::default());
}

#[test]
fn addresses() {
    catches(
        Address,
        &[
            "int x; «(long)&x % 8;¦(long)&x % 4;»",
            "int x; «(long)&x >> 3;¦(long)&x & 3;»",
            "int x, y; «(long)&x - (long)&y;¦(long)(&x + 1) - (long)&x;»",
            "int x; «printf(\"%p\", (void *)&x);¦printf(\"%p\", (void *)0);»",
            "int x; «printf(\"%d\", (int)(long)&x);¦printf(\"%d\", (_Bool)&x);»",
            "int x, y; «&x + 1 == &y;¦&x == &y;»",
            "char *a = \"ab\", *b = \"b\"; «a + 1 == b;¦a == b;»",
            "int x; union { int *p; long n; } u = {&x}; «u.n * 3;¦*(int *)u.n = 1;»",
            "int x, *p = &x; «*(unsigned char *)&p + 1;¦char c = *(char *)&p;»",
            "int x, *p = &x, *q = p; «memcmp(&p, &q, 8);¦memcpy(&p, &q, 8); *p = 1;»",
        ],
    );
    only_strict_catches(
        NanBits,
        &[
            "double d = 0; d /= d; «printf(\"%f\", d);¦printf(\"%d\", d != d);»",
            "union { float f; int i; } u = {0}; u.f /= u.f; «u.i + 1;¦u.f + 1;»",
        ],
    );
}
