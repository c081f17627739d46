//! Reads and parses a script and the files that it uses.

use rustc_hash::FxHashMap;

use crate::source::{DataFile, Diagnostic, FileId, Sources};
use crate::syntax::{self, ast};

/// A loader that gives one file many names could otherwise be asked for ever.
const MAX_FILES: usize = 256;

/// How the host finds the files that a script uses.
pub trait Loader {
    /// Finds `path` as the file named `from` writes it. Gives the file's name, which is the same
    /// however it was reached, and its text; or else why it cannot be read.
    fn load(&self, from: &str, path: &str) -> Result<(String, String), String>;

    /// The same for a file of data. A host that can open a workbook does so here.
    fn load_data(&self, from: &str, path: &str) -> Result<DataFile, String> {
        self.load(from, path).map(|(name, text)| DataFile::of_text(name, text))
    }
}

/// A loader for a host that has no files.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoFiles;

impl Loader for NoFiles {
    fn load(&self, _from: &str, _path: &str) -> Result<(String, String), String> {
        Err("no other files are available here".into())
    }
}

pub struct Module {
    pub syntax: ast::File,
    /// By file: whether this one uses or extends it, directly or not. A file sees itself.
    sees: Vec<bool>,
    /// The file that it extends, if that could be read.
    pub base: Option<FileId>,
    finished: bool,
}

/// How one file names another.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    Use,
    /// With `as`, which lets it see none of the file's names.
    Call,
    Extends,
}

impl Link {
    fn of(decl: &ast::Decl) -> Self {
        match decl.kind {
            ast::DeclKind::Extends(_) => Self::Extends,
            ast::DeclKind::UseAs(..) | ast::DeclKind::Override(_) => Self::Call,
            _ => Self::Use,
        }
    }
}

#[derive(Default)]
pub struct Loaded {
    pub sources: Sources,
    /// By `FileId`.
    pub modules: Vec<Module>,
    /// Each file after those that it uses.
    pub order: Vec<FileId>,
    /// The path of each `use` and `extends`, and the file that it names.
    pub links: Vec<(crate::source::Span, FileId)>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether some file could not be read, so that any unknown name may be one of its own.
    pub incomplete: bool,
    /// The text of the measure, if there is one. It is a `result` line, in a file of its own.
    pub measure: Option<FileId>,
    by_name: FxHashMap<String, FileId>,
}

impl std::ops::Index<FileId> for Loaded {
    type Output = Module;

    fn index(&self, file: FileId) -> &Module {
        &self.modules[file.0 as usize]
    }
}

impl Loaded {
    /// The file that a path names, if it could be read.
    pub fn target(&self, path: &ast::PlainText) -> Option<FileId> {
        self.links.iter().find(|(span, _)| *span == path.span).map(|&(_, file)| file)
    }

    /// Whether the text of `file` can name what `other` declares.
    pub fn sees(&self, file: FileId, other: FileId) -> bool {
        self[file].sees[other.0 as usize]
    }

    pub fn new(name: &str, text: &str, loader: &dyn Loader) -> Self {
        Self::with_parser(name, text, loader, syntax::parse)
    }

    /// `parse` reads the script itself, but not the files that it uses.
    pub fn with_parser(
        name: &str,
        text: &str,
        loader: &dyn Loader,
        parse: impl FnOnce(FileId, &str) -> (ast::File, Vec<Diagnostic>),
    ) -> Self {
        let mut loaded = Self::default();
        loaded.add(name.into(), text.into(), loader, parse);
        loaded
    }

    /// Adds an expression that sees all that the script does.
    pub fn add_measure(&mut self, text: &str) {
        let file = FileId(self.modules.len() as u32);
        let (shown, syntax, diagnostics) = syntax::parse_as_result(file, text);
        self.sources.add("the expression", shown);
        self.diagnostics.extend(diagnostics);
        let sees = self.modules[0].sees.clone();
        self.modules.push(Module { syntax, sees, base: None, finished: true });
        self.measure = Some(file);
    }

    fn add(
        &mut self,
        name: String,
        text: String,
        loader: &dyn Loader,
        parse: impl FnOnce(FileId, &str) -> (ast::File, Vec<Diagnostic>),
    ) -> FileId {
        let file = self.sources.add(name.clone(), text);
        let (syntax, diagnostics) = parse(file, &self.sources.file(file).text);
        self.diagnostics.extend(diagnostics);
        self.by_name.insert(name.clone(), file);
        let paths = syntax.decls.iter().filter_map(|it| Some((Link::of(it), it.path()?.clone())));
        let mut paths: Vec<(Link, ast::PlainText)> = paths.collect();
        // A second base is an error, and is not read.
        let mut bases = 0..;
        paths.retain(|(link, _)| *link != Link::Extends || bases.next() == Some(0));
        self.modules.push(Module { syntax, sees: Vec::new(), base: None, finished: false });

        let mut sees = vec![false; MAX_FILES];
        sees[file.0 as usize] = true;
        for (link, path) in &paths {
            match self.follow(&name, *link, path, loader) {
                Ok(used) if *link == Link::Call => self.links.push((path.span, used)),
                Ok(used) => {
                    if *link == Link::Extends {
                        self.modules[file.0 as usize].base = Some(used);
                    }
                    self.links.push((path.span, used));
                    let theirs = &self.modules[used.0 as usize].sees;
                    sees.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours |= theirs);
                }
                Err(diagnostic) => {
                    self.incomplete = true;
                    self.diagnostics.push(*diagnostic);
                }
            }
        }
        let module = &mut self.modules[file.0 as usize];
        (module.sees, module.finished) = (sees, true);
        self.order.push(file);
        file
    }

    fn follow(
        &mut self,
        from: &str,
        link: Link,
        path: &ast::PlainText,
        loader: &dyn Loader,
    ) -> Result<FileId, Box<Diagnostic>> {
        let (keyword, verb, verbs, cure) = match link {
            Link::Extends => (
                "extends",
                "extend",
                "extends",
                "make one of these files the base, which extends none",
            ),
            Link::Use | Link::Call => {
                ("use", "use", "uses", "move what the files share into a file that uses neither")
            }
        };
        let (name, text) = loader.load(from, &path.text).map_err(|reason| {
            Diagnostic::error("unreadable-use", format!("cannot {verb} `{}`: {reason}", path.text))
                .label(path.span, "this file")
                .help(format!("a path is relative to the file that holds the `{keyword}`"))
        })?;
        let problem = match self.by_name.get(&name) {
            Some(&known) if self.modules[known.0 as usize].finished => return Ok(known),
            Some(_) => Diagnostic::error("circular-use", format!("`{}` {verbs} itself", path.text))
                .label(path.span, "this closes the circle")
                .help(cure),
            None if self.modules.len() < MAX_FILES => {
                let parsed = syntax::parse(FileId(self.modules.len() as u32), &text);
                if may_be_script(&name) || !parsed.1.iter().any(Diagnostic::is_error) {
                    return Ok(self.add(name, text, loader, |_, _| parsed));
                }
                Diagnostic::error("not-a-script", format!("`{}` is not a script", path.text))
                    .label(path.span, format!("`{keyword}` takes only a `.rules` file"))
                    .help(format!("to read data, write `param rows: [Row] from \"{0}\"`; or declare an `input` and give the file to the command, as in `houserules run SCRIPT '@{0}'`", path.text))
            }
            None => Diagnostic::error(
                "too-many-files",
                format!("a script may be made of {MAX_FILES} files at most"),
            )
            .label(path.span, "this is one more")
            .help("put some of the files together"),
        };
        Err(Box::new(problem))
    }
}

/// Whether the syntax errors of a file with this name are worth showing.
fn may_be_script(name: &str) -> bool {
    let extension = std::path::Path::new(name).extension();
    extension.is_none_or(|extension| extension.eq_ignore_ascii_case("rules"))
}
