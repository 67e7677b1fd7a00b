//! What one pass does to the next, read from the edges that a graph already has.
//!
//! Wherever the graph knows what two passes each do to one program, and what the second does after
//! the first, it shows whether the first gave the second work or took its work away.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::measure::Counts;
use crate::graph::{Graph, NodeId};
use crate::subject::{PassId, Subject};

/// A first pass and a second. Each count is of distinct programs that both were given.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Pair {
    /// The first changed the program, and the second had nothing to do in it.
    pub idle: u64,
    /// Of those, the second had something to do after the first.
    pub enabled: u64,
    /// Each of them changed the program.
    pub active: u64,
    /// Of those, the second had nothing to do after the first.
    pub disabled: u64,
    /// One of them changed the program, and both their orders were judged correct.
    pub compared: u64,
    /// Of those, the two orders gave different programs.
    pub differed: u64,
    /// Of those, this order gave the smaller one.
    pub smaller: u64,
    /// Of those that differed, this order executed fewer instructions.
    pub faster: u64,
}

impl AddAssign for Pair {
    fn add_assign(&mut self, other: Pair) {
        self.idle += other.idle;
        self.enabled += other.enabled;
        self.active += other.active;
        self.disabled += other.disabled;
        self.compared += other.compared;
        self.differed += other.differed;
        self.smaller += other.smaller;
        self.faster += other.faster;
    }
}

/// The pairs of `set` of which `graph` shows anything.
pub(super) fn in_graph(
    graph: &Graph<'_>,
    subject: &dyn Subject,
    set: &[PassId],
) -> BTreeMap<String, BTreeMap<String, Pair>> {
    let mut table = vec![vec![Pair::default(); set.len()]; set.len()];
    let mut targets = Vec::new();
    for node in graph.nodes() {
        targets.clear();
        let target = |(at, &pass)| Some((at, graph.target(node, pass)?));
        targets.extend(set.iter().enumerate().filter_map(target));
        for &(first, after_first) in &targets {
            for &(second, after_second) in targets.iter().filter(|other| other.0 != first) {
                let Some(forwards) = graph.target(after_first, set[second]) else { continue };
                let backwards = graph.target(after_second, set[first]);
                let square = Square { node, after_first, after_second, forwards, backwards };
                square.count(graph, &mut table[first][second]);
            }
        }
    }
    let name = |pass: PassId| subject.passes()[pass.index()].spelling.clone();
    let named_row = |(row, &first): (Vec<Pair>, &PassId)| {
        let seen = row.into_iter().zip(set).filter(|(pair, _)| *pair != Pair::default());
        let row: BTreeMap<_, _> = seen.map(|(pair, &second)| (name(second), pair)).collect();
        (!row.is_empty()).then(|| (name(first), row))
    };
    table.into_iter().zip(set).filter_map(named_row).collect()
}

/// One program, and where two passes lead from it, alone and in each order.
struct Square {
    node: NodeId,
    after_first: NodeId,
    after_second: NodeId,
    forwards: NodeId,
    backwards: Option<NodeId>,
}

impl Square {
    fn count(&self, graph: &Graph<'_>, pair: &mut Pair) {
        match (
            graph.differ(self.node, self.after_first),
            graph.differ(self.node, self.after_second),
        ) {
            (false, false) => return,
            (false, true) => {}
            (true, false) => {
                pair.idle += 1;
                pair.enabled += u64::from(graph.differ(self.after_first, self.forwards));
            }
            (true, true) => {
                pair.active += 1;
                pair.disabled += u64::from(!graph.differ(self.after_first, self.forwards));
            }
        }
        let Some(backwards) = self.backwards else { return };
        pair.compared += 1;
        if graph.differ(self.forwards, backwards) {
            let [this, other] = [self.forwards, backwards].map(|end| Counts::from(graph.cost(end)));
            pair.differed += 1;
            pair.smaller += u64::from(this.size < other.size);
            pair.faster += u64::from(this.executed < other.executed);
        }
    }
}
