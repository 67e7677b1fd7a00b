//! An empty folder to run the binary in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub struct Sandbox(TempDir);

/// How a run of the binary ended.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The absolute path of something in the repository.
pub fn repository(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path).display().to_string()
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The binary with these arguments, which are split as a shell would.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_phasefuzz"));
        command.args(shlex::split(args).unwrap()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, args: &str) -> Run {
        let output = self.command(args).output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        let status = output.status.code().expect("it was killed by a signal");
        Run { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Runs with `--json`, and checks the exit status.
    #[track_caller]
    pub fn json(&self, args: &str, status: i32) -> serde_json::Value {
        let run = self.run(&format!("{args} --json"));
        assert_eq!(run.status, status, "{run:#?}");
        serde_json::from_str(&run.stdout).unwrap()
    }
}
