//! One program after each pass: the listings that were recorded, and the flow graphs in them.

use std::collections::BTreeMap;

use phasefuzz_harness::asm::Source;
use phasefuzz_harness::back::{self, ir::Program};
use phasefuzz_harness::flow::{FlowBlock, FlowGraph, FlowOptions, flow_graphs};
use phasefuzz_harness::scorecard::{Counts, Lines, Tour};
use phasefuzz_harness::toolchain;
use serde::Serialize;

use crate::text::printable;

#[derive(Serialize)]
pub struct Itinerary<'a> {
    name: String,
    stops: Vec<Stop<'a>>,
    broken_by: Option<String>,
    paragraphs: &'a [Lines],
    lines: Vec<String>,
    /// The distinct graphs of functions.
    graphs: Vec<Graph>,
}

#[derive(Serialize)]
struct Stop<'a> {
    step: usize,
    pass: String,
    counts: Counts,
    paragraphs: &'a [u32],
    graphs: Vec<usize>,
}

/// A function's name, and for each block its name, size, loop depth and successors.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Graph(String, Vec<(String, usize, u32, Vec<usize>)>);

impl<'a> Itinerary<'a> {
    pub fn new(tour: &'a Tour) -> Itinerary<'a> {
        let (mut graphs, mut positions) = (Vec::new(), BTreeMap::new());
        let mut position = |graph: Graph| {
            *positions.entry(graph).or_insert_with_key(|graph| {
                graphs.push(graph.clone());
                graphs.len() - 1
            })
        };
        let stops = tour.stops.iter().map(|stop| Stop {
            step: stop.step,
            pass: printable(&stop.pass),
            counts: stop.counts,
            paragraphs: &stop.paragraphs,
            graphs: graphs_in(&tour.listing(stop))
                .into_iter()
                .flatten()
                .map(&mut position)
                .collect(),
        });
        Itinerary {
            name: printable(&tour.origin),
            stops: stops.collect(),
            broken_by: tour.broken_by.as_deref().map(printable),
            paragraphs: &tour.paragraphs,
            lines: tour.lines.iter().map(|line| printable(&line.replace('\t', "    "))).collect(),
            graphs,
        }
    }
}

/// The graphs of a listing that is our IR or RV64 assembly. Another compiler's IR has none.
fn graphs_in(listing: &str) -> Option<Vec<Graph>> {
    let lift = || toolchain::lift(Source { name: "listing", text: listing.as_bytes() }, drop).ok();
    let program = listing.parse::<Program>().ok().or_else(lift)?;
    back::verify_program(&program).ok()?;
    let block = |it: FlowBlock| (printable(&it.name), it.code.len(), it.loop_depth, it.successors);
    let graph =
        |it: FlowGraph| Graph(printable(&it.name), it.blocks.into_iter().map(block).collect());
    Some(
        flow_graphs(&program, FlowOptions::default())
            .ok()?
            .functions
            .into_iter()
            .map(graph)
            .collect(),
    )
}
