//! The orders for a compiler that is driven by commands, where each step costs processes.
//!
//! A compiler that takes a whole order at once has no graph in which orders meet, so its orders are
//! listed. Each is a level, then some toggles in their one sequence, then some passes in any.

use fastrand::Rng;

use crate::subject::PassId;
use crate::walk::count_permutations;

/// A random order has at most this many toggles, and this many passes: more programs are worth more
/// than longer orders.
const MOST_TOGGLES: usize = 6;
const MOST_PASSES: usize = 12;

/// What the orders of such a compiler are made of, beside the passes.
#[derive(Clone, Default, Debug)]
pub struct CommandMix {
    /// Flags of which each order starts with one.
    pub levels: Vec<PassId>,
    /// Flags that are each on or off.
    pub toggles: Vec<PassId>,
    /// Passes that most others need before them, of which most random orders start with one.
    pub openers: Vec<PassId>,
    /// Whether passes run one at a time, so that orders meet in a graph.
    pub is_staged: bool,
}

impl CommandMix {
    pub(crate) fn is_flag(&self, pass: &PassId) -> bool {
        self.levels.contains(pass) || self.toggles.contains(pass)
    }

    /// Keeps to the levels in `chosen`, if it has any, and likewise the toggles.
    pub(crate) fn narrow(&mut self, chosen: &[PassId]) {
        for flags in [&mut self.levels, &mut self.toggles] {
            if flags.iter().any(|flag| chosen.contains(flag)) {
                flags.retain(|flag| chosen.contains(flag));
            }
        }
    }

    /// At least as many as [`CommandMix::list`] gives.
    pub(crate) fn count(&self, passes: usize, depth: usize) -> u128 {
        let (toggles, mut subsets, mut sum) = (self.toggles.len(), 1_u128, 0_u128);
        for chosen in 0..=toggles.min(depth) {
            let orders = count_permutations(passes, 0, (depth - chosen).min(passes).min(20));
            sum = sum.saturating_add(subsets.saturating_mul(orders));
            subsets = subsets.saturating_mul((toggles - chosen) as u128) / (chosen as u128 + 1);
        }
        sum.saturating_mul(self.levels.len().max(1) as u128)
    }

    /// Every order with at most `depth` toggles and passes.
    pub(crate) fn list(&self, passes: &[PassId], depth: usize) -> Vec<Vec<PassId>> {
        let mut orders: Vec<Vec<PassId>> = self.levels.iter().map(|&level| vec![level]).collect();
        let longest = depth.saturating_add(orders.len().min(1));
        orders.extend(self.levels.is_empty().then(Vec::new));
        for &toggle in &self.toggles {
            let short = orders.iter().filter(|order| order.len() < longest);
            orders.extend(short.map(|order| [order, &[toggle][..]].concat()).collect::<Vec<_>>());
        }
        let mut next = 0;
        while let Some(order) = orders.get(next).cloned() {
            let unused =
                passes.iter().filter(|pass| order.len() < longest && !order.contains(pass));
            orders.extend(unused.map(|&pass| [&order, &[pass][..]].concat()));
            next += 1;
        }
        orders
    }

    /// `count` short random orders, each with the `required` passes and flags.
    pub(crate) fn draw(
        &self,
        passes: &[PassId],
        required: &[PassId],
        count: usize,
        seed: u64,
    ) -> Vec<Vec<PassId>> {
        let mut random = Rng::with_seed(seed);
        (0..count).map(|_| self.draw_one(passes, required, &mut random)).collect()
    }

    fn draw_one(&self, passes: &[PassId], required: &[PassId], random: &mut Rng) -> Vec<PassId> {
        let level = self.levels.iter().find(|level| required.contains(level));
        let toggled = random.usize(1..=MOST_TOGGLES.min(self.toggles.len()).max(1));
        let toggled = random.choose_multiple(&self.toggles, toggled);
        let toggles =
            self.toggles.iter().filter(|it| toggled.contains(it) || required.contains(it));
        let flags: Vec<PassId> =
            level.or(random.choice(&self.levels)).into_iter().chain(toggles).copied().collect();

        let mut order =
            Vec::from_iter(random.choice(&self.openers).filter(|_| random.u8(..4) > 0).copied());
        let length = MOST_PASSES.min(2 * passes.len());
        order.extend((order.len()..length).filter_map(|_| random.choice(passes)));
        for pass in required.iter().filter(|pass| !self.is_flag(pass)) {
            if !order.contains(pass) {
                order.insert(random.usize(..=order.len()), *pass);
            }
        }
        [flags, order].concat()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn ids(range: std::ops::Range<u32>) -> Vec<PassId> {
        range.map(PassId).collect()
    }

    #[test]
    fn each_combination_of_flags_is_listed_once_with_each_order_of_passes() {
        let mix = CommandMix { levels: ids(0..2), toggles: ids(2..5), ..CommandMix::default() };
        assert_eq!(mix.list(&ids(5..7), usize::MAX).len(), 2 * 8 * 5);
        for depth in 0..6 {
            let listed = BTreeSet::from_iter(mix.list(&ids(5..8), depth));
            assert_eq!(listed.len() as u128, mix.count(3, depth), "depth {depth}");
        }
        assert_eq!(CommandMix::default().list(&[], 3), [[]]);
    }
}
