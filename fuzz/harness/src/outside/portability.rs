//! What a compiler may rightly do otherwise than the reference: have other types than RV64's, where
//! `char` is unsigned and `long` has 64 bits; fuse products into sums; and refuse GNU's extensions.

use phasefuzz_front::Loc;
use phasefuzz_front::types::IntType;
use phasefuzz_generator::{Feature, Features, features_used};
use phasefuzz_machine::End;
use phasefuzz_reference::{self as reference, Number, Observer};

use super::subject::{OutsideSubject, Step};
use crate::failure::{Failure, Kind};
use crate::program::TestProgram;

const CHAR_IS_SIGNED: &str = "int main(void)\n{\n    char c = 200;\n    return c < 0;\n}\n";
const LONG_IS_SHORT: &str = "int main(void)\n{\n    return sizeof(long) < 8;\n}\n";
const CONTRACTS: &str = "volatile double a = 0.1, b = 10.0;
int main(void)
{
    return a * b - 1.0 != 0.0;
}
";
const HAS_GNU: &str = "struct __attribute__((packed)) s { char c; int i; };
__attribute__((noinline)) unsigned same(unsigned x) { return x; }
int main(void)
{
    __typeof__(same(1)) one = ({ same(1); });
    return __builtin_expect(sizeof(struct s) == 5, 1) && __builtin_bswap32(one) && __builtin_clz(one)
        && __builtin_popcount(one);
}
";

/// How a compiler's C differs from the reference's.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Model {
    char_is_signed: bool,
    long_is_short: bool,
    contracts: bool,
    lacks_gnu: bool,
}

impl OutsideSubject {
    /// Asks the compiler. One that cannot compile a question does not have the type.
    pub(super) fn model(&self) -> Model {
        let holds_with = |source, steps: &[Step]| {
            self.try_out(source, steps).is_ok_and(|(end, ..)| end == End::Exit(1))
        };
        let holds = |source| holds_with(source, &[]);
        // GCC contracts only when it optimises.
        let flags: Vec<Step> = (0..self.flags().count()).map(Step::Flag).collect();
        let runs_elsewhere = self.definition.run.is_some();
        Model {
            char_is_signed: runs_elsewhere && holds(CHAR_IS_SIGNED),
            long_is_short: runs_elsewhere && holds(LONG_IS_SHORT),
            contracts: holds(CONTRACTS) || !flags.is_empty() && holds_with(CONTRACTS, &flags),
            lacks_gnu: !holds(HAS_GNU),
        }
    }
}

impl Model {
    /// The features that generated programs must avoid.
    pub fn lacks(self) -> Features {
        self.differing().iter().chain(self.lacks_gnu.then_some(Feature::Gnu)).collect()
    }

    /// `failure`, unless it is only the refusal of what standard C does not have.
    pub fn excuse(self, program: &TestProgram, failure: Failure) -> Failure {
        let is_excused = self.lacks_gnu && failure.kind == Kind::Rejected;
        match is_excused && features_used(&program.unit).contains(Feature::Gnu) {
            true => {
                Failure::unjudged(format_args!("it uses GNU extensions, and {}", failure.actual))
            }
            false => failure,
        }
    }

    /// The features whose meaning differs from the reference's.
    fn differing(self) -> Features {
        Features::of(if self.long_is_short { &[Feature::Long, Feature::Sizeof] } else { &[] })
    }

    /// Why `program` has no one right answer on this target and on RV64, if it has not.
    pub fn check(self, program: &TestProgram) -> Result<(), String> {
        if self.differing().iter().any(|feature| features_used(&program.unit).contains(feature)) {
            return Err("it may depend on the size of `long`, which differs on this target".into());
        }
        let seen = (self.char_is_signed || self.contracts).then(|| Seen::in_run_of(program));
        match seen.unwrap_or_default() {
            Seen { high_char: true, .. } if self.char_is_signed => {
                Err("it has a plain `char` above 127, and `char` is signed on this target".into())
            }
            Seen { rounded_product: true, .. } if self.contracts => {
                Err("it rounds a floating product, and the compiler may fuse that into a sum; \
                 give the compiler -ffp-contract=off"
                    .into())
            }
            _ => Ok(()),
        }
    }
}

/// What a program does that not every compiler need do alike.
#[derive(Default)]
struct Seen {
    high_char: bool,
    rounded_product: bool,
}

impl Seen {
    fn in_run_of(program: &TestProgram) -> Seen {
        let mut seen = Seen { high_char: has_high_constant(program), ..Seen::default() };
        let options = reference::Options { stdin: &program.stdin, ..Default::default() };
        reference::observe(&program.typed, &options, &mut seen);
        seen
    }
}

impl Observer for Seen {
    fn value(&mut self, _: Loc, value: Number) {
        self.high_char |= matches!(value, Number::Int(IntType::Char, 128..));
    }

    fn product(&mut self, left: Number, right: Number) {
        self.rounded_product |= !left.has_exact_product(right);
    }
}

/// A constant such as `'\377'` is an `int` with the value of a `char`.
fn has_high_constant(program: &TestProgram) -> bool {
    let text = program.unit.to_string();
    let is_high = |escape: &[u8]| {
        matches!(escape, [b'2' | b'3', _, _, b'\'', ..] | [b'x', b'8'..=b'f', _, b'\'', ..])
    };
    text.split(r"'\").skip(1).any(|escape| is_high(escape.as_bytes()))
}
