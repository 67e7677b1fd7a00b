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

/// The room for one character of a picture's font, in pixels.
const COLUMN_WIDTH: f64 = 8.0;
const LINE_HEIGHT: f64 = 16.0;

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
    let mut boxes = Vec::new();
    for graph in &graphs.functions {
        let first = boxes.len();
        for position in 0..graph.blocks.len() {
            let lines = box_lines(graph, position);
            boxes.push((picture.add_node(empty_box(&lines)), lines));
        }
        for (from, block) in graph.blocks.iter().enumerate() {
            for &to in &block.successors {
                let line_style =
                    if to <= from { LineStyleKind::Dashed } else { LineStyleKind::Normal };
                let arrow = Arrow { line_style, ..Arrow::simple("") };
                picture.add_edge(arrow, boxes[first + from].0, boxes[first + to].0);
            }
        }
    }
    let mut svg = SVGWriter::new();
    if size > 0 {
        picture.do_it(false, false, false, &mut svg);
    }
    // The library can only centre text, in a proportional font, so the code is written in here.
    let text = boxes.iter().map(|(node, lines)| svg_text(picture.pos(*node).bbox(false).0, lines));
    Ok(svg
        .finalize()
        .replace("<svg ", "<svg style=\"background:white\" ")
        .replace("</svg>", &format!("{}</svg>", String::from_iter(text))))
}

/// A box with room for `lines`.
fn empty_box(lines: &[String]) -> Element {
    let columns = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
    let size =
        Point::new((columns + 2) as f64 * COLUMN_WIDTH, (lines.len() + 1) as f64 * LINE_HEIGHT);
    Element::create(ShapeKind::new_box(""), StyleAttr::simple(), TopToBottom, size)
}

/// `lines`, in the box whose top left is `corner`.
fn svg_text(corner: Point, lines: &[String]) -> String {
    let element = |(number, line): (u32, &String)| {
        let (x, y) = (corner.x + COLUMN_WIDTH, corner.y + (f64::from(number) + 0.25) * LINE_HEIGHT);
        let line = line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let style = r#"font-family="monospace" font-size="13" xml:space="preserve""#;
        format!("<text x=\"{x:.0}\" y=\"{y:.0}\" {style}>{line}</text>\n")
    };
    (1..).zip(lines).map(element).collect()
}
