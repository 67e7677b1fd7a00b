//! Finding the programs that a definition names, such as `opt` when only `opt-19` is installed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::set_up::SetUpError;
use super::template::Values;

/// Versions are tried from this one downwards.
const NEWEST_VERSION: u32 = 40;

/// A program that a subject needs.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    /// Its name without a version, or its path.
    program: String,
    /// The Debian package that has it.
    package: Option<String>,
}

/// A value for the name of each tool. Those in `folder` come first. The others are taken from
/// `PATH`, all of one version, as one release of LLVM cannot read what the next writes.
pub(super) fn find(
    tools: &BTreeMap<String, Tool>,
    folder: Option<&Path>,
) -> Result<Values, SetUpError> {
    let (mut values, mut wanted) = (Values::default(), Vec::new());
    for (name, tool) in tools {
        match folder.and_then(|folder| tool.within(folder)) {
            Some(path) => values = values.with(name, path),
            None => wanted.push((name, tool)),
        }
    }
    if let Some(folder) = folder.filter(|_| wanted.len() == tools.len()) {
        return Err(SetUpError::NoTools(folder.into()));
    }
    let missing = |version: &String| -> Vec<&Tool> {
        let is_missing = |tool: &&Tool| which::which(tool.named(version)).is_err();
        wanted.iter().map(|&(_, tool)| tool).filter(is_missing).collect()
    };
    let version = versions().min_by_key(|version| missing(version).len()).unwrap_or_default();
    if let Some(tool) = missing(&version).first() {
        let package = tool.package.as_ref().map(|package| format!("{package}{version}"));
        return Err(SetUpError::MissingTool { program: tool.named(&version), package });
    }
    Ok(wanted
        .into_iter()
        .fold(values, |values, (name, tool)| values.with(name, tool.named(&version))))
}

/// The endings of a program's name, the most wanted first.
fn versions() -> impl Iterator<Item = String> {
    [String::new()].into_iter().chain((1..=NEWEST_VERSION).rev().map(|it| format!("-{it}")))
}

impl Tool {
    fn named(&self, version: &str) -> String {
        format!("{}{version}", self.program)
    }

    /// `folder` may also be the root of a build or of an installation.
    fn within(&self, folder: &Path) -> Option<PathBuf> {
        let places = |name: String| [folder.join(&name), folder.join("bin").join(&name)];
        versions().flat_map(|version| places(self.named(&version))).find(|path| path.is_file())
    }
}
