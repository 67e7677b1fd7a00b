//! Runs each file in `tests/passes`. `docs/ir.md` describes them.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use phasefuzz_back::ir::Program;
use phasefuzz_back::passes::{Order, Settings};
use phasefuzz_back::{Faults, verify_program};
use similar::TextDiff;

const REFRESH: &str = "PHASEFUZZ_REFRESH";
const HEADING: &str = "# passes:";
const DIVIDER: &str = "# ======== What changes. PHASEFUZZ_REFRESH=1 rewrites the rest. ========\n";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[test]
fn passes_rewrite_what_their_files_expect() -> Result<()> {
    let (mut files, mut failures) = (0, String::new());
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes"))? {
        let path = entry?.path();
        files += 1;
        if let Err(error) = check(&path) {
            writeln!(failures, "{}: {error}", path.display())?;
        }
    }
    assert!(files > 0 && failures.is_empty(), "{files} files\n{failures}");
    Ok(())
}

fn check(path: &Path) -> Result<()> {
    let text = fs::read_to_string(path)?.replace("\r\n", "\n");
    let (input, expected) = text.split_once(DIVIDER).unwrap_or((&text, ""));
    let order = input.lines().next().and_then(|line| line.strip_prefix(HEADING));
    let order: Order = order.ok_or(format!("the file must start with `{HEADING}`"))?.parse()?;

    let before: Program = input.parse()?;
    let (after, counters) = run(&order, &before)?;
    let actual = counters + &changes(&before, &after)?;
    if env::var_os(REFRESH).is_some() {
        fs::write(path, format!("{}\n\n{DIVIDER}{actual}", input.trim_end()))?;
    } else if actual != expected {
        let diff = TextDiff::from_lines(expected, &actual).unified_diff().to_string();
        return Err(format!("the result differs; if it is right, set {REFRESH}=1\n{diff}").into());
    }
    Ok(())
}

/// The program after `order`, and a line of counters for each step.
fn run(order: &Order, input: &Program) -> Result<(Program, String)> {
    verify_program(input)?;
    let faults = Faults::NONE;
    let (mut program, mut counters) = (input.clone(), String::new());
    for step in &order.0 {
        let applied = step.run(&program, Settings::new(&faults))?;
        let counted = step.pass.rules.iter().zip(applied.tally.counts).filter(|(_, n)| *n > 0);
        let counted: Vec<_> = counted.map(|(rule, n)| format!("{} {n}", rule.name)).collect();
        writeln!(counters, "# {step}: {}", counted.join(", "))?;
        program = applied.changed.unwrap_or(program);
        verify_program(&program)?;
    }
    Ok((program, counters))
}

/// The functions that changed. Their names say which may, so no refresh can approve the opposite.
fn changes(before: &Program, after: &Program) -> Result<String> {
    let mut text = String::new();
    for old in &before.functions {
        let name = &before.module.symbols[old.symbol].name;
        let new = after.functions.iter().find(|new| after.module.symbols[new.symbol].name == *name);
        let old = before.module.display(&**old).to_string();
        let new = match new {
            Some(new) => after.module.display(&**new).to_string(),
            None => format!("# @{name} is gone\n"),
        };
        match (name.starts_with("keeps_"), new == old) {
            (true, true) => {}
            (true, false) => return Err(format!("`{name}` must not change:\n{new}").into()),
            (false, true) => return Err(format!("`{name}` must change").into()),
            (false, false) => write!(text, "\n{new}")?,
        }
    }
    Ok(text)
}
