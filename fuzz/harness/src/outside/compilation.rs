//! An outside compiler at work on one program.
//!
//! A variant is the number of a text, followed by the passes that the text does not stand for. IR
//! stands for all that led to it, so orders meet. Code from one command does not, as the compiler
//! may know more than it wrote, and neither does IR from one process, with its analyses.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use dashmap::DashMap;
use phasefuzz_asm::is_elf;
use phasefuzz_front::Std;
use phasefuzz_machine::Executable;
use rustc_hash::FxBuildHasher;

use super::hangs::Hangs;
use super::runner::{Format, Output, Runner};
use super::subject::{Language, OutsideSubject, Step};
use crate::failure::{Failure, Invocation};
use crate::program::TestProgram;
use crate::runnable::Runnable;
use crate::subject::{Build, Compilation, Fingerprint, Partial, PassId, Rewrite, Variant, combine};

type Memo<K, V> = DashMap<K, V, FxBuildHasher>;

pub(super) struct OutsideCompilation<'a> {
    subject: &'a OutsideSubject,
    source: Vec<u8>,
    std: Std,
    /// The baseline's text is the first.
    texts: boxcar::Vec<Output>,
    numbers: Memo<Fingerprint, u32>,
    applied: Memo<(Fingerprint, PassId), Result<Variant, Failure>>,
    /// The number of the code that each text of IR gives.
    lowered: Memo<u32, Result<u32, Failure>>,
    hangs: Hangs,
    bytes: AtomicU64,
}

impl<'a> OutsideCompilation<'a> {
    pub fn start(
        subject: &'a OutsideSubject,
        program: &TestProgram,
    ) -> Result<(OutsideCompilation<'a>, Variant), Failure> {
        let compilation = OutsideCompilation {
            subject,
            source: subject.learnt.source_of(&program.unit).into(),
            std: program.std,
            texts: boxcar::Vec::new(),
            numbers: Memo::default(),
            applied: Memo::default(),
            lowered: Memo::default(),
            hangs: Hangs::default(),
            bytes: AtomicU64::new(0),
        };
        let text = subject.run(&subject.reading_c(&[], program.std), &compilation.source, true)?;
        let baseline = compilation.variant(text, &[]);
        Ok((compilation, baseline))
    }

    fn text(&self, number: u32) -> &Output {
        &self.texts[number as usize]
    }

    fn intern(&self, text: Output) -> u32 {
        *self.numbers.entry(text.fingerprint).or_insert_with(|| {
            self.bytes.fetch_add(text.bytes.len() as u64, Relaxed);
            self.texts.push(text) as u32
        })
    }

    fn variant(&self, text: Output, pending: &[PassId]) -> Variant {
        let passes = pending.iter().map(|pass| pass.0);
        let own = if self.subject.is_staged() { text.fingerprint } else { text.identity() };
        let fingerprint = combine(passes.clone().map(u128::from).chain([own]));
        Variant { fingerprint, parts: [self.intern(text)].into_iter().chain(passes).collect() }
    }

    fn compute(&self, from: &Variant, pass: PassId) -> Result<Variant, Failure> {
        let subject = self.subject;
        let mut order: Vec<PassId> = from.parts[1..].iter().copied().map(PassId).collect();
        order.push(pass);
        if !subject.is_staged() {
            return self.in_one_command(order);
        }
        let steps = subject.steps_of(&order);
        let is_together = steps[0] == Step::Together;
        let input = self.text(from.parts[0]);
        let Some(command) = subject.over_ir(&steps).pop() else {
            return Ok(self.variant(input.clone(), &order));
        };
        let input = if is_together { self.text(0) } else { input };
        let output = subject.run(&command, &input.bytes, false)?;
        Ok(self.variant(output, if is_together { &order } else { &[] }))
    }

    fn in_one_command(&self, order: Vec<PassId>) -> Result<Variant, Failure> {
        let order = self.with_flags_first(order);
        let command = self.subject.reading_c(&self.subject.steps_of(&order), self.std);
        Ok(self.variant(self.subject.run(&command, &self.source, false)?, &order))
    }

    /// The one spelling of all the orders that make the same command.
    fn with_flags_first(&self, mut order: Vec<PassId>) -> Vec<PassId> {
        let flag = |pass: &PassId| match self.subject.steps[pass.index()] {
            Step::Flag(position) => Some(position),
            _ => None,
        };
        order.sort_by_key(|pass| flag(pass).unwrap_or(usize::MAX));
        order.dedup_by(|a, b| a == b && flag(a).is_some());
        order
    }

    fn code(&self, number: u32) -> Result<&Output, Failure> {
        let Some(command) = self.subject.writing_code() else { return Ok(self.text(number)) };
        let lower =
            || Ok(self.intern(self.subject.run(&command, &self.text(number).bytes, false)?));
        Ok(self.text(remembered(&self.lowered, number, lower)?))
    }
}

/// The lock is not held while `compute` runs a process.
fn remembered<K: Eq + std::hash::Hash, V: Clone>(
    memo: &Memo<K, V>,
    key: K,
    compute: impl FnOnce() -> V,
) -> V {
    let known = memo.get(&key).map(|known| known.clone());
    known.unwrap_or_else(|| {
        let value = compute();
        memo.entry(key).or_insert(value).clone()
    })
}

impl Compilation for OutsideCompilation<'_> {
    fn apply(&self, from: &Variant, pass: PassId) -> Result<Variant, Failure> {
        let apply =
            || self.hangs.unless_hung(self.subject, (from, pass), || self.compute(from, pass));
        remembered(&self.applied, (from.fingerprint, pass), apply)
    }

    fn apply_at_once(&self, order: &[PassId]) -> Option<Result<Variant, Failure>> {
        (!self.subject.is_staged()).then(|| self.in_one_command(order.to_vec()))
    }

    fn build(&self, variant: &Variant) -> Result<Build, Failure> {
        let code = self.code(variant.parts[0])?;
        let executable = self.subject.target.load(code, &self.source)?;
        let size = executable.assembled_size().unwrap_or_default();
        Ok(Build { fingerprint: code.fingerprint, size, executable })
    }

    fn apply_afresh(&self, from: &Variant, pass: PassId, _limit: Option<u64>) -> Partial {
        Partial { variant: self.compute(from, pass), rewrites: 0, last_rule: None }
    }

    fn build_plainly(&self, order: &[PassId]) -> Result<Runnable, Failure> {
        let code = self.subject.compile_by(
            Runner::run,
            &self.source,
            &self.subject.steps_of(order),
            self.std,
        )?;
        self.subject.target.load(&code, &self.source)
    }

    fn build_independently(&self, _variant: &Variant, _junk: i64) -> Option<Executable> {
        None
    }

    fn code_of(&self, variant: &Variant) -> Fingerprint {
        self.text(variant.parts[0]).fingerprint
    }

    fn listing(&self, variant: &Variant) -> String {
        let text = &self.text(variant.parts[0]).bytes;
        let text = String::from_utf8_lossy(if is_elf(text) { &[] } else { text });
        let is_ignored = |line: &str| {
            self.subject.definition.ignore.iter().any(|it| line.trim_start().starts_with(it))
        };
        text.split_inclusive('\n').filter(|line| !is_ignored(line)).collect()
    }

    fn show_rewrite(&self, _from: &Variant, _pass: PassId, _number: u64) -> Option<Rewrite> {
        None
    }

    fn read_listing(&self, text: &str) -> Result<Variant, String> {
        if !self.subject.is_staged() {
            return Err("this compiler starts only from C".into());
        }
        let format = Format { suffix: self.subject.suffix(Language::Ir), ignored: &[] };
        let text = Output::new(text.into(), format, Invocation::default());
        Ok(self.variant(text, &[]))
    }

    fn rule_counts(&self) -> Vec<Vec<u64>> {
        Vec::new()
    }

    fn footprint(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    fn become_frugal(&self) {}
}
