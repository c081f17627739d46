//! The open documents, each with its latest check, and the files that they use.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use houserules::DataFile;
use houserules::editor::{self, Checked, Reparser, SourceFile, Sources, Span, read_files};
use houserules::scripts::Loader;
use lsp_types::{DidChangeTextDocumentParams, Location, TextDocumentItem, Uri};

use super::test_lines::{Report, TestLine};
use super::{positions, uris};
use crate::cli::files;
use crate::cli::loader::read_data;

/// A search for the scripts that may use a file stops here, so that a home folder is no trap.
const MAX_FOLDER_ENTRIES: usize = 50_000;

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    /// Named by its real path, or by its URI if it has none.
    pub file: Arc<SourceFile>,
    /// Missing until its tests have run.
    pub tests: Option<Vec<TestLine>>,
    /// Set once the text, or a file that it uses, has changed. It stops a run of the tests.
    pub outdated: Arc<AtomicBool>,
    pub tests_submitted: Cell<bool>,
    /// Handed on from each version to the next.
    pub parser: RefCell<Reparser>,
    checked: OnceCell<Checked>,
    is_published: bool,
}

/// Finds used files, and prefers what the editor holds to what is saved.
#[derive(Clone, Default)]
pub struct Overlay(pub HashMap<String, Arc<SourceFile>>);

#[derive(Default)]
pub struct Workspace {
    pub roots: Vec<PathBuf>,
    pub overlay: Overlay,
    /// The check before the last edit. Freeing it takes long enough to wait until the editor has its answer.
    pub replaced: Option<Checked>,
    /// By URI.
    documents: BTreeMap<String, Document>,
}

/// One name for a file, however it was reached, and also before it is first saved.
fn name_of(path: &Path) -> String {
    let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(unsaved).as_deref().unwrap_or(path).display().to_string()
}

impl Overlay {
    fn holds(&self, document: &Document) -> bool {
        self.0.get(&document.file.name).is_some_and(|file| Arc::ptr_eq(file, &document.file))
    }

    pub fn read(&self, name: &str) -> Result<String, String> {
        if let Some(file) = self.0.get(name) {
            return Ok(file.text.clone());
        }
        let path = Path::new(name);
        check_ordinary(path)?;
        files::read_script(path).map_err(|failure| failure.message().to_owned())
    }

    pub fn check(&self, name: &str) -> Option<Checked> {
        Some(editor::check(name, &self.read(name).ok()?, self, &[]))
    }
}

impl Loader for Overlay {
    fn load(&self, from: &str, path: &str) -> Result<(String, String), String> {
        let name = beside(from, path)?;
        self.read(&name).map(|text| (name, text))
    }

    fn load_data(&self, from: &str, path: &str) -> Result<DataFile, String> {
        let name = beside(from, path)?;
        check_ordinary(Path::new(&name))?;
        read_data(name)
    }
}

fn beside(from: &str, path: &str) -> Result<String, String> {
    if !Path::new(from).is_absolute() {
        return Err("save this script first, so that it has a folder".into());
    }
    Ok(name_of(&Path::new(from).with_file_name("").join(path)))
}

/// A pipe or a device might never end.
fn check_ordinary(path: &Path) -> Result<(), String> {
    let about = path.metadata().map_err(|why| crate::text::reason(&why))?;
    if about.is_file() { Ok(()) } else { Err("it is not an ordinary file".into()) }
}

impl Document {
    fn new(uri: Uri, version: i32, file: Arc<SourceFile>, parser: Reparser) -> Self {
        Self {
            uri,
            version,
            file,
            tests: None,
            outdated: Arc::default(),
            tests_submitted: Cell::new(false),
            parser: RefCell::new(parser),
            checked: OnceCell::new(),
            is_published: false,
        }
    }

    pub fn checked(&self, workspace: &Workspace) -> &Checked {
        self.checked.get_or_init(|| {
            let checked = editor::check_again(
                &mut self.parser.borrow_mut(),
                &self.file.name,
                &self.file.text,
                &workspace.overlay,
            );
            read_files(checked, &workspace.overlay, Default::default())
        })
    }

    pub fn awaits_tests(&self, workspace: &Workspace) -> bool {
        self.tests.is_none()
            && self
                .checked(workspace)
                .script
                .as_ref()
                .is_some_and(|script| !script.tests.is_empty())
    }

    /// Whether its check read a file of this name, or failed to read some file.
    fn may_use(&self, is_meant: impl Fn(&str) -> bool) -> bool {
        self.checked.get().is_some_and(|checked| {
            checked.sources.files().skip(1).any(|(_, file)| is_meant(&file.name))
                || checked
                    .diagnostics
                    .iter()
                    .any(|error| matches!(error.code, "unreadable-use" | "unreadable-file"))
                || checked
                    .tree()
                    .is_some_and(|script| script.tests.iter().any(|it| !it.files.is_empty()))
        })
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        self.outdated.store(true, Ordering::Relaxed);
    }
}

impl Workspace {
    pub fn document(&self, uri: &Uri) -> Option<&Document> {
        self.documents.get(uri.as_str())
    }

    pub fn open(&mut self, item: TextDocumentItem) {
        let name = uris::path_of(item.uri.as_str())
            .map_or_else(|| item.uri.to_string(), |path| name_of(&path));
        self.store(item.uri, item.version, SourceFile::new(name, item.text));
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let Some(document) = self.document(&params.text_document.uri) else { return };
        let mut changed: Option<SourceFile> = None;
        for change in params.content_changes {
            let file = changed.as_ref().unwrap_or(&document.file);
            let text = match change.range {
                Some(range) => {
                    let [start, end] =
                        [range.start, range.end].map(|end| positions::offset(file, end));
                    [&file.text[..start.min(end)], &change.text, &file.text[start.max(end)..]]
                        .concat()
                }
                None => change.text,
            };
            changed = Some(SourceFile::new(file.name.clone(), text));
        }
        if let Some(file) = changed {
            self.store(params.text_document.uri, params.text_document.version, file);
        }
    }

    fn store(&mut self, uri: Uri, version: i32, file: SourceFile) {
        let file = Arc::new(file);
        self.overlay.0.insert(file.name.clone(), file.clone());
        let mut parser = Reparser::default();
        if let Some(earlier) = self.documents.get_mut(uri.as_str()) {
            (parser, self.replaced) = (earlier.parser.take(), earlier.checked.take());
        }
        self.documents.insert(uri.to_string(), Document::new(uri, version, file.clone(), parser));
        self.forget_checks(|used| used == file.name);
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(closed) = self.documents.remove(uri.as_str()) else { return };
        let name = &closed.file.name;
        if self.overlay.holds(&closed) {
            match self.documents.values().find(|twin| twin.file.name == *name) {
                Some(twin) => self.overlay.0.insert(name.clone(), twin.file.clone()),
                None => self.overlay.0.remove(name),
            };
            self.forget_checks(|used| used == name);
        }
    }

    /// Through a link, one file can be open as two documents with different texts. The one that was
    /// last edited or asked about stands for the file.
    pub fn focus(&mut self, uri: &str) {
        let Some(file) = self.documents.get(uri).map(|it| it.file.clone()) else { return };
        let before = self.overlay.0.insert(file.name.clone(), file.clone());
        if before.is_none_or(|before| !Arc::ptr_eq(&before, &file) && before.text != file.text) {
            self.forget_checks(|used| used == file.name);
        }
    }

    pub fn read_used_files_again(&mut self) {
        self.forget_checks(|_| true);
    }

    fn forget_checks(&mut self, has_changed: impl Fn(&str) -> bool) {
        for document in
            self.documents.values_mut().filter(|document| document.may_use(&has_changed))
        {
            *document = Document::new(
                document.uri.clone(),
                document.version,
                document.file.clone(),
                document.parser.take(),
            );
        }
    }

    pub fn take_report(&mut self, report: Report) {
        let is_for = |document: &&mut Document| Arc::ptr_eq(&document.outdated, &report.outdated);
        if let Some(document) = self.documents.values_mut().find(is_for) {
            document.is_published &= report.lines.iter().all(|line| line.problem.is_none());
            document.tests = Some(report.lines);
        }
    }

    /// The documents whose diagnostics the editor does not have.
    pub fn take_unpublished(&mut self) -> Vec<Uri> {
        let documents = self.documents.values_mut();
        documents
            .filter_map(|document| {
                (!std::mem::replace(&mut document.is_published, true)).then(|| document.uri.clone())
            })
            .collect()
    }

    /// What the editor calls the file. Its folders may be links, which a file's name is free of.
    pub fn uri_of(&self, name: &str) -> Option<Uri> {
        let is_it =
            |document: &&Document| document.file.name == name && self.overlay.holds(document);
        if let Some(open) = self.documents.values().find(is_it) {
            return Some(open.uri.clone());
        }
        let in_root = self.roots.iter().find_map(|root| {
            Some(root.join(Path::new(name).strip_prefix(root.canonicalize().ok()?).ok()?))
        });
        uris::uri_of(in_root.as_deref().and_then(Path::to_str).unwrap_or(name))
    }

    pub fn location(&self, sources: &Sources, span: Span) -> Option<Location> {
        let (_, file) = sources.files().nth(span.file.0 as usize)?;
        Some(Location::new(self.uri_of(&file.name)?, positions::range(file, span)))
    }

    /// The names of the open scripts, of those under the editor's folders, and of those near `name`.
    pub fn scripts_around(&self, name: &str) -> Vec<String> {
        let mut names: Vec<String> = self.overlay.0.keys().cloned().collect();
        let own_folder = Path::new(name).parent().filter(|folder| folder.is_absolute());
        let mut folders: Vec<PathBuf> =
            self.roots.iter().cloned().chain(own_folder.map(Path::to_owned)).collect();
        let mut budget = MAX_FOLDER_ENTRIES;
        while let Some(folder) = folders.pop() {
            for entry in std::fs::read_dir(folder).into_iter().flatten().flatten().take(budget) {
                budget -= 1;
                let (path, own_name) =
                    (entry.path(), entry.file_name().to_string_lossy().into_owned());
                if own_name.starts_with('.')
                    || ["node_modules", "target"].contains(&own_name.as_str())
                {
                    continue;
                }
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(path);
                } else if files::extension(&path) == "rules" {
                    names.push(name_of(&path));
                }
            }
        }
        names.sort();
        names.dedup();
        names
    }
}
