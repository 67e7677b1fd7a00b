//! The folders that results go to. Each run gets a new one, so none overwrites another's.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::files::FileError;

/// Where results go unless the user says otherwise.
pub const DEFAULT_FOLDER: &str = "phasefuzz-out";

/// Makes `parent/PREFIX-N`, with N above that of every such folder so far.
pub fn new_folder(parent: &Path, prefix: &str) -> Result<PathBuf, FileError> {
    let create = || {
        fs::create_dir_all(parent)?;
        let mut number = numbered(parent, prefix)?.first().map_or(0, |newest| newest.0);
        loop {
            number = number.wrapping_add(1);
            let folder = parent.join(format!("{prefix}-{number:04}"));
            // Creation is atomic, so of two runs that chose one number, one moves on.
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                result => return result.map(|()| folder),
            }
        }
    };
    create().map_err(FileError::during("create a folder in", parent))
}

/// Each `parent/PREFIX-N`, the newest first.
pub fn folders(parent: &Path, prefix: &str) -> Result<Vec<PathBuf>, FileError> {
    let folders = numbered(parent, prefix).map_err(FileError::during("read", parent))?;
    Ok(folders.into_iter().map(|(_, path)| path).filter(|path| path.is_dir()).collect())
}

fn numbered(parent: &Path, prefix: &str) -> io::Result<Vec<(u64, PathBuf)>> {
    let with_number = |entry: fs::DirEntry| {
        let name = entry.file_name();
        Some((name.to_str()?.strip_prefix(prefix)?.strip_prefix('-')?.parse().ok()?, entry.path()))
    };
    let mut folders: Vec<_> = fs::read_dir(parent)?.flatten().filter_map(with_number).collect();
    folders.sort_by(|a, b| b.cmp(a));
    Ok(folders)
}
