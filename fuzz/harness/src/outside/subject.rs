//! An outside compiler as a [`Subject`]: its passes and flags, and the commands that they make.

use std::sync::Arc;

use phasefuzz_back::UnknownName;
use phasefuzz_front::{self as front, Std};
use phasefuzz_generator::Features;

use super::compilation::OutsideCompilation;
use super::definition::Definition;
use super::runner::{ASSEMBLY, Call, Format, Output, Reads, Runner};
use super::set_up::Learnt;
use super::target::Target;
use super::template::{Template, Values, shell_line};
use crate::command_mix::CommandMix;
use crate::failure::{Failure, NoBaseline, Stage};
use crate::judge::Behaviour;
use crate::plan::Extras;
use crate::program::{Runtime, TestProgram};
use crate::runnable::Runnable;
use crate::spelling::name_of;
use crate::subject::{Compilation, Identity, PassId, PassInfo, Subject, Variant};
use crate::{files, spelling};

/// At the start of an order, this has the passes after it run in one process.
pub(super) const TOGETHER: &str = "in-one-process";
/// About what it costs to start a compiler, in nanoseconds.
pub(crate) const PROCESS_NANOSECONDS: u64 = 20_000_000;
/// The passes that a definition lists first are those that most others need before them.
const OPENERS: usize = 2;

/// [`Runner::run`], or another way to make a call.
type Run = fn(&Runner, &Call<'_>) -> Result<Output, Failure>;

/// Someone else's compiler, checked to work on a trivial program.
#[derive(Clone)]
pub struct OutsideSubject {
    pub(super) definition: Arc<Definition>,
    pub(super) target: Arc<Target>,
    pub(super) runtime: Runtime,
    pub(super) learnt: Arc<Learnt>,
    pub(super) passes: Vec<PassInfo>,
    pub(super) steps: Vec<Step>,
}

/// What a pass of an order is to the compiler.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(super) enum Step {
    /// A pass, as the compiler wants it spelled.
    Pass(String),
    /// A level or a toggle, by its position among them all.
    Flag(usize),
    /// [`TOGETHER`]
    Together,
}

/// A command with its places filled but for its files, and what it reads and writes.
pub(super) struct Command<'a> {
    pub template: &'a Template,
    pub values: Values,
    pub from: Language,
    pub to: Language,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Language {
    C,
    Ir,
    Code,
}

impl OutsideSubject {
    /// Whether passes work on IR that can be kept between them.
    pub(super) fn is_staged(&self) -> bool {
        self.definition.cc.is_none()
    }

    pub(super) fn steps_of(&self, order: &[PassId]) -> Vec<Step> {
        order.iter().map(|pass| self.steps[pass.index()].clone()).collect()
    }

    pub(super) fn flags(&self) -> impl Iterator<Item = &String> {
        self.definition.levels.iter().chain(&self.definition.toggles)
    }

    /// The command that reads C: to code with all of `steps`, or to IR.
    pub(super) fn reading_c(&self, steps: &[Step], std: Std) -> Command<'_> {
        let values =
            self.values(steps).with("std", if std == Std::C89 { "gnu89" } else { "gnu11" });
        let to = if self.is_staged() { Language::Ir } else { Language::Code };
        let template = self.definition.cc.as_ref().or(self.definition.front.as_ref());
        Command { template: template.expect("set-up has checked"), values, from: Language::C, to }
    }

    /// The commands that take IR through `steps`: one for each, or after [`TOGETHER`] one for all.
    pub(super) fn over_ir(&self, steps: &[Step]) -> Vec<Command<'_>> {
        let command = |template, steps| Command {
            template,
            values: self.values(steps),
            from: Language::Ir,
            to: Language::Ir,
        };
        let apart = steps.iter().take_while(|&step| *step != Step::Together).count();
        let (apart, together) = steps.split_at(apart);
        let each =
            self.definition.pass.iter().flat_map(|it| apart.chunks(1).map(move |step| (it, step)));
        let has_pass = together.iter().any(|step| *step != Step::Together);
        let all = self.definition.together.iter().filter(|_| has_pass).map(|it| (it, together));
        each.chain(all).map(|(template, steps)| command(template, steps)).collect()
    }

    /// The command from IR to code, if there is IR.
    pub(super) fn writing_code(&self) -> Option<Command<'_>> {
        let (template, values) = (self.definition.back.as_ref()?, self.values(&[]));
        Some(Command { template, values, from: Language::Ir, to: Language::Code })
    }

    /// Every command from C to code.
    pub(super) fn pipeline(&self, steps: &[Step], std: Std) -> Vec<Command<'_>> {
        let first = [self.reading_c(steps, std)].into_iter();
        first.chain(self.over_ir(steps)).chain(self.writing_code()).collect()
    }

    /// Compiles `source` from start to end.
    pub(super) fn compile_by(
        &self,
        run: Run,
        source: &[u8],
        steps: &[Step],
        std: Std,
    ) -> Result<Output, Failure> {
        self.compile_with(run, self.pipeline(steps, std), source, steps.is_empty())
    }

    fn compile_with(
        &self,
        run: Run,
        commands: Vec<Command<'_>>,
        source: &[u8],
        is_new: bool,
    ) -> Result<Output, Failure> {
        let first = self.run_by(run, &commands[0], source, is_new)?;
        commands[1..]
            .iter()
            .try_fold(first, |text, next| self.run_by(run, next, &text.bytes, false))
    }

    /// Runs `command`. `is_new` says that the compiler has yet to accept this input.
    pub(super) fn run(
        &self,
        command: &Command<'_>,
        input: &[u8],
        is_new: bool,
    ) -> Result<Output, Failure> {
        self.run_by(Runner::run, command, input, is_new)
    }

    fn run_by(
        &self,
        run: Run,
        command: &Command<'_>,
        input: &[u8],
        is_new: bool,
    ) -> Result<Output, Failure> {
        let ignored: Vec<&str> = self.definition.ignore.iter().map(String::as_str).collect();
        let ir = Format { suffix: self.suffix(Language::Ir), ignored: &ignored };
        let is_back_end = (command.from, command.to) == (Language::Ir, Language::Code);
        run(
            &self.target.runner,
            &Call {
                template: command.template,
                values: command.values.clone(),
                input,
                input_suffix: self.suffix(command.from),
                reads: if is_new { Reads::NewSource } else { Reads::Accepted },
                format: if command.to == Language::Ir { ir } else { ASSEMBLY },
                stage: if is_back_end { Stage::Finalize } else { Stage::Transform },
            },
        )
    }

    pub(super) fn suffix(&self, language: Language) -> &str {
        match language {
            Language::C => "c",
            Language::Ir => self.definition.suffix.as_deref().unwrap_or("ir"),
            Language::Code => ASSEMBLY.suffix,
        }
    }

    fn values(&self, steps: &[Step]) -> Values {
        let names = steps.iter().filter_map(|step| match step {
            Step::Pass(name) => Some(name.as_str()),
            _ => None,
        });
        let names = names.collect::<Vec<_>>().join(",");
        let flags = self.flags().enumerate().filter(|&(at, _)| steps.contains(&Step::Flag(at)));
        let words = flags.flat_map(|(_, flag)| flag.split_whitespace());
        self.target
            .values
            .clone()
            .with("pass", &names)
            .with("passes", names)
            .with_each("flags", words)
    }

    /// What `pass` may be to the compiler, the likeliest first.
    fn readings(&self, pass: &str) -> Result<Vec<Step>, String> {
        let Definition { aliases, adaptors, .. } = &*self.definition;
        if let Some(at) = self.flags().position(|flag| flag == pass) {
            return Ok(vec![Step::Flag(at)]);
        }
        self.check_spelling(pass)?;
        let alias =
            aliases.get(name_of(pass)).filter(|it| it.contains("{}") || name_of(pass) == pass);
        let forms = alias.into_iter().chain(adaptors).map(|form| form.replace("{}", pass));
        Ok(forms.chain(adaptors.is_empty().then(|| pass.into())).map(Step::Pass).collect())
    }

    /// An order may come from a case file, so no pass may pass for an option or for part of a script.
    fn check_spelling(&self, pass: &str) -> Result<(), String> {
        let commands = self.definition.commands().map(|(_, command)| command);
        let takers: Vec<_> =
            commands.filter(|it| it.mentions("pass") || it.mentions("passes")).collect();
        let is_scripted =
            takers.iter().any(|it| it.has_in_script("pass") || it.has_in_script("passes"));
        let punctuation = if is_scripted { "_-+.:=" } else { "_-+.:=<>(),;" };
        if pass.starts_with('-') || takers.is_empty() && self.flags().next().is_some() {
            Err(format!("{}; add it with --toggle", UnknownName::among("flag", pass, self.flags())))
        } else if takers.is_empty() {
            Err(format!(
                "the compiler's command has no {{passes}} for `{pass}` to go in; to run phasefuzz's passes on its assembly, add --lift"
            ))
        } else if let Some(c) =
            pass.chars().find(|&c| !c.is_alphanumeric() && !punctuation.contains(c))
        {
            Err(format!("{c:?} cannot be part of the pass {pass:?}"))
        } else {
            Ok(())
        }
    }

    fn id_of(&self, pass: &str) -> Option<PassId> {
        self.passes.iter().position(|known| known.spelling == pass).map(|at| PassId(at as u32))
    }

    pub(super) fn add(&mut self, pass: &str, step: Step) {
        let (name, spelling) = (name_of(pass).into(), pass.into());
        self.passes.push(PassInfo {
            name,
            spelling,
            rules: Vec::new(),
            is_outside: step != Step::Together,
        });
        self.steps.push(step);
    }
}

impl Subject for OutsideSubject {
    fn identity(&self) -> Identity {
        let Learnt { version, settings, .. } = &*self.learnt;
        let name = self.definition.name().into();
        let options = shell_line(&self.definition.arguments);
        Identity {
            name,
            options,
            version: version.clone(),
            settings: settings.clone(),
            faults: Vec::new(),
        }
    }

    fn passes(&self) -> &[PassInfo] {
        &self.passes
    }

    fn enlist_named(&mut self, passes: &[String]) -> Result<Vec<PassId>, String> {
        let mut new: Vec<(&String, Vec<Step>)> = Vec::new();
        for pass in passes {
            if self.id_of(pass).is_none() && new.iter().all(|(other, _)| *other != pass) {
                new.push((pass, self.readings(pass)?));
            }
        }
        for (&(pass, _), step) in new.iter().zip(self.accepted_readings(&new)?) {
            self.add(pass, step);
        }
        Ok(passes.iter().filter_map(|pass| self.id_of(pass)).collect())
    }

    fn named_order(&self, name: &str) -> Option<Vec<String>> {
        let level = self.flags().find(|flag| flag.strip_prefix('-') == Some(name));
        self.definition.orders.get(name).or(level).map(|order| spelling::split(order))
    }

    fn default_set(&self) -> Vec<String> {
        self.definition.passes.clone()
    }

    fn extras(&mut self, _is_default: bool) -> Result<Extras, String> {
        let definition = self.definition.clone();
        let flags = self.enlist_named(&[&definition.levels[..], &definition.toggles].concat())?;
        let (levels, toggles) = flags.split_at(definition.levels.len());
        let openers = definition.passes.iter().take(OPENERS).filter_map(|pass| self.id_of(pass));
        let mix = CommandMix {
            levels: levels.into(),
            toggles: toggles.into(),
            openers: openers.collect(),
            is_staged: self.is_staged(),
        };
        Ok(Extras { commands: Some(mix), ..Extras::default() })
    }

    fn in_one_process(&self) -> Option<PassId> {
        self.id_of(TOGETHER)
    }

    fn step_overhead(&self) -> u64 {
        PROCESS_NANOSECONDS
    }

    fn lacks(&self) -> Features {
        self.definition.without.iter().chain(self.learnt.model.lacks().iter()).collect()
    }

    fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    fn second_opinion(&self, program: &TestProgram) -> Option<Behaviour> {
        (!self.definition.is_trusted).then(|| self.target.by_our_baseline(program)).flatten()
    }

    fn start<'a>(
        &'a self,
        program: &'a TestProgram,
    ) -> Result<(Box<dyn Compilation + 'a>, Variant), NoBaseline> {
        self.learnt.model.check(program).map_err(NoBaseline::Unjudgeable)?;
        let started = OutsideCompilation::start(self, program);
        let (compilation, baseline) =
            started.map_err(|it| self.learnt.model.excuse(program, it))?;
        Ok((Box::new(compilation), baseline))
    }

    fn compile_file(
        &self,
        path: &std::path::Path,
        options: &front::Options,
        order: &[PassId],
    ) -> Result<Runnable, Failure> {
        let source = files::read(path).map_err(Failure::unjudged)?;
        let mut commands = self.pipeline(&self.steps_of(order), options.std);
        // Where it lies, the file finds its headers. An absolute path is never taken for an option.
        let path = std::path::absolute(path).map_err(Failure::unjudged)?;
        commands[0].values = commands[0].values.clone().with("in", path);
        let code = self.compile_with(Runner::run_once, commands, &source, true)?;
        self.target.load(&code, &source)
    }

    fn compile(&self, program: &TestProgram, order: &[PassId]) -> Result<Runnable, Failure> {
        self.learnt.model.check(program).map_err(Failure::unjudged)?;
        let source = self.learnt.source_of(&program.unit);
        let code = self.compile_by(
            Runner::run_once,
            source.as_bytes(),
            &self.steps_of(order),
            program.std,
        )?;
        self.target.load(&code, source.as_bytes())
    }

    fn standalone_command(&self, order: &[PassId], std: Std, file: &str) -> Option<String> {
        Some(self.shell_commands(&self.steps_of(order), std, file))
    }

    fn with_only(&self, _faults: &[String]) -> Box<dyn Subject + '_> {
        Box::new(self.clone())
    }
}
