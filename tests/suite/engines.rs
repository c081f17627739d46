//! What the tests that run scripts in this process share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use houserules::internals::check::Loader;
use houserules::internals::engine::{Engine, Error, Program};

pub const ENGINES: &[Engine] = &[
    Engine::Plain,
    Engine::Vm,
    #[cfg(feature = "jit")]
    Engine::Jit,
];

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Every file under a folder that has this extension, in order.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_under(&path, extension));
        } else if path.extension().is_some_and(|own| own == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}

struct Disk;

impl Loader for Disk {
    fn load(&self, from: &str, path: &str) -> Result<(String, String), String> {
        let path = Path::new(from).with_file_name(path);
        let text = std::fs::read_to_string(&path).map_err(|error| error.to_string())?;
        Ok((path.display().to_string(), text))
    }
}

pub fn compile(text: &str) -> Result<Program, Error> {
    Program::compile("script.rules", text, Arc::new(Disk))
}

pub fn compile_file(path: &Path) -> Result<Program, Error> {
    let text = std::fs::read_to_string(path).unwrap();
    Program::compile(&path.display().to_string(), &text, Arc::new(Disk))
}
