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

    /// A failure that needs several planted faults is no further bug if each of them also shows
    /// alone. It is then counted with the first.
    pub(crate) fn fold_combinations(&mut self) {
        let faults = |group: &Group| group.suspects[0].faults.clone().unwrap_or_default();
        let alone: BTreeMap<Vec<String>, String> =
            self.0.iter().map(|(id, group)| (faults(group), id.clone())).collect();
        for (id, needed) in
            self.0.iter().map(|(id, group)| (id.clone(), faults(group))).collect::<Vec<_>>()
        {
            let singles: Option<Vec<&String>> =
                needed.chunks(1).map(|fault| alone.get(fault)).collect();
            if let Some(&[first, _, ..]) = singles.as_deref() {
                let count = self.0.remove(&id).map_or(0, |group| group.count);
                self.0.entry(first.clone()).and_modify(|group| group.count += count);
            }
        }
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
