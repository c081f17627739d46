//! What `verify`, `diff`, `odds` and `solve` share at the terminal: flags, threads, progress and Ctrl-C.

use std::io::{self, IsTerminal};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use houserules::internals::analysis::search::{Effort, Host, Settings, Stage};
use houserules::internals::engine::{Cores, Options, Program};

use super::flags::{MAX_JOBS, RunFlags, whole_number};
use super::terminal::thousands;
use super::{output, signals};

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
    pub settings: Settings,
    pub cancel: Arc<AtomicBool>,
    threads: Cores,
    /// When progress was last drawn, and whether it is on the screen.
    drawn: Option<Mutex<(Instant, bool)>>,
}

impl Session {
    /// From here on Ctrl-C ends the search, and a second one the process.
    pub fn start(search: &SearchFlags, flags: &RunFlags, programs: &[&Program]) -> Self {
        let cancel = signals::cancel_on_ctrl_c();
        let options = Options { cancel: Some(cancel.clone()), ..flags.options() };
        let effort =
            Effort { runs: search.runs, is_sampled: search.sampled, steps: flags.max_steps };
        let settings = Settings::new(options, flags.seed(), effort, programs);
        let threads = Cores::new(search.jobs.map(usize::from));
        let drawn = io::stderr().is_terminal().then(|| Mutex::new((Instant::now(), false)));
        Self { settings, cancel, threads, drawn }
    }

    /// Runs a search, and takes its progress off the screen.
    pub fn run<T>(&self, search: impl FnOnce(&Settings, &dyn Host) -> T) -> T {
        let found = search(&self.settings, self);
        if let Some(Ok(mut drawn)) = self.drawn.as_ref().map(Mutex::lock)
            && std::mem::take(&mut drawn.1)
        {
            output::eprint("\r\x1b[K");
        }
        found
    }
}

impl Host for Session {
    fn spread(&self, count: usize, piece: &(dyn Fn(usize) + Sync)) {
        self.threads.spread(count, piece);
    }

    fn progress(&self, stage: Stage, done: u64, total: Option<u64>) {
        let Some(Ok(mut drawn)) = self.drawn.as_ref().map(Mutex::try_lock) else { return };
        if drawn.0.elapsed() < REDRAW {
            return;
        }
        *drawn = (Instant::now(), true);
        let doing = stage.words();
        let total = total.map(|total| format!(" of {}", thousands(total))).unwrap_or_default();
        output::eprint(&format!("\r\x1b[K{doing}: {}{total}", thousands(done)));
    }
}
