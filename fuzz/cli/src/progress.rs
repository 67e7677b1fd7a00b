//! Progress on stderr: a bar on a terminal, and a plain line now and then in a log.

use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use phasefuzz_harness::suspect::Suspect;
use phasefuzz_harness::sweep::Listener;
use phasefuzz_render::{counted, printable};

const BAR_INTERVAL: Duration = Duration::from_millis(100);
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct Progress {
    /// None if stderr is not a terminal that can redraw a line.
    bar: Option<ProgressBar>,
    programs: AtomicU64,
    states: AtomicU64,
    last_shown: Mutex<Instant>,
}

impl Progress {
    /// Progress towards `total` programs, if that is known.
    pub fn new(total: Option<u64>) -> Progress {
        let bar = (!ProgressDrawTarget::stderr().is_hidden()).then(|| {
            let (bar, template) = match total {
                Some(total) => (ProgressBar::new(total), "{elapsed:>4} [{bar:24}] {wide_msg}"),
                None => (ProgressBar::no_length(), "{elapsed:>4} {spinner} {wide_msg}"),
            };
            let style =
                ProgressStyle::with_template(template).expect("the template is well formed");
            bar.set_style(style.progress_chars("=> "));
            bar.enable_steady_tick(BAR_INTERVAL);
            bar
        });
        Progress { bar, programs: 0.into(), states: 0.into(), last_shown: Instant::now().into() }
    }

    fn say(&self, line: &str) {
        // Nobody may be reading, and the work matters more than its progress.
        let write = || drop(writeln!(io::stderr(), "{line}"));
        self.bar.as_ref().map_or_else(write, |bar| bar.suspend(write));
    }
}

impl Listener for Progress {
    fn advanced(&self, programs: u64, states: u64) {
        let programs = self.programs.fetch_add(programs, Relaxed) + programs;
        let states = self.states.fetch_add(states, Relaxed) + states;
        let interval = if self.bar.is_some() { BAR_INTERVAL } else { LOG_INTERVAL };
        let Ok(mut last_shown) = self.last_shown.try_lock() else { return };
        if last_shown.elapsed() < interval {
            return;
        }
        *last_shown = Instant::now();
        let line = format!(
            "{} done, {}",
            counted(programs, "program"),
            counted(states, "distinct program")
        );
        match &self.bar {
            Some(bar) => {
                bar.set_position(programs);
                bar.set_message(line);
            }
            None => self.say(&line),
        }
    }

    fn found(&self, suspect: &Suspect) {
        self.say(&format!("a failure shows in {}", printable(suspect.culprit())));
    }

    fn investigating(&self, id: &str) {
        if let Some(bar) = &self.bar {
            bar.set_message(format!("looking into {id}"));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
