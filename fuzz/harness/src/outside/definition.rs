//! What there is to know about an outside compiler: a table of `phasefuzz.toml`, a preset in the same
//! format, or the options of the command line.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use phasefuzz_back::UnknownName;
use phasefuzz_generator::{Feature, Features};
use serde::{Deserialize, Deserializer, de};
use toml::{Table, Value};

use super::template::{Template, Values, is_interpreter};
use super::tools::Tool;
use crate::files::{self, FileError};

/// The file, in the current folder, that holds the user's own subjects.
pub const CONFIG_FILE: &str = "phasefuzz.toml";
const PRESETS: &str = include_str!("presets.toml");
/// How the name starts of a compiler that is given as a command. Other names have no dot.
const COMMAND_PREFIX: &str = "cc.";

/// The keys of a subject's table.
const KEYS: [&str; 26] = [
    "extends", "cc", "front", "pass", "together", "back", "suffix", "ignore", "passes", "aliases",
    "adaptors", "orders", "levels", "toggles", "options", "plugins", "tools", "tools-in",
    "headers", "version", "prelude", "link", "build", "run", "timeout", "without",
];

/// An outside compiler. `docs/subjects.md` describes each key.
#[derive(Clone, Default, Debug, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Definition {
    /// Its own name, and then those of the subjects that it extends.
    #[serde(skip)]
    pub lineage: Vec<String>,
    /// The words of a command line that choose it.
    #[serde(skip)]
    pub arguments: Vec<OsString>,
    /// Whether its baseline is taken on trust when the reference has no answer.
    #[serde(skip)]
    pub is_trusted: bool,
    /// From C to code, in one step.
    pub cc: Option<Template>,
    /// From C to IR.
    pub front: Option<Template>,
    /// One pass over IR.
    pub pass: Option<Template>,
    /// A whole order over IR, in one process.
    pub together: Option<Template>,
    /// From IR to code.
    pub back: Option<Template>,
    /// The extension of files of IR.
    pub suffix: Option<String>,
    /// How the lines of IR start that make no difference.
    pub ignore: Vec<String>,
    /// The passes that are combined unless the user chooses others.
    pub passes: Vec<String>,
    /// How the compiler wants a pass spelled, with `{}` for the user's spelling.
    pub aliases: BTreeMap<String, String>,
    /// What a pass may have to be wrapped in. The first that the compiler takes is used.
    pub adaptors: Vec<String>,
    /// What `-O1`, `-O2` and `-Os` mean.
    pub orders: BTreeMap<String, String>,
    /// Flags of which each combination starts with one.
    pub levels: Vec<String>,
    /// Flags that are each on or off.
    pub toggles: Vec<String>,
    /// Words for `{options}`.
    pub options: Vec<String>,
    /// Files for `{plugin}`.
    pub plugins: Vec<PathBuf>,
    /// The programs to find, by the names of their places.
    pub tools: BTreeMap<String, Tool>,
    /// A folder to look in first.
    pub tools_in: Option<PathBuf>,
    /// The Debian package with the C library's headers, if the compiler needs one.
    pub headers: Option<String>,
    /// Prints the compiler's version.
    pub version: Option<Template>,
    /// Declarations that the user's programs take for granted.
    pub prelude: Option<PathBuf>,
    /// The runtime: C or assembly to link each program with.
    pub link: Vec<PathBuf>,
    /// From code to an executable.
    pub build: Option<Template>,
    /// Runs it, in place of the simulator.
    pub run: Option<Template>,
    /// The limit for each command.
    #[serde(deserialize_with = "duration")]
    pub timeout: Option<Duration>,
    /// The features of C that the compiler lacks.
    #[serde(deserialize_with = "features")]
    pub without: Features,
}

/// Why there is no definition.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum DefinitionError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{CONFIG_FILE}: {0}")]
    Invalid(String),
    #[error("{0}; subjects are the presets and the tables [subjects.NAME] of ./{CONFIG_FILE}")]
    Unknown(UnknownName),
}

impl Definition {
    /// The compiler that is this one command, with a name that none of the `others` has.
    pub fn of_command(cc: Template, others: &[Definition]) -> Definition {
        let words = cc.fill(&Values::default());
        let names = words.iter().filter_map(|word| Path::new(word).file_name()?.to_str());
        let is_plain = |name: &&str| {
            !name.starts_with('-') && name.chars().all(|c| c == '.' || is_of_a_name(c))
        };
        let program = names.filter(is_plain).find(|name| !is_interpreter(name)).unwrap_or("script");
        let numbered = (2..).map(|number| format!("{COMMAND_PREFIX}{program}.{number}"));
        let mut names = [format!("{COMMAND_PREFIX}{program}")].into_iter().chain(numbered);
        let name = names.find(|name| others.iter().all(|other| other.name() != name));
        Definition { lineage: name.into_iter().collect(), cc: Some(cc), ..Self::default() }
    }

    /// Whether `name` is that of a compiler that was given as a command.
    pub fn names_command(name: &str) -> bool {
        name.starts_with(COMMAND_PREFIX)
    }

    /// The subject of this name in [`CONFIG_FILE`], or else the preset.
    pub fn named(name: &str) -> Result<Definition, DefinitionError> {
        let config = match files::read_text(Path::new(CONFIG_FILE)) {
            Err(error) if error.is_not_found() => String::new(),
            result => result?,
        };
        Definition::within(name, &config)
    }

    /// The subject of this name in the text of a configuration, or else the preset.
    pub fn within(name: &str, config: &str) -> Result<Definition, DefinitionError> {
        let (mut own, mut presets) = (subjects(config)?, subjects(PRESETS)?);
        let names: Vec<String> = own.keys().chain(presets.keys()).cloned().collect();
        let (mut lineage, mut merged) = (Vec::<String>::new(), Table::new());
        let mut next = Some(name.to_owned());
        // Each table is used up, so the user's `llvm` can extend the preset, and a cycle ends.
        while let Some(name) = next {
            let Some(mut table) = own.remove(&name).or_else(|| presets.remove(&name)) else {
                return Err(match lineage.contains(&name) {
                    true => invalid(format_args!("the subject `{name}` extends itself")),
                    false => DefinitionError::Unknown(UnknownName::among("subject", &name, &names)),
                });
            };
            next = table.remove("extends").map(Value::try_into).transpose().map_err(invalid)?;
            inherit(&mut merged, table);
            lineage.push(name);
        }
        let in_subject = |error: toml::de::Error| {
            invalid(format_args!(
                "[subjects.{name}]: {}",
                error.to_string().trim().replace('\n', " ")
            ))
        };
        Ok(Definition { lineage, ..merged.try_into().map_err(in_subject)? })
    }

    /// What case files call it.
    pub fn name(&self) -> &str {
        &self.lineage[0]
    }

    /// What the user would call it: its command, if it was given as one.
    pub fn label(&self) -> String {
        let command = self.cc.as_ref().filter(|_| Definition::names_command(self.name()));
        command.map_or_else(|| self.name().into(), Template::to_string)
    }

    /// Whether it has passes or flags of its own for an order to name.
    pub fn takes_orders(&self) -> bool {
        self.cc.as_ref().is_none_or(|cc| cc.mentions("passes") || cc.mentions("flags"))
    }

    /// Every command that has a part in what a program does, by its key.
    pub(super) fn commands(&self) -> impl Iterator<Item = (&'static str, &Template)> {
        let Definition { cc, front, pass, together, back, build, run, .. } = self;
        let keys = ["cc", "front", "pass", "together", "back", "build", "run"];
        let all = keys.into_iter().zip([cc, front, pass, together, back, build, run]);
        all.filter_map(|(key, command)| Some((key, command.as_ref()?)))
    }
}

fn subjects(text: &str) -> Result<BTreeMap<String, Table>, DefinitionError> {
    let mut file: Table = text.parse().map_err(invalid)?;
    check_keys(&file, &["subjects"])?;
    let subjects = file.remove("subjects").map(Value::try_into).transpose().map_err(invalid)?;
    let subjects: BTreeMap<String, Table> = subjects.unwrap_or_default();
    for (name, table) in &subjects {
        // The name is one word of a case file, and the name of a folder.
        if name.is_empty() || !name.chars().all(is_of_a_name) {
            return Err(invalid(format_args!("{name:?}: use letters, digits, `-`, `_` and `+`")));
        }
        check_keys(table, &KEYS)?;
    }
    Ok(subjects)
}

fn is_of_a_name(c: char) -> bool {
    c.is_alphanumeric() || "-_+".contains(c)
}

fn check_keys(table: &Table, known: &[&str]) -> Result<(), DefinitionError> {
    let unknown = table.keys().find(|key| !known.contains(&key.as_str()));
    unknown.map_or(Ok(()), |key| Err(invalid(UnknownName::among("key", key, known))))
}

/// Gives `child` what it lacks of `parent`. Tables are merged, and anything else is replaced whole.
fn inherit(child: &mut Table, parent: Table) {
    for (key, inherited) in parent {
        match (child.get_mut(&key), inherited) {
            (Some(Value::Table(own)), Value::Table(inherited)) => inherit(own, inherited),
            (Some(_), _) => {}
            (None, inherited) => drop(child.insert(key, inherited)),
        }
    }
}

fn invalid(error: impl ToString) -> DefinitionError {
    DefinitionError::Invalid(error.to_string().trim_end().into())
}

fn duration<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Duration>, D::Error> {
    humantime::parse_duration(&String::deserialize(from)?).map(Some).map_err(de::Error::custom)
}

fn features<'de, D: Deserializer<'de>>(from: D) -> Result<Features, D::Error> {
    let feature = |name: &String| {
        let names = Feature::ALL.iter().map(|feature| feature.name());
        Feature::named(name)
            .ok_or_else(|| de::Error::custom(UnknownName::among("feature", name, names)))
    };
    Vec::<String>::deserialize(from)?.iter().map(feature).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(name: &str, config: &str) -> String {
        Definition::within(name, config).unwrap_err().to_string()
    }

    #[test]
    fn a_subject_extends_a_preset_even_of_its_own_name() {
        let config = "\u{feff}[subjects.llvm]\r\nextends = 'llvm'\r\npasses = ['mine']\r\n\
                      aliases.mine = 'function({})' # 自作\r\ntimeout = '1m'";
        let mine = Definition::within("llvm", config).unwrap();
        assert_eq!(
            (&mine.passes[..], mine.timeout),
            (&["mine".into()][..], Some(Duration::from_secs(60)))
        );
        assert!(
            mine.front.is_some()
                && ["mine", "licm"].iter().all(|&it| mine.aliases.contains_key(it))
        );
    }

    #[test]
    fn mistakes_are_named_with_the_nearest_name() {
        assert!(refusal("lvm", "").contains("the nearest is `llvm`"));
        assert!(refusal("a", "[subjects.a]\ntogles = []").contains("the nearest is `toggles`"));
        assert!(refusal("a", "[subject.a]").contains("the nearest is `subjects`"));
        assert!(refusal("a", "[subjects.a]\nwithout = ['flots']").contains("`floats`"));
        assert!(refusal("a", "[subjects.a]\npasses = 3").contains("passes"));
        let cycle = "subjects.a.extends = 'b'\nsubjects.b.extends = 'a'";
        assert!(refusal("a", cycle).contains("extends itself"));
    }
}
