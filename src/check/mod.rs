//! From the syntax tree to the typed tree: names, types, places, effects, order and table gaps.

mod assembly;
pub mod builtins;
mod checker;
mod constant;
mod declarations;
mod expressions;
pub mod flow;
mod index;
mod load;
mod names;
pub mod tree;

pub use index::{Index, Occurrence, Symbol};
pub use load::{Loader, NoFiles};

use rustc_hash::FxHashSet;

use crate::source::{Diagnostic, Sources};
use crate::syntax::{Reparser, ast};
use crate::types::Value;
use assembly::Assembly;
use checker::{Checker, MAIN};
use load::Loaded;
use tree::Script;

#[derive(Debug)]
pub struct Checked {
    pub sources: Sources,
    /// Errors and warnings, in the order of their places.
    pub diagnostics: Vec<Diagnostic>,
    /// Missing if there is any error.
    pub script: Option<Script>,
    pub index: Index,
    /// The script itself as it was written.
    pub syntax: ast::File,
    draft: Option<Script>,
}

impl Checked {
    /// Adds what was found after the check. An error leaves only a draft of the script.
    pub fn report(&mut self, found: impl IntoIterator<Item = Diagnostic>) {
        self.diagnostics.extend(found);
        if self.diagnostics.iter().any(Diagnostic::is_error) && self.script.is_some() {
            self.draft = self.script.take();
        }
    }

    /// The script, or as much of it as could be understood. Only an editor should want that.
    pub fn tree(&self) -> Option<&Script> {
        self.script.as_ref().or(self.draft.as_ref())
    }
}

/// Checks a script and the files that it uses. Each override is a value of its param's type.
pub fn check(
    name: &str,
    text: &str,
    loader: &dyn Loader,
    overrides: &[(String, Value)],
) -> Checked {
    check_with(name, text, loader, Overrides { params: overrides, ..Overrides::default() })
}

/// What the caller puts in place of what a script says.
#[derive(Clone, Copy, Default)]
pub struct Overrides<'a> {
    /// By name.
    pub params: &'a [(String, Value)],
    /// What the files of params hold, by position in `Script::params`.
    pub files: &'a [(usize, Value)],
    /// An expression over `result`, which becomes the result.
    pub measure: Option<&'a str>,
}

pub fn check_with(name: &str, text: &str, loader: &dyn Loader, overrides: Overrides) -> Checked {
    let mut loaded = Loaded::new(name, text, loader);
    overrides.measure.inspect(|measure| loaded.add_measure(measure));
    run(loaded, overrides, None)
}

/// Like `check`, for an editor that keeps a `Reparser` for each script and checks after each edit.
pub fn check_again(parser: &mut Reparser, name: &str, text: &str, loader: &dyn Loader) -> Checked {
    run(
        Loaded::with_parser(name, text, loader, |file, text| parser.parse(file, text)),
        Overrides::default(),
        None,
    )
}

/// Checks a script that has an unknown name at this offset, and lists in the index's `candidates`
/// what could stand there.
pub fn check_at(
    parser: &mut Reparser,
    name: &str,
    text: &str,
    loader: &dyn Loader,
    cursor: usize,
) -> Checked {
    let loaded = Loaded::with_parser(name, text, loader, |file, text| parser.parse(file, text));
    run(loaded, Overrides::default(), u32::try_from(cursor).ok())
}

fn run(loaded: Loaded, overrides: Overrides, cursor: Option<u32>) -> Checked {
    let scripts = Assembly::all(&loaded, MAIN);
    let mut findings =
        Checker::new(&loaded, &scripts, overrides, cursor).run(&FxHashSet::default());
    // A used file's functions that need its inputs or state are left out. Only checking tells which.
    if !findings.unusable.is_empty() && !findings.diagnostics.iter().any(Diagnostic::is_error) {
        findings = Checker::new(&loaded, &scripts, overrides, cursor).run(&findings.unusable);
    }
    let mut bases = scripts.last().map(|script| script.own().files.clone()).unwrap_or_default();
    bases.pop();
    findings.diagnostics.extend(scripts.into_iter().flat_map(|script| script.diagnostics));
    let (mut script, mut index) = (findings.script, findings.index);
    let Loaded { sources, mut diagnostics, links, modules, .. } = loaded;
    let syntax = modules.into_iter().next().map(|module| module.syntax).unwrap_or_default();
    index.links = links;
    let parsed = diagnostics.len();
    diagnostics.extend(findings.diagnostics);
    if findings.is_finite {
        flow::analyse(&mut script, &sources, &mut diagnostics);
    }
    findings.settled.put_back(&mut script);
    for found in &mut diagnostics[parsed..] {
        if found.is_error() && found.span().is_some_and(|span| bases.contains(&span.file)) {
            let variant = &sources.file(MAIN).name;
            found.notes.push(format!("this file is read here with the changes of `{variant}`"));
        }
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span().map(|span| (span.file, span.start)));
    // A file that is part of several scripts is checked with each.
    let mut seen = FxHashSet::default();
    diagnostics.retain(|it| {
        seen.insert((
            it.code,
            it.message.clone(),
            Vec::from_iter(it.labels.iter().map(|it| it.span)),
        ))
    });
    let failed = diagnostics.iter().any(Diagnostic::is_error);
    let (script, draft) = if failed { (None, Some(script)) } else { (Some(script), None) };
    Checked { sources, diagnostics, script, index, syntax, draft }
}
