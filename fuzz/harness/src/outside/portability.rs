//! Programs that may rightly do something else on another target than the reference says.
//!
//! The reference has RV64's types: `char` is unsigned, and `long` has 64 bits.

use phasefuzz_front::Loc;
use phasefuzz_front::types::IntType;
use phasefuzz_generator::{Feature, Features, features_used};
use phasefuzz_machine::End;
use phasefuzz_reference::{self as reference, Number, Observer};

use super::subject::OutsideSubject;
use crate::program::TestProgram;

const CHAR_IS_SIGNED: &str = "int main(void)\n{\n    char c = 200;\n    return c < 0;\n}\n";
const LONG_IS_SHORT: &str = "int main(void)\n{\n    return sizeof(long) < 8;\n}\n";

/// How a target's types differ from the reference's.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Model {
    char_is_signed: bool,
    long_is_short: bool,
}

impl OutsideSubject {
    /// Asks the compiler. One that cannot compile a question does not have the type.
    pub(super) fn model(&self) -> Model {
        let holds = |source| self.try_out(source).is_ok_and(|(end, ..)| end == End::Exit(1));
        Model { char_is_signed: holds(CHAR_IS_SIGNED), long_is_short: holds(LONG_IS_SHORT) }
    }
}

impl Model {
    /// The features whose meaning differs from the reference's.
    pub fn differing(self) -> Features {
        Features::of(if self.long_is_short { &[Feature::Long, Feature::Sizeof] } else { &[] })
    }

    /// Why `program` has no one right answer on this target and on RV64, if it has not.
    pub fn check(self, program: &TestProgram) -> Result<(), String> {
        if self.differing().iter().any(|feature| features_used(&program.unit).contains(feature)) {
            return Err("it may depend on the size of `long`, which differs on this target".into());
        }
        if self.char_is_signed && has_high_char(program) {
            return Err(
                "it has a plain `char` above 127, and `char` is signed on this target".into()
            );
        }
        Ok(())
    }
}

fn has_high_char(program: &TestProgram) -> bool {
    struct Watch(bool);
    impl Observer for Watch {
        fn value(&mut self, _: Loc, value: Number) {
            self.0 |= matches!(value, Number::Int(IntType::Char, 128..));
        }
    }
    let mut watch = Watch(false);
    let options = reference::Options { stdin: &program.stdin, ..Default::default() };
    reference::observe(&program.typed, &options, &mut watch);
    // A constant such as '\377' is an `int` with the value of a `char`.
    let text = program.unit.to_string();
    let is_high = |escape: &[u8]| {
        matches!(escape, [b'2' | b'3', _, _, b'\'', ..] | [b'x', b'8'..=b'f', _, b'\'', ..])
    };
    watch.0 || text.split(r"'\").skip(1).any(|escape| is_high(escape.as_bytes()))
}
