//! Which sweeps a folder stands for.
//!
//! A sweep's own folder stands for that sweep, and an `--out` folder for its newest. An older one
//! never stands in for a newest that cannot be read: last night's all-clear would pass for tonight's.

use std::fs;
use std::path::{Path, PathBuf};

use phasefuzz_harness::builtin::BuiltIn;
use phasefuzz_harness::files::{self, FileError};
use phasefuzz_harness::report::{Recorded, Setup};
use phasefuzz_harness::results;
use phasefuzz_harness::shard::Shard;
use phasefuzz_harness::summary::Summary;
use phasefuzz_harness::sweep::Outcome;

use crate::StoreError;
use crate::database::{self, Database, rehome};

/// The file in a finished sweep's folder that holds what `--json` prints.
pub const SUMMARY_FILE: &str = "summary.json";
const PREFIX: &str = "sweep";

/// Makes the folder for a new sweep in `out`.
pub fn new_folder(out: &Path) -> Result<PathBuf, FileError> {
    results::new_folder(out, PREFIX)
}

/// The folder for subject `number` of several that one command sweeps into `folder`.
pub fn folder_of_subject(folder: &Path, number: usize, name: &str) -> Result<PathBuf, StoreError> {
    if folder.join(database::FILE).exists() {
        let differences = vec!["there are several subjects, not one".into()];
        return Err(StoreError::Mismatch { folder: folder.into(), differences });
    }
    Ok(folder.join(format!("{number}-{}", as_file_name(name))))
}

pub(crate) fn as_file_name(subject: &str) -> String {
    subject.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

/// The folder that `--resume` means, and the setup in it; none if `out` has no sweep yet.
/// Shards may share `out`, so the newest that holds `shard` comes before the newest of all.
pub fn folder_to_resume(
    out: &Path,
    shard: Shard,
) -> Result<Option<(PathBuf, Option<Setup>)>, StoreError> {
    let folders = match results::folders(out, PREFIX) {
        Err(error) if error.is_not_found() => return Ok(None),
        _ if out.join(database::FILE).exists() => vec![out.into()],
        folders => folders?,
    };
    let mut newest = None;
    for folder in folders {
        match first_database_in(&folder)? {
            Some((setup, recorded)) if recorded == shard => return Ok(Some((folder, Some(setup)))),
            Some((setup, _)) => newest = newest.or(Some((folder, Some(setup)))),
            None => return Ok(Some((folder, None))),
        }
    }
    Ok(newest)
}

/// A sweep of several compilers has a folder for each.
fn first_database_in(folder: &Path) -> Result<Option<(Setup, Shard)>, StoreError> {
    for place in [folder.to_owned()].into_iter().chain(subfolders(folder)?) {
        if let Some(database) = Database::open(&place)? {
            return Ok(Some((database.setup()?, database.shard()?)));
        }
    }
    Ok(None)
}

/// The sweeps that `folder` stands for: its own, or else its newest with the other shards of that,
/// or else those of each folder in it.
pub fn read_all(folder: &Path) -> Result<Vec<Recorded>, StoreError> {
    if let Some(sweeps) = read_own_or_newest(folder)? {
        return Ok(sweeps);
    }
    let mut sweeps = Vec::new();
    for inner in subfolders(folder)? {
        sweeps.extend(read_own_or_newest(&inner)?.unwrap_or_default());
    }
    if sweeps.is_empty() { Err(StoreError::NoResults(folder.into())) } else { Ok(sweeps) }
}

fn read_own_or_newest(folder: &Path) -> Result<Option<Vec<Recorded>>, StoreError> {
    let inner = results::folders(folder, PREFIX)?;
    if let Some(database) = Database::open(folder)? {
        return Ok(Some(vec![database.recorded()?]));
    }
    let Some((newest, older)) = inner.split_first() else {
        return Ok(read_summary_alone(folder)?.map(|sweep| vec![sweep]));
    };
    let mut sweeps = read_all(newest)?;
    let whole = sweeps[0].shard.siblings().count() * sweeps.len();
    for folder in older {
        if sweeps.len() < whole {
            // What cannot be read is no shard of the newest, and the report names what is missing.
            for sweep in read_all(folder).unwrap_or_default() {
                add_if_missing(&mut sweeps, sweep);
            }
        }
    }
    Ok(Some(sweeps))
}

fn add_if_missing(sweeps: &mut Vec<Recorded>, older: Recorded) {
    let is_sibling =
        |it: &&Recorded| it.is_of_one_sweep_with(&older) && it.shard.is_sibling_of(older.shard);
    let shards: Vec<Shard> = sweeps.iter().filter(is_sibling).map(|it| it.shard).collect();
    if !shards.is_empty() && !shards.contains(&older.shard) {
        sweeps.push(older);
    }
}

/// The sweep of a folder that has no database, but a summary from a version that wrote none.
fn read_summary_alone(folder: &Path) -> Result<Option<Recorded>, StoreError> {
    let path = folder.join(SUMMARY_FILE);
    let bytes = match files::read(&path) {
        Err(error) if error.is_not_found() => return Ok(None),
        bytes => bytes?,
    };
    let mut summary: Summary =
        serde_json::from_slice(&bytes).map_err(StoreError::damaged(&path))?;
    // A summary that lists its sweeps only repeats their databases, and may be of one shard.
    if serde_json::from_slice::<ListsSweeps>(&bytes).is_ok() {
        return Ok(None);
    }
    rehome(&mut summary.findings, folder);
    summary.findings.iter_mut().for_each(|finding| finding.subject = BuiltIn::NAME.into());
    let outcome = Outcome { summary, ..Outcome::default() };
    Ok(Some(Recorded {
        folder: folder.into(),
        setup: None,
        shard: Shard::WHOLE,
        outcome,
        is_finished: true,
    }))
}

#[derive(serde::Deserialize)]
struct ListsSweeps {
    #[serde(rename = "sweeps")]
    _sweeps: serde::de::IgnoredAny,
}

/// What is in `folder`, sorted by name.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let paths = fs::read_dir(folder).and_then(|it| it.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(FileError::during("read", folder))?;
    paths.sort();
    Ok(paths)
}

fn subfolders(folder: &Path) -> Result<impl Iterator<Item = PathBuf>, FileError> {
    Ok(entries(folder)?.into_iter().filter(|path| path.is_dir()))
}
