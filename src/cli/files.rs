//! Reads, finds and writes files, and says in plain words why it could not.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tempfile::{NamedTempFile, PersistError};

use super::failure::Failure;
use super::{signals, watch};
use crate::text::{closest, reason};

/// A file that is read whole must fit in memory beside the run; `batch` streams larger ones.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// Far above what the checker takes, so that its own limit speaks first for any real script.
const MAX_SCRIPT_BYTES: u64 = 64 << 20;

/// Folders of built or fetched files, which hold none of the user's scripts.
const SKIPPED_FOLDERS: [&str; 2] = ["target", "node_modules"];

/// A path as messages show it.
pub fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".into() } else { path.to_string_lossy().into_owned() }
}

/// A path as a command takes it, where a dash would start a flag.
pub fn argument(path: &Path) -> String {
    let word = path.to_string_lossy();
    if word.starts_with('-') && !is_stdin(path) { format!("./{word}") } else { word.into() }
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn cannot_read(path: &Path, error: &io::Error) -> Failure {
    let message = format!("cannot read {}: {}", name(path), reason(error));
    let failure = Failure::usage("cannot-read", message);
    match (error.kind() == io::ErrorKind::NotFound).then(|| similar_file(path)).flatten() {
        Some(meant) => failure.help(format!("did you mean {}?", meant.display())),
        None => failure,
    }
}

fn similar_file(path: &Path) -> Option<PathBuf> {
    let with_extension = path.with_extension("rules");
    let in_library = Path::new("rules").join(&with_extension);
    [with_extension, in_library].into_iter().find(|meant| meant.is_file()).or_else(|| {
        let entries = fs::read_dir(folder_of(path)).ok()?.flatten();
        let names: Vec<String> = entries.flat_map(|it| it.file_name().into_string()).collect();
        let meant = closest(path.file_name()?.to_str()?, names.iter().map(String::as_str))?;
        Some(path.with_file_name(meant))
    })
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file's bytes; `-` is standard input.
pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    read_up_to(path, MAX_FILE_BYTES)
}

fn read_up_to(path: &Path, limit: u64) -> Result<Vec<u8>, Failure> {
    // Standard input comes once, and `--watch` asks again.
    static STDIN: OnceLock<Result<Vec<u8>, Failure>> = OnceLock::new();
    let all = |source: &mut dyn Read| {
        let mut bytes = Vec::new();
        source.take(limit + 1).read_to_end(&mut bytes).map_err(|why| cannot_read(path, &why))?;
        if bytes.len() as u64 > limit {
            let message = format!("{} is larger than {} MiB", name(path), limit >> 20);
            return Err(Failure::usage("file-too-large", message));
        }
        Ok(bytes)
    };
    if is_stdin(path) {
        return STDIN.get_or_init(|| all(&mut io::stdin())).clone();
    }
    watch::depend_on(path);
    all(&mut fs::File::open(path).map_err(|why| cannot_read(path, &why))?)
}

/// A file's text, without a BOM.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    let text = decode(path, read(path)?)?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

/// A script's text as it was saved, a UTF-8 BOM included.
pub fn read_script(path: &Path) -> Result<String, Failure> {
    decode(path, read_up_to(path, MAX_SCRIPT_BYTES)?)
}

/// UTF-8, or UTF-16 that announces itself. Nothing is guessed.
fn decode(path: &Path, bytes: Vec<u8>) -> Result<String, Failure> {
    let not_text = |place: String| {
        Failure::usage("not-utf8", format!("{} is not UTF-8 text{place}", name(path)))
            .help("save it again with the encoding UTF-8")
    };
    match encoding_rs::Encoding::for_bom(&bytes) {
        Some((encoding, mark)) if encoding != encoding_rs::UTF_8 => encoding
            .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
            .map(String::from)
            .ok_or_else(|| not_text(String::new())),
        _ => String::from_utf8(bytes).map_err(|error| {
            let good = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = good.iter().filter(|byte| **byte == b'\n').count() + 1;
            not_text(format!(", from line {line}"))
        }),
    }
}

/// The files named, and every `.rules` file under the folders named, each once.
pub fn find_scripts(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let mut found = Vec::new();
    for path in paths {
        if !path.is_dir() {
            found.push(path.clone());
            continue;
        }
        let before = found.len();
        search(path, &mut found)?;
        if found.len() == before {
            let message = format!("there is no .rules file in {}", name(path));
            return Err(
                Failure::usage("no-scripts", message).help("`houserules new NAME` writes one")
            );
        }
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|path| seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.clone())));
    Ok(found)
}

fn search(folder: &Path, found: &mut Vec<PathBuf>) -> Result<(), Failure> {
    watch::depend_on(folder);
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|why| cannot_read(folder, &why))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let (path, name) = (entry.path(), entry.file_name());
        if name.as_encoded_bytes().starts_with(b".") {
            continue;
        }
        // A link to a folder is not followed, since it may lead round in a circle.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if !SKIPPED_FOLDERS.iter().any(|skipped| name == *skipped) {
                search(&path, found)?;
            }
        } else if extension(&path) == "rules" && path.is_file() {
            found.push(path.strip_prefix(".").map(Path::to_owned).unwrap_or(path));
        }
    }
    Ok(())
}

/// In lower case, and empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    let why = match error.kind() {
        io::ErrorKind::NotFound => format!("there is no folder {}", folder_of(path).display()),
        kind => reason(&kind.into()),
    };
    Failure::usage("cannot-write", format!("cannot write {}: {why}", path.display()))
}

/// Replaces a file all at once, so that a crash or a full disk leaves the old one whole.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Failure> {
    replace(path, contents.as_ref()).map_err(|why| cannot_write(path, &why))
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if let Some(old) = &old {
        if !old.is_file() {
            // A pipe or a device is there to be written to, not replaced.
            return fs::write(path, contents);
        }
        if old.permissions().readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
    }
    // Writing through a link keeps the link.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let permissions = old.map(|old| old.permissions());
    through_draft(&target, contents, permissions, |draft| draft.persist(&target))
}

/// Writes a file that is not there yet: all of it, or nothing.
pub fn create(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    if path.symlink_metadata().is_ok() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    through_draft(path, contents.as_ref(), None, |draft| draft.persist_noclobber(path))
}

/// Writes a draft beside `target`, and has it moved there. No draft is left behind.
fn through_draft(
    target: &Path,
    contents: &[u8],
    permissions: Option<fs::Permissions>,
    persist: impl FnOnce(NamedTempFile) -> Result<fs::File, PersistError>,
) -> io::Result<()> {
    signals::uninterrupted(|| {
        let mut draft = tempfile::Builder::new()
            .make_in(folder_of(target), |draft| fs::File::create_new(draft))?;
        if let Some(permissions) = permissions {
            draft.as_file().set_permissions(permissions)?;
        }
        draft.write_all(contents)?;
        draft.as_file().sync_all()?;
        persist(draft).map(drop).map_err(|failed| failed.error)
    })
}
