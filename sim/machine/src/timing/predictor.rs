//! Guessing where branches and jumps go.

use std::collections::VecDeque;

use phasefuzz_isa::{Op, Predictor, Reg};

use crate::Retired;
use crate::step::is_ret;

pub(super) struct Guesser {
    /// Two-bit counters, of which 2 and 3 say "taken". Until one has been used, a branch is guessed
    /// to be taken if it goes backwards.
    counters: Vec<Option<u8>>,
    history: u64,
    history_mask: u64,
    /// Where each `jalr` went last.
    targets: Vec<u64>,
    returns: VecDeque<u64>,
    return_depth: usize,
}

impl Guesser {
    pub(super) fn new(predictor: &Predictor) -> Guesser {
        Guesser {
            counters: vec![None; predictor.entries as usize],
            history: 0,
            history_mask: (1 << predictor.history) - 1,
            targets: vec![0; predictor.entries as usize],
            returns: VecDeque::new(),
            return_depth: predictor.return_stack.into(),
        }
    }

    /// Whether the guess for this branch or jump was right. Learns from it either way.
    pub(super) fn guesses(&mut self, retired: &Retired) -> bool {
        let Retired { address, inst, next, following, .. } = *retired;
        let (word, mask) = (address / 4, self.counters.len() - 1);
        let right = match inst.op {
            Op::Jal => true,
            Op::Jalr if is_ret(&inst) => self.pop_return() == Some(next),
            Op::Jalr => std::mem::replace(&mut self.targets[word as usize & mask], next) == next,
            _ => {
                let taken = next != following;
                let counter = &mut self.counters[(word ^ self.history) as usize & mask];
                let state = counter.unwrap_or(if inst.imm < 0 { 2 } else { 1 });
                *counter = Some(if taken { (state + 1).min(3) } else { state.saturating_sub(1) });
                self.history = (self.history << 1 | u64::from(taken)) & self.history_mask;
                (state >= 2) == taken
            }
        };
        if inst.rd == Reg::RA {
            self.returns.push_back(following);
            if self.returns.len() > self.return_depth {
                self.returns.pop_front();
            }
        }
        right
    }

    pub(super) fn pop_return(&mut self) -> Option<u64> {
        self.returns.pop_back()
    }
}
