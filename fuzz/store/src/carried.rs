//! Findings that a sweep missed, but that an earlier one found and that still fail.
//!
//! They are copied into the later sweep's folder, so that the next comparison needs only that.
//! They lie beside the database and not in it, which belongs to the sweep and may still be changing.

use std::fs;
use std::path::Path;

use phasefuzz_harness::case::{CULPRIT_INPUT, CULPRIT_OUTPUT, UNREDUCED};
use phasefuzz_harness::files::{self, FileError};
use phasefuzz_harness::summary::Finding;

use crate::StoreError;
use crate::database::rehome;
use crate::folders::{as_file_name, entries};

/// It has a folder for each subject, since two compilers can have findings with one id.
const FOLDER: &str = "carried";
/// The suffix of the finding, which lies beside its case.
const FINDING: &str = "json";

/// Copies `finding` and its case into the folder of a sweep, and gives it as it is there.
pub fn carry(finding: &Finding, sweep: &Path) -> Result<Finding, FileError> {
    let folder = sweep.join(FOLDER).join(as_file_name(&finding.subject));
    fs::create_dir_all(&folder).map_err(FileError::during("create", &folder))?;
    let mut copy = [finding.clone()];
    rehome(&mut copy, &folder);
    let [copy] = copy;
    let (from, to) = (Path::new(&finding.case), Path::new(&copy.case));
    for suffix in ["", UNREDUCED, CULPRIT_INPUT, CULPRIT_OUTPUT] {
        match files::read(&from.with_added_extension(suffix)) {
            Err(error) if error.is_not_found() => {}
            bytes => files::write_atomically(&to.with_added_extension(suffix), &bytes?)?,
        }
    }
    let json = serde_json::to_vec_pretty(&copy).expect("a finding is plain data");
    files::write_atomically(&to.with_added_extension(FINDING), &json)?;
    Ok(copy)
}

/// The findings that were carried into the folder of a sweep.
pub fn carried_in(sweep: &Path) -> Result<Vec<Finding>, StoreError> {
    let subjects = match entries(&sweep.join(FOLDER)) {
        Err(error) if error.is_not_found() => Vec::new(),
        subjects => subjects?,
    };
    let mut findings = Vec::new();
    for folder in subjects.iter().filter(|path| path.is_dir()) {
        let first = findings.len();
        for path in entries(folder)? {
            if path.extension().is_some_and(|suffix| suffix == FINDING) {
                let finding = serde_json::from_slice(&files::read(&path)?);
                findings.push(finding.map_err(StoreError::damaged(&path))?);
            }
        }
        rehome(&mut findings[first..], folder);
    }
    Ok(findings)
}
