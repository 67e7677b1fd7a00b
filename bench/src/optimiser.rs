//! How good our code is beside GCC's, and what each pass is worth. These are counts, not timings.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use phasefuzz_harness::back::Faults;
use phasefuzz_harness::back::passes::{Order, PASSES, Step};
use phasefuzz_harness::builtin::BuiltIn;
use phasefuzz_harness::isa::Core;
use phasefuzz_harness::measure::{Configuration, Measure, Row};
use phasefuzz_harness::outside::{Definition, OutsideSubject};
use phasefuzz_harness::subject::{PassId, Subject};
use phasefuzz_harness::{files, threads};
use phasefuzz_render::{Align, Table};

use crate::peers::geometric_mean;

#[derive(clap::Args)]
pub struct Args {
    /// The programs
    #[arg(default_value = env!("CARGO_MANIFEST_DIR"))]
    paths: Vec<PathBuf>,
}

type Figure = fn(&Row) -> f64;

const STATIC: Figure = |row| row.size.unwrap_or_default() as f64;
const DYNAMIC: Figure = |row| row.dynamic as f64;
const CYCLES: Figure = |row| row.cycles as f64;
const STACK: Figure = |row| row.stack_accesses as f64;

struct Suite(Vec<PathBuf>);

pub fn run(args: Args) -> Result<()> {
    let suite = Suite(files::find_c_files(&args.paths)?);
    threads::pool(None)?.install(|| {
        let tables = [suite.beside_gcc()?, suite.studies()?, suite.best_of_each_pass()?];
        tables.iter().try_for_each(|table| Ok(writeln!(io::stdout(), "{table}")?))
    })
}

fn level(name: &str) -> Result<Order> {
    Order::named(name).context("no such level")
}

fn without(order: &Order, names: &[&str]) -> Order {
    Order(order.0.iter().copied().filter(|step| !names.contains(&step.pass.name)).collect())
}

fn table(first: &str, others: &[&str]) -> Table {
    Table::new(
        [(first, Align::Left)].into_iter().chain(others.iter().map(|&it| (it, Align::Right))),
    )
}

fn name_of(row: &Row) -> String {
    PathBuf::from(&row.program).file_stem().unwrap_or_default().display().to_string()
}

impl Suite {
    /// A row for each program.
    fn measure(&self, subject: Box<dyn Subject>, order: Vec<PassId>) -> Result<Vec<Row>> {
        let configurations = &[Configuration { name: String::new(), subject, order }];
        let measure = Measure { configurations, c: &Default::default(), core: &Core::DEFAULT };
        let all = measure.run(&self.0);
        ensure!(
            all.rows.len() == self.0.len(),
            "not measured: {:?} {:?}",
            all.failures,
            all.skipped
        );
        Ok(all.rows)
    }

    fn ours(&self, order: &Order) -> Result<Vec<Row>> {
        let mut subject = BuiltIn::new(Faults::NONE);
        let order = subject.enlist(order);
        self.measure(Box::new(subject), order)
    }

    fn gcc(&self, flags: &str) -> Result<Vec<Row>> {
        let command = format!(
            "riscv64-linux-gnu-gcc {flags} -march=rv64gc -fno-pie -ffp-contract=off -S {{in}} -o {{out}}"
        );
        let definition =
            Definition::of_command(command.parse().map_err(|error| anyhow!("{error}"))?, &[]);
        self.measure(Box::new(OutsideSubject::new(definition)?), Vec::new())
    }

    fn beside_gcc(&self) -> Result<Table> {
        let (o2, gcc) = (self.ours(&level("O2")?)?, self.gcc("-O2")?);
        let columns = [
            (&o2, &self.gcc("-O2 -fno-inline")?, DYNAMIC),
            (&o2, &gcc, DYNAMIC),
            (&o2, &gcc, CYCLES),
            (&self.ours(&level("Os")?)?, &self.gcc("-Os")?, STATIC),
        ]
        .map(|(ours, theirs, figure)| {
            ours.iter().zip(theirs).map(|(a, b)| figure(a) / figure(b)).collect::<Vec<_>>()
        });
        let mut table = table(
            "ours / GCC's",
            &["run, -O2 -fno-inline", "run, -O2", "cycles, -O2", "size, -Os"],
        );
        for (index, row) in o2.iter().enumerate() {
            table.row(
                [name_of(row)]
                    .into_iter()
                    .chain(columns.iter().map(|column| format!("{:.2}", column[index]))),
            );
        }
        let means =
            columns.iter().map(|column| format!("{:.3}", geometric_mean(column.iter().copied())));
        table.row(["geometric mean".to_owned()].into_iter().chain(means));
        Ok(table)
    }

    /// The passes whose worth depends on others, as changes to the suite's totals.
    fn studies(&self) -> Result<Table> {
        let o2 = level("O2")?;
        let traced = Order([&o2.0[..], &"trace,schedule".parse::<Order>()?.0].concat());
        let pairs = [
            ("ipra", without(&o2, &["ipra"]), o2.clone()),
            ("ipra, no inline", without(&o2, &["inline", "ipra"]), without(&o2, &["inline"])),
            ("sroa, no inline", without(&o2, &["inline", "sroa"]), without(&o2, &["inline"])),
            (
                "sroa, no inline or ipra",
                without(&o2, &["inline", "ipra", "sroa"]),
                without(&o2, &["inline", "ipra"]),
            ),
            ("schedule", without(&o2, &["schedule"]), o2.clone()),
            ("trace", o2.clone(), traced),
        ];
        let mut table = table(
            "adding",
            &["run", "stack accesses", "cycles", "IPC before", "IPC after", "programs slower"],
        );
        for (name, before, after) in pairs {
            let (before, after) = (self.ours(&before)?, self.ours(&after)?);
            let total = |rows: &[Row], figure: Figure| rows.iter().map(figure).sum::<f64>();
            let changes = [DYNAMIC, STACK, CYCLES]
                .map(|figure| percent(total(&after, figure) / total(&before, figure)));
            let rates = [&before, &after]
                .map(|rows| format!("{:.3}", total(rows, DYNAMIC) / total(rows, CYCLES)));
            let slower = before
                .iter()
                .zip(&after)
                .filter(|(before, after)| after.cycles > before.cycles)
                .count();
            table.row(
                [name.to_owned()]
                    .into_iter()
                    .chain(changes)
                    .chain(rates)
                    .chain([slower.to_string()]),
            );
        }
        Ok(table)
    }

    /// The most that each pass gains on any one program: alone, left out of `-O2`, or added to it.
    fn best_of_each_pass(&self) -> Result<Table> {
        let o2 = level("O2")?;
        let (baseline, optimised) = (self.ours(&Order::default())?, self.ours(&o2)?);
        let mut table = table("pass", &["run", "on", "cycles", "on"]);
        for &pass in PASSES {
            let added_before = |name: &str| {
                let mut order = o2.clone();
                let place = order.0.iter().position(|step| step.pass.name == name);
                order.0.insert(place.unwrap_or(o2.0.len()), Step::new(pass));
                self.ours(&order)
            };
            let comparisons = [
                (baseline.clone(), self.ours(&Order(vec![Step::new(pass)]))?),
                (self.ours(&without(&o2, &[pass.name]))?, optimised.clone()),
                (optimised.clone(), added_before("argpromote")?),
                (optimised.clone(), added_before("the end")?),
            ];
            let best = [DYNAMIC, CYCLES].map(|figure| {
                let pairs = comparisons.iter().flat_map(|(before, after)| before.iter().zip(after));
                let ratios = pairs.map(|(before, after)| (figure(after) / figure(before), after));
                match ratios.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|&(ratio, _)| ratio < 1.0) {
                    Some((ratio, row)) => [percent(ratio), name_of(row)],
                    None => ["none".into(), String::new()],
                }
            });
            table.row([pass.name.to_owned()].into_iter().chain(best.into_iter().flatten()));
        }
        Ok(table)
    }
}

fn percent(ratio: f64) -> String {
    format!("{:+.1}%", 100.0 * (ratio - 1.0))
}
