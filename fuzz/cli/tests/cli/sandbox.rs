//! An empty folder to run the binary in.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

/// The folder, and another for temporary files.
pub struct Sandbox(TempDir, TempDir);

/// How a run of the binary ended.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        let status = output.status.code().unwrap_or_else(|| panic!("{command:?}: {output:?}"));
        Run { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Checks the exit status, and that one of the streams has `words`.
    #[track_caller]
    pub fn assert_says(&self, status: i32, words: &str) {
        let is_said = self.stdout.contains(words) || self.stderr.contains(words);
        assert!(self.status == status && is_said, "wanted {status} and `{words}`: {self:#?}");
    }
}

/// The absolute path of something in the repository.
pub fn repository(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path).display().to_string()
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox(TempDir::new().unwrap(), TempDir::new().unwrap())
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
        command.args(shlex::split(args).unwrap());
        self.within(command)
    }

    /// Children find the binary by its name, and keep their temporary files apart.
    fn within(&self, mut command: Command) -> Command {
        let own = Path::new(env!("CARGO_BIN_EXE_phasefuzz")).parent().unwrap().to_owned();
        let path = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([own].into_iter().chain(env::split_paths(&path))).unwrap();
        command.current_dir(self.0.path()).env("PATH", path).env("TMPDIR", self.1.path());
        command
    }

    /// How many temporary files and folders the commands have left.
    pub fn leftovers(&self) -> usize {
        fs::read_dir(self.1.path()).unwrap().count()
    }

    pub fn run(&self, args: &str) -> Run {
        Run::of(&mut self.command(args))
    }

    /// Runs with at most this much address space, and a minute of processor time.
    pub fn run_within(&self, mebibytes: u64, args: &str) -> Run {
        let kibibytes = mebibytes << 10;
        self.shell(&format!("ulimit -v {kibibytes} && ulimit -t 60 && exec phasefuzz {args}"))
    }

    pub fn shell(&self, line: &str) -> Run {
        Run::of(self.within(Command::new("sh")).args(["-c", line]))
    }

    /// Runs each command of the `console` blocks of a page in a shell, and checks that it prints what
    /// the page shows. A line of dots there stands for any text.
    #[track_caller]
    pub fn follow(&self, page: &str) {
        let text = fs::read_to_string(repository(page)).unwrap().replace("\r\n", "\n");
        let blocks = text.split("```console").skip(1).map(|it| it.split_once("```").unwrap().0);
        let commands: Vec<&str> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
        assert!(!commands.is_empty(), "{page} has no example");
        for command in commands {
            let command = command.replace("\\\n", "") + "\n";
            let (line, shown) = command.split_once('\n').unwrap();
            let run = self.shell(&format!("exec 2>&1; {line}"));
            let shown = shown.trim_end();
            assert!(!shown.is_empty() || run.status == 0, "{line}: {run:#?}");
            format!("{shown}\n").split("...\n").map(str::trim_end).fold(
                &*run.stdout,
                |rest, piece| {
                    rest.split_once(piece)
                        .unwrap_or_else(|| panic!("{line}: no\n{piece}\nin\n{rest}"))
                        .1
                },
            );
        }
    }

    /// Runs with `--json`, and checks the exit status.
    #[track_caller]
    pub fn json(&self, args: &str, status: i32) -> serde_json::Value {
        let run = self.run(&format!("{args} --json"));
        assert_eq!(run.status, status, "{run:#?}");
        serde_json::from_str(&run.stdout).unwrap()
    }
}
