//! What the orders made of each program, and of all together.

use phasefuzz_harness::scorecard::{Extreme, Histogram, Measure, Profile, Scorecard, Spread};

use super::{mean_changes, measures, name_of, yardstick};
use crate::outline::{Block, Cell, Section, Sheet, code, order, words};
use crate::text::{counted, grouped};

/// The programs that have figures of their own: the files, and then the generated ones.
pub fn by_name(card: &Scorecard) -> Vec<&Profile> {
    let mut profiles = Vec::from_iter(card.profiles());
    let (files, generated) = profiles.split_at_mut(card.files.len());
    [files, generated].into_iter().for_each(|kind| kind.sort_by_key(|it| &it.origin));
    profiles
}

/// The distribution of sizes over the orders of all programs.
pub fn sizes(card: &Scorecard) -> Option<Section> {
    let point = |hundredths| {
        let bin = card.sizes.percentile(hundredths)?;
        let text = format!("{bin}%{}", if bin == Histogram::LAST { " or more" } else { "" });
        Some(Cell::from(words(text)))
    };
    let row = [0, 5, 25, 50, 75, 95, 100].into_iter().map(point).collect::<Option<_>>()?;
    let headings = ["least>", "5th percentile>", "25th>", "median>", "75th>", "95th>", "greatest>"];
    let about = format!(
        "The sizes that {} of {} gave, as a share of each baseline's. In the geometric mean, a \
         program's best order gave {}.",
        counted(card.sizes.total(), "correct order"),
        counted(card.best.size.programs, "program"),
        mean_changes(&card.best)?,
    );
    let blocks = vec![Block::Paragraph(words(about)), Sheet::block(&headings, [row])];
    Some(Section::new("Sizes over orders", blocks))
}

/// Each program's counts with no passes, with the yardstick, and at their least and greatest.
pub fn spreads(card: &Scorecard) -> Option<Section> {
    let (measures, name) = (measures(card), yardstick(card).trim_start_matches("the "));
    let mut headings = vec!["program".to_owned()];
    for &measure in &measures {
        let first = format!("baseline {}", name_of(measure));
        headings.extend([&first, name, "best", "worst", "spread"].map(|it| format!("{it}>")));
    }
    let row = |profile: &Profile| {
        let counts = measures.iter().flat_map(|&measure| spread(profile, measure));
        [code(&profile.origin).into()].into_iter().chain(counts).collect()
    };
    let mut about =
        "Best and worst are among the correct orders that the sweep asked for, and the spread is \
         their ratio."
            .to_owned();
    if card.generated_count > card.generated.len() as u64 {
        let (kept, all) = (card.generated.len(), grouped(card.generated_count));
        about += &format!(" Of the {all} generated programs that were scored, {kept} are shown.");
    }
    let table = Sheet::block(&headings, by_name(card).into_iter().map(row));
    let has_rows = card.profiles().next().is_some() && !measures.is_empty();
    has_rows.then(|| Section::new("Programs", vec![Block::Paragraph(words(about)), table]))
}

fn spread(profile: &Profile, measure: Measure) -> [Cell; 5] {
    let Spread { best, worst, .. } = &profile.spread;
    let [best, worst] = [best, worst].map(|it| it[measure].as_ref().map(|it| it.count));
    let ratio = best.zip(worst).map(|(best, worst)| worst as f64 / best as f64);
    let count = |count| Cell::or_dash(count, Cell::count);
    [
        count(profile.baseline[measure]),
        count(profile.trials.yardstick[measure]),
        count(best),
        count(worst),
        Cell::or_dash(ratio, |it| Cell { value: Some(it), ..words(format!("{it:.2}")).into() }),
    ]
}

/// The orders behind [`spreads`].
pub fn orders(card: &Scorecard) -> Option<Section> {
    let mut rows = Vec::new();
    for Profile { origin, spread: Spread { best, worst, .. }, .. } in by_name(card) {
        let extremes = [
            ("smallest", &best.size),
            ("largest", &worst.size),
            ("fastest", &best.executed),
            ("slowest", &worst.executed),
        ];
        for (name, extreme) in extremes {
            rows.extend(extreme.as_ref().map(|Extreme { count, order: passes }| {
                vec![
                    code(origin).into(),
                    words(name).into(),
                    Cell::count(*count),
                    order(passes).into(),
                ]
            }));
        }
    }
    let has_rows = !rows.is_empty();
    let table = Sheet::block(&["program", "result", "instructions>", "order"], rows);
    has_rows.then(|| Section::detail("Best and worst orders", vec![table]))
}
