//! Choosing passes and planted faults.

use anyhow::Error;
use phasefuzz_harness::back::passes::Order;
use phasefuzz_harness::back::{Fault, Faults};
use phasefuzz_harness::builtin::BuiltIn;
use phasefuzz_harness::choice::{Base, Choice, OrderChoice};
use phasefuzz_harness::user::AnyPass;

use super::{UserPassOptions, left_out};
use crate::exit::warn;

#[derive(clap::Args)]
#[command(next_help_heading = "Choosing passes")]
pub struct PassOptions {
    /// Passes, with commas between them: an order, or for a sweep the set to combine
    #[arg(long, value_name = "ORDER", conflicts_with = "level")]
    passes: Option<String>,

    /// A named order: -O0 is the baseline; -O1, -O2, -Os
    #[arg(short = 'O', value_name = "LEVEL", overrides_with = "level")]
    level: Option<String>,

    #[command(flatten)]
    edits: OrderEdits,
}

/// The options that apply to whichever orders are given.
#[derive(clap::Args)]
#[command(next_help_heading = "Choosing passes")]
pub struct OrderEdits {
    /// Append PASS
    #[arg(long, value_name = "PASS")]
    on: Vec<String>,

    /// Remove every occurrence of PASS
    #[arg(long, value_name = "PASS")]
    off: Vec<String>,

    /// Repeat the order up to N times
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    iter: Option<u16>,

    /// Turn on a planted fault; `phasefuzz passes --faults` lists them
    #[arg(long = "fault", value_name = "NAME", value_delimiter = ',', value_parser = Fault::named)]
    faults: Vec<&'static Fault>,
}

impl PassOptions {
    /// The order or the set, for any subject.
    pub fn choice(&self) -> OrderChoice {
        let spelled = self.passes.clone().map(Base::Spelled);
        self.edits.applied_to(spelled.or(self.level.clone().map(Base::Level)))
    }

    /// The order for the built-in compiler; by default, the baseline.
    pub fn order(&self) -> anyhow::Result<Order> {
        let mut built_in = BuiltIn::new(Faults::NONE);
        let order = self.choice().order(&mut built_in).map_err(Error::msg)?;
        Ok(built_in.order_of(&order))
    }

    /// The order, which may hold passes of `users`; by default, just those.
    pub fn order_with(&self, users: &UserPassOptions) -> anyhow::Result<Vec<AnyPass>> {
        let mut subject = Choice { passes: users.set_up()?, ..Choice::default() }.extended(None);
        let order = self.choice().order(&mut subject).map_err(Error::msg)?;
        left_out(&subject, &order).into_iter().for_each(warn);
        Ok(subject.resolve(&order))
    }

    pub fn faults(&self) -> Faults {
        self.edits.faults()
    }
}

impl OrderEdits {
    pub fn faults(&self) -> Faults {
        let mut faults = self.faults.clone();
        faults.sort_by_key(|fault| fault.name);
        faults.dedup();
        faults.into_iter().collect()
    }

    pub fn applied_to(&self, base: Option<Base>) -> OrderChoice {
        OrderChoice { base, on: self.on.clone(), off: self.off.clone(), repeats: self.iter }
    }
}
