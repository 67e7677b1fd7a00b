//! One finding: the program, the order, what went wrong, and how to see it again.

use std::path::Path;

use phasefuzz_harness::report::Report;
use phasefuzz_harness::summary::Finding;
use phasefuzz_harness::user;

use crate::outline::{Block, Language, Listing, Section, Text, code, order, words};
use crate::text::counted;

/// How a finding stands to earlier results and to the list of known ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Standing {
    New,
    Open,
    Carried,
    Known,
}

impl Standing {
    fn of(finding: &Finding, report: &Report) -> Standing {
        match &report.against {
            _ if report.is_known(finding) => Standing::Known,
            _ if report.carried.contains(&finding.id) => Standing::Carried,
            Some(against) if against.new.contains(&finding.id) => Standing::New,
            _ => Standing::Open,
        }
    }

    /// A word or two for it, unless there is nothing to say.
    pub fn remark(self) -> Option<&'static str> {
        match self {
            Standing::New => Some("new"),
            Standing::Open => None,
            Standing::Carried => Some("found earlier, not fixed"),
            Standing::Known => Some("known"),
        }
    }
}

/// The findings, the new ones first and the known ones last.
pub fn by_urgency(report: &Report) -> Vec<(Standing, &Finding)> {
    let findings = report.summary.findings.iter();
    let mut findings: Vec<_> = findings.map(|it| (Standing::of(it, report), it)).collect();
    findings.sort_by_key(|&(standing, _)| standing);
    findings
}

/// Whether the findings have to name their compilers.
fn has_several_subjects(report: &Report) -> bool {
    let ours = report.sweeps.iter().map(|part| &part.setup.subject);
    let mut subjects = ours.chain(report.summary.findings.iter().map(|it| &it.subject));
    subjects.next().is_some_and(|first| subjects.any(|other| other != first))
}

/// A section for each finding of `report`.
pub fn sections(report: &Report) -> Vec<(Standing, Section)> {
    let names_subject = has_several_subjects(report);
    let described = |(standing, finding): (Standing, &Finding)| {
        let mut section = Section { is_detail: standing == Standing::Known, ..section(finding) };
        if names_subject {
            section.title = section.title.words(" with ").code(&finding.subject);
        }
        (standing, section)
    };
    by_urgency(report).into_iter().map(described).collect()
}

/// `section`, with its standing in its title.
pub fn with_remark((standing, section): (Standing, Section)) -> Section {
    let remark = standing.remark().map(|remark| format!(" ({remark})"));
    Section { title: section.title.words(remark.unwrap_or_default()), ..section }
}

pub fn section(finding: &Finding) -> Section {
    let title = headline(finding).words(format!(", seen {}", counted(finding.count, "time")));
    let mut blocks =
        vec![Listing::block(Language::C, &finding.source), Block::Facts(facts(finding))];
    blocks.extend(finding.diff.iter().map(|diff| Listing::block(Language::Diff, diff)));
    blocks.extend(finding.stderr.iter().map(|text| Listing::block(Language::Messages, text)));
    Section { title, blocks, is_detail: false }
}

fn headline(Finding { id, kind, culprit, .. }: &Finding) -> Text {
    code(id).words(format!(": {kind} in ")).code(culprit)
}

fn facts(finding: &Finding) -> Vec<(&'static str, Text)> {
    let mut facts = vec![("passes", order(&finding.passes))];
    for set_up in &finding.set_up {
        let rule = set_up.rule.as_ref().map(|rule| words(", by its rule ").code(rule));
        facts.push(("set up by", code(&set_up.pass).then(rule.unwrap_or_default())));
    }
    match finding.rule.as_deref() {
        Some(user::CHANGE) => {
            facts.extend(finding.function.iter().map(|it| ("function", code(it))))
        }
        rule => facts.extend(rule.map(|rule| ("rule", code(rule).then(rewrite(finding))))),
    }
    if let Some(latent) = &finding.latent_since {
        let rule = latent.rule.as_deref().unwrap_or_default();
        let since = words("right only by luck since the rule ").code(rule);
        facts.push(("latent", since.words(" of ").code(&latent.pass)));
    }
    facts.extend([("expected", code(&finding.expected)), ("actual", code(&finding.actual))]);
    facts.push(("found in", code(&finding.origin)));
    if !finding.confirmed {
        let doubt = "the reference did not judge this program, so it may have undefined behaviour";
        facts.push(("caution", words(doubt)));
    }
    if let Some(fails) = finding.in_one_process {
        let answer = if fails { "it fails there too" } else { "it does not fail there" };
        facts.push(("as one", words(format!("with the whole order in one process, {answer}"))));
    }
    let replay =
        format!("phasefuzz replay {} {}", shell_word(&finding.case), finding.replay_options);
    facts.push(("replay", code(replay.trim_end())));
    if let Some(command) = &finding.command {
        // The command names the case as it lies in its own folder.
        let folder = Path::new(&finding.case).parent().and_then(Path::to_str);
        let folder = shell_word(folder.filter(|it| !it.is_empty()).unwrap_or("."));
        facts.push(("command", code(format!("cd {folder} && {command}"))));
    }
    facts
}

/// Which use of its rule a finding is blamed on.
fn rewrite(Finding { culprit, rewrite, function, .. }: &Finding) -> Text {
    let Some(number) = rewrite else {
        return words(", the last that ").code(culprit).words(" applied");
    };
    let place = function.as_ref().map(|name| words(", in ").code(name));
    words(format!(", rewrite {number} of ")).code(culprit).then(place.unwrap_or_default())
}

fn shell_word(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.into(), String::from)
}
