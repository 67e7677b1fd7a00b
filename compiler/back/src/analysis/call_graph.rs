//! Which functions call which. Functions are named by their position in the program.

use cranelift_entity::SecondaryMap;

use crate::ir::{Address, Base, Call, Callee, Kind, Linkage, Program, SymbolId};

#[derive(Clone, Default)]
struct Node {
    /// One for each direct call of a function with a body.
    callees: Vec<usize>,
    /// One for each direct call of it.
    callers: Vec<usize>,
    /// Other code can call it: it is external, or its address is taken.
    is_exposed: bool,
    cycle: usize,
}

pub(crate) struct CallGraph {
    positions: SecondaryMap<SymbolId, Option<usize>>,
    nodes: Vec<Node>,
    cycles: Vec<Vec<usize>>,
}

impl CallGraph {
    pub(crate) fn new(program: &Program) -> CallGraph {
        let mut graph = CallGraph {
            positions: SecondaryMap::new(),
            nodes: vec![Node::default(); program.functions.len()],
            cycles: Vec::new(),
        };
        for (position, function) in program.functions.iter().enumerate() {
            graph.positions[function.symbol] = Some(position);
            graph.nodes[position].is_exposed =
                program.module.symbols[function.symbol].linkage == Linkage::External;
        }
        let globals = program.module.symbols.values().filter_map(|symbol| symbol.data());
        globals
            .flat_map(|data| &data.relocations)
            .for_each(|relocation| graph.expose(relocation.symbol));
        for (caller, function) in program.functions.iter().enumerate() {
            for inst in function.insts() {
                if let Kind::Addr { address: Address { base: Base::Symbol(symbol), .. }, .. } =
                    inst.kind
                {
                    graph.expose(symbol);
                }
            }
            for call in function.calls() {
                if let Some(callee) = graph.callee(call) {
                    graph.nodes[caller].callees.push(callee);
                    graph.nodes[callee].callers.push(caller);
                }
            }
        }
        graph.find_cycles();
        graph
    }

    fn expose(&mut self, symbol: SymbolId) {
        if let Some(position) = self.positions[symbol] {
            self.nodes[position].is_exposed = true;
        }
    }

    /// Kosaraju's algorithm: order the functions along their callers, then gather along their callees.
    fn find_cycles(&mut self) {
        let mut postorder = Vec::with_capacity(self.nodes.len());
        let mut unplaced = vec![false; self.nodes.len()];
        for root in 0..self.nodes.len() {
            let mut path = Vec::new();
            let mut next = Some(root);
            while next.is_some() || !path.is_empty() {
                if let Some(node) =
                    next.filter(|&node| !std::mem::replace(&mut unplaced[node], true))
                {
                    path.push((node, self.nodes[node].callers.iter().copied()));
                }
                next = path.last_mut().and_then(|(_, callers)| callers.next());
                if next.is_none() {
                    postorder.extend(path.pop().map(|(node, _)| node));
                }
            }
        }
        for &root in postorder.iter().rev() {
            let (mut cycle, mut pending) = (Vec::new(), vec![root]);
            while let Some(node) = pending.pop() {
                if std::mem::take(&mut unplaced[node]) {
                    self.nodes[node].cycle = self.cycles.len();
                    cycle.push(node);
                    pending.extend(&self.nodes[node].callees);
                }
            }
            if !cycle.is_empty() {
                self.cycles.push(cycle);
            }
        }
    }

    /// The sets of functions that call one another, most of them single, callees first.
    pub(crate) fn cycles(&self) -> &[Vec<usize>] {
        &self.cycles
    }

    /// Every function, callees first.
    pub(crate) fn bottom_up(&self) -> impl Iterator<Item = usize> + '_ {
        self.cycles.iter().flatten().copied()
    }

    /// The function that `call` goes to, if it is direct and the body is in this program.
    pub(crate) fn callee(&self, call: &Call) -> Option<usize> {
        let Callee::Direct(symbol) = call.callee else { return None };
        self.positions[symbol]
    }

    /// The function of each direct call of `function`.
    pub(crate) fn callers(&self, function: usize) -> &[usize] {
        &self.nodes[function].callers
    }

    /// Whether it may have callers besides [`CallGraph::callers`].
    pub(crate) fn is_exposed(&self, function: usize) -> bool {
        self.nodes[function].is_exposed
    }

    /// Whether each can reach the other by direct calls, or they are the same.
    pub(crate) fn in_one_cycle(&self, a: usize, b: usize) -> bool {
        self.nodes[a].cycle == self.nodes[b].cycle
    }
}
