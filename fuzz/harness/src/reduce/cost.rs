//! What makes one program a better test case than another.

use phasefuzz_front::count_tokens;
use phasefuzz_front::syntax::visit::{self, Visitor};
use phasefuzz_front::syntax::*;

const TOKEN: usize = 4;
/// The extra weight of using a name. A negative constant is then cheaper than a variable, and
/// `unsigned char` than a typedef, so that the declaration can go next.
const REFERENCE: usize = 5;
/// The extra weight of a type other than `int` or `void`.
const UNUSUAL_TYPE: usize = 1;

/// A total order on programs, with no endless descent: by weight, then length, then text.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cost {
    weight: usize,
    length: usize,
    text: String,
}

impl Cost {
    pub fn of(unit: &Unit) -> Cost {
        let text = unit.to_string();
        let mut weight = Weight(TOKEN * count_tokens(text.as_bytes()));
        visit::unit(&mut weight, unit);
        Cost { weight: weight.0, length: text.len(), text }
    }

    /// Stands for the program.
    pub fn fingerprint(&self) -> u128 {
        xxhash_rust::xxh3::xxh3_128(self.text.as_bytes())
    }
}

struct Weight(usize);

impl Visitor for Weight {
    fn specifiers(&mut self, node: &Specifiers) {
        self.0 += match node.base {
            BaseType::Int | BaseType::Void => 0,
            BaseType::Typedef(_) => 2 * REFERENCE,
            _ => UNUSUAL_TYPE,
        };
        visit::specifiers(self, node);
    }

    fn expr(&mut self, node: &Expr) {
        if let ExprKind::Name(_) = node.kind {
            self.0 += REFERENCE;
        }
        visit::expr(self, node);
    }
}
