//! Several ways to compile, in the order in which they were given.

use anyhow::Error;
use clap::{ArgMatches, Args, FromArgMatches};
use phasefuzz_harness::choice::{Base, Choice, OrderChoice};
use phasefuzz_harness::isa::Core;
use phasefuzz_harness::measure::Configuration;
use phasefuzz_harness::outside::Definition;
use phasefuzz_harness::subject::{Subject, spell};
use phasefuzz_harness::user::UserPass;

use super::passes::OrderEdits;
use super::subject::SubjectOptions;

/// What `--passes`, `-O`, `--cc` and `--subject` ask for; by default, the baseline.
pub struct Configurations {
    given: Unordered,
    /// Where on the command line each order stands, the spelled ones first.
    order_positions: Vec<usize>,
    /// The same for each outside compiler.
    compiler_positions: Vec<usize>,
}

#[derive(Args)]
#[command(next_help_heading = "Choosing passes")]
struct Unordered {
    /// An order to measure: passes, with commas between them; '' is the baseline
    #[arg(long, value_name = "ORDER")]
    passes: Vec<String>,

    /// A named order to measure: -O0 is the baseline; -O1, -O2, -Os
    #[arg(short = 'O', value_name = "LEVEL")]
    levels: Vec<String>,

    #[command(flatten)]
    edits: OrderEdits,

    #[command(flatten)]
    subjects: SubjectOptions,
}

impl Configurations {
    /// The columns. The orders are those of the compilers that take any, or else ours.
    pub fn set_up(&self, core: Core) -> anyhow::Result<Vec<Configuration>> {
        let Unordered { passes, levels, edits, subjects } = &self.given;
        let choice =
            Choice { faults: Some(edits.faults()), core: Some(core), ..subjects.choice()? };
        let bases = passes
            .iter()
            .cloned()
            .map(Base::Spelled)
            .chain(levels.iter().cloned().map(Base::Level));
        let mut orders: Vec<_> = self.order_positions.iter().copied().zip(bases).collect();
        if orders.is_empty() && !choice.passes.is_empty() {
            let alone = [""].into_iter().chain(choice.passes.iter().map(UserPass::name));
            orders.extend(alone.map(|order| (0, Base::Spelled(order.into()))));
        }

        let takes_orders = |definition: &Definition| choice.lifts || definition.takes_orders();
        let mut columns = Vec::new();
        for (&position, definition) in self.compiler_positions.iter().zip(&choice.outside) {
            let label = definition.label();
            if !takes_orders(definition) || orders.is_empty() {
                let subject = choice.untried(definition)?;
                columns.push((position, Configuration { name: label, subject, order: Vec::new() }));
                continue;
            }
            for (position, base) in &orders {
                let column =
                    column(choice.untried(definition)?, edits.applied_to(Some(base.clone())))?;
                let name = format!("{} {}", definition.name(), column.name);
                columns.push((*position, Configuration { name, ..column }));
            }
        }
        if !choice.outside.iter().any(takes_orders) {
            for (position, base) in orders {
                columns.push((position, column(choice.built_in()?, edits.applied_to(Some(base)))?));
            }
        }
        if columns.is_empty() {
            columns.push((0, column(choice.built_in()?, edits.applied_to(None))?));
        }
        columns.sort_by_key(|&(position, _)| position);
        Ok(columns.into_iter().map(|(_, column)| column).collect())
    }
}

fn column(mut subject: Box<dyn Subject>, choice: OrderChoice) -> anyhow::Result<Configuration> {
    let order = choice.order(&mut *subject).map_err(Error::msg)?;
    let unedited = OrderChoice { base: choice.base.clone(), ..OrderChoice::default() };
    let name = match &choice.base {
        Some(Base::Level(level)) if unedited.order(&mut *subject).as_ref() == Ok(&order) => {
            format!("-O{level}")
        }
        _ if order.is_empty() => "baseline".into(),
        _ => spell(&*subject, &order).join(","),
    };
    Ok(Configuration { name, subject, order })
}

impl FromArgMatches for Configurations {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let positions = |options: [&str; 2]| {
            options.into_iter().filter_map(|it| matches.indices_of(it)).flatten().collect()
        };
        Ok(Configurations {
            given: Unordered::from_arg_matches(matches)?,
            order_positions: positions(["passes", "levels"]),
            compiler_positions: positions(["cc", "subject"]),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl Args for Configurations {
    fn augment_args(command: clap::Command) -> clap::Command {
        Unordered::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Unordered::augment_args_for_update(command)
    }
}
