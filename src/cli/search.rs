//! What `verify`, `diff`, `odds` and `solve` share at the terminal: flags, threads, progress and Ctrl-C.

use std::io::{self, IsTerminal};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use houserules::internals::analysis::search::{Host, Settings, Stage};
use houserules::internals::engine::Program;

use super::failure::Failure;
use super::flags::{MAX_JOBS, RunFlags, whole_number};
use super::terminal::thousands;
use super::threads::Cores;
use super::{output, signals};

/// One run among thousands gets about half a second, so that a few endless ones cost little.
const STEPS_PER_RUN: u64 = 500_000_000;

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
    pub fn start(
        search: &SearchFlags,
        flags: &RunFlags,
        programs: &[&Program],
    ) -> Result<Self, Failure> {
        let cancel = signals::cancel_on_ctrl_c();
        let mut settings =
            Settings { options: flags.options(), seed: flags.seed(), ..Settings::default() };
        settings.options.cancel = Some(cancel.clone());
        settings.runs = search.runs.unwrap_or(settings.runs);
        settings.few = if search.sampled { 0 } else { settings.few.max(settings.runs) };
        // A run with `choose` is a whole search, and keeps the usual limit.
        if flags.max_steps.is_none() && programs.iter().all(|it| it.script().goal.is_none()) {
            settings.options.limits.steps = STEPS_PER_RUN;
        }
        let threads = Cores::new(search.jobs).map_err(|why| {
            Failure::usage("cannot-start", format!("the threads cannot be started: {why}"))
                .help("ask for fewer with `--jobs`")
        })?;
        let drawn = io::stderr().is_terminal().then(|| Mutex::new((Instant::now(), false)));
        Ok(Self { settings, cancel, threads, drawn })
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
        let doing = match stage {
            Stage::EveryInput => "trying every input",
            Stage::Sampling => "sampling",
            Stage::States => "states met",
            Stage::Playouts => "playing out",
            Stage::Shrinking => "shrinking",
            Stage::Points => "odds worked out",
        };
        let total = total.map(|total| format!(" of {}", thousands(total))).unwrap_or_default();
        output::eprint(&format!("\r\x1b[K{doing}: {}{total}", thousands(done)));
    }
}
