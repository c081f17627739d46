//! Runs the `houserules` binary as a user would.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

pub const ENGINES: [&str; 4] = ["plain", "vm", "jit", "auto"];

/// Far longer than anything takes; it only keeps a broken test from hanging.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Debug)]
pub struct Finished {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Finished {
    /// Standard output, once the exit code is known to be this one.
    #[track_caller]
    pub fn out(&self, code: i32) -> &str {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        &self.out
    }

    #[track_caller]
    pub fn json(&self, code: i32) -> serde_json::Value {
        serde_json::from_str(self.out(code)).expect(&self.out)
    }

    /// Checks the exit code, and that each piece is on one stream or the other.
    #[track_caller]
    pub fn says(&self, code: i32, pieces: &[&str]) -> &Self {
        let all = format!("{}{}", self.out(code), self.err);
        for piece in pieces {
            assert!(all.contains(piece), "no {piece:?} in\n{all}");
        }
        self
    }
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Runs in the repository's root.
pub fn houserules(words: &[&str]) -> Finished {
    finish(start(root(), words), b"")
}

pub fn start(folder: &Path, words: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_houserules"));
    command.args(words).current_dir(folder);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn finish(mut child: Child, input: &[u8]) -> Finished {
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A command need not read its input.
        scope.spawn(move || drop(stdin.write_all(input)));
        child.wait_with_output().unwrap()
    });
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Finished { code: output.status.code().expect("ended by a signal"), out, err }
}

/// A temporary folder to run in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// With copies of these files of the repository, at the same paths.
    pub fn copying(names: &[&str]) -> Self {
        let folder = Self::with(&[]);
        names.iter().for_each(|name| folder.write(name, std::fs::read(root().join(name)).unwrap()));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "no {old:?} in {name}");
        self.write(name, text.replacen(old, new, 1));
    }

    pub fn run(&self, words: &[&str]) -> Finished {
        self.feed(words, "")
    }

    /// Runs with this on standard input.
    pub fn feed(&self, words: &[&str], input: impl AsRef<[u8]>) -> Finished {
        finish(start(self.0.path(), words), input.as_ref())
    }

    /// Runs a line in `sh`, with the binary on its path.
    #[cfg(unix)]
    pub fn shell(&self, line: &str) -> Finished {
        let ours = Path::new(env!("CARGO_BIN_EXE_houserules")).parent().unwrap().display();
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(self.0.path());
        command.env("PATH", format!("{ours}:{}", std::env::var("PATH").unwrap()));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        finish(command.spawn().unwrap(), b"")
    }

    /// Starts a command that goes on until it is dropped.
    pub fn watch(&self, words: &[&str]) -> Watcher {
        let mut child = start(self.0.path(), words);
        let (sender, pieces) = channel();
        let streams: [Box<dyn Read + Send>; 2] =
            [Box::new(child.stdout.take().unwrap()), Box::new(child.stderr.take().unwrap())];
        for mut stream in streams {
            let (sender, mut buffer) = (sender.clone(), [0; 4096]);
            std::thread::spawn(move || {
                while let Ok(length @ 1..) = stream.read(&mut buffer) {
                    let _ = sender.send(String::from_utf8_lossy(&buffer[..length]).into_owned());
                }
            });
        }
        Watcher { child, pieces }
    }
}

pub struct Watcher {
    child: Child,
    pieces: Receiver<String>,
}

impl Watcher {
    /// Waits until this is printed, after whatever was waited for last.
    #[track_caller]
    pub fn wait_for(&self, wanted: &str) {
        let mut printed = String::new();
        while !printed.contains(wanted) {
            let piece = self.pieces.recv_timeout(PATIENCE);
            printed += &piece.unwrap_or_else(|_| panic!("no {wanted:?} in\n{printed}"));
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
