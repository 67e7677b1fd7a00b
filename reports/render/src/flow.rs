//! Flow graphs as tables, in Graphviz's language, and as a picture.

use std::io::{self, Write};
use std::{fmt, iter};

use layout::backends::svg::SVGWriter;
use layout::core::base::Orientation::TopToBottom;
use layout::core::geometry::Point;
use layout::core::style::{LineStyleKind, StyleAttr};
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use phasefuzz_harness::flow::{FlowBlock, FlowGraph, FlowGraphs};

use crate::Align::{Left, Right};
use crate::{Table, counted, printable};

/// The most blocks and edges, together, of a picture. Laying it out takes far more than linear time.
const MOST_DRAWN: usize = 400;

/// Writes a table of blocks for each function, and then the totals.
pub fn write_flow_tables(mut out: impl Write, graphs: &FlowGraphs) -> io::Result<()> {
    for graph in &graphs.functions {
        writeln!(
            out,
            "{}: {}\n{}",
            printable(&graph.name),
            totals(std::slice::from_ref(graph)),
            blocks_table(graph)
        )?;
    }
    match &graphs.functions[..] {
        [_] => Ok(()),
        all => writeln!(out, "{}: {}", counted(all.len() as u64, "function"), totals(all)),
    }
}

fn totals(graphs: &[FlowGraph]) -> String {
    let sum = |noun, of: fn(&FlowGraph) -> usize| {
        counted(graphs.iter().map(of).sum::<usize>() as u64, noun)
    };
    let sizes = graphs.iter().flat_map(|graph| &graph.blocks).map(|block| block.code.len());
    format!(
        "{}, {}, {}, {}; largest block {}",
        sum("block", |graph| graph.blocks.len()),
        sum("edge", |graph| graph.edges),
        sum("back edge", |graph| graph.back_edges),
        sum("loop", |graph| graph.loops),
        sizes.max().unwrap_or(0),
    )
}

fn blocks_table(graph: &FlowGraph) -> Table {
    let columns = [
        ("block", Left),
        ("size", Right),
        ("successors", Left),
        ("dominator", Left),
        ("loop", Left),
        ("depth", Right),
    ];
    let has_live = graph.blocks.iter().any(|block| block.live.is_some());
    let live_columns = [("live in", Left), ("live out", Left)].into_iter().filter(|_| has_live);
    let mut table = Table::new(columns.into_iter().chain(live_columns));
    let name =
        |block: Option<usize>| block.map_or("-", |block| &graph.blocks[block].name).to_owned();
    for block in &graph.blocks {
        let successors: Vec<_> = block.successors.iter().map(|&to| name(Some(to))).collect();
        let cells = [
            block.name.clone(),
            block.code.len().to_string(),
            if successors.is_empty() { name(None) } else { successors.join(" ") },
            if block.reachable { name(block.dominator) } else { "unreachable".into() },
            name(block.loop_header),
            block.loop_depth.to_string(),
        ];
        let live =
            block.live.iter().flat_map(|live| [live.live_in.join(" "), live.live_out.join(" ")]);
        table.row(cells.into_iter().chain(live));
    }
    table
}

/// The text in the box of the block at `position`.
fn box_lines(graph: &FlowGraph, position: usize) -> Vec<String> {
    let block: &FlowBlock = &graph.blocks[position];
    let heading = match block.loop_depth {
        _ if position == 0 => format!("{} ({})", block.name, graph.name),
        _ if !block.reachable => format!("{} (unreachable)", block.name),
        0 => block.name.clone(),
        depth => format!("{} (loop depth {depth})", block.name),
    };
    let live_in = block.live.iter().map(|live| format!("live in: {}", live.live_in.join(" ")));
    let live_out = block.live.iter().map(|live| format!("live out: {}", live.live_out.join(" ")));
    let code = block.code.iter().map(|line| format!("  {line}"));
    iter::once(heading)
        .chain(live_in)
        .chain(code)
        .chain(live_out)
        .map(|line| printable(&line))
        .collect()
}

/// Writes one graph with a cluster for each function. Back edges are dashed.
pub fn write_flow_dot(mut out: impl Write, graphs: &FlowGraphs) -> io::Result<()> {
    let escaped = |text: &str| text.replace('\\', r"\\").replace('"', r#"\""#);
    writeln!(out, "digraph program {{\n  node [shape=box, fontname=monospace];")?;
    for (number, graph) in graphs.functions.iter().enumerate() {
        writeln!(out, "  subgraph cluster_{number} {{\n    label=\"{}\";", escaped(&graph.name))?;
        for (from, block) in graph.blocks.iter().enumerate() {
            let label: String =
                box_lines(graph, from).iter().map(|line| escaped(line) + r"\l").collect();
            writeln!(out, "    f{number}_{from} [label=\"{label}\"];")?;
            for &to in &block.successors {
                let style = if to <= from { " [style=dashed]" } else { "" };
                writeln!(out, "    f{number}_{from} -> f{number}_{to}{style};")?;
            }
        }
        writeln!(out, "  }}")?;
    }
    writeln!(out, "}}")
}

/// The graphs have this many blocks and edges, which is too many for a picture.
#[derive(Debug)]
pub struct TooLargeToDraw(usize);

impl fmt::Display for TooLargeToDraw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a picture can hold {MOST_DRAWN} blocks and edges, not {}; ", self.0)?;
        f.write_str("choose one function with --function, or give --format dot to Graphviz")
    }
}

impl std::error::Error for TooLargeToDraw {}

/// Draws the graphs side by side. Back edges are dashed.
pub fn flow_svg(graphs: &FlowGraphs) -> Result<String, TooLargeToDraw> {
    let size = graphs.functions.iter().map(|graph| graph.blocks.len() + graph.edges).sum();
    if size > MOST_DRAWN {
        return Err(TooLargeToDraw(size));
    }
    let mut picture = VisualGraph::new(TopToBottom);
    for graph in &graphs.functions {
        let boxes = (0..graph.blocks.len())
            .map(|position| picture.add_node(text_box(&box_lines(graph, position))));
        let boxes: Vec<_> = boxes.collect();
        for (from, block) in graph.blocks.iter().enumerate() {
            for &to in &block.successors {
                let line_style =
                    if to <= from { LineStyleKind::Dashed } else { LineStyleKind::Normal };
                picture.add_edge(Arrow { line_style, ..Arrow::simple("") }, boxes[from], boxes[to]);
            }
        }
    }
    let mut svg = SVGWriter::new();
    if size > 0 {
        picture.do_it(false, false, false, &mut svg);
    }
    // The writer has no setting for its font.
    Ok(svg.finalize().replace("font-family: Times, serif", "font-family: monospace"))
}

fn text_box(lines: &[String]) -> Element {
    const CHARACTER_WIDTH_IN_EM: f64 = 0.62;
    let columns = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
    // The writer centres each line, so lines are made equally long with spaces that SVG keeps.
    let padded: Vec<_> =
        lines.iter().map(|line| format!("{line:columns$}").replace(' ', "\u{a0}")).collect();
    let style = StyleAttr::simple();
    let size = Point::new((columns + 2) as f64 * CHARACTER_WIDTH_IN_EM, (lines.len() + 1) as f64);
    Element::create(
        ShapeKind::new_box(&padded.join("\n")),
        style.clone(),
        TopToBottom,
        size.scale(style.font_size as f64),
    )
}
