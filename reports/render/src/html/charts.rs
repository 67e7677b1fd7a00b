//! The data from which the page's script draws one scorecard's charts.

use std::collections::BTreeSet;

use phasefuzz_harness::scorecard::{Histogram, Pair, Scorecard};
use serde::Serialize;

use super::tour::Itinerary;
use crate::content::{pairs, programs, yardstick};
use crate::text::printable;

#[derive(Serialize)]
pub struct Charts<'a> {
    passes: Vec<String>,
    /// The positions of two passes, and the counts of their [`Pair`] in the order of its fields.
    pairs: Vec<(usize, usize, [u64; 8])>,
    /// Of all programs, and then of each.
    sizes: Vec<Sizes<'a>>,
    tours: Vec<Itinerary>,
}

#[derive(Serialize)]
struct Sizes<'a> {
    name: String,
    bins: &'a Histogram,
    /// Where `-O2`, or the given order, stands among them.
    yardstick: Option<f64>,
    yardstick_name: &'static str,
}

impl<'a> Charts<'a> {
    pub fn new(card: &'a Scorecard) -> Charts<'a> {
        let passes = BTreeSet::from_iter(pairs::all(card).flat_map(|it| [it.0, it.1]));
        let passes = Vec::from_iter(passes);
        let position = |name| passes.partition_point(|&other| other < name);
        let pair = |(first, second, pair): (_, _, &Pair)| {
            let Pair { idle, enabled, active, disabled, compared, differed, smaller, faster } =
                *pair;
            let counts = [idle, enabled, active, disabled, compared, differed, smaller, faster];
            (position(first), position(second), counts)
        };
        let yardstick_name = yardstick(card);
        let mut sizes = vec![Sizes {
            name: "All programs".into(),
            bins: &card.sizes,
            yardstick: None,
            yardstick_name,
        }];
        sizes.extend(programs::by_name(card).into_iter().map(|it| {
            Sizes {
                name: printable(&it.origin),
                bins: &it.spread.sizes,
                yardstick_name,
                yardstick: (it.trials.yardstick.size.zip(it.baseline.size))
                    .map(|(size, baseline)| size as f64 * 100.0 / baseline as f64),
            }
        }));
        let mut tours = Vec::from_iter(&card.tours);
        tours.sort_by_key(|tour| &tour.origin);
        Charts {
            pairs: pairs::all(card).map(pair).collect(),
            passes: passes.iter().map(|name| printable(name)).collect(),
            sizes,
            tours: tours.into_iter().map(Itinerary::new).collect(),
        }
    }

    pub fn has_tours(&self) -> bool {
        !self.tours.is_empty()
    }
}
