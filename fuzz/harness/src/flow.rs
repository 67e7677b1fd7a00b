//! The flow graphs of a program, with what the analyses know of each block.

use phasefuzz_back::UnknownName;
use phasefuzz_back::analysis::{Cfg, Dominators, LiveRegs, Liveness, Loops};
use phasefuzz_back::ir::{Block, BlockId, Function, Kind, Module, Program, Terminator};
use serde::Serialize;

/// What to show.
#[derive(Clone, Copy, Debug, Default)]
pub struct FlowOptions<'a> {
    /// Only the function with this name.
    pub function: Option<&'a str>,
    /// The registers live into and out of each block.
    pub live: bool,
    /// Whether a call ends its block.
    pub split_at_calls: bool,
}

/// The graphs of a program.
#[derive(Clone, Debug, Serialize)]
pub struct FlowGraphs {
    /// In the order of the program.
    pub functions: Vec<FlowGraph>,
}

/// The graph of one function.
#[derive(Clone, Debug, Serialize)]
pub struct FlowGraph {
    /// The function's name.
    pub name: String,
    /// The number of edges.
    pub edges: usize,
    /// The number of edges to the same block or to one laid out earlier.
    pub back_edges: usize,
    /// The number of natural loops.
    pub loops: usize,
    /// In the order of the layout, entry first. Blocks refer to one another by position.
    pub blocks: Vec<FlowBlock>,
}

/// A basic block.
#[derive(Clone, Debug, Serialize)]
pub struct FlowBlock {
    /// Its label in the IR.
    pub name: String,
    /// Its instructions in the IR, terminator included.
    pub code: Vec<String>,
    /// The blocks that it leads to, in order of position.
    pub successors: Vec<usize>,
    /// Whether the entry leads to it.
    pub reachable: bool,
    /// The nearest other block on every path to it.
    pub dominator: Option<usize>,
    /// The header of the innermost loop that it is in.
    pub loop_header: Option<usize>,
    /// The number of loops that it is in.
    pub loop_depth: u32,
    /// If they were asked for and it is reachable.
    #[serde(flatten)]
    pub live: Option<Live>,
}

/// The registers whose values may yet be read.
#[derive(Clone, Debug, Serialize)]
pub struct Live {
    /// At the start of a block.
    pub live_in: Vec<String>,
    /// At its end.
    pub live_out: Vec<String>,
}

/// The graphs of a verified program.
pub fn flow_graphs(program: &Program, options: FlowOptions<'_>) -> Result<FlowGraphs, UnknownName> {
    let name_of = |function: &Function| program.module.symbols[function.symbol].name.as_str();
    let wanted = program
        .functions
        .iter()
        .filter(|function| options.function.is_none_or(|name| name == name_of(function)));
    let graph = |function: &Function| match options.split_at_calls {
        true => flow_graph(&split_at_calls(function), &program.module, options.live),
        false => flow_graph(function, &program.module, options.live),
    };
    let functions: Vec<_> = wanted.map(|function| graph(function)).collect();
    match options.function {
        Some(name) if functions.is_empty() => Err(UnknownName::among(
            "function",
            name,
            program.functions.iter().map(|it| name_of(it)),
        )),
        _ => Ok(FlowGraphs { functions }),
    }
}

fn flow_graph(function: &Function, module: &Module, live: bool) -> FlowGraph {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let liveness = live.then(|| Liveness::new(function, &cfg));
    let position = |block: BlockId| block.as_u32() as usize;
    let names =
        |registers: LiveRegs| registers.iter().map(|register| register.to_string()).collect();
    let describe = |(id, block): (BlockId, &Block)| {
        let reachable = cfg.is_reachable(id);
        let mut successors: Vec<_> =
            block.terminator.successors().into_iter().map(position).collect();
        successors.sort_unstable();
        successors.dedup();
        let body = block.insts.iter().map(|inst| module.display(&inst.kind).to_string());
        FlowBlock {
            name: id.to_string(),
            code: body.chain([module.display(&block.terminator).to_string()]).collect(),
            successors,
            reachable,
            dominator: dominators.immediate(id).map(position),
            loop_header: loops.around(id).next().map(|innermost| position(loops[innermost].header)),
            loop_depth: loops.depth(id),
            live: liveness.as_ref().filter(|_| reachable).map(|liveness| Live {
                live_in: names(liveness.live_in(id)),
                live_out: names(liveness.live_out(&cfg, id)),
            }),
        }
    };
    let blocks: Vec<_> = function.blocks.iter().map(describe).collect();
    let edges = || {
        blocks
            .iter()
            .enumerate()
            .flat_map(|(from, block)| block.successors.iter().map(move |&to| (from, to)))
    };
    FlowGraph {
        name: module.symbols[function.symbol].name.to_string(),
        edges: edges().count(),
        back_edges: edges().filter(|(from, to)| to <= from).count(),
        loops: loops.iter().count(),
        blocks,
    }
}

/// The same function with a new block after each call.
fn split_at_calls(original: &Function) -> Function {
    let mut function = original.clone();
    let mut layout = Vec::new();
    for (mut current, block) in &original.blocks {
        function.blocks[current].insts.clear();
        layout.push(current);
        for &inst in &block.insts {
            function.blocks[current].insts.push(inst);
            if let Kind::Call(_) = inst.kind {
                let jump = Terminator::Jump(function.blocks.next_key());
                let ending = std::mem::replace(&mut function.blocks[current].terminator, jump);
                current = function.blocks.push(Block::new(Vec::new(), ending));
                layout.push(current);
            }
        }
    }
    function.reorder_blocks(&layout);
    function
}
