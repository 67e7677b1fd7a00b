//! The tables with a row for each pass.

use std::collections::BTreeMap;

use phasefuzz_harness::effects::Effects;
use phasefuzz_harness::scorecard::{Instance, Measure, Ratios, Scorecard, Worth};
use phasefuzz_harness::summary::{PassSummary, RuleCount, Summary};

use super::{mean_changes, measures, name_of, yardstick};
use crate::outline::{Block, Cell, Section, Sheet, Text, code, order, words};
use crate::text::{counted, grouped};

/// Each pass's mean effect alone and when it is left out, the one that is missed most first.
pub fn worth(summary: &Summary) -> Option<Section> {
    let (card, title) = (&summary.scorecard, "What each pass is worth");
    let measures = measures(card);
    let &last = measures.last()?;
    if card.passes.is_empty() {
        let why = words("No program was scored; see ").code("sweep --score-every").words(".");
        return Some(Section::new(title, vec![Block::Paragraph(why)]));
    }
    let mut headings = vec!["pass".to_owned()];
    for trial in ["if left out", "alone"] {
        headings.extend(measures.iter().map(|&it| format!("{} {trial}>", name_of(it))));
    }
    headings.extend(["programs>", "broke>"].map(String::from));
    let row = |(name, Worth { alone, left_out }): (&String, &Worth)| {
        let mut row = vec![code(name).into()];
        row.extend(measures.iter().map(|&it| mean(&left_out[it], Helps::ByRising)));
        row.extend(measures.iter().map(|&it| mean(&alone[it], Helps::ByFalling)));
        let programs = [left_out, alone].map(|it| it[last].programs);
        let text = words(programs.map(grouped).join(" / "));
        row.extend([Cell { text, ..Cell::count(programs[0] + programs[1]) }, broke(summary, name)]);
        row
    };
    let mut passes = Vec::from_iter(&card.passes);
    passes.sort_by(|(_, a), (_, b)| {
        let missed = |it: &Worth| it.left_out[last].mean().unwrap_or(0.0);
        let alone = |it: &Worth| it.alone[last].mean().unwrap_or(1.0);
        missed(b).total_cmp(&missed(a)).then(alone(a).total_cmp(&alone(b)))
    });
    let table = Sheet::block(&headings, passes.into_iter().map(row));
    Some(Section::new(title, vec![method(card), table]))
}

fn broke(summary: &Summary, name: &str) -> Cell {
    let pass = summary.passes.iter().find(|pass| pass.name == name);
    let broke = pass.map_or(0, |pass| pass.effects.broke);
    Cell { merit: if broke > 0 { -1.0 } else { 0.0 }, ..Cell::count(broke) }
}

/// The way in which a ratio shows that a pass is of use.
#[derive(Clone, Copy, PartialEq)]
enum Helps {
    ByFalling,
    ByRising,
}

fn mean(ratios: &Ratios, helps: Helps) -> Cell {
    Cell::or_dash(ratios.mean(), |ratio| {
        let doublings = ratio.log2().clamp(-1.0, 1.0);
        Cell {
            merit: if helps == Helps::ByRising { doublings } else { -doublings },
            ..Cell::change(ratio)
        }
    })
}

/// Says exactly what the figures of [`worth`] cover.
fn method(card: &Scorecard) -> Block {
    let kinds = [(card.files.len() as u64, "file"), (card.generated_count, "generated program")];
    let kinds = kinds.iter().filter(|kind| kind.0 > 0).map(|&(count, noun)| counted(count, noun));
    let (programs, name) = (Vec::from_iter(kinds).join(" and "), yardstick(card));
    let whole = mean_changes(&card.yardstick_effect).map(|it| format!(" All of it gives {it}."));
    let prefix = card.yardsticks.first().map(|it| &it.prefix).filter(|it| !it.is_empty());
    let start = prefix.map_or(words("the baseline"), |it| words("the prefix ").then(order(it)));
    Block::List(vec![
        words(format!("Geometric means of instruction counts over {programs}.")),
        words(format!("Left out: {name} without the pass, so a rise is what it is worth."))
            .words(whole.unwrap_or_default()),
        words("Alone: as the only pass after ").then(start).words(", so a fall is a gain."),
        words("Programs: those that were correct, and quick enough to try, left out / alone."),
    ])
}

/// The programs for which each pass does most and least.
pub fn cases(card: &Scorecard) -> Option<Section> {
    let case = |it: &Option<Instance>| match it {
        Some(it) if it.before != it.after => [Cell::change(it.ratio()), code(&it.program).into()],
        _ => [Cell::change(1.0), Cell::default()],
    };
    let mut rows = Vec::new();
    for (name, Worth { alone, left_out }) in &card.passes {
        for (trial, ratios) in [("left out", left_out), ("alone", alone)] {
            for measure in Measure::BOTH {
                let Ratios { fell, rose, least, greatest, .. } = &ratios[measure];
                let [best, worst] =
                    if trial == "alone" { [least, greatest] } else { [greatest, least] };
                let labels = [code(name), words(trial), words(name_of(measure))].map(Cell::from);
                let counts = [*fell, *rose].map(Cell::count);
                let row = [&labels[..], &counts, &case(best), &case(worst)].concat();
                rows.extend((fell + rose > 0).then_some(row));
            }
        }
    }
    let headings =
        ["pass", "trial", "count", "fell>", "rose>", "best case>", "on", "worst case>", "on"];
    let about = "The programs in which a count fell and rose, and those where the pass is of most \
                 and least use. A trial that never changed a count has no row.";
    let has_rows = !rows.is_empty();
    let blocks = vec![Block::Paragraph(words(about)), Sheet::block(&headings, rows)];
    has_rows.then(|| Section::detail("Best and worst cases", blocks))
}

/// How often each pass shrank, grew or broke the code.
pub fn effects(summary: &Summary) -> Option<Section> {
    let about = "Each pass is counted once for each distinct program that the orders gave it.";
    let blocks = vec![Block::Paragraph(words(about)), effects_table(summary)?];
    Some(Section::detail("How often each pass shrinks, grows or breaks code", blocks))
}

/// A column of [`effects_table`].
type Outcome = (&'static str, fn(&Effects) -> u64);

pub fn effects_table(summary: &Summary) -> Option<Block> {
    let mut all = Effects::default();
    summary.passes.iter().for_each(|pass| all += pass.effects);
    // Results from before there were scorecards have only the effects to show what was counted.
    let was_counted = |measure, moves| moves > 0 || summary.scorecard.best[measure].programs > 0;
    let mut columns: Vec<Outcome> = match was_counted(Measure::Size, all.shrank + all.grew) {
        true => vec![
            ("shrank>", |it| it.shrank),
            ("grew>", |it| it.grew),
            ("same size>", |it| it.same_size),
        ],
        false => vec![("changed>", |it| it.same_size)],
    };
    columns.extend::<[Outcome; 2]>([("left alone>", |it| it.unchanged), ("broke>", |it| it.broke)]);
    if was_counted(Measure::Executed, all.faster + all.slower) {
        columns.extend::<[Outcome; 2]>([("faster>", |it| it.faster), ("slower>", |it| it.slower)]);
    }
    let headings = Vec::from_iter(["pass"].into_iter().chain(columns.iter().map(|it| it.0)));
    let row = |pass: &PassSummary| {
        let counts = columns.iter().map(|(_, count)| Cell::count(count(&pass.effects)));
        [code(&pass.name).into()].into_iter().chain(counts).collect()
    };
    let mut passes =
        Vec::from_iter(summary.passes.iter().filter(|it| it.effects != Effects::default()));
    passes.sort_by_key(|pass| &pass.name);
    (!passes.is_empty()).then(|| Sheet::block(&headings, passes.into_iter().map(row)))
}

/// The counters of each pass that has any, summed over its parameters.
fn counters(summary: &Summary) -> BTreeMap<&str, Vec<RuleCount>> {
    let mut counters = BTreeMap::<&str, Vec<RuleCount>>::new();
    for pass in summary.passes.iter().filter(|pass| !pass.rules.is_empty()) {
        let sums = counters.entry(pass.name.split(':').next().unwrap_or_default()).or_default();
        for rule in &pass.rules {
            match sums.iter_mut().find(|sum| sum.name == rule.name) {
                Some(sum) => sum.count += rule.count,
                None => sums.push(rule.clone()),
            }
        }
    }
    counters
}

/// Every rule's counter.
pub fn rules(summary: &Summary) -> Option<Section> {
    let listed = |rules: &[RuleCount], rewrites| {
        let of_kind = rules.iter().filter(|rule| rule.rewrites == rewrites);
        let counts = of_kind.map(|rule| format!("{} {}", rule.name, grouped(rule.count)));
        Cell::from(words(Vec::from_iter(counts).join("; ")))
    };
    let row = |(pass, rules): (&str, Vec<RuleCount>)| {
        vec![code(pass).into(), listed(&rules, true), listed(&rules, false)]
    };
    let about = "Each rule is counted over the distinct functions that the orders gave its pass.";
    let table = Sheet::block(
        &["pass", "rewrites", "reasons to decline"],
        counters(summary).into_iter().map(row),
    );
    let blocks = [vec![Block::Paragraph(words(about)), table], unfired(summary)?].concat();
    Some(Section::detail("Rule counters", blocks))
}

/// A rule that never fired was never tested, however clean the sweep.
pub fn unfired(summary: &Summary) -> Option<Vec<Block>> {
    let of_pass = |(pass, rules): (&&str, &Vec<RuleCount>)| {
        let unfired = rules.iter().filter(|rule| rule.rewrites && rule.count == 0);
        let names = Vec::from_iter(unfired.map(|rule| rule.name.as_str()));
        (!names.is_empty()).then(|| code(pass).words(": ").words(names.join(", ")))
    };
    let counters = counters(summary);
    let unfired: Vec<Text> = counters.iter().filter_map(of_pass).collect();
    (summary.programs > 0 && !counters.is_empty()).then(|| match unfired[..] {
        [] => vec![Block::Paragraph(words("Every rewrite rule fired."))],
        _ => vec![Block::Paragraph(words("Rewrite rules that never fired:")), Block::List(unfired)],
    })
}
