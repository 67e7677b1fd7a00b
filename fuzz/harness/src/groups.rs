//! Suspects grouped by cause, so that a bug is reduced once however often it shows.
//!
//! Which suspects are kept depends on their ranks and not on when they came, so the shards of a
//! sweep can agree afterwards on the one that a single sweep would have chosen.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::suspect::{Rank, Suspect};

/// Suspects kept for each cause. Any may turn out not to fail again.
const KEPT: usize = 4;

/// The suspects with one id.
#[derive(Default)]
pub struct Group {
    /// How many there were.
    pub count: u64,
    /// The most promising to reduce, best first.
    pub suspects: Vec<Suspect>,
}

/// A group for each id.
#[derive(Default)]
pub struct Groups(BTreeMap<String, Group>);

/// What is left of a group without its programs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub count: u64,
    /// The planted faults that it needs, if the subject has several.
    faults: Vec<String>,
    /// That of its best suspect.
    pub rank: Rank,
}

/// A tally for each id: all that it takes to merge the findings of shards.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
pub struct Tallies(BTreeMap<String, Tally>);

impl Groups {
    /// Whether nothing was found.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The groups, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = &Group> {
        self.0.values()
    }

    pub(crate) fn has(&self, id: &str) -> bool {
        self.0.contains_key(id)
    }

    /// Takes out the group with the first id.
    pub(crate) fn split_first(&mut self) -> Option<Groups> {
        self.0.pop_first().map(|entry| Groups([entry].into()))
    }

    pub(crate) fn tallies(&self) -> Tallies {
        let tally = |Group { count, suspects }: &Group| Tally {
            count: *count,
            faults: suspects[0].faults.clone().unwrap_or_default(),
            rank: suspects[0].rank(),
        };
        Tallies(self.0.iter().map(|(id, group)| (id.clone(), tally(group))).collect())
    }

    /// See [`Tallies::folded`].
    pub(crate) fn fold_combinations(&mut self) {
        let folded = self.tallies().folded();
        self.0.retain(|id, group| folded.get(id).inspect(|it| group.count = it.count).is_some());
    }

    /// Adds a suspect that stands for `count` of its kind.
    pub(crate) fn add(&mut self, suspect: Suspect, count: u64) {
        let group = self.0.entry(suspect.id()).or_default();
        group.count += count;
        group.suspects.push(suspect);
        group.suspects.sort_by_key(Suspect::rank);
        group.suspects.truncate(KEPT);
    }
}

impl Tallies {
    pub(crate) fn get(&self, id: &str) -> Option<&Tally> {
        self.0.get(id)
    }

    pub(crate) fn merge(&mut self, other: &Tallies) {
        for (id, theirs) in &other.0 {
            let ours = self.0.entry(id.clone()).or_insert(Tally { count: 0, ..theirs.clone() });
            ours.count += theirs.count;
            ours.rank = ours.rank.min(theirs.rank);
        }
    }

    /// A failure that needs several planted faults is no further bug if each of them also shows
    /// alone. It is then counted with the first.
    pub(crate) fn folded(&self) -> Tallies {
        let alone: BTreeMap<&[String], &String> =
            self.0.iter().map(|(id, tally)| (&tally.faults[..], id)).collect();
        let mut folded = self.clone();
        for (id, tally) in &self.0 {
            let singles: Option<Vec<&String>> =
                tally.faults.chunks(1).map(|fault| alone.get(fault).copied()).collect();
            if let Some(&[first, _, ..]) = singles.as_deref() {
                folded.0.remove(id);
                folded.0.entry(first.clone()).and_modify(|it| it.count += tally.count);
            }
        }
        folded
    }
}
