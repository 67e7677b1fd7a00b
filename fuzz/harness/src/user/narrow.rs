//! From all that a user's pass changed to the smallest part of it that breaks the program.
//!
//! Half of a correct rewrite can break a program too. So the search first applies every change that
//! can be applied without harm, and only then drops, of the rest, those that the failure does not
//! need. It does this for whole functions, and then for lines.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::failure::Failure;
use crate::subject::Rewrite;

/// Each of the four searches settles for what it has after running this many programs.
const MAX_TRIALS: usize = 200;

/// A line of the two listings. It is an edit unless both have it.
struct Line<'a> {
    before: Option<&'a str>,
    after: Option<&'a str>,
    is_edit: bool,
    /// The symbol that it stands under.
    symbol: Option<&'a str>,
}

/// Lines, by their positions, that are applied together or not at all.
type Change = Vec<usize>;

struct Search<'a> {
    lines: Vec<Line<'a>>,
    applied: Vec<bool>,
    check: &'a dyn Fn(&str) -> Result<(), Failure>,
    trials_left: usize,
}

/// The part of the change from `before` to `after` that is to blame. `check` builds a text and
/// runs it. There is none unless `before` is right and `after` is wrong.
pub(super) fn guilty_part(
    before: &str,
    after: &str,
    check: &dyn Fn(&str) -> Result<(), Failure>,
) -> Option<Rewrite> {
    (check(before).is_ok() && check(after).is_err()).then_some(())?;
    let lines = compare(before, after);
    let edits: Vec<usize> = (0..lines.len()).filter(|&at| lines[at].is_edit).collect();
    let functions = edits.chunk_by(|&a, &b| lines[a].symbol == lines[b].symbol);
    let functions = functions.map(Vec::from).collect();
    let mut search = Search { applied: vec![false; lines.len()], lines, check, trials_left: 0 };
    let in_functions = search.isolate(functions);
    let guilty = search.isolate(in_functions.into_iter().map(|line| vec![line]).collect());
    Some(Rewrite {
        function: search.lines[*guilty.first()?].symbol.map(String::from),
        before: search.text_with(&[]),
        after: search.text_with(&[guilty]),
    })
}

/// Pairs the lines of two listings, whatever their spacing.
fn compare<'a>(before: &'a str, after: &'a str) -> Vec<Line<'a>> {
    let [before, after]: [Vec<&str>; 2] =
        [before, after].map(|text| text.lines().filter(|line| !line.trim().is_empty()).collect());
    let unspaced = |lines: &[&str]| -> Vec<String> {
        let has_string = |line: &str| line.contains('"');
        let key = |&line: &&str| {
            if has_string(line) { line.into() } else { line.replace([' ', '\t'], "") }
        };
        lines.iter().map(key).collect()
    };
    let (mut lines, mut symbol) = (Vec::new(), None);
    for operation in capture_diff_slices(Algorithm::Patience, &unspaced(&before), &unspaced(&after))
    {
        let (tag, old, new) = operation.as_tag_tuple();
        let (old, new) = (&before[old], &after[new]);
        for at in 0..old.len().max(new.len()) {
            let (before, after) = (old.get(at).copied(), new.get(at).copied());
            symbol = before.and_then(symbol_defined_by).or(symbol);
            lines.push(Line { before, after, is_edit: tag != DiffTag::Equal, symbol });
        }
    }
    lines
}

fn symbol_defined_by(line: &str) -> Option<&str> {
    let is_local = line.starts_with(".L") || line.starts_with(|first: char| first.is_ascii_digit());
    line.strip_suffix(':').filter(|_| !is_local)
}

impl Search<'_> {
    /// The listing with the changes that are applied, and `more`.
    fn text_with(&self, more: &[Change]) -> String {
        let mut applied = self.applied.clone();
        more.iter().flatten().for_each(|&line| applied[line] = true);
        let chosen = self.lines.iter().zip(applied);
        let chosen =
            chosen.filter_map(|(line, applied)| if applied { line.after } else { line.before });
        chosen.flat_map(|line| [line, "\n"]).collect()
    }

    /// How the program does with `more` applied; none if no trial is left.
    fn try_with(&mut self, more: &[Change]) -> Option<Result<(), Failure>> {
        self.trials_left = self.trials_left.checked_sub(1)?;
        Some((self.check)(&self.text_with(more)))
    }

    /// Applies the harmless ones of `changes`, which together are wrong, and gives the lines of
    /// those that the failure needs.
    fn isolate(&mut self, changes: Vec<Change>) -> Change {
        let failure = (self.check)(&self.text_with(&changes));
        let mut harmful = Vec::new();
        self.trials_left = MAX_TRIALS;
        self.apply_harmless(&changes, &mut harmful);
        self.trials_left = MAX_TRIALS;
        let mut length = harmful.len().div_ceil(2);
        while length > 0 {
            let mut start = 0;
            while start < harmful.len() && self.trials_left > 0 {
                let fewer =
                    [&harmful[..start], &harmful[harmful.len().min(start + length)..]].concat();
                if self.try_with(&fewer).as_ref() == Some(&failure) {
                    harmful = fewer;
                } else {
                    start += length;
                }
            }
            length /= 2;
        }
        harmful.concat()
    }

    fn apply_harmless(&mut self, changes: &[Change], harmful: &mut Vec<Change>) {
        match self.try_with(changes) {
            Some(Ok(())) => changes.iter().flatten().for_each(|&line| self.applied[line] = true),
            Some(Err(_)) if changes.len() > 1 => {
                let (first, second) = changes.split_at(changes.len() / 2);
                self.apply_harmless(first, harmful);
                self.apply_harmless(second, harmful);
            }
            _ => harmful.extend_from_slice(changes),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::failure::{Kind, Stage};

    #[test]
    fn half_of_a_correct_rewrite_is_not_taken_for_the_bug() {
        let before = "f:\nli t0, 1\nret\ng:\nli t1, 2\nkeep\nmv a0, t1\nrestore\nret\n";
        let after = "f:\nret\ng:\nli t2,2\nkeep\nmv a0,t2\nret\n";
        let check = |text: &str| {
            let wrong = |why| Err(Failure::compiling(Kind::WrongOutput, Stage::Run, why));
            match (text.contains("li t2") == text.contains("a0,t2"), text.contains("restore")) {
                (false, _) => wrong("half renamed"),
                (_, false) => wrong("not restored"),
                _ => Ok(()),
            }
        };
        let part = guilty_part(before, after, &check).unwrap();
        assert_eq!(part.function.as_deref(), Some("g"));
        assert_eq!(part.before.replace("restore\n", ""), part.after);
        assert_ne!(part.before, part.after);
    }
}
