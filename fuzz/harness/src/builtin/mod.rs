//! The compiler in this workspace, as a [`Subject`].

mod cache;
mod compilation;
mod interner;
mod link;
mod naive;

use phasefuzz_back::Faults;
use phasefuzz_back::passes::{Order, PASSES, Parameter, Pass, RuleKind, Settings, Step};
use phasefuzz_isa::Core;
use serde::Deserialize;

pub(crate) use self::compilation::CachedCompilation;
use crate::failure::NoBaseline;
use crate::plan::{Extras, Request};
use crate::program::{Runtime, TestProgram};
use crate::subject::{Compilation, Identity, PassId, PassInfo, RuleInfo, Subject, Variant};

/// The built-in compiler, with some faults on and some passes enlisted.
#[derive(Clone)]
pub struct BuiltIn {
    faults: Faults,
    core: Core,
    runtime: Runtime,
    steps: Vec<Step>,
    passes: Vec<PassInfo>,
}

impl BuiltIn {
    /// What case files call it.
    pub const NAME: &str = "phasefuzz";

    /// The compiler with `faults` on, and no passes yet.
    pub fn new(faults: Faults) -> BuiltIn {
        BuiltIn {
            faults,
            core: Core::DEFAULT,
            runtime: Runtime::default(),
            steps: Vec::new(),
            passes: Vec::new(),
        }
    }

    /// The same compiler, scheduling and aligning for `core`.
    pub fn for_core(self, core: Core) -> BuiltIn {
        BuiltIn { core, ..self }
    }

    /// The same compiler, for programs that take `runtime` for granted.
    pub fn with_runtime(self, runtime: Runtime) -> BuiltIn {
        BuiltIn { runtime, ..self }
    }

    /// The steps of `order`.
    pub fn order_of(&self, order: &[PassId]) -> Order {
        Order(order.iter().map(|&pass| self.step(pass)).collect())
    }

    /// The core that the [`settings`](Identity::settings) of a case describe.
    pub(crate) fn core_in(settings: &str) -> Result<Core, String> {
        if settings.is_empty() {
            return Ok(Core::DEFAULT);
        }
        let core = toml::de::ValueDeserializer::parse(settings).and_then(Core::deserialize);
        let core = core.map_err(|error| error.to_string())?;
        core.validate().map(|()| core).map_err(|error| error.to_string())
    }

    /// Makes the passes of `order` available, and gives the order as their ids.
    pub fn enlist(&mut self, order: &Order) -> Vec<PassId> {
        order.0.iter().map(|&step| self.enlist_step(step)).collect()
    }

    /// Makes every pass available, with its default parameters.
    pub fn enlist_every_pass(&mut self) -> Vec<PassId> {
        self.enlist(&BuiltIn::every_pass())
    }

    /// Makes available all that a sweep uses when the user chooses no passes, and asks for it.
    pub fn default_request(&mut self) -> Request {
        let passes = self.enlist_every_pass();
        Request { passes, extras: self.default_extras(), ..Request::default() }
    }

    fn default_extras(&mut self) -> Extras {
        let opening = self.enlist(&Order::named("O2").expect("it is one of the named orders"));
        let varied = PASSES.iter().flat_map(|pass| BuiltIn::steps_of(pass).split_off(1));
        Extras { opening, variations: self.enlist(&Order(varied.collect())), ..Extras::default() }
    }

    /// Every pass once, with its default parameters.
    pub fn every_pass() -> Order {
        Order(PASSES.iter().map(|pass| Step::new(pass)).collect())
    }

    /// A pass with its defaults, and with each parameter in turn at each of its extremes.
    pub(crate) fn steps_of(pass: &'static Pass) -> Vec<Step> {
        let extremes = pass.parameters.iter().flat_map(|parameter| {
            let values = [0, parameter.max].into_iter().filter(|&value| value != parameter.default);
            values.map(|value| format!("{}:{}={value}", pass.name, parameter.name))
        });
        let varied = extremes.map(|text| text.parse().expect("the table's own names and limits"));
        [Step::new(pass)].into_iter().chain(varied).collect()
    }

    fn enlist_step(&mut self, step: Step) -> PassId {
        let index = self.steps.iter().position(|&known| known == step).unwrap_or_else(|| {
            let rules = step.pass.rules.iter().map(|rule| RuleInfo {
                name: rule.name.into(),
                rewrites: rule.kind == RuleKind::Rewrite,
            });
            let (name, spelling) = (step.pass.name.into(), step.to_string());
            self.passes.push(PassInfo {
                name,
                spelling,
                rules: rules.collect(),
                is_outside: false,
            });
            self.steps.push(step);
            self.steps.len() - 1
        });
        PassId(index as u32)
    }

    pub(crate) fn with_faults_among(&self, names: &[String]) -> BuiltIn {
        let kept = self.faults.iter().filter(|fault| names.iter().any(|name| name == fault.name));
        BuiltIn { faults: kept.collect(), ..self.clone() }
    }

    pub(crate) fn settings(&self) -> Settings<'_> {
        Settings { core: &self.core, ..Settings::new(&self.faults) }
    }

    pub(crate) fn step(&self, pass: PassId) -> Step {
        self.steps[pass.index()]
    }
}

impl Subject for BuiltIn {
    fn identity(&self) -> Identity {
        let faults = self.faults.iter().map(|fault| fault.name.into()).collect();
        let core = toml::Value::try_from(self.core).expect("a core is a table of numbers");
        let settings = if self.core == Core::DEFAULT { String::new() } else { core.to_string() };
        Identity {
            name: BuiltIn::NAME.into(),
            version: env!("CARGO_PKG_VERSION").into(),
            settings,
            options: String::new(),
            faults,
        }
    }

    fn passes(&self) -> &[PassInfo] {
        &self.passes
    }

    fn enlist_named(&mut self, passes: &[String]) -> Result<Vec<PassId>, String> {
        let step = |pass: &String| pass.parse::<Step>().map_err(|error| error.to_string());
        Ok(self.enlist(&Order(passes.iter().map(step).collect::<Result<_, _>>()?)))
    }

    fn named_order(&self, name: &str) -> Option<Vec<String>> {
        Some(Order::named(name)?.0.iter().map(Step::to_string).collect())
    }

    fn default_set(&self) -> Vec<String> {
        PASSES.iter().map(|pass| pass.name.into()).collect()
    }

    fn settings_of(&self, pass: &str) -> Vec<String> {
        let parameters = PASSES.iter().filter(|it| it.name == pass).flat_map(|it| it.parameters);
        // `check` changes no code.
        let settings = parameters.filter(|it| it.name != "check").flat_map(|parameter| {
            let Parameter { name, default, max, .. } = *parameter;
            let ladder = [0, default / 4, default / 2, 2 * default, 4 * default, 8 * default, max];
            let values = ladder.into_iter().filter(move |&value| value != default && value <= max);
            values.map(move |value| format!("{pass}:{name}={value}"))
        });
        settings.collect()
    }

    fn extras(&mut self, is_default: bool) -> Result<Extras, String> {
        Ok(if is_default { self.default_extras() } else { Extras::default() })
    }

    fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    fn start<'a>(
        &'a self,
        program: &'a TestProgram,
    ) -> Result<(Box<dyn Compilation + 'a>, Variant), NoBaseline> {
        let (compilation, baseline) = CachedCompilation::start(self, &program.typed)?;
        Ok((Box::new(compilation), baseline))
    }

    fn with_only(&self, faults: &[String]) -> Box<dyn Subject + '_> {
        Box::new(self.with_faults_among(faults))
    }
}
