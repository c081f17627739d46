//! What `verify`, `diff`, `odds` and `solve` share at the terminal: flags, threads, progress and Ctrl-C.

use std::io::{self, IsTerminal};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use houserules::{Progress, Study};

use super::flags::{MAX_JOBS, whole_number};
use super::{output, signals};
use crate::text::thousands;

/// How often progress is redrawn. What ends sooner shows none.
const REDRAW: Duration = Duration::from_millis(200);

#[derive(clap::Args, Clone, Debug)]
pub struct SearchFlags {
    /// How many samples to take where the cases are too many to try all [default: 100000]
    #[arg(long, value_name = "N", value_parser = runs, allow_negative_numbers = true)]
    pub runs: Option<u64>,

    /// Take samples even where every case could be tried
    #[arg(long)]
    pub sampled: bool,

    /// How many threads to use; the answer is the same for any [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS))]
    pub jobs: Option<u16>,
}

pub fn runs(word: &str) -> Result<u64, String> {
    whole_number(word)
        .and_then(|runs| if runs == 0 { Err("write at least 1".into()) } else { Ok(runs) })
}

pub struct Session {
    pub study: Study,
    pub cancel: Arc<AtomicBool>,
    drawn: Arc<Drawn>,
}

/// When progress was last drawn, and whether it is on the screen.
type Drawn = Mutex<(Instant, bool)>;

impl Session {
    /// From here on Ctrl-C ends the search, and a second one the process.
    pub fn start(search: &SearchFlags, mut study: Study) -> Self {
        let (cancel, drawn) =
            (signals::cancel_on_ctrl_c(), Arc::new(Mutex::new((Instant::now(), false))));
        study.cancel_on(cancel.clone()).sampled(search.sampled);
        search.runs.map(|runs| study.runs(runs));
        search.jobs.map(|jobs| study.jobs(jobs.into()));
        if io::stderr().is_terminal() {
            let drawn = drawn.clone();
            study.on_progress(move |progress| draw(progress, &drawn));
        }
        Self { study, cancel, drawn }
    }

    /// Runs a search, and takes its progress off the screen.
    pub fn run<T>(&self, search: impl FnOnce(&Study) -> T) -> T {
        let found = search(&self.study);
        if self.drawn.lock().is_ok_and(|mut drawn| std::mem::take(&mut drawn.1)) {
            output::eprint("\r\x1b[K");
        }
        found
    }
}

fn draw(Progress { stage, done, total, .. }: Progress, drawn: &Drawn) {
    let Ok(mut drawn) = drawn.try_lock() else { return };
    if drawn.0.elapsed() >= REDRAW {
        *drawn = (Instant::now(), true);
        let total = total.map(|total| format!(" of {}", thousands(total))).unwrap_or_default();
        output::eprint(&format!("\r\x1b[K{stage}: {}{total}", thousands(done)));
    }
}
