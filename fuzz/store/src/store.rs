//! The folder of a running sweep: locked against other sweeps, and checked against its past.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use phasefuzz_harness::files::{self, FileError};
use phasefuzz_harness::report::{Recorded, Setup};
use phasefuzz_harness::shard::Shard;
use phasefuzz_harness::sweep::{Checkpoint, Journal, Outcome};
use xxhash_rust::xxh3::Xxh3Default;

use crate::StoreError;
use crate::database::{self, Database};
use crate::folders::entries;

/// An empty file. The system gives up the lock on it when the process ends, however it does.
const LOCK_FILE: &str = "lock";

/// The folder of one sweep, which no other writes to while this lives.
pub struct Store {
    folder: PathBuf,
    setup: Setup,
    shard: Shard,
    _lock: File,
}

impl Store {
    /// Takes `folder` for a sweep, and says where that stands: at its last checkpoint if it has
    /// one, and otherwise at `beginning`.
    pub fn open(
        folder: PathBuf,
        setup: Setup,
        shard: Shard,
        beginning: Checkpoint,
    ) -> Result<(Store, Checkpoint), StoreError> {
        fs::create_dir_all(&folder).map_err(FileError::during("create", &folder))?;
        let store = Store { _lock: lock(&folder)?, folder, setup, shard };
        let checkpoint = match Database::open(&store.folder)? {
            Some(database) => store.resume(&database)?,
            None if is_unused(&store.folder)? => store.record(&beginning).map(|()| beginning)?,
            None => return Err(StoreError::NotResumable(store.folder)),
        };
        for path in entries(&store.folder)?.iter().filter(|path| is_partial(path)) {
            fs::remove_file(path).map_err(FileError::during("remove", path))?;
        }
        Ok((store, checkpoint))
    }

    /// The folder, for the cases.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// What the folder holds, now that its sweep has ended with `outcome`.
    pub fn finished(&self, outcome: Outcome) -> Recorded {
        let (folder, setup) = (self.folder.clone(), Some(self.setup.clone()));
        Recorded { folder, setup, shard: self.shard, outcome, is_finished: true }
    }

    fn resume(&self, database: &Database<'_>) -> Result<Checkpoint, StoreError> {
        let mut differences = self.setup.differences(&database.setup()?);
        let shard = database.shard()?;
        if shard != self.shard {
            differences.insert(0, format!("--shard is {}, not {shard}", self.shard));
        }
        if !differences.is_empty() {
            return Err(StoreError::Mismatch { folder: self.folder.clone(), differences });
        }
        Ok(Checkpoint { outcome: database.outcome()?, remainder: database.remainder()? })
    }
}

impl Journal for Store {
    fn record(&self, checkpoint: &Checkpoint) -> Result<(), FileError> {
        database::write(&self.folder, &self.setup, self.shard, checkpoint)
    }
}

fn lock(folder: &Path) -> Result<File, StoreError> {
    let file =
        File::create(folder.join(LOCK_FILE)).map_err(FileError::during("write in", folder))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(StoreError::Busy(folder.into())),
        Err(TryLockError::Error(error)) => Err(FileError::during("lock", folder)(error).into()),
    }
}

/// Whether the sweep that made `folder` ended before its first checkpoint.
fn is_unused(folder: &Path) -> Result<bool, FileError> {
    Ok(entries(folder)?.iter().all(|path| path.ends_with(LOCK_FILE) || is_partial(path)))
}

fn is_partial(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == files::PARTIAL)
}

/// The version of phasefuzz and a digest of its executable, which changes with every pass.
pub fn this_build() -> Result<String, FileError> {
    let digest = || -> io::Result<u64> {
        let executable = File::open(std::env::current_exe()?)?;
        let (mut reader, mut hasher) =
            (BufReader::with_capacity(1 << 16, executable), Xxh3Default::new());
        while let bytes @ [_, ..] = reader.fill_buf()? {
            hasher.update(bytes);
            let length = bytes.len();
            reader.consume(length);
        }
        Ok(hasher.digest())
    };
    let digest =
        digest().map_err(FileError::during("read", "phasefuzz's own executable".as_ref()))?;
    Ok(format!("{} {digest:016x}", env!("CARGO_PKG_VERSION")))
}
