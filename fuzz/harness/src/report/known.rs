//! The list of findings that are known, and fail no job: an id a line, and comments after `#`.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use crate::files::{self, FileError};

/// The ids of known findings.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Known(BTreeSet<String>);

impl Known {
    /// Reads the list in a file.
    pub fn read(path: &Path) -> Result<Known, FileError> {
        let known = Known::parse(&files::read(path)?);
        known.map_err(io::Error::other).map_err(FileError::during("use", path))
    }

    fn parse(bytes: &[u8]) -> Result<Known, String> {
        // Comments may be in any encoding that agrees with ASCII.
        let text = String::from_utf8_lossy(bytes);
        let is_in_id = |c: char| c.is_ascii_alphanumeric() || "-_+".contains(c);
        let mut ids = BTreeSet::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            match line.split('#').next().unwrap_or_default().trim() {
                "" => {}
                id if id.chars().all(is_in_id) => drop(ids.insert(id.into())),
                id if id.contains('\0') => return Err("it is not UTF-8; save it as such".into()),
                _ => {
                    let advice = "write one id a line, such as `dce-dead`, and comments after `#`";
                    return Err(format!("line {number} is not the id of a finding; {advice}"));
                }
            }
        }
        Ok(Known(ids))
    }

    /// Whether the finding with this id is known.
    pub fn holds(&self, id: &str) -> bool {
        self.0.contains(id)
    }

    /// Whether no finding is known.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The ids, sorted.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_reads_the_same_however_an_editor_saved_it() {
        let known =
            Known::parse(b"\xef\xbb\xbfdce-dead # caf\xe9\r\n\r\n# none\r\n a-b+c ").unwrap();
        assert_eq!(Vec::from_iter(known.ids()), ["a-b+c", "dce-dead"]);
    }

    #[test]
    fn what_is_no_id_is_refused_with_the_cause() {
        assert!(Known::parse(b"a\ndce-dead, cse-x\n").unwrap_err().starts_with("line 2 "));
        assert!(Known::parse(b"\xff\xfea\0\n\0").unwrap_err().contains("UTF-8"));
    }
}
