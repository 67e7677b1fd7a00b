//! Choosing the compiler under test.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use anyhow::ensure;
use phasefuzz_harness::choice::Choice;
use phasefuzz_harness::files::FileError;
use phasefuzz_harness::outside::{Definition, Template};
use phasefuzz_harness::program::Runtime;

use super::UserPassOptions;

#[derive(clap::Args)]
#[command(next_help_heading = "Other people's compilers")]
pub struct SubjectOptions {
    /// A compiler that writes RV64 assembly or a static ELF, such as 'mycc {in} -o {out}'; {passes}
    /// stands for its own passes, and {flags} for the toggled flags
    #[arg(long, value_name = "COMMAND")]
    cc: Vec<Template>,

    /// A subject of ./phasefuzz.toml, or a preset: gcc, clang or llvm
    #[arg(long, value_name = "NAME")]
    subject: Vec<String>,

    /// A flag for {flags}, to check with and without, as in --toggle=--regalloc
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    toggle: Vec<String>,

    /// Declarations that the programs take for granted
    #[arg(long, value_name = "FILE")]
    prelude: Option<PathBuf>,

    /// C or assembly to link each program with
    #[arg(long, value_name = "FILE")]
    link: Vec<PathBuf>,

    /// Make an executable of what the compiler wrote, as in 'gcc {in} -o {out}'
    #[arg(long, value_name = "COMMAND")]
    build: Option<Template>,

    /// Run it outside our simulator, as in 'qemu-riscv64 {out}', or natively with '{out}'
    #[arg(long, value_name = "COMMAND")]
    run: Option<Template>,

    /// A plugin for the subject to load, such as one with your own LLVM pass
    #[arg(long, value_name = "FILE")]
    plugin: Vec<PathBuf>,

    /// Take the subject's tools from DIR, such as your own build of LLVM
    #[arg(long, value_name = "DIR")]
    tools: Option<PathBuf>,

    /// Run phasefuzz's passes, and those of --pass-cmd, on the assembly that the compiler writes
    #[arg(long)]
    lift: bool,

    #[command(flatten)]
    user_passes: UserPassOptions,
}

impl SubjectOptions {
    /// The compilers: those of `--cc`, then those of `--subject`. Faults and the core are left open.
    pub fn choice(&self) -> anyhow::Result<Choice> {
        // Generated programs need none of these, so a mistyped one could go unnoticed.
        for file in self.prelude.iter().chain(&self.link) {
            fs::metadata(file).map_err(FileError::during("read", file))?;
        }
        let mut outside = Vec::new();
        for command in &self.cc {
            outside.push(Definition::of_command(command.clone(), &outside));
        }
        for name in &self.subject {
            ensure!(outside.iter().all(|it| it.name() != name), "--subject {name} is given twice");
            outside.push(Definition::named(name)?);
        }
        outside.iter_mut().for_each(|definition| self.amend(definition));
        if outside.is_empty() {
            self.check_suits_built_in()?;
        }
        let runtime = Runtime::new(self.prelude.clone(), &self.link);
        let passes = self.user_passes.set_up()?;
        let lifts = self.lift || !passes.is_empty() && !outside.is_empty();
        Ok(Choice { outside, runtime, passes, lifts, ..Choice::default() })
    }

    fn amend(&self, definition: &mut Definition) {
        if !self.toggle.is_empty() {
            definition.toggles.clone_from(&self.toggle);
        }
        definition.arguments = self.arguments_for(definition);
        definition.link.extend_from_slice(&self.link);
        definition.plugins.extend_from_slice(&self.plugin);
        definition.prelude = self.prelude.clone().or(definition.prelude.take());
        definition.build = self.build.clone().or(definition.build.take());
        definition.run = self.run.clone().or(definition.run.take());
        definition.tools_in = self.tools.clone().or(definition.tools_in.take());
        definition.timeout = self.user_passes.timeout.or(definition.timeout);
    }

    /// The words that choose `definition` again.
    fn arguments_for(&self, definition: &Definition) -> Vec<OsString> {
        let given = |option: &'static str, values: Vec<String>| {
            values.into_iter().map(move |it| (option, it))
        };
        let texts = |command: &Option<Template>| command.iter().map(Template::to_string).collect();
        let paths =
            |paths: &[PathBuf]| paths.iter().map(|path| path.display().to_string()).collect();
        let choosing =
            if Definition::names_command(definition.name()) { "--cc" } else { "--subject" };
        let options = [
            given(choosing, vec![definition.label()]),
            given("--toggle", self.toggle.clone()),
            given("--prelude", paths(self.prelude.as_slice())),
            given("--link", paths(&self.link)),
            given("--build", texts(&self.build)),
            given("--run", texts(&self.run)),
            given("--plugin", paths(&self.plugin)),
            given("--tools", paths(self.tools.as_slice())),
        ];
        options
            .into_iter()
            .flatten()
            .flat_map(|(option, value)| [option.into(), value.into()])
            .collect()
    }

    fn check_suits_built_in(&self) -> anyhow::Result<()> {
        let only_outside = [
            ("--toggle", !self.toggle.is_empty()),
            ("--lift", self.lift),
            ("--build", self.build.is_some()),
            ("--run", self.run.is_some()),
            ("--plugin", !self.plugin.is_empty()),
            ("--tools", self.tools.is_some()),
            ("--link with assembly", !self.link.iter().all(|file| Runtime::is_c(file))),
        ];
        for (option, is_given) in only_outside {
            ensure!(!is_given, "{option} goes with --cc or --subject");
        }
        Ok(())
    }
}
