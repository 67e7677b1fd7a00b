//! All that decides the results of a sweep. Two sweeps with one setup are the same work.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use phasefuzz_front as front;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::files;

/// So many files that differ are named.
const MAX_NAMED_INPUTS: usize = 5;

/// What a sweep was asked to do, and of which build. It is only ever compared and shown.
#[derive(Clone, Default, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Setup {
    /// The version of phasefuzz, and a digest of its executable.
    pub build: String,
    /// The name of the compiler under test.
    pub subject: String,
    /// Its planted faults.
    pub faults: Vec<String>,
    /// The options that matter, by name, with their values; such as `--seed`.
    pub settings: BTreeMap<String, String>,
    /// The files, in the order in which they are swept.
    pub inputs: Vec<Input>,
}

/// A file that is swept.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Input {
    /// Its name, without the folder, which may differ between machines.
    pub name: String,
    /// A digest of its bytes, what it includes, and its standard input.
    pub digest: String,
}

impl Setup {
    /// A phrase for each way in which `self` is not as `other`.
    pub fn differences(&self, other: &Setup) -> Vec<String> {
        let (ours, theirs) = (self.by_name(), other.by_name());
        let names: BTreeSet<&str> = ours.keys().chain(theirs.keys()).copied().collect();
        let difference = |name| match (ours.get(name), theirs.get(name)) {
            (ours, theirs) if ours == theirs => None,
            (Some(ours), Some(theirs)) => Some(format!("{name} is {ours}, not {theirs}")),
            (Some(ours), None) => Some(format!("{name} is {ours}, and the other has none")),
            (None, theirs) => Some(format!("{name} is missing; the other has {}", theirs?)),
        };
        names.into_iter().filter_map(difference).chain(self.input_differences(other)).collect()
    }

    fn by_name(&self) -> BTreeMap<&str, String> {
        let own = [
            ("the build", self.build.clone()),
            ("the subject", self.subject.clone()),
            ("--fault", self.faults.join(",")),
        ];
        let settings = self.settings.iter().map(|(name, value)| (name.as_str(), value.clone()));
        settings.chain(own).filter(|(_, value)| !value.is_empty()).collect()
    }

    fn input_differences(&self, other: &Setup) -> Vec<String> {
        let [ours, theirs] = [self, other].map(|setup| {
            let mut digests = BTreeMap::<&str, Vec<&str>>::new();
            for input in &setup.inputs {
                digests.entry(&input.name).or_default().push(&input.digest);
            }
            digests
        });
        let names: BTreeSet<&str> = ours.keys().chain(theirs.keys()).copied().collect();
        let difference = |name| match (ours.get(name), theirs.get(name)) {
            (ours, theirs) if ours == theirs => None,
            (_, None) => Some(format!("the file {name} is new")),
            (None, _) => Some(format!("the file {name} is missing")),
            _ => Some(format!("the file {name}, its includes or its standard input differ")),
        };
        let mut differences: Vec<String> = names.into_iter().filter_map(difference).collect();
        if differences.len() > MAX_NAMED_INPUTS {
            let more = differences.split_off(MAX_NAMED_INPUTS).len();
            differences.push(format!("files that differ beside those: {more}"));
        }
        if differences.is_empty() && self.inputs != other.inputs {
            differences.push("the files come in another order".into());
        }
        differences
    }
}

impl Input {
    /// Describes each of `paths`. One that cannot be read is skipped by the sweep, which says why.
    pub fn all(paths: &[PathBuf], options: &front::Options) -> Vec<Input> {
        let describe = |path: &PathBuf| Input {
            name: path.file_name().unwrap_or_default().to_string_lossy().into(),
            digest: digest(path, options).map_or("unread".into(), |it| format!("{it:016x}")),
        };
        paths.par_iter().map(describe).collect()
    }
}

fn digest(path: &Path, options: &front::Options) -> io::Result<u64> {
    // This reads regular files only, and so leaves a pipe's bytes for the sweep.
    let source = files::read_included(path)?;
    let digest = std::cell::Cell::new(xxh3_64_with_seed(&source, 0));
    let read = |path: &Path| {
        let bytes = files::read_included(path)?;
        digest.set(xxh3_64_with_seed(&bytes, digest.get()));
        io::Result::Ok(bytes)
    };
    // Only the files that are read on the way matter.
    let _ = read(&path.with_added_extension("stdin"));
    let _ = front::preprocess(path, &source, options, &read, &mut front::SourceMap::new());
    Ok(digest.get())
}
