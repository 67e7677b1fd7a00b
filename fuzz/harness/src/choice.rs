//! From what the user chose to the subjects that a command works on, and their orders.

use phasefuzz_back::{Fault, Faults};
use phasefuzz_isa::Core;

use crate::builtin::BuiltIn;
use crate::case::Case;
use crate::failure::Kind;
use crate::outside::{Definition, OutsideSubject, SetUpError};
use crate::program::Runtime;
use crate::saved::CannotRun;
use crate::spelling::{self, name_of};
use crate::subject::{PassId, Subject};
use crate::user::{Extended, UserPass};

/// The compilers that the user named. With none, it is the built-in one.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// The planted faults to turn on; by default, those that a case records.
    pub faults: Option<Faults>,
    /// The core to schedule for; by default, the one that a case records.
    pub core: Option<Core>,
    /// What programs for the built-in compiler take for granted.
    pub runtime: Runtime,
    /// Other people's compilers.
    pub outside: Vec<Definition>,
    /// The user's own passes.
    pub passes: Vec<UserPass>,
    /// Whether orders are of our passes and the user's, over the assembly of those compilers.
    pub lifts: bool,
}

/// Why the choice gives no subject.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum ChoiceError {
    #[error(transparent)]
    SetUp(#[from] SetUpError),
    #[error("planted faults are in the built-in compiler, and this is another")]
    FaultsOutside,
    #[error("this command takes one compiler, and {0} are given")]
    Several(usize),
}

impl Choice {
    /// The built-in compiler with these faults on.
    pub fn with_faults(faults: Faults) -> Choice {
        Choice { faults: Some(faults), ..Choice::default() }
    }

    /// Whether this is the built-in compiler with nothing added.
    pub fn is_plain(&self) -> bool {
        self.outside.is_empty() && self.runtime.is_empty() && self.passes.is_empty()
    }

    /// Each subject, set up.
    pub fn subjects(&self) -> Result<Vec<Box<dyn Subject>>, ChoiceError> {
        if self.outside.is_empty() {
            return Ok(vec![self.built_in()?]);
        }
        if !self.lifts && self.faults.as_ref().is_some_and(|faults| *faults != Faults::NONE) {
            return Err(ChoiceError::FaultsOutside);
        }
        self.outside.iter().map(|it| Ok(self.around(OutsideSubject::new(it.clone())?))).collect()
    }

    /// The only subject.
    pub fn subject(&self) -> Result<Box<dyn Subject>, ChoiceError> {
        match self.outside.len() {
            0 | 1 => Ok(self.subjects()?.remove(0)),
            several => Err(ChoiceError::Several(several)),
        }
    }

    /// The built-in compiler, whichever others are chosen.
    pub fn built_in(&self) -> Result<Box<dyn Subject>, ChoiceError> {
        Ok(if self.passes.is_empty() {
            Box::new(self.ours())
        } else {
            Box::new(self.extended(None))
        })
    }

    /// Our passes and the user's, from our baseline or from the assembly of `theirs`.
    pub fn extended(&self, theirs: Option<OutsideSubject>) -> Extended {
        Extended::new(self.ours(), self.passes.clone(), theirs)
    }

    fn ours(&self) -> BuiltIn {
        let subject = BuiltIn::new(self.faults.clone().unwrap_or_default());
        subject.for_core(self.core.unwrap_or(Core::DEFAULT)).with_runtime(self.runtime.clone())
    }

    /// One of the outside compilers, for compiling given files only.
    pub fn untried(&self, definition: &Definition) -> Result<Box<dyn Subject>, ChoiceError> {
        Ok(self.around(OutsideSubject::untried(definition.clone())?))
    }

    fn around(&self, theirs: OutsideSubject) -> Box<dyn Subject> {
        if self.lifts { Box::new(self.extended(Some(theirs))) } else { Box::new(theirs) }
    }

    /// The subject that `case` was found on. A case names it, and only the user says how to run it.
    pub(crate) fn subject_of(&self, case: &Case) -> Result<Box<dyn Subject>, CannotRun> {
        let recorded = &case.subject;
        let is_missing = |name: &&String| {
            Extended::had_pass(recorded, name) && self.passes.iter().all(|it| it.name() != *name)
        };
        if let Some(name) = case.passes.iter().find(is_missing) {
            return Err(CannotRun::Other(format!(
                "it needs your pass `{name}`; give that with --pass-cmd '{name}=COMMAND', as in the sweep"
            )));
        }
        let faults = recorded.faults.iter().map(|name| Fault::named(name));
        let faults = self.faults.clone().map_or_else(|| faults.collect(), Ok);
        let (faults, lifts) = (faults.map_err(CannotRun::other)?, Extended::was_lifted(recorded));
        let choice = Choice { faults: Some(faults), lifts, ..self.clone() };
        if recorded.name == BuiltIn::NAME {
            let core = self.core.map_or_else(|| BuiltIn::core_in(&recorded.settings), Ok);
            return Ok(Choice { core: Some(core.map_err(CannotRun::Other)?), ..choice }.built_in()?);
        }
        let named =
            |name: &str| self.outside.iter().find(|it| it.lineage.iter().any(|it| it == name));
        // A mended compiler may well have another name.
        let only_command = match &self.outside[..] {
            [only] if Definition::names_command(&recorded.name) => Some(only),
            _ => None,
        };
        let definition = named(&recorded.name).or(only_command);
        let definition =
            definition.ok_or_else(|| CannotRun::OtherSubject(recorded.name.clone()))?;
        let subject = OutsideSubject::new(definition.clone()).map_err(ChoiceError::from)?;
        if case.kind == Some(Kind::Nondeterministic) {
            subject.expect_flakiness();
        }
        Ok(choice.around(subject))
    }
}

/// An order, or a set of passes, before it is known whose passes they are.
#[derive(Clone, Debug, Default)]
pub struct OrderChoice {
    /// What it starts from.
    pub base: Option<Base>,
    /// Passes to append.
    pub on: Vec<String>,
    /// Passes of which every occurrence is removed.
    pub off: Vec<String>,
    /// How often the whole is repeated, if the user said.
    pub repeats: Option<u16>,
}

/// An order as the user gives it.
#[derive(Clone, Debug)]
pub enum Base {
    /// Passes with commas between them.
    Spelled(String),
    /// What follows `-O`.
    Level(String),
}

impl OrderChoice {
    /// Just the passes of `order`.
    pub fn spelled(order: impl ToString) -> OrderChoice {
        OrderChoice { base: Some(Base::Spelled(order.to_string())), ..OrderChoice::default() }
    }

    /// Whether the user chose any pass.
    pub fn is_given(&self) -> bool {
        self.base.is_some() || !self.on.is_empty()
    }

    /// Whether the user left every pass in, and added none.
    pub fn is_default(&self) -> bool {
        !self.is_given() && self.off.is_empty()
    }

    /// Whether this is one order, even to a sweep.
    pub fn is_one_order(&self) -> bool {
        matches!(self.base, Some(Base::Level(_))) || self.repeats.is_some()
    }

    /// The order to compile with; by default, the user's own passes, if there are any.
    pub fn order(&self, subject: &mut dyn Subject) -> Result<Vec<PassId>, String> {
        let default = if self.is_given() { Vec::new() } else { subject.default_order() };
        self.enlist(subject, default)
    }

    /// The passes to combine; by default, all that the subject has.
    pub fn set(&self, subject: &mut dyn Subject) -> Result<Vec<PassId>, String> {
        let all = subject.default_set();
        self.enlist(subject, all)
    }

    fn enlist(
        &self,
        subject: &mut dyn Subject,
        default: Vec<String>,
    ) -> Result<Vec<PassId>, String> {
        let mut passes = match &self.base {
            None => default,
            Some(Base::Spelled(order)) => spelling::split(order),
            Some(Base::Level(level)) if level == "0" => Vec::new(),
            Some(Base::Level(level)) => order_of_level(subject, level)?,
        };
        passes.extend(self.on.iter().flat_map(|on| spelling::split(on)));
        for off in self.off.iter().flat_map(|off| spelling::split(off)) {
            let before = passes.len();
            passes.retain(|pass| name_of(pass) != name_of(&off));
            if passes.len() == before {
                // A misspelt name must not leave the pass in.
                subject.with_only(&[]).enlist_named(&[off])?;
            }
        }
        Ok(subject.enlist_named(&passes)?.repeat(self.repeats.unwrap_or(1).into()))
    }
}

fn order_of_level(subject: &dyn Subject, level: &str) -> Result<Vec<String>, String> {
    let order = |level: &str| subject.named_order(&format!("O{level}"));
    order(level).ok_or_else(|| {
        let levels = ["1", "2", "3", "s", "z"].into_iter().filter(|it| order(it).is_some());
        let others: String = levels.map(|it| format!(", -O{it}")).collect();
        format!("the compiler has no order named -O{level}; it has -O0{others}")
    })
}
