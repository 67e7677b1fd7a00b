//! What earlier versions stored opens whole, and what cannot be read is refused with the reason.

use std::fs;
use std::path::Path;

use phasefuzz_harness::report::{Report, Verdict};
use phasefuzz_harness::sweep::Checkpoint;
use phasefuzz_store::{Store, read_all};
use rusqlite::Connection;
use serde_json::{Value, from_str, to_value};
use tempfile::TempDir;

const SUMMARY_ALONE: &str = include_str!("summary-alone.json");

/// A folder with the store of format 1, after `edit` has run on it.
fn format_1(edit: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let connection = connect(folder.path());
    connection.execute_batch(include_str!("format-1.sql")).unwrap();
    connection.execute_batch(edit).unwrap();
    folder
}

fn connect(folder: &Path) -> Connection {
    Connection::open(folder.join("results.sqlite")).unwrap()
}

/// Later versions may add keys, but must keep each that was stored.
#[track_caller]
fn assert_holds(read: &Value, stored: &Value) {
    match stored {
        Value::Object(fields) => fields.iter().for_each(|(key, it)| assert_holds(&read[key], it)),
        Value::Array(items) => {
            assert_eq!(read.as_array().map(Vec::len), Some(items.len()));
            items.iter().enumerate().for_each(|(at, item)| assert_holds(&read[at], item));
        }
        _ => assert_eq!(read, stored),
    }
}

fn refusal(folder: &TempDir) -> String {
    read_all(folder.path()).unwrap_err().to_string()
}

#[test]
fn a_store_of_format_1_opens_whole() {
    let folder = format_1("");
    let mut recorded = read_all(folder.path()).unwrap();
    assert_eq!(Report::of(&recorded).unwrap().verdict(), Verdict::Found(1));
    let outcome = &mut recorded[0].outcome;
    let case = std::mem::replace(&mut outcome.summary.findings[0].case, "dce-dead.c".into());
    assert_eq!(Path::new(&case), folder.path().join("dce-dead.c"));
    for (column, read) in [
        ("summary", to_value(&outcome.summary)),
        ("scorecard", to_value(&outcome.summary.scorecard)),
        ("tallies", to_value(&outcome.tallies)),
        ("setup", to_value(&recorded[0].setup)),
    ] {
        let query = format!("SELECT {column} FROM sweep");
        let stored: String =
            connect(folder.path()).query_one(&query, (), |row| row.get(0)).unwrap();
        assert_holds(&read.unwrap(), &from_str(&stored).unwrap());
    }
}

#[test]
fn a_folder_with_only_a_summary_opens_whole() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("summary.json"), SUMMARY_ALONE).unwrap();
    let report = Report::of(&read_all(folder.path()).unwrap()).unwrap();
    let mut stored: Value = from_str(SUMMARY_ALONE).unwrap();
    stored["findings"][0]["case"] = folder.path().join("dce-dead.c").to_str().into();
    assert_holds(&to_value(&report).unwrap(), &stored);
}

#[test]
fn the_views_of_a_new_store_give_its_findings_and_passes() {
    let old = read_all(format_1("").path()).unwrap().remove(0);
    let (folder, checkpoint) =
        (TempDir::new().unwrap(), Checkpoint { outcome: old.outcome, remainder: None });
    Store::open(folder.path().into(), old.setup.unwrap(), old.shard, checkpoint).unwrap();
    let query = "SELECT id, file, broke > 0 FROM findings JOIN passes ON name = culprit";
    let row = connect(folder.path()).query_one(query, (), |row| row.try_into());
    assert_eq!(row, Ok(("dce-dead".to_owned(), "dce-dead.c".to_owned(), true)));
}

#[test]
fn another_build_reads_an_unfinished_sweep_but_does_not_resume_it() {
    let folder = format_1("UPDATE sweep SET remainder = 'what only its own build understands'");
    let old = read_all(folder.path()).unwrap().remove(0);
    assert!(!old.is_finished);
    let mut setup = old.setup.unwrap();
    setup.build = "9.9.9".into();
    let beginning = Checkpoint { outcome: old.outcome, remainder: None };
    let error = Store::open(folder.path().into(), setup, old.shard, beginning).err().unwrap();
    assert!(error.to_string().contains("the build is 9.9.9, not 0.1.0"), "{error}");
}

#[test]
fn a_newer_or_damaged_store_is_refused() {
    assert!(refusal(&format_1("PRAGMA user_version = 2")).contains("is of format 2"));
    for edit in [
        "PRAGMA application_id = 0",
        "DELETE FROM sweep",
        "DROP TABLE sweep",
        "UPDATE sweep SET shard = '3/2'",
        "UPDATE sweep SET summary = json_remove(summary, '$.findings')",
    ] {
        assert!(refusal(&format_1(edit)).contains("is damaged"), "{edit}");
    }
    let folder = format_1("");
    let path = folder.path().join("results.sqlite");
    let bytes = fs::read(&path).unwrap();
    for length in (0..bytes.len()).step_by(4096) {
        fs::write(&path, &bytes[..length]).unwrap();
        assert!(refusal(&folder).contains("is damaged"), "cut at {length}");
    }
}
