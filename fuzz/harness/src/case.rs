//! Case files: one self-contained C file, whose leading comment says how it fails.
//!
//! The comment is a list of `key: value` lines. A reader ignores keys that it does not know and
//! needs only `subject`, so later versions can add keys and still open every earlier case.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use phasefuzz_front::Std;

use crate::failure::Kind;
use crate::file_kind::is_utf16;
use crate::spelling;
use crate::subject::Identity;

const OPENING: &str = "/* phasefuzz case, format ";
const FORMAT: u32 = 1;

/// The suffix of the case as it was before reduction, which lies beside the reduced one.
pub const UNREDUCED: &str = "unreduced";
/// The suffix of the culprit's input, which lies beside the case.
pub const CULPRIT_INPUT: &str = "ir";
/// The suffix of what the culprit made of that.
pub const CULPRIT_OUTPUT: &str = "after.ir";

/// What a case records beside its C.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Case {
    /// The id of the finding.
    pub id: String,
    /// How it fails; none for a kind that this version does not know.
    pub kind: Option<Kind>,
    /// The order, with each pass spelled out.
    pub passes: Vec<String>,
    /// The pass on the first wrong edge, or `baseline`, or `finalize`.
    pub culprit: String,
    /// The compiler, and its planted faults.
    pub subject: Identity,
    /// The edition of C.
    pub std: Std,
    /// The program's standard input.
    pub stdin: Vec<u8>,
    /// Whether the reference found the program well defined.
    pub is_confirmed: bool,
    /// What should have happened.
    pub expected: String,
    /// What happened.
    pub actual: String,
    /// Where the program came from.
    pub origin: String,
    /// What compiles and runs it without phasefuzz, for people to read; it is never run.
    pub command: String,
}

/// A file that is not a case that can be read.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum CaseError {
    #[error("it is not a case: it does not start with `{OPENING}{FORMAT}`")]
    NotACase,
    #[error("it is a case of format {0}, and this version of phasefuzz reads up to {FORMAT}")]
    Newer(u32),
    #[error("its leading comment is damaged: {0}")]
    Damaged(String),
    #[error("it is in UTF-16; save it as UTF-8")]
    Utf16,
}

impl Case {
    /// The whole file, for the C in `source`, when it is saved as `path`.
    pub fn render(&self, source: &str, path: &Path) -> String {
        let name = path.file_name().map_or(PathBuf::new(), PathBuf::from);
        let fields = [
            ("id", self.id.clone()),
            ("kind", self.kind.map_or("", Kind::name).into()),
            ("passes", self.passes.join(",")),
            ("culprit", self.culprit.clone()),
            (
                "subject",
                format!("{} {}", self.subject.name, self.subject.version).trim_end().into(),
            ),
            ("settings", self.subject.settings.clone()),
            ("faults", self.subject.faults.join(",")),
            ("std", self.std.to_string()),
            ("stdin", escape(&self.stdin)),
            ("judge", if self.is_confirmed { "reference" } else { "baseline" }.into()),
            ("expected", self.expected.clone()),
            ("actual", self.actual.clone()),
            ("origin", self.origin.clone()),
            (
                "replay",
                format!("phasefuzz replay {} {}", name.display(), self.subject.options)
                    .trim_end()
                    .into(),
            ),
            ("command", self.command.clone()),
        ];
        let mut text = format!("{OPENING}{FORMAT}\n");
        for (key, value) in fields.iter().filter(|(_, value)| !value.is_empty()) {
            writeln!(text, " * {key}: {}", within_comment(value)).expect("a String takes any text");
        }
        text + " */\n" + source
    }

    /// Reads the leading comment of a case file.
    pub fn parse(file: &[u8]) -> Result<Case, CaseError> {
        if is_utf16(file) {
            return Err(CaseError::Utf16);
        }
        let text = String::from_utf8_lossy(file).replace('\r', "\n");
        let body = text.trim_start_matches('\u{feff}').trim_start().strip_prefix(OPENING);
        let (comment, _) = (body.ok_or(CaseError::NotACase)?.split_once("*/"))
            .ok_or_else(|| CaseError::Damaged("it does not end".into()))?;
        match comment.lines().next().unwrap_or_default().trim().parse() {
            Ok(1..=FORMAT) => {}
            Ok(newer @ 1..) => return Err(CaseError::Newer(newer)),
            _ => return Err(CaseError::Damaged("it has no format number".into())),
        }
        let lines = || comment.lines().map(|line| line.trim_start_matches([' ', '\t', '*']));
        let field = |key: &str| {
            let value = lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
            value.unwrap_or_default().trim()
        };
        let list = |key| spelling::split(field(key));
        let (name, version) = field("subject").split_once(' ').unwrap_or((field("subject"), ""));
        if name.is_empty() {
            return Err(CaseError::Damaged("it names no subject".into()));
        }
        Ok(Case {
            id: field("id").into(),
            kind: Kind::named(field("kind")),
            passes: list("passes"),
            culprit: field("culprit").into(),
            subject: Identity {
                name: name.into(),
                version: version.into(),
                settings: field("settings").into(),
                options: String::new(),
                faults: list("faults"),
            },
            std: match field("std") {
                "" => Std::default(),
                name => name.parse().map_err(CaseError::Damaged)?,
            },
            stdin: unescape(field("stdin"))
                .ok_or_else(|| CaseError::Damaged("`stdin` has a bad escape".into()))?,
            is_confirmed: field("judge") != "baseline",
            expected: field("expected").into(),
            actual: field("actual").into(),
            origin: field("origin").into(),
            command: field("command").into(),
        })
    }
}

/// Makes a value one line that neither ends the comment nor nests one nor splices the next line.
fn within_comment(value: &str) -> String {
    let line = value.replace(char::is_control, " ");
    let line = line.replace("*/", r"*\x2f").replace("/*", r"\x2f*").replace("??/", r"??\x2f");
    if line.trim_end().ends_with('\\') { line + "." } else { line }
}

/// Spells bytes in printable ASCII without spaces, which an editor might trim.
fn escape(bytes: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        b'\n' => r"\n".into(),
        b'!'..=b'~' if byte != b'\\' => char::from(byte).to_string(),
        _ => format!(r"\x{byte:02x}"),
    };
    bytes.iter().map(spell).collect()
}

fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut pieces = text.split('\\');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (byte, rest) = match piece.split_at_checked(1)? {
            ("n", rest) => (b'\n', rest),
            ("x", rest) => (u8::from_str_radix(rest.get(..2)?, 16).ok()?, &rest[2..]),
            _ => return None,
        };
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1: &str = "/* phasefuzz case, format 1
 * id: dce-dead
 * kind: wrong-output
 * passes: regalloc:all,dce
 * culprit: dce
 * subject: phasefuzz 0.1.0
 * faults: dce-stores
 * std: c89
 * stdin: 1\\x202\\n
 * judge: reference
 * expected: exit 3
 * actual: exit 0
 * origin: sum.c
 * replay: phasefuzz replay dce-dead.c
 */
int main(void) { return 3; }
";

    #[test]
    fn format_1_opens_and_is_written_as_it_was() {
        let case = Case::parse(FORMAT_1.as_bytes()).unwrap();
        assert_eq!(case.passes, ["regalloc:all", "dce"]);
        assert_eq!((case.std, &case.stdin[..]), (Std::C89, &b"1 2\n"[..]));
        let source = "int main(void) { return 3; }\n";
        assert_eq!(case.render(source, Path::new("out/dce-dead.c")), FORMAT_1);
    }

    #[test]
    fn an_editors_changes_and_unknown_keys_do_not_matter() {
        let edited = FORMAT_1.replace(" * std", " * added-later: 1\n * std").replace('\n', " \r\n");
        let edited = format!("\u{feff}{edited}");
        assert_eq!(Case::parse(edited.as_bytes()), Case::parse(FORMAT_1.as_bytes()));
        assert_eq!(
            Case::parse(edited.replace('\n', "").as_bytes()),
            Case::parse(edited.as_bytes())
        );
    }

    #[test]
    fn no_value_escapes_from_the_comment() {
        let mut case = Case::parse(FORMAT_1.as_bytes()).unwrap();
        case.stdin = (0..=255).chain(*b"*/ /*/ ??/\\").collect();
        case.origin = "a*/b\n * subject: other\\".into();
        let text = case.render("", Path::new("x.c"));
        assert_eq!((text.matches("*/").count(), text.matches("/*").count()), (1, 1));
        let reread = Case::parse(text.as_bytes()).unwrap();
        assert_eq!((reread.stdin, reread.subject), (case.stdin, case.subject));
    }

    #[test]
    fn other_files_are_refused_with_the_reason() {
        let parse = |text: &str| Case::parse(text.as_bytes()).unwrap_err();
        assert_eq!(parse("int main(void) {}"), CaseError::NotACase);
        assert_eq!(parse(&FORMAT_1.replace("format 1", "format 2")), CaseError::Newer(2));
        assert!(matches!(parse(&FORMAT_1[..60]), CaseError::Damaged(_)));
    }
}
