//! One program after each pass: the listings that were recorded, and what can be read from them.

use std::collections::BTreeMap;

use phasefuzz_harness::asm::Source;
use phasefuzz_harness::back::emit::{self, SourceLines};
use phasefuzz_harness::back::ir::Program;
use phasefuzz_harness::back::{self, Faults};
use phasefuzz_harness::flow::{FlowBlock, FlowGraph, FlowOptions, flow_graphs};
use phasefuzz_harness::scorecard::{self, Counts, Listings, Recorder, Tour};
use phasefuzz_harness::toolchain;
use serde::Serialize;

use crate::text::printable;

#[derive(Serialize)]
pub struct Itinerary {
    name: String,
    stops: Vec<Stop>,
    broken_by: Option<String>,
    forms: Vec<Form>,
    /// The distinct graphs of functions.
    graphs: Vec<Graph>,
}

#[derive(Serialize)]
struct Stop {
    step: usize,
    pass: String,
    counts: Counts,
    graphs: Vec<usize>,
}

/// The code of every stop, in one language.
#[derive(Serialize)]
struct Form {
    name: &'static str,
    /// The paragraphs of each.
    stops: Vec<Vec<u32>>,
    #[serde(flatten)]
    listings: Listings,
}

/// A function's name, and for each block its name, size, loop depth and successors.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Graph(String, Vec<(String, usize, u32, Vec<usize>)>);

impl Itinerary {
    pub fn new(tour: &Tour) -> Itinerary {
        let listings = Vec::from_iter(tour.stops.iter().map(|stop| tour.listing(stop)));
        let as_ir = |listing: &String| listing.parse().ok().filter(is_valid);
        let (forms, programs) = match listings.iter().map(as_ir).collect::<Option<Vec<_>>>() {
            Some(programs) => {
                let assembly = programs.iter().map(assembly).collect::<Option<Vec<_>>>();
                let assembly = assembly.map(|texts| Form::new("assembly", &texts));
                let forms = assembly.into_iter().chain([Form::new("IR", &listings)]);
                (forms.collect(), programs.into_iter().map(Some).collect())
            }
            None => {
                let programs = Vec::from_iter(listings.iter().map(|listing| lifted(listing)));
                (vec![Form::new("as the subject wrote it", &listings)], programs)
            }
        };
        let (mut graphs, mut positions) = (Vec::new(), BTreeMap::new());
        let mut position = |graph: Graph| {
            *positions.entry(graph).or_insert_with_key(|graph| {
                graphs.push(graph.clone());
                graphs.len() - 1
            })
        };
        let stop = |(stop, program): (&scorecard::Stop, Option<Program>)| Stop {
            step: stop.step,
            pass: printable(&stop.pass),
            counts: stop.counts,
            graphs: program.iter().flat_map(graphs_of).map(&mut position).collect(),
        };
        Itinerary {
            name: printable(&tour.origin),
            stops: tour.stops.iter().zip(programs).map(stop).collect(),
            broken_by: tour.broken_by.as_deref().map(printable),
            forms,
            graphs,
        }
    }
}

impl Form {
    fn new(name: &'static str, texts: &[String]) -> Form {
        let mut recorder = Recorder::default();
        let stops = texts.iter().map(|text| recorder.add(text)).collect();
        let mut listings = recorder.finish();
        for line in &mut listings.lines {
            *line = printable(&line.replace('\t', "    "));
        }
        Form { name, stops, listings }
    }
}

fn is_valid(program: &Program) -> bool {
    back::verify_program(program).is_ok()
}

fn assembly(program: &Program) -> Option<String> {
    emit::assembly(program, &Faults::default(), SourceLines::Omitted).ok()
}

/// The program, if the listing is RV64 assembly. Another compiler's IR gets no flow graph.
fn lifted(listing: &str) -> Option<Program> {
    let source = Source { name: "listing", text: listing.as_bytes() };
    toolchain::lift(source, drop).ok().filter(is_valid)
}

fn graphs_of(program: &Program) -> impl Iterator<Item = Graph> + use<> {
    let block = |it: FlowBlock| (printable(&it.name), it.code.len(), it.loop_depth, it.successors);
    let graph =
        move |it: FlowGraph| Graph(printable(&it.name), it.blocks.into_iter().map(block).collect());
    let graphs = flow_graphs(program, FlowOptions::default()).expect("no function was named");
    graphs.functions.into_iter().map(graph)
}
