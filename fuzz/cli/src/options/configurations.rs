//! Several ways to compile, in the order in which they were given.

use clap::{ArgMatches, Args, FromArgMatches};
use phasefuzz_harness::back::Faults;
use phasefuzz_harness::back::passes::Order;
use phasefuzz_harness::measure::{Compiler, Configuration};
use phasefuzz_harness::outside::CompilerCommand;

use super::passes::{OrderEdits, named_order};

/// What `--passes`, `-O` and `--cc` ask for; by default, the baseline.
pub struct Configurations {
    pub list: Vec<Configuration>,
    pub faults: Faults,
}

#[derive(Args)]
#[command(next_help_heading = "Choosing passes")]
struct Unordered {
    /// An order to measure: passes, with commas between them; '' is the baseline
    #[arg(long, value_name = "ORDER")]
    passes: Vec<Order>,

    /// A named order to measure: -O0 is the baseline; -O1, -O2, -Os
    #[arg(short = 'O', value_name = "LEVEL", value_parser = level)]
    levels: Vec<(String, Order)>,

    /// A compiler to measure, such as 'mycc {in} -o {out}', that writes RV64 assembly or a static ELF
    #[arg(long, value_name = "COMMAND")]
    cc: Vec<CompilerCommand>,

    #[command(flatten)]
    edits: OrderEdits,
}

fn level(name: &str) -> Result<(String, Order), String> {
    Ok((format!("-O{name}"), named_order(name)?))
}

impl FromArgMatches for Configurations {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let Unordered { passes, levels, cc, edits } = Unordered::from_arg_matches(matches)?;
        let built_in = |level: Option<String>, given: Order| {
            let order = edits.applied_to(given.clone());
            let spelled = if order.0.is_empty() { "baseline".into() } else { order.to_string() };
            let name = level.filter(|_| order == given).unwrap_or(spelled);
            Configuration { name, compiler: Compiler::BuiltIn(order) }
        };
        let outside = |command: CompilerCommand| Configuration {
            name: command.text().into(),
            compiler: Compiler::Outside(command),
        };
        let positions = |option| matches.indices_of(option).into_iter().flatten();
        let mut given: Vec<_> = positions("cc").zip(cc.into_iter().map(outside)).collect();
        given
            .extend(positions("passes").zip(passes.into_iter().map(|order| built_in(None, order))));
        given.extend(
            positions("levels")
                .zip(levels.into_iter().map(|(name, order)| built_in(Some(name), order))),
        );
        if given.is_empty() {
            given.push((0, built_in(None, Order::default())));
        }
        given.sort_by_key(|&(position, _)| position);
        let list = given.into_iter().map(|(_, configuration)| configuration).collect();
        Ok(Configurations { list, faults: edits.faults() })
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
