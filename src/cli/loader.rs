//! Finds the files that a script uses, on disk.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use houserules::DataFile;
use houserules::scripts::Loader;

use super::tables::TableFlags;
use super::{files, watch};
use crate::text;

/// Gives each file one name, however it was reached: the first path to it, tidied.
#[derive(Default)]
pub struct FileLoader {
    /// By the file's real path.
    names: Mutex<HashMap<PathBuf, String>>,
}

impl FileLoader {
    /// For the script that is compiled under the name `files::name(script)`.
    pub fn new(script: &Path) -> Self {
        Self::for_all(&[script.to_owned()])
    }

    /// For several scripts, which may use each other.
    pub fn for_all(scripts: &[PathBuf]) -> Self {
        let named = |path: &PathBuf| Some((path.canonicalize().ok()?, files::name(path)));
        Self { names: Mutex::new(scripts.iter().filter_map(named).collect()) }
    }

    /// A file's name, and its real path.
    fn find(&self, from: &str, path: &str) -> Result<(String, PathBuf), String> {
        // A script that is a link uses the files beside what it links to.
        let from = Path::new(from);
        let linked = from.is_symlink().then(|| from.canonicalize().ok()).flatten();
        let path = linked.as_deref().unwrap_or(from).with_file_name("").join(path);
        watch::depend_on(&path);
        let real = path.canonicalize().map_err(|why| text::reason(&why))?;
        if !real.is_file() {
            // A pipe or a device might never end.
            return Err("it is not an ordinary file".into());
        }
        let short = tidy(&path);
        let shown =
            if short.canonicalize().is_ok_and(|same| same == real) { &short } else { &path };
        let mut names = self.names.lock().unwrap_or_else(PoisonError::into_inner);
        Ok((names.entry(real.clone()).or_insert_with(|| shown.display().to_string()).clone(), real))
    }
}

impl Loader for FileLoader {
    fn load(&self, from: &str, path: &str) -> Result<(String, String), String> {
        let (name, real) = self.find(from, path)?;
        Ok((name, files::read_script(&real).map_err(|failure| failure.message().to_owned())?))
    }

    fn load_data(&self, from: &str, path: &str) -> Result<DataFile, String> {
        read_data(self.find(from, path)?.0)
    }
}

/// A file of data that no flag describes.
pub fn read_data(name: String) -> Result<DataFile, String> {
    TableFlags::default().read_file(Path::new(&name)).map_err(|failure| {
        let message = failure.message();
        message.strip_prefix(&format!("cannot read {name}: ")).unwrap_or(message).to_owned()
    })
}

/// Without `.`, and without `folder/..`.
fn tidy(path: &Path) -> PathBuf {
    let mut short = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if short.file_name().is_some() => drop(short.pop()),
            _ => short.push(part),
        }
    }
    short
}
