//! The pairs of passes that bear most on one another.

use phasefuzz_harness::scorecard::{Pair, Scorecard};

use crate::outline::{Block, Cell, Section, Sheet, code, words};
use crate::text::{counted, grouped};

/// So many pairs are listed for each relation.
const LISTED: usize = 10;
/// Pairs are ranked as if they had missed this many more chances, so that one in one is not first.
const DOUBT: f64 = 5.0;

/// How often a relation held for a pair, and how often it could have.
type Relation = fn(&Pair) -> (u64, u64);

pub fn all(card: &Scorecard) -> impl Iterator<Item = (&String, &String, &Pair)> {
    let rows = card.pairs.iter();
    rows.flat_map(|(first, row)| row.iter().map(move |(second, pair)| (first, second, pair)))
}

pub fn strongest(card: &Scorecard) -> Option<Section> {
    let relations: [(&str, Relation); 3] = [
        ("enables", |pair| (pair.enabled, pair.idle)),
        ("disables", |pair| (pair.disabled, pair.active)),
        ("gives smaller code before", |pair| {
            // Where the other order wins more often, it is the one to list.
            (if pair.smaller * 2 > pair.differed { pair.smaller } else { 0 }, pair.compared)
        }),
    ];
    let rows = relations.into_iter().flat_map(|(name, relation)| leaders(card, name, relation));
    let table = Sheet::block(&["first", "relation", "second", "times>", "of>", "share>"], rows);
    let count = |holds: fn(&Pair) -> bool| all(card).filter(|it| holds(it.2)).count() as u64;
    let about = format!(
        "Of {} seen, the first gave the second work to do in {}, and took all its work away in {}; \
         in {} the other order gave another program. The strongest are listed here. The heat map \
         of the HTML, and the JSON, have them all.",
        counted(count(|_| true), "ordered pair"),
        grouped(count(|pair| pair.enabled > 0)),
        grouped(count(|pair| pair.disabled > 0)),
        grouped(count(|pair| pair.differed > 0)),
    );
    let blocks = vec![Block::Paragraph(words(about)), table];
    (!card.pairs.is_empty()).then(|| Section::detail("The strongest pairs of passes", blocks))
}

fn leaders(card: &Scorecard, name: &str, relation: Relation) -> Vec<Vec<Cell>> {
    let strength = |pair: &Pair| relation(pair).0 as f64 / (relation(pair).1 as f64 + DOUBT);
    let mut pairs = Vec::from_iter(all(card).filter(|it| relation(it.2).0 > 0));
    pairs.sort_by(|a, b| strength(b.2).total_cmp(&strength(a.2)));
    let row = |(first, second, pair)| {
        let (times, chances) = relation(pair);
        let share = times as f64 / chances as f64 * 100.0;
        let share = Cell { value: Some(share), ..words(format!("{share:.0}%")).into() };
        let names = [code(first), words(name), code(second)].map(Cell::from);
        names.into_iter().chain([Cell::count(times), Cell::count(chances), share]).collect()
    };
    pairs.into_iter().take(LISTED).map(row).collect()
}
