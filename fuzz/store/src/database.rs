//! The file `results.sqlite`: its format, and the one way in and out.
//!
//! It holds sums, and so is small. Each checkpoint therefore writes a new file and renames it over
//! the old. There is never a journal to roll back, so a folder can be read or copied at any moment,
//! from a read-only or a network file system too, and a full disk leaves the last checkpoint whole.

use std::error::Error;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use phasefuzz_harness::files::{self, FileError};
use phasefuzz_harness::report::{Recorded, Setup};
use phasefuzz_harness::shard::Shard;
use phasefuzz_harness::summary::{Finding, Summary};
use phasefuzz_harness::sweep::{Checkpoint, Outcome, Remainder};
use rusqlite::{Connection, OpenFlags};
use serde::de::DeserializeOwned;
use serde_json::to_string as json;
use xxhash_rust::xxh3::xxh3_64;

use crate::StoreError;

pub const FILE: &str = "results.sqlite";
/// SQLite's `user_version`. A field that is added with a default needs no new format.
pub const FORMAT: i32 = 1;
/// SQLite's `application_id`.
const APPLICATION: i32 = i32::from_be_bytes(*b"phfz");

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// Replaces the database in `folder`.
pub fn write(
    folder: &Path,
    setup: &Setup,
    shard: Shard,
    checkpoint: &Checkpoint,
) -> Result<(), FileError> {
    files::replace(&folder.join(FILE), |path| {
        // Made here, since SQLite does not say why it cannot make a file.
        let file = File::create(path)?;
        fill(path, setup, shard, checkpoint).map_err(io::Error::other)?;
        // Or the rename could outlast a crash of the machine, and the contents not.
        file.sync_all()
    })
}

fn fill(path: &Path, setup: &Setup, shard: Shard, checkpoint: &Checkpoint) -> Fallible<()> {
    let Checkpoint { outcome: Outcome { summary, tallies }, remainder } = checkpoint;
    let mut summary = summary.clone();
    rehome(&mut summary.findings, Path::new(""));
    let connection = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.execute_batch(&format!(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;
         PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT};"
    ))?;
    connection.execute_batch(include_str!("schema.sql"))?;
    let remainder = remainder.as_ref().map(json).transpose()?;
    let row = (
        json(setup)?,
        shard.to_string(),
        json(&summary)?,
        json(tallies)?,
        json(&summary.scorecard)?,
        remainder,
    );
    connection.execute("INSERT INTO sweep VALUES (?, ?, ?, ?, ?, ?, NULL)", row)?;
    connection.execute("UPDATE sweep SET digest = ?", [digest(&connection)?])?;
    Ok(connection.execute_batch("COMMIT")?)
}

/// SQLite keeps no checksums, and one changed digit would still be JSON.
fn digest(connection: &Connection) -> Fallible<String> {
    let query = "SELECT concat_ws(char(10), setup, shard, summary, tallies, scorecard, remainder)
                 FROM sweep";
    let columns: String = connection.query_one(query, (), |row| row.get(0))?;
    Ok(format!("{:016x}", xxh3_64(columns.as_bytes())))
}

fn check_digest(connection: &Connection) -> Fallible<()> {
    if !connection.column_exists(None, "sweep", "digest")? {
        return Ok(());
    }
    let stored: String = connection.query_one("SELECT digest FROM sweep", (), |row| row.get(0))?;
    if stored == digest(connection)? { Ok(()) } else { Err("its checksum is wrong".into()) }
}

fn connect(path: &Path, flags: OpenFlags) -> Fallible<Connection> {
    // A relative path that starts with `file:` would be taken for a URI. A file is never changed
    // once it has its name, so it needs none of the locks that some file systems lack.
    Ok(Connection::open_with_flags_and_vfs(std::path::absolute(path)?, flags, "unix-none")?)
}

/// Makes the path of each case start with `folder`, since folders are moved and downloaded.
pub fn rehome(findings: &mut [Finding], folder: &Path) {
    for finding in findings {
        let name = Path::new(&finding.case).file_name().unwrap_or_default();
        finding.case = folder.join(name).display().to_string();
    }
}

/// A database of a format that can be read, as it was when it was opened.
pub struct Database<'a> {
    folder: &'a Path,
    connection: Connection,
}

impl<'a> Database<'a> {
    /// The database in `folder`, if there is one.
    pub fn open(folder: &'a Path) -> Result<Option<Database<'a>>, StoreError> {
        let path = folder.join(FILE);
        match fs::metadata(&path).and_then(|it| it.is_file().then(|| File::open(&path)).transpose()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened.map_err(FileError::during("read", &path))?,
        }
        .ok_or_else(|| StoreError::damaged(&path)("it is not a file"))?;
        let connection =
            connect(&path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(StoreError::damaged(&path))?;
        let pragma = |name| {
            let value = connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
            value.map_err(StoreError::damaged(&path))
        };
        match (pragma("application_id")?, pragma("user_version")?) {
            (APPLICATION, 1..=FORMAT) => {
                check_digest(&connection).map_err(StoreError::damaged(&path))?;
                Ok(Some(Database { folder, connection }))
            }
            (APPLICATION, format @ 1..) => Err(StoreError::Newer { path, format }),
            _ => Err(StoreError::damaged(&path)("it has no format number of phasefuzz")),
        }
    }

    pub fn setup(&self) -> Result<Setup, StoreError> {
        self.column("setup")
    }

    pub fn shard(&self) -> Result<Shard, StoreError> {
        self.column("json_quote(shard)")
    }

    /// Only the build that wrote it can read this.
    pub fn remainder(&self) -> Result<Option<Remainder>, StoreError> {
        self.column("ifnull(remainder, 'null')")
    }

    pub fn outcome(&self) -> Result<Outcome, StoreError> {
        let mut summary: Summary = self.column("summary")?;
        summary.scorecard = self.column("scorecard")?;
        rehome(&mut summary.findings, self.folder);
        Ok(Outcome { summary, tallies: self.column("tallies")? })
    }

    pub fn recorded(&self) -> Result<Recorded, StoreError> {
        Ok(Recorded {
            folder: self.folder.into(),
            setup: Some(self.setup()?),
            shard: self.shard()?,
            outcome: self.outcome()?,
            is_finished: self.column("iif(remainder IS NULL, 'true', 'false')")?,
        })
    }

    /// The value of `expression`, which gives JSON.
    fn column<T: DeserializeOwned>(&self, expression: &'static str) -> Result<T, StoreError> {
        let read = || -> Fallible<T> {
            let query = format!("SELECT {expression} FROM sweep");
            let text: String = self.connection.query_one(&query, (), |row| row.get(0))?;
            Ok(serde_json::from_str(&text)?)
        };
        read().map_err(StoreError::damaged(&self.folder.join(FILE)))
    }
}
