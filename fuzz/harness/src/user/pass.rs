//! One pass of a user's: its name, how it runs, and what it has answered so far.

use std::fmt;
use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use dashmap::DashMap;
use phasefuzz_back::lift::{Handover, Returned};
use phasefuzz_back::passes::PASSES;
use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::xxh3_128;

use crate::failure::{Failure, Invocation, Kind, Stage};
use crate::outside::{ASSEMBLY, Call, Reads, Runner, Template, Values, digest_of, shell_line};
use crate::panics;
use crate::subject::Fingerprint;

/// Words that stand where the name of a pass does.
const RESERVED: [&str; 3] = ["all", "baseline", "finalize"];
/// Answers are forgotten when they take this much memory, and each takes this much beside its text.
const REMEMBERED_BYTES: usize = 64 << 20;
const ANSWER_BYTES: usize = 256;

/// `NAME=COMMAND`, as `--pass-cmd` takes it.
#[derive(Clone, Debug)]
pub struct PassCommand {
    name: String,
    command: Template,
}

/// A pass from assembly to assembly. Its clones share what it remembers.
#[derive(Clone)]
pub struct UserPass(Arc<Shared>);

struct Shared {
    name: String,
    version: String,
    body: Body,
    answers: DashMap<Fingerprint, Arc<OnceLock<Result<Answer, Failure>>>, FxBuildHasher>,
    remembered_bytes: AtomicUsize,
}

enum Body {
    Command(Template, Box<Runner>),
    Function(Box<dyn Fn(&str) -> String + Send + Sync>),
}

#[derive(Clone)]
struct Answer {
    /// None if it is the input, as it often is.
    text: Option<Arc<[u8]>>,
    invocation: Option<Arc<Invocation>>,
}

/// Whether an earlier answer to the same input will do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Recall {
    Allowed,
    Afresh,
}

impl FromStr for PassCommand {
    type Err = String;

    fn from_str(text: &str) -> Result<PassCommand, String> {
        let (name, command) = text
            .split_once('=')
            .ok_or("give a name and a command, as in 'mydce=python3 dce.py'")?;
        check_name(name.trim())?;
        Ok(PassCommand { name: name.trim().into(), command: command.parse()? })
    }
}

/// A case records only the name, so no name may mean one of our passes to a later replay.
fn check_name(name: &str) -> Result<(), String> {
    let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if !is_word {
        Err(format!("{name:?} cannot name a pass; use a letter, then letters, digits, `_` and `-`"))
    } else if RESERVED.contains(&name) || PASSES.iter().any(|pass| pass.name == name) {
        Err(format!("phasefuzz has its own `{name}`; choose another name, such as `my{name}`"))
    } else {
        Ok(())
    }
}

impl UserPass {
    /// The pass that runs a command, with this long for each run.
    pub fn command(given: PassCommand, timeout: Duration) -> Result<UserPass, String> {
        let PassCommand { name, command } = given;
        let program = command.fill(&Values::default()).swap_remove(0);
        which::which(&program).map_err(|_| {
            format!(
                "the pass `{name}` cannot run: {} is not an executable file or a command on PATH",
                program.display()
            )
        })?;
        // Its interpreter would fail on every input, and that would look like a bug in the pass.
        if let Some(script) = command.script().filter(|script| !script.exists()) {
            return Err(format!(
                "the pass `{name}` cannot run: there is no file {}",
                script.display()
            ));
        }
        Ok(UserPass::new(name, Body::Command(command, Box::new(Runner::new(timeout)))))
    }

    /// The pass that calls `function` in this process, unless `name` cannot be that of a pass.
    pub fn function(
        name: &str,
        function: impl Fn(&str) -> String + Send + Sync + 'static,
    ) -> Result<UserPass, String> {
        check_name(name).map(|()| UserPass::new(name.into(), Body::Function(Box::new(function))))
    }

    fn new(name: String, body: Body) -> UserPass {
        let version = match &body {
            Body::Command(command, _) => {
                format!("{name} = {command}, {}", digest_of(command.fill(&Values::default())))
            }
            Body::Function(_) => format!("{name} = a Rust function"),
        };
        UserPass(Arc::new(Shared {
            name,
            version,
            body,
            answers: DashMap::default(),
            remembered_bytes: 0.into(),
        }))
    }

    /// What orders call it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its name and what it runs, so that a resumed sweep can tell if the pass has been edited.
    pub(super) fn version(&self) -> &str {
        &self.0.version
    }

    /// The option that gives a command this pass, unless it is a function.
    pub(super) fn option(&self) -> Option<String> {
        let Body::Command(command, _) = &self.0.body else { return None };
        Some(shell_line(&["--pass-cmd".into(), format!("{}={command}", self.name()).into()]))
    }

    pub(super) fn is_command(&self) -> bool {
        matches!(self.0.body, Body::Command(..))
    }

    /// What the pass makes of a program, if that is any change. `validate` assembles it.
    pub(super) fn apply(
        &self,
        handover: &Handover,
        recall: Recall,
        validate: impl FnOnce(&[u8]) -> Result<(), Failure>,
    ) -> Result<Option<Returned>, Failure> {
        let Answer { text, invocation } = match recall {
            Recall::Allowed => self.answer(handover.text())?,
            Recall::Afresh => self.run(handover.text())?,
        };
        let Some(text) = text else { return Ok(None) };
        let validity = match text.trim_ascii() {
            [] => Err(Failure::compiling(
                Kind::InvalidCode,
                Stage::Transform,
                "it printed no assembly",
            )),
            _ if phasefuzz_asm::is_elf(&text) => Err(Failure::compiling(
                Kind::InvalidCode,
                Stage::Transform,
                "it printed an ELF file",
            )),
            _ => validate(&text),
        };
        validity.map_err(|failure| Failure { stage: Stage::Transform, invocation, ..failure })?;
        Ok(handover.take_back(&text))
    }

    /// Threads that come with the same input wait for the one that runs it.
    fn answer(&self, input: &str) -> Result<Answer, Failure> {
        let Shared { answers, remembered_bytes, .. } = &*self.0;
        if remembered_bytes.load(Relaxed) > REMEMBERED_BYTES {
            remembered_bytes.store(0, Relaxed);
            answers.clear();
        }
        let cell = answers.entry(xxh3_128(input.as_bytes())).or_default().clone();
        let answer = cell.get_or_init(|| {
            let answer = self.run(input);
            let text = answer.as_ref().ok().and_then(|answer| answer.text.as_deref());
            remembered_bytes.fetch_add(ANSWER_BYTES + text.map_or(0, <[u8]>::len), Relaxed);
            answer
        });
        answer.clone()
    }

    fn run(&self, input: &str) -> Result<Answer, Failure> {
        let (text, invocation): (Arc<[u8]>, _) = match &self.0.body {
            Body::Command(template, runner) => {
                let output = runner.run(&Call {
                    template,
                    values: Values::default(),
                    input: input.as_bytes(),
                    input_suffix: ASSEMBLY.suffix,
                    reads: Reads::Accepted,
                    format: ASSEMBLY,
                    stage: Stage::Transform,
                })?;
                (output.bytes, Some(output.invocation))
            }
            Body::Function(function) => {
                let crash = |panic| {
                    Failure::compiling(
                        Kind::Crash,
                        Stage::Transform,
                        format_args!("the pass {panic}"),
                    )
                };
                (panics::catch(|| function(input)).map_err(crash)?.into_bytes().into(), None)
            }
        };
        Ok(Answer { text: (*text != *input.as_bytes()).then_some(text), invocation })
    }
}

impl fmt::Debug for UserPass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
