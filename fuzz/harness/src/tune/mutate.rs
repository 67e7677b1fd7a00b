//! Small random changes to an order.
//!
//! A pass seldom pays alone: it leaves copies and constants that others must clear away. So runs of
//! steps are copied from orders that are known to be good, as well as single passes put in.

use std::ops::Range;

use fastrand::Rng;

use super::space::Space;
use crate::subject::PassId;

/// The most steps that are cut, moved or copied together.
const LONGEST_RUN: usize = 12;
/// One change in this many is followed by another.
const FURTHER_CHANGE_PERIOD: u32 = 3;

/// An order of `space` that is like `order`.
pub(super) fn neighbour(order: &[PassId], space: &Space, random: &mut Rng) -> Vec<PassId> {
    let mut mutation = Mutation { order: order.to_vec(), space, random };
    loop {
        mutation.change();
        mutation.keep_within_space();
        if mutation.random.u32(..FURTHER_CHANGE_PERIOD) != 0 {
            return mutation.order;
        }
    }
}

struct Mutation<'a> {
    order: Vec<PassId>,
    space: &'a Space,
    random: &'a mut Rng,
}

impl Mutation<'_> {
    fn change(&mut self) {
        let steps = match self.random.u32(..10) {
            0 | 1 => return drop(self.cut()),
            2 => return self.vary_parameters(),
            3 | 4 => self.cut(),
            5 | 6 => self.any_pass(),
            7 => [self.any_pass(), self.good_run()].concat(),
            _ => self.good_run(),
        };
        if !self.space.has_repeats {
            self.order.retain(|step| !steps.contains(step));
        }
        let at = self.random.usize(..=self.order.len());
        self.order.splice(at..at, steps);
    }

    /// Takes out a step, or now and then a run of them.
    fn cut(&mut self) -> Vec<PassId> {
        let longest = if self.random.u32(..4) == 0 { LONGEST_RUN / 2 } else { 1 };
        let run = run_within(self.order.len(), longest, self.random);
        self.order.drain(run).collect()
    }

    /// Each pass is as likely as any other, however many settings it has.
    fn any_pass(&mut self) -> Vec<PassId> {
        let family = self.random.choice(&self.space.families);
        family.and_then(|family| self.random.choice(family)).copied().into_iter().collect()
    }

    fn good_run(&mut self) -> Vec<PassId> {
        let start = self.random.choice(&self.space.starts).filter(|_| self.random.bool());
        let source = start.map_or(&self.order, |start| &start.order);
        source[run_within(source.len(), LONGEST_RUN, self.random)].to_vec()
    }

    fn vary_parameters(&mut self) {
        let has_siblings = |&at: &usize| self.space.family_of(self.order[at]).len() > 1;
        let places: Vec<usize> = (0..self.order.len()).filter(has_siblings).collect();
        if let Some(at) = self.random.choice(places) {
            let family = self.space.family_of(self.order[at]);
            self.order[at] = family[self.random.usize(..family.len())];
        }
    }

    fn keep_within_space(&mut self) {
        self.order = self.space.without_forbidden_repeats(&self.order);
        while self.order.len() > self.space.longest() {
            self.order.remove(self.random.usize(..self.order.len()));
        }
    }
}

/// At most `longest` consecutive places of `length`, and at least one if there is any.
fn run_within(length: usize, longest: usize, random: &mut Rng) -> Range<usize> {
    let count = random.usize(1..=longest).min(length);
    let start = random.usize(..=length - count);
    start..start + count
}
