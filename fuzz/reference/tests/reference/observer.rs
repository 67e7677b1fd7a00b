//! An observer sees statements and values where the source has them.

use phasefuzz_front::{Loc, SourceMap};
use phasefuzz_reference::{End, Number, Observer, observe};

use crate::{load, strict};

/// What happens on the lines marked `//!`.
struct Log {
    sources: SourceMap,
    statements: usize,
    values: Vec<i128>,
}

impl Log {
    fn is_marked(&self, loc: Loc) -> bool {
        self.sources.position(loc).is_some_and(|position| position.text.ends_with(b"//!"))
    }
}

impl Observer for Log {
    fn statement(&mut self, loc: Loc) {
        self.statements += usize::from(self.is_marked(loc));
    }

    fn value(&mut self, loc: Loc, value: Number) {
        if self.is_marked(loc) {
            self.values.extend(value.integer());
        }
    }
}

#[test]
fn values_come_before_implicit_conversions() {
    let (program, sources) = load(
        "int main(void) {
            unsigned char c;
            for (int i = 0; i < 2; i++)
                c = i + 300; //!
            if (c == 0)
                c = 9; //!
            return c;
        }",
    );
    let mut log = Log { sources, statements: 0, values: Vec::new() };
    assert_eq!(observe(&program, &strict(), &mut log).end, End::Exit(45));
    assert_eq!((log.statements, log.values), (2, vec![0, 300, 300, 44, 1, 300, 301, 45]));
}
