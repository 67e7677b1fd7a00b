//! Tokens of C written for each second of CPU, beside Csmith.
//!
//! Our time covers building, rehearsing and printing each program. Comments count for neither.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use phasefuzz_crosscheck::own_cpu_time;
use phasefuzz_harness::front::count_tokens;
use phasefuzz_harness::generator::{self, Options};
use phasefuzz_render::{Align, Table, grouped};

use crate::csmith;
use crate::peers::{Headline, Target};

/// We write this many lines in all at each size.
const LINES: usize = 600_000;
const SIZES: [usize; 4] = [30, Options::DEFAULT_SIZE, 3000, Options::MAX_SIZE];

#[derive(clap::Args)]
pub struct Args {
    /// How many programs Csmith writes
    #[arg(long, default_value_t = 40, value_parser = clap::value_parser!(u64).range(1..))]
    csmith_programs: u64,
}

/// Programs, and the CPU time that it took to write them.
struct Batch {
    texts: Vec<Vec<u8>>,
    cpu: Duration,
}

impl Batch {
    fn tokens_a_second(&self) -> f64 {
        let tokens: usize = self.texts.iter().map(|text| count_tokens(text)).sum();
        tokens as f64 / self.cpu.as_secs_f64()
    }
}

pub fn run(args: Args) -> Result<Vec<Headline>> {
    let programs = (1..=args.csmith_programs)
        .map(|seed| csmith::generate(seed, &[]))
        .collect::<Result<Vec<_>>>()?;
    let (texts, times): (_, Vec<Duration>) = programs.into_iter().unzip();
    let peer = Batch { texts, cpu: times.iter().sum() };
    let peer_rate = peer.tokens_a_second();

    let numbers = ["programs", "mean bytes", "ms each", "tokens/s", "ratio"];
    let columns = numbers.map(|heading| (heading, Align::Right));
    let mut table = Table::new([("generator", Align::Left)].into_iter().chain(columns));
    let mut add_row = |name: String, batch: &Batch| {
        let (count, rate) = (batch.texts.len(), batch.tokens_a_second());
        table.row([
            name,
            grouped(count as u64),
            grouped((batch.texts.iter().map(Vec::len).sum::<usize>() / count) as u64),
            format!("{:.3}", batch.cpu.as_secs_f64() * 1e3 / count as f64),
            grouped(rate as u64),
            format!("{:.0}", rate / peer_rate),
        ]);
    };
    add_row("csmith".into(), &peer);
    let batches = SIZES.map(|size| (size, ours(size)));
    for (size, batch) in &batches {
        add_row(format!("phasefuzz gen --size {size}"), batch);
    }
    writeln!(io::stdout(), "{table}")?;
    let per_million = |rate: f64| Duration::from_secs_f64(1e6 / rate);
    let line = |(_, batch): &(usize, Batch)| Headline {
        work: "a million tokens generated".into(),
        peer: "Csmith",
        ours: per_million(batch.tokens_a_second()),
        theirs: per_million(peer_rate),
        target: Target::Faster(20.0),
    };
    Ok(batches.iter().filter(|it| it.0 == Options::DEFAULT_SIZE).map(line).collect())
}

fn ours(size: usize) -> Batch {
    let (options, before) = (Options { size, ..Options::default() }, own_cpu_time());
    let seeds = 0..(LINES / size) as u64;
    let texts =
        seeds.map(|seed| generator::from_seed(seed, &options).source().into_bytes()).collect();
    Batch { texts, cpu: own_cpu_time() - before }
}
