//! Scopes: the top-level names that a file sees, and the local names of one declaration.

use rustc_hash::FxHashMap;

use crate::check::checker::Checker;
use crate::check::index::Symbol;
use crate::check::tree::{VarId, VarKind};
use crate::source::{Diagnostic, FileId, Span};
use crate::syntax::ast::Name;
use crate::types::{RecordId, Shape};

#[derive(Clone, Copy)]
pub struct Global {
    /// Missing if its declaration did not parse.
    pub symbol: Option<Symbol>,
    /// Of the name.
    pub span: Span,
    /// The offset from which it is in scope: after its own line for a `let` or `state`.
    pub from: u32,
}

pub struct Local<'a> {
    pub name: &'a str,
    pub var: VarId,
    pub used: bool,
    /// The one of `Body::below` that it hides.
    hides: Option<usize>,
    /// For a pattern's name: the count of unresolved names when it was bound, and the variant or
    /// param that it may be a misspelling of.
    pub pattern: Option<(usize, crate::types::Type)>,
}

/// The declaration that is being checked.
#[derive(Default)]
pub struct Body<'a> {
    pub file: FileId,
    /// Whether its names may hide top-level ones.
    pub may_hide: bool,
    /// For a field's default or clamp: the record, and the field's position.
    pub field: Option<(RecordId, usize)>,
    /// Whether it is a `fn`, which writes only its own states.
    pub is_function: bool,
    /// Whether `result` names the result.
    pub sees_result: bool,
    /// The longest chain of calls that starts here.
    pub call_depth: usize,
    /// Whether it is a used file's function, which is left out if it reads what is not shared.
    pub is_optional: bool,
    pub reads_unshared: bool,
    pub locals: Vec<Local<'a>>,
    /// In an `on` rule, the locals that its stage declares below it. Its own names may hide these.
    pub below: std::ops::Range<usize>,
    by_name: FxHashMap<&'a str, usize>,
}

impl Body<'_> {
    pub fn new(file: FileId, may_hide: bool) -> Self {
        Self { file, may_hide, ..Self::default() }
    }
}

/// What a name means where it stands.
pub enum Meaning {
    Local(VarId),
    Field(RecordId, usize),
    Global(Symbol),
    /// Its declaration has an error, which is reported.
    Broken,
    Nothing,
}

impl<'a> Checker<'a> {
    /// Runs `work` in a scope of its own.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.body.locals.len();
        let outcome = work(self);
        while self.body.locals.len() > start {
            let Some(local) = self.body.locals.pop() else { break };
            match local.hides {
                Some(hidden) => self.body.by_name.insert(local.name, hidden),
                None => self.body.by_name.remove(local.name),
            };
            // A name that was not understood may have been meant as this one.
            if let Some((unresolved, subject)) = &local.pattern
                && !local.used
                && *unresolved == self.unresolved
            {
                self.report_unused(local.var, subject);
            }
        }
        outcome
    }

    /// Declares a name in the innermost scope. `_` is declared, but cannot be read.
    pub fn declare_local(&mut self, name: &'a Name, kind: VarKind, shape: Shape) -> VarId {
        let var = self.new_var(&name.text, name.span, kind, shape);
        if name.text == "_" {
            return var;
        }
        self.mention(name.span, Symbol::Var(var));
        let namesake = self.body.by_name.get(name.text.as_str()).copied();
        let hides = namesake.filter(|at| self.body.below.contains(at));
        let local = Local { name: &name.text, var, used: false, hides, pattern: None };
        if let Some(at) = namesake.filter(|_| hides.is_none()) {
            let earlier = self.script[self.body.locals[at].var].span;
            self.report_duplicate(name, earlier, kind == VarKind::Matched);
            self.body.locals[at] = local;
            return var;
        }
        if let Some(global) = self.global(&name.text)
            && !self.body.may_hide
            && self.is_declared_by(global, name.span)
        {
            self.report_duplicate(name, global.span, kind == VarKind::Matched);
        }
        self.body.by_name.insert(&name.text, self.body.locals.len());
        self.body.locals.push(local);
        var
    }

    pub fn report_duplicate(&mut self, name: &Name, earlier: Span, in_pattern: bool) {
        let text = &name.text;
        let help = if in_pattern {
            format!(
                "a name in a pattern binds; to compare with `{text}`, write `other if other == {text}`"
            )
        } else {
            "give one of the two another name".into()
        };
        // It is no longer clear which of the two a later use means.
        self.unresolved += 1;
        self.report(
            Diagnostic::error("duplicate-name", format!("`{text}` is already declared"))
                .label(name.span, "declared again here")
                .label(earlier, "first declared here")
                .help(help),
        );
    }

    /// Whether the text at hand can use the name declared here. A base sees what overrides its own
    /// names, and nothing else of a variant's.
    pub fn sees(&self, name: Span) -> bool {
        let sees = |file| self.loaded.sees(self.body.file, file);
        sees(self.assembly.original(name).file) || self.callees.importers(name).any(sees)
    }

    pub fn global(&self, name: &str) -> Option<Global> {
        self.globals.get(name).copied().filter(|global| self.sees(global.span))
    }

    pub fn is_local(&self, name: &str) -> bool {
        self.body.by_name.contains_key(name)
    }

    /// Looks a name up from the innermost scope outwards. A local name counts as used from then on.
    pub fn resolve(&mut self, name: &'a str) -> Meaning {
        if let Some(&at) = self.body.by_name.get(name) {
            self.body.locals[at].used = true;
            return Meaning::Local(self.body.locals[at].var);
        }
        if let Some((record, position)) = self.body.field
            && let Some(&field) = self.fields.get(&(record, name))
            && field < position
        {
            return Meaning::Field(record, field);
        }
        match self.global(name) {
            Some(Global { symbol: Some(symbol), .. }) => Meaning::Global(symbol),
            Some(_) => Meaning::Broken,
            None => Meaning::Nothing,
        }
    }
}
