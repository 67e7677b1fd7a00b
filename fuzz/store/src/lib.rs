//! The recorded results of sweeps, in SQLite.
//!
//! A sweep's folder holds its cases and one [database](database), which a [`Store`] replaces at
//! each checkpoint. [`read_all`] finds and reads such folders, and [`carry`] hands findings on from
//! one night's to the next. Nothing that is read from a folder is ever run as a command.

mod carried;
mod database;
mod folders;
mod store;

use std::path::PathBuf;

use phasefuzz_harness::files::FileError;

pub use self::carried::{carried_in, carry};
pub use self::folders::{SUMMARY_FILE, folder_of_subject, folder_to_resume, new_folder, read_all};
pub use self::store::{Store, this_build};

/// Why results cannot be read, or a sweep cannot use a folder.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum StoreError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{} is damaged, or was not written by phasefuzz: {reason}", path.display())]
    Damaged { path: PathBuf, reason: String },
    #[error(
        "{} is of format {format}, and this version of phasefuzz reads up to {}; use a newer one",
        path.display(), database::FORMAT
    )]
    Newer { path: PathBuf, format: i32 },
    #[error("{} holds no results of a sweep", .0.display())]
    NoResults(PathBuf),
    #[error("{} has no {}, so its sweep cannot be resumed", .0.display(), database::FILE)]
    NotResumable(PathBuf),
    #[error("another sweep is still running in {}", .0.display())]
    Busy(PathBuf),
    #[error(
        "the sweep in {} cannot be resumed, since this one is not the same:\n  {}\n\
         Give the options that it had, or leave out --resume to start a new sweep beside it.",
        folder.display(), differences.join("\n  ")
    )]
    Mismatch { folder: PathBuf, differences: Vec<String> },
}

impl StoreError {
    /// For `map_err`: says that the file `path` is damaged.
    fn damaged<E: ToString>(path: &std::path::Path) -> impl FnOnce(E) -> StoreError {
        move |error| StoreError::Damaged { path: path.into(), reason: error.to_string() }
    }
}
