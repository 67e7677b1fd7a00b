//! The verdict, what has changed since earlier results, and exactly what was covered.

use phasefuzz_harness::report::{Comparison, Part, Report, Verdict};
use phasefuzz_harness::scorecard::{Gain, Shrunk, Stray};
use phasefuzz_harness::summary::Summary;
use phasefuzz_harness::user::Lifting;

use super::{findings, label, name_of, yardstick};
use crate::outline::{Block, Cell, Language, Listing, Section, Sheet, Text, code, order, words};
use crate::text::{counted, grouped};

/// The result in a few words.
pub fn headline(report: &Report) -> String {
    let all = report.summary.findings.len() as u64;
    match report.verdict() {
        Verdict::Found(found) => {
            let standings = findings::by_urgency(report).into_iter().map(|it| it.0);
            let new = standings.filter(|&it| it == findings::Standing::New).count();
            let new = report.against.as_ref().map(|_| format!(" ({new} new)"));
            let known = (all > found).then(|| format!(" and {} known", all - found));
            counted(found, "finding") + &new.unwrap_or_default() + &known.unwrap_or_default()
        }
        Verdict::Clean if all > 0 => format!("No findings but {}", counted(all, "known one")),
        verdict => without_findings(&report.summary, verdict != Verdict::Clean).into(),
    }
}

/// The result when nothing was found.
pub fn without_findings(summary: &Summary, is_inconclusive: bool) -> &'static str {
    match (summary.errors.is_empty(), is_inconclusive) {
        (false, _) => "The result cannot be trusted",
        (true, true) => "Too little was checked to say anything",
        (true, false) => "No findings",
    }
}

/// What must be read beside the verdict: why it may say too little, and what it does not count.
pub fn warnings(report: &Report) -> Vec<Text> {
    let card = &report.summary.scorecard;
    let stray = card.stray.as_ref().map(|Stray { program, order: passes, actual }| {
        let programs = counted(card.stray_count, "program");
        let start = format!("the scorecard broke {programs} with orders that were not asked for: ");
        words(start).then(order(passes)).words(" on ").code(program).words(" gave ").code(actual)
    });
    let warnings = report.gaps().into_iter().map(words).chain(stray);
    warnings.map(|warning| words("Warning: ").then(warning).words(".")).collect()
}

/// What has changed since the earlier results, in one sentence.
pub fn news(report: &Report) -> Option<Text> {
    let Comparison { new, fixed, gains, .. } = report.against.as_ref()?;
    let [new, fixed, shrunk] = [new.len(), fixed.len(), gains.shrunk.len()].map(|it| it as u64);
    let new = counted(new, "new finding");
    let shrunk = match gains.programs {
        0 => "gains not compared".into(),
        _ => counted(shrunk, "smaller gain"),
    };
    Some(words(format!("Since the earlier results: {new}, {fixed} fixed, {shrunk}.")))
}

/// A sentence that says whether every order that was asked for was judged.
pub fn completeness(report: &Report) -> String {
    let is_whole = |part: &Part| part.missing_shards.is_empty() && part.interrupted.is_empty();
    completeness_of(&report.summary, report.sweeps.iter().all(is_whole))
}

/// As [`completeness`], for a sum that `has_every_shard` or not.
pub fn completeness_of(summary: &Summary, has_every_shard: bool) -> String {
    if summary.complete && has_every_shard {
        return "The sweep was complete.".into();
    }
    let gaps = [(summary.skipped, "skipped"), (summary.unfinished, "cut short")];
    let gaps = gaps.iter().filter(|gap| gap.0 > 0);
    let gaps = gaps.map(|&(programs, what)| format!("; {} {what}", counted(programs, "program")));
    format!("The sweep was not complete{}.", gaps.collect::<String>())
}

/// A sentence for each fact about how much was checked.
pub fn totals(summary: &Summary) -> Vec<Text> {
    let orders = summary.orders.map_or("sequences of any length".into(), |n| counted(n, "order"));
    let seed = summary.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
    let mut lines = vec![words(format!(
        "Checked {orders} of {} in {:.1} s: {}, {}{seed}.",
        counted(summary.programs, "program"),
        summary.seconds,
        counted(summary.states, "distinct program"),
        counted(summary.simulations, "simulation"),
    ))];
    lines.extend(summary.depth.map(|depth| {
        words(format!("Each file got every order of up to {depth} passes, and longer random ones."))
    }));
    if summary.unconfirmed > 0 {
        let programs = counted(summary.unconfirmed, "program");
        let doubt = "the baseline was the only judge, without the reference";
        lines.push(words(format!("For {programs} {doubt}.")));
    }
    if summary.lifting != Lifting::default() {
        let Lifting { lifted, changed, unlifted } = summary.lifting;
        lines.push(words(format!(
            "Of {} from outside, {} could not be lifted and passed through as text; \
             built-in passes changed {}.",
            counted(lifted + unlifted, "function"),
            grouped(unlifted),
            grouped(changed),
        )));
    }
    lines
}

/// Why programs were skipped or cut short.
pub fn notes(summary: &Summary) -> Vec<Block> {
    let mut blocks = Vec::new();
    for note in &summary.notes {
        let what = words(if note.skipped { "Skipped " } else { "Cut short " });
        blocks.extend(reason(what.code(&note.program), &note.reason));
    }
    let unnamed = (summary.skipped + summary.unfinished).saturating_sub(summary.notes.len() as u64);
    if unnamed > 0 {
        blocks
            .push(Block::Paragraph(words(format!("... and {}", counted(unnamed, "more program")))));
    }
    blocks
}

/// `heading` with the first line of `reason`, and then the rest of that.
pub fn reason(heading: Text, reason: &str) -> Vec<Block> {
    let (first, rest) = reason.split_once('\n').unwrap_or((reason, ""));
    let first = Block::Paragraph(heading.words(": ").words(first.trim_start_matches("error: ")));
    let rest = (!rest.is_empty()).then(|| Listing::block(Language::Messages, rest));
    [first].into_iter().chain(rest).collect()
}

/// What each sweep was, and what it left out.
pub fn coverage(report: &Report) -> Vec<Section> {
    let of_part = |part: &Part| {
        let mut blocks = vec![Block::Facts(setup(part)), Block::List(totals(&part.summary))];
        blocks.extend(notes(&part.summary));
        let error = |error: &String| reason(words("Error"), error);
        blocks.extend(part.summary.errors.iter().flat_map(error));
        Section { title: words("Coverage of ").then(label(part)), blocks, is_detail: false }
    };
    report.sweeps.iter().map(of_part).collect()
}

fn setup(Part { setup, folders, .. }: &Part) -> Vec<(&'static str, Text)> {
    let settings = setup.settings.iter().map(|(name, value)| format!("{name} {value}"));
    let files = (!setup.inputs.is_empty()).then(|| grouped(setup.inputs.len() as u64));
    let facts = [
        ("build", code(&setup.build)),
        ("subject", code(&setup.subject)),
        ("faults", code(setup.faults.join(","))),
        ("settings", list(settings)),
        ("files", words(files.unwrap_or_default())),
        ("results", list(folders)),
    ];
    facts.into_iter().filter(|(_, value)| !value.0.is_empty()).collect()
}

fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> Text {
    items.into_iter().map(code).reduce(|all, item| all.words(", ").then(item)).unwrap_or_default()
}

/// What has changed since the earlier results, if the report has any.
pub fn changes(report: &Report) -> Option<Section> {
    let Comparison { folders, new, fixed, undecided, gains } = report.against.as_ref()?;
    let or_none = |text: Text| if text.0.is_empty() { words("none") } else { text };
    let mut facts = vec![
        ("against", list(folders)),
        ("new", or_none(list(new))),
        ("fixed", or_none(list(fixed.iter().map(|finding| &finding.id)))),
    ];
    facts.extend((!report.carried.is_empty()).then(|| ("carried", list(&report.carried))));
    let mut blocks = vec![Block::Facts(facts)];
    for it in undecided {
        blocks.extend(reason(code(&it.id).words(" could not be replayed"), &it.reason));
    }
    let programs = counted(gains.programs, "program");
    blocks.push(Block::Paragraph(words(match (gains.programs, gains.shrunk.len()) {
        (0, _) => "Gains cannot be compared: no program was scored both times.".into(),
        (_, 0) => format!("No gain has shrunk on the {programs} scored both times."),
        _ => format!("These savings have shrunk on the {programs} scored both times."),
    })));
    if !gains.shrunk.is_empty() {
        let headings = ["pass", "where", "count", "saved>", "saves now>", "programs>", "lost most"];
        let yardstick = yardstick(&report.summary.scorecard);
        blocks.push(Sheet::block(&headings, gains.shrunk.iter().map(|it| loss(it, yardstick))));
    }
    Some(Section::new("Since the earlier results", blocks))
}

fn loss(shrunk: &Shrunk, yardstick: &str) -> Vec<Cell> {
    let share = |it: f64| Cell { value: Some(it), ..words(format!("{:.1}%", it * 100.0)).into() };
    let place = if shrunk.gain == Gain::Alone { "alone".into() } else { format!("in {yardstick}") };
    vec![
        shrunk.pass.as_ref().map_or(words("all together"), code).into(),
        words(place).into(),
        words(name_of(shrunk.measure)).into(),
        share(shrunk.earlier),
        share(shrunk.now),
        Cell::count(shrunk.programs),
        code(&shrunk.worst_program).into(),
    ]
}
