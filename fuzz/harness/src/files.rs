//! Finding and reading the user's files, with errors that name the path.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use walkdir::{DirEntry, WalkDir};

use crate::results::DEFAULT_FOLDER;

/// The largest file that is read. It also ends a read of a device that never does.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// The extension of a file that is still being written.
pub const PARTIAL: &str = "partial";

/// A file or folder that could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct FileError {
    action: &'static str,
    path: PathBuf,
    cause: io::Error,
}

impl FileError {
    /// For `map_err`: says which `action` on `path` failed.
    pub fn during(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> FileError {
        move |cause| FileError { action, path: path.to_owned(), cause }
    }

    /// Whether the path does not exist.
    pub fn is_not_found(&self) -> bool {
        self.cause.kind() == io::ErrorKind::NotFound
    }
}

/// The bytes of a file.
pub fn read(path: &Path) -> Result<Vec<u8>, FileError> {
    read_limited(path).map_err(FileError::during("read", path))
}

/// The text of a file that has to be UTF-8, without its byte-order mark.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    let text = String::from_utf8(read(path)?).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        let cause = format!("line {line} is not UTF-8; save the file as UTF-8");
        FileError::during("read", path)(io::Error::other(cause))
    })?;
    Ok(text.trim_start_matches('\u{feff}').into())
}

/// The bytes of a file that `#include` names. A pipe or a device there could block for ever.
pub(crate) fn read_included(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path)?.file_type() {
        kind if kind.is_file() => read_limited(path),
        kind if kind.is_dir() => Err(io::ErrorKind::NotFound.into()),
        _ => Err(io::Error::other("it is not a regular file")),
    }
}

fn read_limited(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is over {} MiB", MAX_FILE_BYTES >> 20));
    let file = File::open(path)?;
    let stated_size = file.metadata()?.len();
    if stated_size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(stated_size as usize);
    let size = file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if size as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// The bytes of `X.c.SUFFIX` for the program `X.c`, if there is such a file.
pub fn read_beside(program: &Path, suffix: &str) -> Result<Option<Vec<u8>>, FileError> {
    match read(&program.with_added_extension(suffix)) {
        Err(error) if error.is_not_found() => Ok(None),
        result => result.map(Some),
    }
}

/// Replaces a file in one step, so that an interruption leaves the old bytes or the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    replace(path, |partial| fs::write(partial, bytes))
}

/// Like [`write_atomically`], for a file that `write` makes at the path that it is given.
pub fn replace(path: &Path, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), FileError> {
    let partial = path.with_added_extension(format!("{}.{PARTIAL}", std::process::id()));
    let result = write(&partial).and_then(|()| fs::rename(&partial, path));
    if result.is_err() {
        // The first error is the one to report.
        let _ = fs::remove_file(&partial);
    }
    result.map_err(FileError::during("write", path))
}

/// Each path that is a file, and the C files under each that is a folder, sorted by name.
/// A file that is reached twice is listed once. The cases of earlier runs are not searched.
pub fn find_c_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, FileError> {
    let mut found = Vec::new();
    for root in paths {
        if !fs::metadata(root).map_err(FileError::during("read", root))?.is_dir() {
            found.push(root.clone());
            continue;
        }
        let before = found.len();
        search(root, &mut found).map_err(FileError::during("search", root))?;
        if found.len() == before {
            return Err(FileError::during("use", root)(io::Error::other("it holds no C files")));
        }
    }
    let mut seen = FxHashSet::default();
    found.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    Ok(found)
}

fn search(root: &Path, found: &mut Vec<PathBuf>) -> io::Result<()> {
    let is_not_results =
        |entry: &DirEntry| entry.depth() == 0 || entry.file_name() != DEFAULT_FOLDER;
    for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_not_results) {
        match entry {
            Ok(entry) if is_program(&entry) => found.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => match error.path() {
                // It stands for the programs that it may hold, and is skipped with the cause.
                Some(locked) if locked != root => found.push(locked.into()),
                _ => return Err(error.into()),
            },
        }
    }
    Ok(())
}

/// macOS leaves `._x.c` beside `x.c`, and Emacs `.#x.c`. A pipe would block for ever.
fn is_program(entry: &DirEntry) -> bool {
    entry.path().extension().is_some_and(|extension| extension == "c")
        && !matches!(entry.file_name().as_encoded_bytes(), [b'.', b'_' | b'#', ..])
        && fs::metadata(entry.path()).ok().is_none_or(|it| it.is_file())
}
