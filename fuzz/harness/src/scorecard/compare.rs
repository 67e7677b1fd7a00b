//! Passes that gain less than they did, on the programs that two scorecards have in common.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::measure::{Counts, Measure, logarithm, mean_ratio};
use super::{Scorecard, Trials};

/// A gain has shrunk if it is less by this share of the count, in the mean over the programs.
const LEAST_LOSS: f64 = 0.001;

/// One scorecard against an earlier one.
#[derive(Clone, Default, PartialEq, Debug, Serialize, Deserialize)]
pub struct Comparison {
    /// The programs that both studied, with the same C and input.
    pub programs: u64,
    /// The greatest loss first.
    pub shrunk: Vec<Shrunk>,
}

/// What a pass is credited with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gain {
    /// What the whole yardstick saves. No one pass has this.
    Yardstick,
    /// What it saves when it runs alone.
    Alone,
    /// What the yardstick saves with it, beyond what it saves without it.
    InYardstick,
}

/// A gain that has shrunk. Gains are shares of the count without the pass: 0.25 is a quarter saved.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Shrunk {
    /// The pass; none for [`Gain::Yardstick`].
    pub pass: Option<String>,
    /// Which of its gains.
    pub gain: Gain,
    /// Of which count.
    pub measure: Measure,
    /// The programs on which both sweeps measured it.
    pub programs: u64,
    /// What it was.
    pub earlier: f64,
    /// What it is.
    pub now: f64,
    /// The program that lost most.
    pub worst_program: String,
}

type Credit<'a> = (Gain, Option<&'a str>);

/// The logarithms of one gain on one program.
struct Change<'a> {
    program: &'a str,
    earlier: i64,
    now: i64,
}

impl Scorecard {
    /// The gains that are less than they were in `earlier`.
    pub fn losses_since(&self, earlier: &Scorecard) -> Comparison {
        // `-O2` is compared with `-O2` even if its passes have changed: that may be the loss.
        let is_alike = self.yardsticks.iter().zip(&earlier.yardsticks).all(|(now, then)| {
            now.prefix == then.prefix && (now.is_o2 && then.is_o2 || now.order == then.order)
        });
        let [now, then] = [self, earlier]
            .map(|card| BTreeMap::from_iter(card.profiles().map(|it| (it.digest, it))));
        let common: Vec<_> = now.iter().filter_map(|(id, it)| Some((it, then.get(id)?))).collect();
        let mut shrunk = Vec::new();
        for measure in Measure::BOTH {
            let mut changes = BTreeMap::<Credit<'_>, Vec<Change<'_>>>::new();
            for (profile, old) in &common {
                let old = gains(&old.trials, measure);
                for (credit, now) in gains(&profile.trials, measure) {
                    if let Some(&earlier) = old.get(&credit)
                        && (is_alike || credit.0 == Gain::Alone)
                    {
                        let change = Change { program: &profile.origin, earlier, now };
                        changes.entry(credit).or_default().push(change);
                    }
                }
            }
            shrunk.extend(changes.iter().filter_map(|(&credit, all)| loss(credit, measure, all)));
        }
        shrunk.sort_by(|a, b| (b.earlier - b.now).total_cmp(&(a.earlier - a.now)));
        Comparison { programs: common.len() as u64, shrunk }
    }
}

/// For each gain, the logarithm of the count with the pass over the count without it.
fn gains(trials: &Trials, measure: Measure) -> BTreeMap<Credit<'_>, i64> {
    let Trials { start, alone, yardstick, left_out } = trials;
    let alone = alone.iter().map(|(pass, with)| ((Gain::Alone, Some(&**pass)), start, with));
    let in_yardstick = left_out
        .iter()
        .map(|(pass, without)| ((Gain::InYardstick, Some(&**pass)), without, yardstick));
    let all = alone.chain(in_yardstick).chain([((Gain::Yardstick, None), start, yardstick)]);
    let of = |without: &Counts, with: &Counts| Some(logarithm(without[measure]?, with[measure]?));
    all.filter_map(|(credit, without, with)| Some((credit, of(without, with)?))).collect()
}

fn loss((gain, pass): Credit<'_>, measure: Measure, changes: &[Change<'_>]) -> Option<Shrunk> {
    let programs = changes.len() as u64;
    let earlier = mean_ratio(changes.iter().map(|change| change.earlier).sum(), programs);
    let now = mean_ratio(changes.iter().map(|change| change.now).sum(), programs);
    let worst = changes.iter().max_by_key(|change| change.now - change.earlier)?;
    (now / earlier >= 1.0 + LEAST_LOSS).then(|| Shrunk {
        pass: pass.map(String::from),
        gain,
        measure,
        programs,
        earlier: 1.0 - earlier,
        now: 1.0 - now,
        worst_program: worst.program.into(),
    })
}
