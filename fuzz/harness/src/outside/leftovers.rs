//! Keeps children and temporary folders from outliving us, whichever way we end.
//!
//! Each child leads a process group of its own, so that stopping it stops what it started. A signal
//! from the terminal therefore reaches only us. One thread, the warden, stops each child that is past
//! a limit, and on a signal clears everything away before it lets the signal have its effect.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, Once, RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use nix::libc;
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/// The most that a command may write to one file in its folder, its standard output among them.
pub(super) const MAX_OUTPUT_BYTES: u64 = 64 << 20;
/// How often the warden looks.
const ROUND: Duration = Duration::from_millis(20);

/// Read while anything is being started or reported; written, for ever, once we are ending.
static GATE: RwLock<()> = RwLock::new(());
static LEFTOVERS: Mutex<Leftovers> =
    Mutex::new(Leftovers { children: BTreeMap::new(), folders: BTreeSet::new() });

struct Leftovers {
    children: BTreeMap<Pid, Ward>,
    folders: BTreeSet<PathBuf>,
}

struct Ward {
    deadline: Option<Instant>,
    folder: PathBuf,
    overstepped: Option<Limit>,
}

/// What a child was stopped for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Limit {
    Time,
    Output,
}

/// A temporary folder, which is removed when it is dropped or when a signal ends us.
pub(super) struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> io::Result<Scratch> {
        start_warden();
        let _open = gate();
        let path = std::path::absolute(tempfile::TempDir::with_prefix(folder_prefix())?.keep())?;
        leftovers().folders.insert(path.clone());
        Ok(Scratch(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Starts `command` under the warden's eye. It must be given to [`release`] before it is reaped.
    pub fn spawn(&self, command: &mut Command, timeout: Duration) -> io::Result<Child> {
        let _open = gate();
        let child = std::os::unix::process::CommandExt::process_group(command, 0).spawn()?;
        let deadline = Instant::now().checked_add(timeout);
        let ward = Ward { deadline, folder: self.0.clone(), overstepped: None };
        leftovers().children.insert(pid_of(&child), ward);
        Ok(child)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // This also holds back whatever went wrong only because we are ending.
        let _open = gate();
        // Nothing more can be done about a folder that will not go.
        let _ = fs::remove_dir_all(&self.0);
        leftovers().folders.remove(&self.0);
    }
}

/// Stops what is left of the group of a child that has ended, and says if it was past a limit.
pub(super) fn release(child: &Child) -> Option<Limit> {
    let _open = gate();
    let ward = leftovers().children.remove(&pid_of(child))?;
    stop(pid_of(child));
    if ward.overstepped.is_some() {
        stop_strays(|folder| folder == ward.folder);
    }
    ward.overstepped.or_else(|| is_flooded(&ward.folder).then_some(Limit::Output))
}

/// Stops what the commands that have ended left running outside their groups.
pub(super) fn stop_abandoned() {
    stop_strays(|folder| !leftovers().folders.contains(folder));
}

/// A process can leave its group, as `timeout` and `setsid` do, but it keeps our folder as `TMPDIR`.
/// Looking for that is slow, so it is done only when something went wrong, and at the end.
fn stop_strays(is_done_with: impl Fn(&Path) -> bool) {
    let prefix = folder_prefix();
    let is_ours = |folder: &Path| {
        folder.file_name().is_some_and(|it| it.as_bytes().starts_with(prefix.as_bytes()))
    };
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let Some(pid) = process.file_name().to_str().and_then(|name| name.parse().ok()) else {
            continue;
        };
        let environment = fs::read(process.path().join("environ")).unwrap_or_default();
        let folder =
            environment.split(|&byte| byte == 0).find_map(|it| it.strip_prefix(b"TMPDIR="));
        if folder
            .map(|it| Path::new(OsStr::from_bytes(it)))
            .is_some_and(|it| is_ours(it) && is_done_with(it))
        {
            // It fails only if the process is gone already.
            let _ = kill(Pid::from_raw(pid), Signal::SIGKILL);
        }
    }
}

fn folder_prefix() -> String {
    format!("phasefuzz-{}-", std::process::id())
}

pub(super) fn pid_of(child: &Child) -> Pid {
    Pid::from_raw(child.id() as i32)
}

fn gate() -> RwLockReadGuard<'static, ()> {
    GATE.read().expect("the writer does not panic")
}

fn leftovers() -> MutexGuard<'static, Leftovers> {
    LEFTOVERS.lock().expect("no thread panics with the leftovers")
}

fn stop(group: Pid) {
    // It fails only if the group is gone already.
    let _ = killpg(group, Signal::SIGKILL);
}

fn is_flooded(folder: &Path) -> bool {
    let mut files = fs::read_dir(folder).into_iter().flatten().flatten();
    files.any(|file| file.metadata().is_ok_and(|it| it.len() > MAX_OUTPUT_BYTES))
}

fn start_warden() {
    static START: Once = Once::new();
    START.call_once(|| {
        // Crashes are what we are after, and each would leave a core file in the user's folder.
        setrlimit(Resource::RLIMIT_CORE, 0, 0).expect("a limit can always be lowered");
        let caught = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT].into_iter().filter(|&it| ends_us(it)) {
            signal_hook::flag::register_usize(signal, caught.clone(), signal as usize)
                .expect("these signals can be caught");
        }
        thread::spawn(move || {
            while caught.load(SeqCst) == 0 {
                thread::sleep(ROUND);
                enforce_limits();
            }
            end_by(caught.load(SeqCst) as i32);
        });
    });
}

/// Whether `signal` has its default effect, which it has not under `nohup` or libFuzzer.
#[expect(unsafe_code, reason = "no safe wrapper reads a signal's action without replacing it")]
fn ends_us(signal: i32) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only writes to it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_DFL
    }
}

fn enforce_limits() {
    for (&group, ward) in &mut leftovers().children {
        let is_late = ward.deadline.is_some_and(|deadline| Instant::now() > deadline);
        let overstepped = is_flooded(&ward.folder).then_some(Limit::Output);
        if let Some(limit) = overstepped.or(is_late.then_some(Limit::Time)) {
            ward.overstepped.get_or_insert(limit);
            stop(group);
        }
    }
}

fn end_by(signal: i32) {
    let _closed = GATE.write();
    let leftovers = leftovers();
    leftovers.children.keys().copied().for_each(stop);
    stop_strays(|_| true);
    for folder in &leftovers.folders {
        // A thread or a dying child may just be adding a file.
        let _ = fs::remove_dir_all(folder).or_else(|_| {
            thread::sleep(ROUND);
            fs::remove_dir_all(folder)
        });
    }
    signal_hook::low_level::emulate_default_handler(signal).expect("it is a known signal");
}
