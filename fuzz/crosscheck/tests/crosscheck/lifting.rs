//! Our passes, in random orders over GCC's assembly, change no result.

use std::path::Path;

use anyhow::{Context, Result};
use phasefuzz_crosscheck::Tool;
use phasefuzz_harness::asm::{Image, Source};
use phasefuzz_harness::back::Faults;
use phasefuzz_harness::back::emit::{self, SourceLines};
use phasefuzz_harness::back::passes::{Order, PASSES, Settings, Step};
use phasefuzz_harness::machine::{Executable, Machine, Options};
use phasefuzz_harness::{files, toolchain};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

const ORDERS_EACH: usize = 3;

#[test]
fn random_orders_over_gcc_assembly_change_no_result() -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixed17");
    let steps = prop::collection::vec(prop::sample::select(PASSES).prop_map(Step::new), 20);
    let (mut runner, mut machine, faults) =
        (TestRunner::deterministic(), Machine::new(), Faults::NONE);
    let (mut tried, mut changed) = (0, 0);
    for program in files::find_c_files(&[folder])? {
        let stdin = files::read_beside(&program, "stdin")?.unwrap_or_default();
        let mut behaviour = |image: Image| {
            let options = Options { stdin: &stdin, fuel: 100_000_000, ..Options::default() };
            let outcome = machine.run(&Executable::from(&image), &options);
            (outcome.end, outcome.stdout.escape_ascii().to_string())
        };
        for level in ["-O0", "-O2"] {
            let text = Tool::GCC.args([level, "-w", "-S", "-o-"]).arg(&program).succeed()?;
            let source = Source { name: "gcc.s", text: &text };
            let expected = behaviour(toolchain::link(&[source])?);
            let lifted = toolchain::lift(source, drop)?;
            for _ in 0..ORDERS_EACH {
                let order = Order(steps.new_tree(&mut runner).unwrap().current());
                let what = format!("{} at {level}, then {order}", program.display());
                let after = toolchain::run_passes(
                    lifted.clone(),
                    &order,
                    Settings::new(&faults),
                    |_, _, _| {},
                );
                let after = after.context(what.clone())?;
                let assembly = emit::assembly(&after, &faults, SourceLines::Omitted)?;
                let image = toolchain::link_one(&assembly).context(what.clone())?;
                assert_eq!(behaviour(image), expected, "{what}");
                tried += 1;
                if after != lifted {
                    changed += 1;
                }
            }
        }
    }
    assert!(2 * changed > tried, "only {changed} of {tried} orders changed anything");
    Ok(())
}
