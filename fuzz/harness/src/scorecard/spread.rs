//! What the orders of a sweep made of one program: the best, the worst, and all between.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::measure::{ByMeasure, Counts, Measure};
use crate::graph::{Graph, NodeId};
use crate::subject::{Subject, spell};

/// Correct orders, counted by the size that they give in whole per cent of the baseline's.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub struct Histogram(pub BTreeMap<u32, u128>);

impl Histogram {
    /// The last bin, which takes every larger size too.
    pub const LAST: u32 = 200;

    /// The number of orders.
    pub fn total(&self) -> u128 {
        self.0.values().sum()
    }

    /// The least bin that, with those below it, holds this many hundredths of the orders.
    pub fn percentile(&self, hundredths: u8) -> Option<u32> {
        let wanted = (self.total() * u128::from(hundredths)).div_ceil(100);
        let mut so_far = 0;
        self.0.iter().find_map(|(&bin, orders)| {
            so_far += orders;
            (so_far >= wanted).then_some(bin)
        })
    }

    pub(super) fn merge(&mut self, other: &Histogram) {
        other.0.iter().for_each(|(&bin, &orders)| self.add(bin, orders));
    }

    fn add(&mut self, bin: u32, orders: u128) {
        *self.0.entry(bin).or_default() += orders;
    }
}

/// The least or greatest count of a program.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub struct Extreme {
    /// The count.
    pub count: u64,
    /// The passes by which the sweep first reached it, without those that changed nothing.
    pub order: Vec<String>,
}

/// The correct results of the orders that a sweep asked for.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub struct Spread {
    /// The least counts.
    pub best: ByMeasure<Option<Extreme>>,
    /// The greatest.
    pub worst: ByMeasure<Option<Extreme>>,
    /// Every size. A closure has endlessly many orders, and counts none.
    pub sizes: Histogram,
}

impl Spread {
    /// The spread of the orders that walks have ended in `graph`.
    pub(super) fn in_graph(graph: &Graph<'_>, subject: &dyn Subject) -> Spread {
        let count = |node, measure| Counts::from(graph.cost(node))[measure];
        let ends =
            |measure| graph.ends().filter_map(move |(node, _)| Some((count(node, measure)?, node)));
        let extreme =
            |(count, node)| Extreme { count, order: spell(subject, &graph.order_to(node)) };
        let worst = |measure| ends(measure).max_by_key(|&(count, node)| (count, Reverse(node)));
        let mut sizes = Histogram::default();
        for (node, orders) in graph.ends().filter(|&(_, orders)| orders > 0) {
            let [size, baseline] = [node, NodeId::BASELINE].map(|node| count(node, Measure::Size));
            if let Some((size, baseline)) = size.zip(baseline) {
                sizes.add((size * 100 / baseline).min(Histogram::LAST.into()) as u32, orders);
            }
        }
        Spread {
            best: ByMeasure::from_fn(|measure| ends(measure).min().map(extreme)),
            worst: ByMeasure::from_fn(|measure| worst(measure).map(extreme)),
            sizes,
        }
    }
}
