//! The built-in compiler with the user's passes, or after the user's compiler, as a [`Subject`].

use phasefuzz_back::UnknownName;
use phasefuzz_back::passes::PASSES;
use phasefuzz_generator::Features;

use super::compilation::{CHANGE, ExtendedCompilation};
use super::draft::AnyPass;
use super::pass::UserPass;
use crate::builtin::BuiltIn;
use crate::failure::NoBaseline;
use crate::outside::{OutsideSubject, PROCESS_NANOSECONDS};
use crate::plan::Extras;
use crate::program::{Runtime, TestProgram};
use crate::spelling::name_of;
use crate::subject::{Compilation, Identity, PassId, PassInfo, RuleInfo, Subject, Variant};

/// Starts the settings of a case in which our passes followed another compiler.
const LIFTED: &str = "lifted; ";

/// Our passes and the user's, over our baseline or the assembly of another compiler.
#[derive(Clone)]
pub struct Extended {
    pub(super) ours: BuiltIn,
    pub(super) users: Vec<UserPass>,
    pub(super) theirs: Option<OutsideSubject>,
    /// The user's passes, and then those that `ours` has enlisted.
    passes: Vec<PassInfo>,
}

/// Whose pass an id stands for.
pub(super) enum Owner<'a> {
    /// It has this id in the built-in compiler.
    Ours(PassId),
    Users(&'a UserPass),
}

impl Extended {
    /// `ours` with the passes of `users`, whose names differ. It starts from `theirs` if there is one.
    pub fn new(ours: BuiltIn, users: Vec<UserPass>, theirs: Option<OutsideSubject>) -> Extended {
        let describe = |pass: &UserPass| PassInfo {
            name: pass.name().into(),
            spelling: pass.name().into(),
            rules: vec![RuleInfo { name: CHANGE.into(), rewrites: true }],
            is_outside: true,
        };
        let passes = users.iter().map(describe).chain(ours.passes().iter().cloned()).collect();
        Extended { ours, users, theirs, passes }
    }

    /// Whether a case with this subject was found with our passes after its compiler.
    pub(crate) fn was_lifted(subject: &Identity) -> bool {
        subject.settings.starts_with(LIFTED)
    }

    /// Whether a case with this subject was found with a user's pass of this name at hand.
    pub(crate) fn had_pass(subject: &Identity, name: &str) -> bool {
        subject.version.contains(&format!("; {name} = "))
    }

    /// The passes that these ids stand for.
    pub fn resolve(&self, order: &[PassId]) -> Vec<AnyPass> {
        let resolve = |&pass: &PassId| match self.owner(pass) {
            Owner::Ours(pass) => AnyPass::Ours(self.ours.step(pass)),
            Owner::Users(pass) => AnyPass::Users(pass.clone()),
        };
        order.iter().map(resolve).collect()
    }

    pub(super) fn owner(&self, pass: PassId) -> Owner<'_> {
        match self.users.get(pass.index()) {
            Some(pass) => Owner::Users(pass),
            None => Owner::Ours(PassId(pass.0 - self.users.len() as u32)),
        }
    }

    /// Our ids for passes that the built-in compiler has just enlisted.
    fn adopt(&mut self, passes: Vec<PassId>) -> Vec<PassId> {
        let first = self.users.len();
        self.passes.extend_from_slice(&self.ours.passes()[self.passes.len() - first..]);
        passes.into_iter().map(|pass| PassId(pass.0 + first as u32)).collect()
    }

    fn enlist_one(&mut self, pass: &String) -> Result<PassId, String> {
        let name = name_of(pass).trim();
        match self.users.iter().position(|it| it.name() == name) {
            Some(at) if name == pass => Ok(PassId(at as u32)),
            Some(_) => Err(format!("`{name}` takes no parameters; put them in its command")),
            None if PASSES.iter().all(|ours| ours.name != name) => {
                Err(UnknownName::among("pass", name, self.default_set()).to_string())
            }
            None => {
                let enlisted = self.ours.enlist_named(std::slice::from_ref(pass))?;
                Ok(self.adopt(enlisted)[0])
            }
        }
    }
}

impl Subject for Extended {
    fn identity(&self) -> Identity {
        let mut identity = self.ours.identity();
        if let Some(theirs) = self.theirs.as_ref().map(Subject::identity) {
            let settings = format!("{LIFTED}{}", theirs.settings);
            identity = Identity { settings, faults: identity.faults, ..theirs };
        }
        identity.version.extend(self.users.iter().map(|pass| format!("; {}", pass.version())));
        let options = self.users.iter().filter_map(UserPass::option);
        let options: Vec<String> = [identity.options].into_iter().chain(options).collect();
        Identity { options: options.join(" ").trim_start().into(), ..identity }
    }

    fn passes(&self) -> &[PassInfo] {
        &self.passes
    }

    fn enlist_named(&mut self, passes: &[String]) -> Result<Vec<PassId>, String> {
        passes.iter().map(|pass| self.enlist_one(pass)).collect()
    }

    fn named_order(&self, name: &str) -> Option<Vec<String>> {
        self.ours.named_order(name)
    }

    fn default_order(&self) -> Vec<String> {
        self.users.iter().map(|pass| pass.name().into()).collect()
    }

    fn default_set(&self) -> Vec<String> {
        [self.default_order(), self.ours.default_set()].concat()
    }

    fn extras(&mut self, is_default: bool) -> Result<Extras, String> {
        let Extras { opening, variations, .. } = self.ours.extras(is_default)?;
        let (opening, variations) = (self.adopt(opening), self.adopt(variations));
        let focus = (0..self.users.len() as u32).map(PassId).collect();
        Ok(Extras { opening, variations, focus, ..Extras::default() })
    }

    fn step_overhead(&self) -> u64 {
        let has_command = self.users.iter().any(UserPass::is_command);
        if has_command { PROCESS_NANOSECONDS } else { 0 }
    }

    fn lacks(&self) -> Features {
        self.theirs.as_ref().map(Subject::lacks).unwrap_or_default()
    }

    fn runtime(&self) -> &Runtime {
        self.theirs.as_ref().map_or(self.ours.runtime(), Subject::runtime)
    }

    fn start<'a>(
        &'a self,
        program: &'a TestProgram,
    ) -> Result<(Box<dyn Compilation + 'a>, Variant), NoBaseline> {
        let (compilation, baseline) = ExtendedCompilation::start(self, program)?;
        Ok((Box::new(compilation), baseline))
    }

    fn with_only(&self, faults: &[String]) -> Box<dyn Subject + '_> {
        Box::new(Extended { ours: self.ours.with_faults_among(faults), ..self.clone() })
    }
}
