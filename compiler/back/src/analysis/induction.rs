//! The counters of a loop, and the values that are linear in them.

use phasefuzz_isa::Op;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{LoopId, Loops, Ranges, Value, View, is_word_op};
use crate::ir::{BlockId, Class, Kind, Point};

const MAX_TERMS: usize = 5;

/// A counter, a value that the loop does not change, the product of the two, or just one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term {
    pub(crate) counter: Option<Value>,
    pub(crate) invariant: Option<Value>,
}

/// A sum of multiples of terms, modulo 2^64. The terms are in order, and none is a multiple of zero.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Linear(SmallVec<[(Term, i64); 4]>);

impl Linear {
    pub(crate) fn term(term: Term, factor: i64) -> Linear {
        Linear(if factor == 0 { SmallVec::new() } else { smallvec![(term, factor)] })
    }

    pub(crate) fn number(value: i64) -> Linear {
        Linear::term(Term::default(), value)
    }

    pub(crate) fn counter(counter: Value) -> Linear {
        Linear::term(Term { counter: Some(counter), invariant: None }, 1)
    }

    pub(crate) fn terms(&self) -> &[(Term, i64)] {
        &self.0
    }

    pub(crate) fn counters(&self) -> impl Iterator<Item = Value> + '_ {
        self.0.iter().filter_map(|(term, _)| term.counter)
    }

    /// The part that is not a number, and the number.
    pub(crate) fn split_number(&self) -> (Linear, i64) {
        match self.0[..] {
            [(Term { counter: None, invariant: None }, number), ref rest @ ..] => {
                (Linear(rest.into()), number)
            }
            _ => (self.clone(), 0),
        }
    }

    pub(crate) fn as_number(&self) -> Option<i64> {
        let (rest, number) = self.split_number();
        rest.0.is_empty().then_some(number)
    }

    /// `self + other * factor`
    pub(crate) fn plus(mut self, other: &Linear, factor: i64) -> Linear {
        for &(term, multiple) in &other.0 {
            let added = multiple.wrapping_mul(factor);
            match self.0.binary_search_by_key(&term, |&(term, _)| term) {
                Ok(at) => self.0[at].1 = self.0[at].1.wrapping_add(added),
                Err(at) => self.0.insert(at, (term, added)),
            }
        }
        self.0.retain(|(_, multiple)| *multiple != 0);
        self
    }

    /// `None` if a term would have two counters or two invariants.
    pub(crate) fn times(&self, other: &Linear) -> Option<Linear> {
        let one_of = |a: Option<Value>, b: Option<Value>| a.and(b).is_none().then_some(a.or(b));
        let mut pairs = self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b)));
        pairs.try_fold(Linear::default(), |sum, (&(a, m), &(b, n))| {
            let term = Term {
                counter: one_of(a.counter, b.counter)?,
                invariant: one_of(a.invariant, b.invariant)?,
            };
            Some(sum.plus(&Linear::term(term, m), n))
        })
    }
}

/// A register that grows by the same amount on each trip. It is named by its merge at the header.
pub(crate) struct Counter {
    pub(crate) start: Value,
    /// Its value at the end of a trip.
    pub(crate) next: Value,
    pub(crate) step: Linear,
}

/// What is linear in a loop that has one way in and one way round.
pub(crate) struct Induction<'a> {
    view: &'a View<'a>,
    loops: &'a Loops,
    id: LoopId,
    /// The one block outside that leads to the header.
    pub(crate) entry: BlockId,
    pub(crate) latch: BlockId,
    pub(crate) counters: Vec<(Value, Counter)>,
    forms: FxHashMap<Value, Linear>,
}

impl<'a> Induction<'a> {
    pub(crate) fn new(
        view: &'a View<'a>,
        ranges: &Ranges,
        loops: &'a Loops,
        id: LoopId,
    ) -> Option<Induction<'a>> {
        let (View { cfg, ssa, .. }, the_loop) = (view, &loops[id]);
        let (&[latch], &[first, second]) =
            (&the_loop.latches[..], cfg.predecessors(the_loop.header))
        else {
            return None;
        };
        let (entry, entry_edge) = if first == latch { (second, 1) } else { (first, 0) };
        let merges = || {
            ssa.merges(the_loop.header)
                .iter()
                .copied()
                .filter(|&merge| ssa.uses(merge) > 0 && ssa.reg(merge).class() == Class::Int)
        };

        // Take every merge for a counter, and then see which of them come back a step further.
        let forms = merges().map(|merge| (merge, Linear::counter(merge))).collect();
        let mut induction =
            Induction { view, loops, id, entry, latch, counters: Vec::new(), forms };
        for (point, kind) in view.function.walk(&the_loop.blocks) {
            if let Some(form) =
                induction.of_result(kind, point, ranges).filter(|form| form.0.len() <= MAX_TERMS)
            {
                induction.forms.insert(ssa.def(point), form);
            }
        }
        let counters = merges().filter_map(|merge| {
            let (start, next) =
                (ssa.inputs(cfg, merge)[entry_edge], ssa.inputs(cfg, merge)[1 - entry_edge]);
            let step = induction.form(next)?.plus(&Linear::counter(merge), -1);
            (step.counters().count() == 0).then_some((merge, Counter { start, next, step }))
        });
        induction.counters = counters.collect();
        let Induction { forms, counters, .. } = &mut induction;
        forms.retain(|_, form| {
            form.counters().all(|merge| counters.iter().any(|(counter, _)| *counter == merge))
        });
        Some(induction)
    }

    pub(crate) fn counter(&self, merge: Value) -> Option<&Counter> {
        self.counters.iter().find_map(|(name, counter)| (*name == merge).then_some(counter))
    }

    /// The form of a value that the loop reads. The register of each invariant in it holds that
    /// value at the end of [`Induction::entry`].
    pub(crate) fn form(&self, value: Value) -> Option<Linear> {
        if let Some(number) = self.view.constant(value) {
            Some(Linear::number(number))
        } else if self.loops.contains(self.id, self.view.home(value)) {
            self.forms.get(&value).cloned()
        } else {
            Some(Linear::term(Term { counter: None, invariant: Some(value) }, 1))
        }
    }

    /// How much `form` grows on each trip.
    pub(crate) fn step_of(&self, form: &Linear) -> Option<Linear> {
        form.terms().iter().try_fold(Linear::default(), |sum, &(term, factor)| {
            let Some(counter) = term.counter.and_then(|merge| self.counter(merge)) else {
                return Some(sum);
            };
            Some(sum.plus(
                &counter.step.times(&Linear::term(Term { counter: None, ..term }, factor))?,
                1,
            ))
        })
    }

    /// The counter and the number, if `value` is their sum.
    pub(crate) fn as_counter(&self, value: Value) -> Option<(Value, i64)> {
        let (rest, number) = self.form(value)?.split_number();
        let merge = rest.counters().next()?;
        (rest == Linear::counter(merge)).then_some((merge, number))
    }

    fn of_result(&self, kind: &Kind, point: Point, ranges: &Ranges) -> Option<Linear> {
        use Op::*;
        let [left, right] = self.view.ssa.sources(point);
        let (op, right) = match *kind {
            Kind::Copy { rd, .. } if rd.class() == Class::Int => return self.form(left),
            Kind::Binary { op: op @ (Add | Addw | Sub | Subw | Mul | Mulw), .. } => {
                (op, self.form(right)?)
            }
            Kind::Immediate { op: op @ (Addi | Addiw), imm, .. } => {
                (op, Linear::number(imm.into()))
            }
            Kind::Immediate { op: op @ (Slli | Slliw), imm, .. } => (op, Linear::number(1 << imm)),
            _ => return None,
        };
        let left = self.form(left).filter(|_| !is_word_op(op) || ranges.is_exact_word_op(point))?;
        match op {
            Add | Addw | Addi | Addiw => Some(left.plus(&right, 1)),
            Sub | Subw => Some(left.plus(&right, -1)),
            _ => left.times(&right),
        }
    }
}
