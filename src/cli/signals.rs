//! What Ctrl-C and a request to terminate do, where ending at once would lose something.
//!
//! SIGHUP is never handled, since a handler would undo `nohup`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Once, PoisonError, RwLock};
use std::time::{Duration, Instant};

use signal_hook::consts::SIGINT;

/// Wrappers pass one Ctrl-C on twice, so only a signal this much later is a second press.
const SECOND_PRESS: Duration = Duration::from_millis(500);

/// The flag that Ctrl-C sets, and when it first did.
static CANCEL: Mutex<Option<(Arc<AtomicBool>, Option<Instant>)>> = Mutex::new(None);

/// Read for as long as some work may not be cut short.
static UNFINISHED: RwLock<()> = RwLock::new(());

/// From here on Ctrl-C sets this flag, and a second one ends the process.
pub fn cancel_on_ctrl_c() -> Arc<AtomicBool> {
    let cancel = Arc::new(AtomicBool::new(false));
    *CANCEL.lock().unwrap_or_else(PoisonError::into_inner) = Some((cancel.clone(), None));
    listen();
    cancel
}

/// A signal that comes during `work` ends the process only after it.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    listen();
    let _unfinished = UNFINISHED.read();
    work()
}

fn handle(signal: i32) {
    if signal == SIGINT
        && let Some((cancel, first_press)) =
            &mut *CANCEL.lock().unwrap_or_else(PoisonError::into_inner)
    {
        cancel.store(true, Relaxed);
        if first_press.get_or_insert_with(Instant::now).elapsed() <= SECOND_PRESS {
            return;
        }
    }
    let _finished = UNFINISHED.write();
    #[cfg(unix)]
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    // What a shell reports for a process that the signal ended.
    std::process::exit(128 + signal);
}

fn listen() {
    static LISTENING: Once = Once::new();
    // Without a handler a signal still ends the process, only less tidily.
    LISTENING.call_once(|| drop(install()));
}

#[cfg(unix)]
fn install() -> std::io::Result<()> {
    use signal_hook::consts::{SIGTERM, SIGXFSZ};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    // Once SIGXFSZ is caught, a write past `ulimit -f` fails like any other.
    let serve = move || signals.forever().filter(|&signal| signal != SIGXFSZ).for_each(handle);
    std::thread::Builder::new().spawn(serve).map(drop)
}

#[cfg(windows)]
fn install() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| handle(SIGINT))
}
