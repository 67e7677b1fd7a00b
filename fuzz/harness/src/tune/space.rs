//! The orders among which the best is sought, and the good ones to start from.

use super::goal::{Figure, Goal};
use crate::choice::OrderChoice;
use crate::plan::{LARGEST_DEFAULT_SET, Orders, distinct};
use crate::spelling::{self, name_of};
use crate::subject::{PassId, Subject};
use crate::walk::MAX_SET;

/// The guided search makes no longer order than this, unless it starts from one.
const LONGEST: usize = 250;
/// Up to this depth, even the orders of every pass may be few enough to walk.
const SHALLOW: usize = 5;

/// Every order of a set of passes, up to some length.
#[derive(Clone, Debug)]
pub struct Space {
    pub(super) set: Vec<PassId>,
    /// The set by pass: each with its settings, the plainest first.
    pub(super) families: Vec<Vec<PassId>>,
    pub(super) has_repeats: bool,
    pub(super) depth: Option<usize>,
    /// The most promising first. They may be longer than the depth.
    pub(super) starts: Vec<Start>,
}

/// An order to start from.
#[derive(Clone, Debug)]
pub(super) struct Start {
    /// What the user would call it, if it is a named order that the set holds whole.
    pub name: Option<String>,
    pub order: Vec<PassId>,
}

impl Space {
    /// Enlists the passes of `choice`, and with the subject's own set their other settings too.
    /// As in a sweep, a few passes are by default used once each.
    pub fn new(
        subject: &mut dyn Subject,
        choice: &OrderChoice,
        orders: Option<Orders>,
        depth: Option<usize>,
        goal: &Goal,
    ) -> Result<Space, String> {
        let given = choice.set(subject)?;
        let mut named = Vec::new();
        for level in levels_for(goal) {
            if let Some(passes) = subject.named_order(level) {
                named.push((level, subject.enlist_named(&passes)?));
            }
        }
        let set = distinct(&[given.clone(), additions(subject, choice, &given, &named)?].concat());
        if set.is_empty() {
            return Err("there are no passes to put in order; name some with --passes".into());
        }
        let has_repeats = match orders {
            None => set.len() > LARGEST_DEFAULT_SET || distinct(&given) != given,
            Some(Orders::Closure) => true,
            Some(Orders::All) if set.len() <= MAX_SET => false,
            Some(Orders::All) => {
                return Err(format!("`--orders all` takes at most {MAX_SET} passes"));
            }
            Some(_) => return Err("tune takes `--orders all` or `--orders closure`".into()),
        };
        let families = families(subject, &set);
        let mut space = Space { set, families, has_repeats, depth, starts: Vec::new() };
        for (level, whole) in named {
            let order = space.nearest(subject, &whole);
            space.starts.push(Start { name: (order == whole).then(|| format!("-{level}")), order });
        }
        if choice.base.is_some() || space.starts.is_empty() {
            space.starts.push(Start { name: None, order: space.nearest(subject, &given) });
        }
        Ok(space)
    }

    /// Whether there is any hope of walking all of it.
    pub(super) fn is_small(&self) -> bool {
        self.set.len() <= LARGEST_DEFAULT_SET || self.depth.is_some_and(|depth| depth <= SHALLOW)
    }

    pub(super) fn is_finite(&self) -> bool {
        !self.has_repeats || self.depth.is_some()
    }

    pub(super) fn longest(&self) -> usize {
        let starts = self.starts.iter().map(|start| start.order.len());
        self.depth.unwrap_or_else(|| starts.fold(LONGEST, usize::max))
    }

    pub(super) fn family_of(&self, pass: PassId) -> &[PassId] {
        let family = self.families.iter().find(|family| family.contains(&pass));
        family.expect("orders hold only passes of the set")
    }

    pub(super) fn without_forbidden_repeats(&self, order: &[PassId]) -> Vec<PassId> {
        if self.has_repeats { order.to_vec() } else { distinct(order) }
    }

    /// `order` without the passes that the set lacks, and with its settings for those that it has.
    fn nearest(&self, subject: &dyn Subject, order: &[PassId]) -> Vec<PassId> {
        let namesake = |step| self.set.iter().find(|&&it| name(subject, it) == name(subject, step));
        let member = |step| self.set.iter().find(|&&it| it == step).or_else(|| namesake(step));
        let order: Vec<_> = order.iter().filter_map(|&step| member(step)).copied().collect();
        self.without_forbidden_repeats(&order)
    }
}

/// The named orders, with the one that aims nearest to `goal` first.
fn levels_for(goal: &Goal) -> [&'static str; 4] {
    let is_for_size = goal.0.iter().all(|&figure| figure == Figure::Static);
    if is_for_size { ["Os", "O2", "O1", "O3"] } else { ["O2", "O3", "Os", "O1"] }
}

/// What the set holds beside the `given` passes, unless the user named each of them.
fn additions(
    subject: &mut dyn Subject,
    choice: &OrderChoice,
    given: &[PassId],
    named: &[(&str, Vec<PassId>)],
) -> Result<Vec<PassId>, String> {
    let flags = subject.extras(false)?.commands.unwrap_or_default();
    let mut added = Vec::new();
    if choice.base.is_none() {
        let settings = given.iter().flat_map(|&pass| subject.settings_of(name(subject, pass)));
        let settings: Vec<_> = settings.collect();
        added = [subject.enlist_named(&settings)?, flags.levels, flags.toggles].concat();
        added.extend(named.iter().flat_map(|(_, order)| order));
    }
    let off: Vec<_> = choice.off.iter().flat_map(|off| spelling::split(off)).collect();
    added.retain(|&pass| off.iter().all(|off| name_of(off) != name(subject, pass)));
    Ok(added)
}

fn families(subject: &dyn Subject, set: &[PassId]) -> Vec<Vec<PassId>> {
    let mut sorted = set.to_vec();
    sorted.sort_by_key(|&pass| name(subject, pass));
    sorted.chunk_by(|&a, &b| name(subject, a) == name(subject, b)).map(Vec::from).collect()
}

fn name(subject: &dyn Subject, pass: PassId) -> &str {
    &subject.passes()[pass.index()].name
}
