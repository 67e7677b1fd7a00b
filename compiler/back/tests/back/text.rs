//! The IR's text form loses nothing.

use std::sync::LazyLock;

use phasefuzz_back::Faults;
use phasefuzz_back::ir::Program;
use phasefuzz_back::passes::{Order, PASSES, Step};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{arbitrary_ir, from_c};

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_ir_parses_back_equal(program in arbitrary_ir::program()) {
        prop_assert_eq!(program.to_string().parse(), Ok(program));
    }

    #[test]
    fn compiled_programs_parse_back_equal(choice: Index, passes in vec(select(PASSES), 0..16)) {
        static CORPUS: LazyLock<Vec<Program>> = LazyLock::new(from_c::corpus);
        let order = Order(passes.into_iter().map(Step::new).collect());
        let program = from_c::run(&order, choice.get(&CORPUS), &Faults::NONE)?;
        prop_assert_eq!(program.to_string().parse(), Ok(program));
    }

    #[test]
    fn damaged_text_is_refused_or_reads_back(program in arbitrary_ir::program(), cuts: [(Index, u8); 8]) {
        for (start, length) in cuts {
            let mut text = program.to_string();
            let start = text.floor_char_boundary(start.index(text.len()));
            text.drain(start..text.floor_char_boundary(start + usize::from(length % 16)));
            if let Ok(damaged) = text.parse::<Program>() {
                prop_assert_eq!(damaged.to_string().parse(), Ok(damaged));
            }
        }
    }
}

#[test]
fn comments_line_ends_and_names_do_not_matter() {
    let written = "\u{feff}# a test\r\n.function @f(a0) # heading\r\n.slot x,4,4,local\r\n\
        start:\r\n\tsw x10,0(x)[x]\r\n\tj end\r\n\r\nend: # last\r\n\tret";
    let printed = "\
.function @f(a0)
    .slot slot0, 4, 4, local
block0:
    sw a0, 0(slot0) [slot0]
    j block1
block1:
    ret
";
    assert_eq!(written.parse::<Program>().unwrap().to_string(), printed);
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let error = |body: &str| {
        format!(".function @f()\nentry:\n{body}").parse::<Program>().unwrap_err().to_string()
    };
    assert_eq!(error("j exit"), "line 3: expected a defined label, found `exit`");
    assert_eq!(error("li a8, 1\nret"), "line 3: expected a register, found `a8`");
    assert_eq!(error("li a0, 1"), "line 3: expected an instruction that ends a block, found `li`");
    assert_eq!(error("ret\nentry:\nret"), "line 4: `entry` is defined twice");
    assert_eq!(error("call @g()\nret"), "line 3: expected a defined symbol, found `@g`");
    assert_eq!(error(""), "line 2: the block has no terminator");
}
