//! Choosing passes and planted faults.

use phasefuzz_harness::back::passes::{Order, Step};
use phasefuzz_harness::back::{Fault, Faults};
use phasefuzz_harness::builtin::BuiltIn;

#[derive(clap::Args)]
#[command(next_help_heading = "Choosing passes")]
pub struct PassOptions {
    /// Passes, with commas between them: an order, or for a sweep the set to combine
    #[arg(long, value_name = "ORDER", conflicts_with = "level")]
    passes: Option<Order>,

    /// A named order: -O0 is the baseline; -O1, -O2, -Os
    #[arg(short = 'O', value_name = "LEVEL", value_parser = named_order, overrides_with = "level")]
    level: Option<Order>,

    #[command(flatten)]
    edits: OrderEdits,
}

/// The options that apply to whichever orders are given.
#[derive(clap::Args)]
#[command(next_help_heading = "Choosing passes")]
pub struct OrderEdits {
    /// Append PASS
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    on: Vec<Step>,

    /// Remove every occurrence of PASS
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    off: Vec<Step>,

    /// Repeat the order up to N times
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    iter: Option<u16>,

    /// Turn on a planted fault; `phasefuzz passes --faults` lists them
    #[arg(long = "fault", value_name = "NAME", value_delimiter = ',', value_parser = Fault::named)]
    faults: Vec<&'static Fault>,
}

/// `-O2` without its `-O`.
pub fn named_order(level: &str) -> Result<Order, String> {
    let order =
        if level == "0" { Some(Order::default()) } else { Order::named(&format!("O{level}")) };
    order.ok_or_else(|| "use -O0, -O1, -O2 or -Os".into())
}

impl PassOptions {
    /// The order to compile with; by default, the baseline.
    pub fn order(&self) -> Order {
        self.edits.applied_to(self.given().cloned().unwrap_or_default())
    }

    /// The order to compile with, if any option chose one.
    pub fn chosen_order(&self) -> Option<Order> {
        (self.given().is_some() || !self.edits.on.is_empty()).then(|| self.order())
    }

    /// The passes to combine; by default, every pass.
    pub fn set(&self) -> Order {
        self.edits.applied_to(self.given().cloned().unwrap_or_else(BuiltIn::every_pass))
    }

    /// Whether the options speak of one order, even to a sweep.
    pub fn is_one_order(&self) -> bool {
        self.level.is_some() || self.is_repeated()
    }

    pub fn is_repeated(&self) -> bool {
        self.edits.iter.is_some()
    }

    pub fn faults(&self) -> Faults {
        self.edits.faults()
    }

    fn given(&self) -> Option<&Order> {
        self.passes.as_ref().or(self.level.as_ref())
    }
}

impl OrderEdits {
    pub fn faults(&self) -> Faults {
        let mut faults = self.faults.clone();
        faults.sort_by_key(|fault| fault.name);
        faults.dedup();
        faults.into_iter().collect()
    }

    pub fn applied_to(&self, Order(mut steps): Order) -> Order {
        steps.extend(&self.on);
        steps.retain(|step| self.off.iter().all(|off| off.pass.name != step.pass.name));
        Order(steps.repeat(self.iter.unwrap_or(1).into()))
    }
}
