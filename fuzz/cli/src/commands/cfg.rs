//! `phasefuzz cfg`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use phasefuzz_harness::back::passes::Settings;
use phasefuzz_harness::flow::{FlowOptions, flow_graphs};
use phasefuzz_harness::stepwise::{self, Stepwise};
use phasefuzz_render::{flow_svg, write_flow_dot, write_flow_tables, write_json};

use crate::exit::{Exit, warn};
use crate::options::{COptions, CoreOption, PassOptions, UserPassOptions};

#[derive(clap::Args)]
#[command(after_help = "Example:
  phasefuzz cfg prog.c --passes regalloc,layout --format svg > prog.svg")]
pub struct Args {
    /// The C files of one program, or one file of assembly (.s) or IR (.ir)
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// Show only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,

    /// Show the registers that are live into and out of each block
    #[arg(long)]
    live: bool,

    /// End a block at each call
    #[arg(long)]
    split_at_calls: bool,

    /// How to show the graphs
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    format: Format,

    /// Print the graphs as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    core: CoreOption,

    #[command(flatten)]
    passes: PassOptions,

    #[command(flatten)]
    user_passes: UserPassOptions,

    #[command(flatten)]
    c: COptions,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// A row for each block
    #[default]
    Table,
    /// For Graphviz
    Dot,
    /// A picture
    Svg,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let faults = args.passes.faults();
    let (start, _) = stepwise::load(&args.files, &args.c.to_options(), &faults, warn)?;
    let settings = Settings { core: &args.core.load()?, ..Settings::new(&faults) };
    let order = &args.passes.order_with(&args.user_passes)?;
    let stepwise = Stepwise { order, settings, dump_after: &[], report: false };
    let program = stepwise.run(start, |_, _, _| {}, warn)?.0.program;
    let options = FlowOptions {
        function: args.function.as_deref(),
        live: args.live,
        split_at_calls: args.split_at_calls,
    };
    let graphs = flow_graphs(&program, options)?;
    let mut out = BufWriter::new(io::stdout().lock());
    match args.format {
        _ if args.json => write_json(&mut out, &graphs)?,
        Format::Table => write_flow_tables(&mut out, &graphs)?,
        Format::Dot => write_flow_dot(&mut out, &graphs)?,
        Format::Svg => writeln!(out, "{}", flow_svg(&graphs)?)?,
    }
    out.flush()?;
    Ok(Exit::CLEAN)
}
