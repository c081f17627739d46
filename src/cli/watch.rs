//! Runs a command again whenever a file that it read changes.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use super::failure::{Failure, Outcome};
use super::output;
use crate::text::Palette;

/// Quick enough to feel at once. Polling works on every file system and with every way of saving.
const POLL: Duration = Duration::from_millis(100);

/// An editor may empty a file before it fills it.
const SETTLE: Duration = Duration::from_millis(40);

const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// A file's time and size, if it is there.
type Stamp = Option<(SystemTime, u64)>;

/// What the present round has read, as it was just before. `None` unless watching.
static READ: Mutex<Option<BTreeMap<PathBuf, Stamp>>> = Mutex::new(None);

fn files_read() -> MutexGuard<'static, Option<BTreeMap<PathBuf, Stamp>>> {
    READ.lock().unwrap_or_else(PoisonError::into_inner)
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Notes that the outcome depends on this file or folder, which need not exist.
pub fn depend_on(path: &Path) {
    if let Some(files) = files_read().as_mut() {
        files.entry(path.to_owned()).or_insert_with(|| stamp(path));
    }
}

/// Does the job once, or with `watch` again after each change until the user ends it.
pub fn repeat_if(watch: bool, mut job: impl FnMut() -> Outcome) -> Outcome {
    if !watch {
        return job();
    }
    loop {
        *files_read() = Some(BTreeMap::new());
        if io::stdout().is_terminal() && !output::json() {
            output::print(CLEAR_SCREEN);
        }
        let exit = job().unwrap_or_else(Failure::report);
        if output::reader_has_left() {
            return Ok(exit);
        }
        let files = files_read().take().unwrap_or_default();
        if !output::json() {
            output::eprintln(&Palette::stderr().dim("watching for changes; Ctrl-C ends"));
        }
        while files.iter().all(|(path, then)| stamp(path) == *then) {
            sleep(POLL);
        }
        sleep(SETTLE);
    }
}
