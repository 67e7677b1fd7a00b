//! Runs each file in `tests/passes`. `docs/ir.md` describes them.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use phasefuzz_back::ir::{Program, SymbolId};
use phasefuzz_back::passes::{Order, PASSES, Pass, RuleKind, Settings, Tally};
use phasefuzz_back::{Faults, verify_program};
use similar::TextDiff;

const REFRESH: &str = "PHASEFUZZ_REFRESH";
const HEADING: &str = "# passes:";
const DIVIDER: &str = "# ======== What changes. PHASEFUZZ_REFRESH=1 rewrites the rest. ========\n";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[test]
fn passes_rewrite_what_their_files_expect() {
    let files = PassFile::all();
    let failure =
        |file: &PassFile| Some(format!("{}: {}\n", file.path.display(), file.check().err()?));
    let failures: String = files.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "\n{failures}");
}

#[test]
fn every_rewrite_rule_fires_in_some_file() {
    let files = PassFile::all();
    let mut missed = Vec::new();
    for pass in PASSES {
        let tallies = PassFile::of(pass, &files).filter_map(|file| file.run(&Faults::NONE).ok());
        let tallies: Vec<Tally> = tallies.flat_map(|(_, tallies)| tallies).collect();
        for (position, rule) in pass.rules.iter().enumerate() {
            if rule.kind == RuleKind::Rewrite && tallies.iter().all(|it| it.counts[position] == 0) {
                missed.push(format!("{} {}", pass.name, rule.name));
            }
        }
    }
    assert_eq!(missed, [""; 0]);
}

/// Each fault disables a guard, so this shows that the files test those guards.
#[test]
fn every_planted_fault_changes_the_result_of_some_file() {
    let files = PassFile::all();
    let mut missed = Vec::new();
    for pass in PASSES {
        for &fault in pass.faults {
            let result =
                |file: &PassFile, faults| file.run(&faults).ok().map(|(program, _)| program);
            let shows =
                |file| result(file, Faults::NONE) != result(file, Faults::from_iter([fault]));
            if !PassFile::of(pass, &files).any(shows) {
                missed.push(fault.name);
            }
        }
    }
    assert_eq!(missed, [""; 0]);
}

struct PassFile {
    path: PathBuf,
    /// The text before the divider, and after it.
    written: String,
    expected: String,
    order: Order,
    input: Program,
}

impl PassFile {
    fn all() -> Vec<PassFile> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes");
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let read = |path: PathBuf| {
            PassFile::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
        };
        paths.map(read).collect()
    }

    /// The files that run this pass alone.
    fn of<'a>(pass: &Pass, files: &'a [PassFile]) -> impl Iterator<Item = &'a PassFile> {
        files.iter().filter(|file| file.order.0.iter().all(|step| step.pass.name == pass.name))
    }

    fn read(path: &Path) -> Result<PassFile> {
        let text = fs::read_to_string(path)?.replace("\r\n", "\n");
        let (written, expected) = text.split_once(DIVIDER).unwrap_or((&text, ""));
        let order = written.lines().next().and_then(|line| line.strip_prefix(HEADING));
        let order = order.ok_or(format!("the file must start with `{HEADING}`"))?.parse()?;
        let input = written.parse()?;
        verify_program(&input)?;
        Ok(PassFile {
            path: path.into(),
            written: written.into(),
            expected: expected.into(),
            order,
            input,
        })
    }

    /// The program after the order, and what each step did.
    fn run(&self, faults: &Faults) -> Result<(Program, Vec<Tally>)> {
        let (mut program, mut tallies) = (self.input.clone(), Vec::new());
        for step in &self.order.0 {
            let applied = step.run(&program, Settings::new(faults))?;
            program = applied.changed.unwrap_or(program);
            verify_program(&program)?;
            tallies.push(applied.tally);
        }
        Ok((program, tallies))
    }

    fn check(&self) -> Result<()> {
        let (output, tallies) = self.run(&Faults::NONE)?;
        let mut actual = String::new();
        for (step, tally) in self.order.0.iter().zip(tallies) {
            let counted = step.pass.rules.iter().zip(tally.counts).filter(|(_, count)| *count > 0);
            let counted: Vec<_> =
                counted.map(|(rule, count)| format!("{} {count}", rule.name)).collect();
            writeln!(actual, "# {step}: {}", counted.join(", "))?;
        }
        actual += &changes(&self.input, &output)?;
        if env::var_os(REFRESH).is_some() {
            fs::write(&self.path, format!("{}\n\n{DIVIDER}{actual}", self.written.trim_end()))?;
        } else if actual != self.expected {
            let diff = TextDiff::from_lines(&self.expected, &actual).unified_diff().to_string();
            return Err(
                format!("the result differs; if it is right, set {REFRESH}=1\n{diff}").into()
            );
        }
        Ok(())
    }
}

/// The symbols that changed. Their names say which may, so no refresh can approve the opposite.
fn changes(before: &Program, after: &Program) -> Result<String> {
    let mut text = String::new();
    for (id, symbol) in &after.module.symbols {
        let (name, new) = (&symbol.name, show(after, id));
        let is_function = before.functions.iter().any(|function| function.symbol == id);
        match (name.starts_with("keeps_"), new == show(before, id)) {
            (true, false) => return Err(format!("`{name}` must not change:\n{new}").into()),
            (false, true) if is_function => return Err(format!("`{name}` must change").into()),
            (false, false) => write!(text, "\n{new}")?,
            (_, true) => {}
        }
    }
    Ok(text)
}

fn show(program: &Program, id: SymbolId) -> String {
    let module = &program.module;
    match program.functions.iter().find(|function| function.symbol == id) {
        Some(function) => module.display(&**function).to_string(),
        None => module.symbols.get(id).map(|it| module.display(it).to_string()).unwrap_or_default(),
    }
}
