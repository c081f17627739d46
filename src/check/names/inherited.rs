//! The names that pass between a variant and its base.

use rustc_hash::FxHashMap;

use super::scope::Global;
use crate::check::checker::Checker;
use crate::check::index::Symbol;
use crate::check::tree::{Expr, ExprKind, Node, Step, VarKind};
use crate::source::{Diagnostic, FileId, Span};
use crate::syntax::ast::{Anchor, DeclKind, Name};
use crate::types::Type;

impl Checker<'_> {
    /// Checks a step or rule that is written in `file`, which may not be its stage's.
    pub fn written_in<T>(&mut self, file: FileId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.body.file, file);
        if file != outer {
            self.check_stage_names();
        }
        let outcome = work(self);
        self.body.file = outer;
        outcome
    }

    /// A name that the base's stage binds would hide the variant's own from the rules put there.
    fn check_stage_names(&mut self) {
        for at in 0..self.body.locals.len() {
            let local = &self.body.locals[at];
            let (name, bound) = (local.name, self.script[local.var].span);
            let Some(global) = self.global(name).filter(|it| it.symbol.is_some()) else { continue };
            if !self.loaded.sees(bound.file, self.assembly.original(global.span).file) {
                self.report(
                    Diagnostic::error("name-in-base", format!("the base already has `{name}`"))
                        .label(global.span, "declared again here")
                        .label(bound, "the base's stage binds it here")
                        .help("choose another name"),
                );
            }
        }
    }

    /// Whether a name that a variant cannot see is one that the base's steps bind.
    pub fn is_in_stage_of_base(&self, name: &Name) -> bool {
        let steps =
            self.assembly.own().decls.iter().filter(|decl| matches!(decl.kind, DeclKind::Step(_)));
        let mut stages =
            steps.filter(|decl| decl.name().is_none() && decl.span.file != name.span.file);
        let namesakes = Vec::from_iter(self.script.vars.iter().filter(|var| var.name == name.text));
        self.loaded[name.span.file].base.is_some()
            && stages.any(|stage| {
                namesakes.iter().any(|it| {
                    it.span.file == stage.span.file && stage.span.to(it.span) == stage.span
                })
            })
    }

    /// Whether a top-level name has been declared by the time that the text at `here` runs.
    pub fn is_declared_by(&self, global: Global, here: Span) -> bool {
        let original = self.assembly.original(global.span);
        if global.from == 0 || (original == global.span && original.file == here.file) {
            return global.from <= here.start;
        }
        if original.file == here.file {
            return original.end <= here.start;
        }
        self.script.steps.iter().any(|step| match step {
            Step::Let(var, _) => global.symbol == Some(Symbol::Var(*var)),
            Step::State(state) => global.symbol == Some(Symbol::Var(state.var)),
            _ => false,
        })
    }

    /// Warns of a new `let` that looks as if it saw what the rules above it have done.
    pub fn check_hoisted(&mut self, name: &Name, step: &Step) {
        if !self.assembly.hoisted.contains(&name.span) {
            return;
        }
        let is_state = |expr: &Expr| match &expr.kind {
            ExprKind::Var(var) => self.script[*var].kind == VarKind::State,
            ExprKind::Field(record, at) => {
                matches!(record.ty, Type::Record(id) if self.script.types[id].fields[*at].is_state)
            }
            _ => false,
        };
        let mut read = None;
        Node::Step(step).walk(&mut |node| match node {
            Node::Expr(expr) if is_state(expr) => read = read.or(Some(expr.span)),
            _ => {}
        });
        let Some(read) = read else { return };
        let text = &name.text;
        self.report(
            Diagnostic::warning(
                "runs-first",
                format!("`{text}` is worked out before any rule runs"),
            )
            .label(name.span, "a new `let` stands before the base's first stage or rule")
            .label(read, "so this still has its first value")
            .help(format!("to follow the rules, write `fn {text}() = …`; else move it above them")),
        );
    }

    /// A `before` or `after` that no base was there to answer.
    pub fn report_anchor(&mut self, anchor: &Anchor) {
        let word = if anchor.is_before { "before" } else { "after" };
        let help = match self.loaded[anchor.span.file].base {
            Some(_) => format!(
                "write `rule NAME {word} {} …` at the top level, with no `else` or `override` in front",
                anchor.rule.text
            ),
            None => format!(
                "rules run as they are written: move this one {word} `{}`",
                anchor.rule.text
            ),
        };
        self.report(
            Diagnostic::error(
                "misplaced-anchor",
                format!("`{word}` places only a variant's new rule"),
            )
            .label(anchor.span, "")
            .help(help),
        );
    }

    /// Gives one symbol to a name of the base and to all that override it or refer to it.
    pub fn mention_originals(&mut self) {
        let assembly = self.assembly;
        if assembly.originals.is_empty() {
            return;
        }
        let mut pairs = Vec::from_iter(assembly.originals.iter().map(|(&name, &it)| (name, it)));
        pairs.sort_unstable();
        let mut known: FxHashMap<Span, Symbol> =
            self.index.occurrences.iter().map(|found| (found.span, found.symbol)).collect();
        let overriding = pairs.iter().filter_map(|(name, it)| Some((*it, *known.get(name)?)));
        let mut symbols: FxHashMap<Span, Symbol> = overriding.collect();
        for &(name, original) in &pairs {
            let symbol = *symbols.entry(original).or_insert_with(|| {
                known.get(&original).copied().unwrap_or_else(|| {
                    self.index.dropped.push((self.loaded.sources.text(original).into(), original));
                    Symbol::Dropped(self.index.dropped.len() - 1)
                })
            });
            for span in [name, original] {
                if known.insert(span, symbol).is_none() {
                    self.mention(span, symbol);
                }
            }
        }
        self.index.originals.extend(pairs);
    }
}
