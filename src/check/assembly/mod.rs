//! Puts a script together from its files: each variant's changes are made to its base's syntax.
//!
//! Every span stays in the file where its text is, so later stages need not know of variants.

mod extend;
mod outline;
mod refusals;

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::load::Loaded;
use crate::source::{Diagnostic, FileId, Span};
use crate::syntax::ast::{Decl, DeclKind, Name};

/// A file, or a base and the variants on top of it.
pub struct Part<'a> {
    /// The base first.
    pub files: Vec<FileId>,
    pub decls: Cow<'a, [Decl]>,
}

#[derive(Default)]
pub struct Assembly<'a> {
    pub file: FileId,
    /// For a script that another calls, the first name that it is given.
    pub alias: Option<String>,
    /// Each after those that it uses, so the script's own is last.
    pub parts: Vec<Part<'a>>,
    /// For a name after `override`, `before`, `after` or `without`: where it was first declared.
    pub originals: FxHashMap<Span, Span>,
    /// The names of new `let`s that run before a rule that is written above them.
    pub hoisted: Vec<Span>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Assembly<'a> {
    /// A script and all that it calls, each after those that it calls.
    pub fn all(loaded: &'a Loaded, script: FileId) -> Vec<Self> {
        let (mut scripts, mut aliases) = (Vec::new(), FxHashMap::default());
        for &file in loaded.order.iter().rev() {
            if file == script || aliases.contains_key(&file) {
                let assembly = Self { alias: aliases.remove(&file), ..Self::of(loaded, file) };
                for (callee, name) in assembly.calls(loaded) {
                    aliases.entry(callee).or_insert_with(|| name.text.clone());
                }
                scripts.push(assembly);
            }
        }
        scripts.reverse();
        scripts
    }

    /// Those of the files that it uses too.
    pub fn decls(&self) -> impl Iterator<Item = &Decl> {
        self.parts.iter().flat_map(|part| part.decls.iter())
    }

    /// Each script that it calls, and by what name.
    pub fn calls(&self, loaded: &Loaded) -> impl Iterator<Item = (FileId, &Name)> {
        self.decls().filter_map(|decl| match &decl.kind {
            DeclKind::UseAs(path, name) => Some((loaded.target(path)?, name)),
            _ => None,
        })
    }

    fn of(loaded: &'a Loaded, script: FileId) -> Self {
        let mut assembly = Self { file: script, ..Self::default() };
        for &file in loaded.order.iter().filter(|&&file| loaded.sees(script, file)) {
            let part = assembly.part(loaded, file);
            assembly.parts.push(part);
        }
        assembly
    }

    fn part(&mut self, loaded: &'a Loaded, file: FileId) -> Part<'a> {
        let module = &loaded[file];
        let decls = &module.syntax.decls;
        let mut paths = decls.iter().filter(|decl| match &decl.kind {
            DeclKind::Broken(broken) => broken.keyword == Some("extends"),
            kind => matches!(kind, DeclKind::Extends(_)),
        });
        let Some(extends) = paths.next() else {
            self.diagnostics.extend(decls.iter().filter_map(refusals::without_base));
            return Part { files: vec![file], decls: Cow::Borrowed(decls) };
        };
        self.diagnostics.extend(paths.map(|second| refusals::second_base(second, extends)));
        let base = module.base.and_then(|base| self.take(loaded, base, extends.span));
        extend::apply(self, loaded, base, file)
    }

    /// Takes out the part that ends in `base`, for a variant to change.
    fn take(&mut self, loaded: &Loaded, base: FileId, extends: Span) -> Option<Part<'a>> {
        let at = self.parts.iter().position(|part| part.files.contains(&base))?;
        match self.parts[at].files.last() {
            Some(&rival) if rival != base => {
                let name = &loaded.sources.file(rival).name;
                self.diagnostics.push(refusals::rival_variant(extends, name));
                None
            }
            _ => Some(self.parts.remove(at)),
        }
    }

    /// What runs: the script's declarations, and not those of the files that it only uses.
    pub fn own(&self) -> &Part<'a> {
        self.parts.last().expect("a script sees its own file")
    }

    /// The name that this one overrides or refers to, or else itself.
    pub fn original(&self, name: Span) -> Span {
        self.originals.get(&name).copied().unwrap_or(name)
    }
}
