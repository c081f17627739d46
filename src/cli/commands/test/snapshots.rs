//! One script's snapshot file: reading it, comparing traces with it, and writing it again.

use std::fs;
use std::path::{Path, PathBuf};

use houserules::internals::analysis::testing::{
    Difference, Snapshot, SnapshotError, TestRun, Trace, Verdict, first_difference,
};

use crate::cli::failure::Failure;
use crate::cli::{files, watch};

pub struct Snapshots {
    path: PathBuf,
    update: bool,
    /// None if there is no file.
    old: Option<Snapshot>,
    new: Snapshot,
    unrecorded: usize,
}

/// A trace that is not what its snapshot holds.
pub struct Changed {
    pub difference: Difference,
    pub old: Trace,
    pub new: Trace,
}

/// What there is to say about a snapshot file, short of a failure.
#[derive(Default)]
pub struct Remarks {
    pub written: Option<PathBuf>,
    /// Tests that the file holds nothing for.
    pub unrecorded: usize,
    /// Traces of tests that are no longer there.
    pub stale: usize,
}

impl Snapshots {
    pub fn open(script: &Path, update: bool) -> Result<Self, Failure> {
        let mut path =
            script.with_file_name("snapshots").join(script.file_stem().unwrap_or_default());
        path.add_extension("snap");
        watch::depend_on(&path);
        let text = path.exists().then(|| files::read_text(&path)).transpose()?;
        let old = match text.as_deref().map(Snapshot::parse).transpose() {
            Ok(old) => old,
            Err(SnapshotError::Damaged(_)) if update => None,
            Err(SnapshotError::Damaged(line)) => {
                let message = format!("line {line} of {} is no part of a snapshot", path.display());
                return Err(
                    Failure::usage("bad-snapshot", message).help("`--update` writes it afresh")
                );
            }
            Err(SnapshotError::Version(version)) => {
                let message = format!(
                    "{} is in format {version}, which this release does not know",
                    path.display()
                );
                return Err(Failure::usage("bad-snapshot", message)
                    .help("use a newer release, or delete the file and run with `--update`"));
            }
        };
        Ok(Self { path, update, old, new: Snapshot::default(), unrecorded: 0 })
    }

    pub fn are_kept(&self) -> bool {
        self.update || self.old.is_some()
    }

    /// Takes a test's trace, and says how it changed unless that is being accepted.
    pub fn compare(&mut self, key: String, run: &TestRun) -> Option<Changed> {
        let old = self.old.as_ref().and_then(|old| old.get(&key));
        let new = run.trace.as_ref().filter(|_| run.verdict != Verdict::Undecided);
        // Only a passing test's trace is worth keeping; a failing one keeps what it had.
        let accepted = new.filter(|_| self.update && run.verdict == Verdict::Passed);
        self.new.traces.extend(accepted.or(old).map(|trace| (key, trace.clone())));
        self.unrecorded += usize::from(self.old.is_some() && accepted.or(old).is_none());
        let (old, new) = old.zip(new).filter(|_| accepted.is_none())?;
        Some(Changed {
            difference: first_difference(old, new, |_, _| false)?,
            old: old.clone(),
            new: new.clone(),
        })
    }

    pub fn close(self) -> Result<Remarks, Failure> {
        let mut remarks = Remarks { unrecorded: self.unrecorded, ..Remarks::default() };
        let is_needless = self.old.is_none() && self.new.traces.is_empty();
        if !self.update {
            remarks.stale = self.old.map_or(0, |old| old.traces.len() - self.new.traces.len());
        } else if self.old.as_ref() != Some(&self.new) && !is_needless {
            let folder = self.path.with_file_name("");
            fs::create_dir_all(&folder).map_err(|why| files::cannot_write(&folder, &why))?;
            files::write(&self.path, self.new.to_string())?;
            remarks.written = Some(self.path);
        }
        Ok(remarks)
    }
}
