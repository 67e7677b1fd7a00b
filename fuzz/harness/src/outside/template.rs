//! A command with places to fill, such as `mycc {in} -o {out}`.
//!
//! It is split into words before anything is filled in, so a value never becomes several words, and
//! braces within a value stay as they are.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::Deserialize;

/// What a command may start with, before the name of the user's own program.
const INTERPRETERS: [&str; 9] =
    ["env", "sh", "bash", "python", "pypy", "perl", "ruby", "node", "java"];

/// A command as the user wrote it.
#[derive(Clone, PartialEq, Eq, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Template {
    text: String,
    words: Vec<String>,
}

/// What goes in the places of a template. A word stands once for each value of a place in it.
#[derive(Clone, Default, Debug)]
pub struct Values(Vec<(String, Vec<OsString>)>);

impl Values {
    /// Adds one value for `{name}`.
    pub fn with(self, name: &str, value: impl AsRef<OsStr>) -> Values {
        self.with_each(name, [value])
    }

    /// Adds any number of values for `{name}`.
    pub fn with_each(mut self, name: &str, all: impl IntoIterator<Item: AsRef<OsStr>>) -> Values {
        self.0.push((place(name), all.into_iter().map(|it| it.as_ref().into()).collect()));
        self
    }

    fn fill(&self, word: &str) -> Vec<OsString> {
        let found = self.0.iter().filter_map(|(place, all)| Some((word.find(place)?, place, all)));
        let Some((at, place, all)) = found.min_by_key(|&(at, ..)| at) else {
            return vec![word.into()];
        };
        let (head, tails) = (OsStr::new(&word[..at]), self.fill(&word[at + place.len()..]));
        let join = |value: &OsStr, tail: &OsStr| [head, value, tail].join(OsStr::new(""));
        // Within a script for `sh -c`, several values can only be meant as several of its words.
        if word.contains(char::is_whitespace) {
            return tails.iter().map(|tail| join(&all.join(OsStr::new(" ")), tail)).collect();
        }
        all.iter().flat_map(|value| tails.iter().map(|tail| join(value, tail))).collect()
    }
}

impl Template {
    /// Whether it has the place `{name}`.
    pub fn mentions(&self, name: &str) -> bool {
        self.text.contains(&place(name))
    }

    /// Whether `{name}` is within a word that has spaces, which a shell may be meant to read.
    pub(super) fn has_in_script(&self, name: &str) -> bool {
        self.words.iter().any(|it| it.contains(&place(name)) && it.contains(char::is_whitespace))
    }

    /// The file that the command has an interpreter run, if that is plain to see.
    pub(crate) fn script(&self) -> Option<&Path> {
        let [program, script, ..] = &self.words[..] else { return None };
        let is_file_name = Path::new(script).extension().is_some() && !script.contains(['=', '{']);
        let is_script =
            is_file_name && !script.starts_with('-') && program != "env" && program != "java";
        (is_script && is_interpreter(program.rsplit('/').next()?)).then(|| Path::new(script))
    }

    /// The same command for any folder: the files that it names get absolute paths.
    pub(super) fn anchored(&self) -> Template {
        let anchor = |(index, word): (usize, &String)| match absolute_file(word) {
            // A program without a slash is found on PATH.
            Some(path) if index > 0 || word.contains('/') => path,
            _ if word.contains(' ') => {
                let in_script = |it: &str| {
                    absolute_file(it).map_or(it.into(), |path| shell_line(&[path.into()]))
                };
                word.split(' ').map(in_script).collect::<Vec<_>>().join(" ")
            }
            _ => word.clone(),
        };
        Template {
            text: self.text.clone(),
            words: self.words.iter().enumerate().map(anchor).collect(),
        }
    }

    /// The program and its arguments. Braces that name no place stay.
    pub fn fill(&self, values: &Values) -> Vec<OsString> {
        self.words.iter().flat_map(|word| values.fill(word)).collect()
    }
}

/// Whether `name` is that of an interpreter, of any version.
pub(super) fn is_interpreter(name: &str) -> bool {
    INTERPRETERS.contains(&name.trim_end_matches(|c: char| !c.is_alphabetic()))
}

fn absolute_file(word: &str) -> Option<String> {
    let path = std::path::absolute(word).ok().filter(|path| path.is_file())?;
    path.into_os_string().into_string().ok()
}

fn place(name: &str) -> String {
    format!("{{{name}}}")
}

/// `words` as a line that a shell reads back as those words.
pub(crate) fn shell_line(words: &[OsString]) -> String {
    let quote = |word: &OsString| {
        let word = word.to_string_lossy();
        // The library would also quote every `=` and `,`, and most options have one.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_=+,.:/".contains(c);
        match !word.is_empty() && word.chars().all(is_plain) {
            true => word.into_owned(),
            false => shlex::try_quote(&word).unwrap_or_default().into_owned(),
        }
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

impl FromStr for Template {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Template, Self::Err> {
        let words = shlex::split(text).ok_or("a quotation mark is not closed")?;
        let is_for_a_shell = |word: &String| ["|", "&&", "||", ">", "<"].contains(&&**word);
        if words.is_empty() {
            Err("the command is empty")
        } else if words.iter().any(is_for_a_shell) {
            Err("commands run without a shell; for pipes and redirection, use sh -c '...'")
        } else {
            Ok(Template { text: text.trim().into(), words })
        }
    }
}

impl TryFrom<String> for Template {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Template, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(template: &str, values: &Values) -> String {
        shell_line(&template.parse::<Template>().unwrap().fill(values))
    }

    #[test]
    fn a_value_is_one_word_whatever_it_holds() {
        let values = Values::default().with("in", "a b;{out}").with("out", "x").with("passes", "");
        assert_eq!(line("cc {in} -o{out} {passes} {x}", &values), "cc 'a b;{out}' -ox '' '{x}'");
    }

    #[test]
    fn a_word_stands_once_for_each_value_except_in_a_script() {
        let values =
            Values::default().with_each("flags", ["-a", "-b"]).with_each("plugin", [""; 0]);
        assert_eq!(line("cc -X{flags} -load={plugin}", &values), "cc -X-a -X-b");
        assert_eq!(line("sh -c 'cc {flags} {plugin}'", &values), "sh -c 'cc -a -b '");
    }

    #[test]
    fn what_needs_a_shell_is_refused() {
        assert!("cc {in} > {out}".parse::<Template>().unwrap_err().contains("sh -c"));
    }
}
