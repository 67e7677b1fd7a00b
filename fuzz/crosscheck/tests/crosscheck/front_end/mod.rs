//! The type checker and the bundled headers, against GCC and glibc.
//!
//! The reference interpreter trusts the checker, so only these tests can tell that it has a layout,
//! a type or an initialiser wrong. Each builds one program both ways and compares what it prints.

mod constants;
mod declarations;
mod headers;

use anyhow::Result;
use phasefuzz_crosscheck::{Scratch, Tool};
use phasefuzz_harness::back::passes::Order;
use phasefuzz_harness::machine::{self, Executable, Machine};
use phasefuzz_harness::toolchain;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use crate::ours;

/// Prints the bytes of an object after a label, and the type and bytes of an expression.
const PRELUDE: &str = r#"
int printf(const char *, ...);
static void dump(const char *label, const void *object, unsigned long size) {
    printf("%s:", label);
    for (unsigned long i = 0; i < size; i++)
        printf(" %02x", ((const unsigned char *)object)[i]);
    printf("\n");
}
#define TYPE(x) _Generic(x, _Bool: "bool", char: "char", signed char: "schar", \
    unsigned char: "uchar", short: "short", unsigned short: "ushort", int: "int", \
    unsigned: "uint", long: "long", unsigned long: "ulong", long long: "llong", \
    unsigned long long: "ullong", float: "float", double: "double", void *: "pointer")
#define SHOW_AS(label, x) \
    do { typeof(x) shown = x; printf("%s ", TYPE(x)); dump(label, &shown, sizeof shown); } while (0)
#define SHOW(x) SHOW_AS(#x, x)
"#;

const INTEGER_TYPES: [(&str, usize); 12] = [
    ("_Bool", 1),
    ("char", 8),
    ("signed char", 8),
    ("unsigned char", 8),
    ("short", 16),
    ("unsigned short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("long", 64),
    ("unsigned long", 64),
    ("long long", 64),
    ("unsigned long long", 64),
];

#[test]
fn builtins() -> Result<()> {
    assert_prints_as_with_gcc(include_str!("builtins.c"))
}

fn assert_prints_as_with_gcc(source: &str) -> Result<()> {
    let scratch = Scratch::new()?;
    let file = scratch.write("program.c", format!("{PRELUDE}{source}"))?;
    let expected = scratch.build(Tool::GCC, &["-ffp-contract=off"], &[&file])?.run(b"")?.stdout;
    let image = toolchain::link_one(&ours::compile(file, &Order::default())?)?;
    let actual = Machine::new().run(&Executable::from(&image), &machine::Options::default()).stdout;

    let (expected, actual) = (String::from_utf8(expected)?, String::from_utf8(actual)?);
    assert!(!expected.is_empty(), "GCC's build printed nothing");
    for (ours, theirs) in actual.lines().zip(expected.lines()) {
        assert_eq!(ours, theirs, "in this program:\n{source}");
    }
    assert_eq!(actual.lines().count(), expected.lines().count(), "in this program:\n{source}");
    Ok(())
}

/// Seeded random choices.
struct Dice(Xoshiro256PlusPlus);

impl Dice {
    /// One for each random program. `PHASEFUZZ_FRONT_END_PROGRAMS` asks for more than CI runs.
    fn for_each_program() -> impl Iterator<Item = Dice> {
        let asked = std::env::var("PHASEFUZZ_FRONT_END_PROGRAMS");
        let count = asked.map_or(4, |count| count.parse().expect("a number of programs"));
        (0..count).map(|seed| Dice(Xoshiro256PlusPlus::seed_from_u64(seed)))
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}
