//! Suspects grouped by cause, so that a bug is reduced once however often it shows.

use std::collections::BTreeMap;

use crate::suspect::Suspect;

/// Suspects kept for each cause. Any may turn out to have another root, or not to fail again.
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

impl Groups {
    /// Whether nothing was found.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The groups, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = &Group> {
        self.0.values()
    }

    pub(crate) fn has(&self, suspect: &Suspect) -> bool {
        self.0.contains_key(&suspect.id())
    }

    /// Adds a suspect that stands for `count` of its kind.
    pub(crate) fn add(&mut self, suspect: Suspect, count: u64) {
        let group = self.0.entry(suspect.id()).or_default();
        group.count += count;
        group.suspects.push(suspect);
        // Kinds are in the order of how plainly a case shows them, and how quickly it is judged.
        group.suspects.sort_by_key(|it| {
            (!it.is_confirmed, it.root != it.symptom.cause, it.symptom.failure.kind, it.size)
        });
        group.suspects.truncate(KEPT);
    }
}
