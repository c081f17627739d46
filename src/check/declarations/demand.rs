//! Checks each top-level declaration once, when it is first needed. That finds recursion too.

use crate::check::checker::{Checker, with_stack};
use crate::check::index::Symbol;
use crate::check::names::scope::Body;
use crate::check::tree::{Step, VarId, VarKind};
use crate::source::{Diagnostic, Span};
use crate::syntax::{MAX_NESTING, ast};
use crate::types::Type;

/// Later passes recurse along a chain of calls, as they do along nesting.
const MAX_CALL_DEPTH: usize = MAX_NESTING;

/// Each declaration that waits for another holds some stack.
const MAX_WAITING: usize = 1024;

#[derive(Clone, Copy)]
pub enum Work<'a> {
    Alias(&'a ast::TypeAlias),
    Enum(&'a ast::Enum),
    /// Its notation; each field is a task of its own.
    Record(&'a ast::Record),
    Member(&'a ast::Member),
    Param(&'a ast::Param),
    /// With its position among the inputs.
    Input(&'a ast::Input, usize),
    Let(&'a ast::Let),
    /// A name in the pattern of this `let`.
    PartOf(VarId),
    State(&'a ast::State),
    Table(&'a ast::Table),
    Fn(&'a ast::Function),
    Action(&'a ast::Action),
}

impl Work<'_> {
    pub fn may_read_steps(self) -> bool {
        matches!(
            self,
            Work::Let(_)
                | Work::PartOf(_)
                | Work::State(_)
                | Work::Table(_)
                | Work::Fn(_)
                | Work::Action(_)
        )
    }
}

#[derive(Clone, Copy)]
enum Status {
    Waiting,
    UnderWay { reported: bool },
    Done { call_depth: usize, reads_unshared: bool },
}

#[derive(Clone, Copy)]
pub struct Task<'a> {
    name: Span,
    work: Work<'a>,
    status: Status,
}

impl<'a> Task<'a> {
    pub fn new(name: Span, work: Work<'a>) -> Self {
        Self { name, work, status: Status::Waiting }
    }
}

impl<'a> Checker<'a> {
    /// Has these declarations checked, in written order, whether or not anything uses them.
    pub fn demand_all(&mut self, is_wanted: impl Fn(Work<'a>) -> bool) {
        for at in 0..self.agenda.len() {
            let symbol = self.agenda[at];
            let task = self.tasks[&symbol];
            if matches!(task.status, Status::Waiting) && is_wanted(task.work) {
                self.carry_out(symbol, task);
            }
        }
    }

    /// Has a declaration checked for its use at `span`. False if it cannot be used; that is reported.
    pub fn demand(&mut self, symbol: Symbol, span: Span) -> bool {
        let Some(&task) = self.tasks.get(&symbol) else { return true };
        let (call_depth, reads_unshared) = match task.status {
            Status::Done { call_depth, reads_unshared } => (call_depth, reads_unshared),
            Status::UnderWay { reported } => {
                if !reported {
                    self.report_cycle(symbol, span);
                }
                self.set_status(symbol, Status::UnderWay { reported: true });
                return false;
            }
            Status::Waiting if self.under_way.len() >= MAX_WAITING => {
                self.report_depth(span, MAX_WAITING, "declarations that each need the next");
                return false;
            }
            Status::Waiting => with_stack(|| self.carry_out(symbol, task)),
        };

        if reads_unshared {
            let name = self.name_of(symbol).to_string();
            self.read_unshared(span, &name);
            return false;
        }
        if call_depth > MAX_CALL_DEPTH {
            self.report_depth(span, MAX_CALL_DEPTH, "calls that each make the next");
            return false;
        }
        self.body.call_depth = self.body.call_depth.max(call_depth);
        true
    }

    /// Has every default checked that reading a value of this type may run.
    pub fn demand_type(&mut self, ty: &Type, span: Span) -> bool {
        let mut waiting = vec![ty.clone()];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(ty) = waiting.pop() {
            if self.complete_types.contains(&ty) || !seen.insert(ty.clone()) {
                continue;
            }
            let usable = match ty {
                Type::Record(id) => self.demand(Symbol::Record(id), span),
                Type::Enum(id) => self.demand(Symbol::Enum(id), span),
                _ => true,
            };
            if !usable {
                return false;
            }
            waiting.extend(self.parts_of(&ty));
        }
        self.complete_types.extend(seen);
        true
    }

    /// Whether a record is written with a notation, which may not be checked yet.
    pub fn has_notation(&self, record: Symbol) -> bool {
        let work = self.tasks.get(&record).map(|task| task.work);
        matches!(work, Some(Work::Record(record)) if !record.notations.is_empty())
    }

    fn set_status(&mut self, symbol: Symbol, status: Status) {
        if let Some(task) = self.tasks.get_mut(&symbol) {
            task.status = status;
        }
    }

    fn carry_out(&mut self, symbol: Symbol, task: Task<'a>) -> (usize, bool) {
        let is_function = matches!(task.work, Work::Table(_) | Work::Fn(_));
        let is_called = is_function || matches!(task.work, Work::Action(_) | Work::Member(_));
        let mut body = Body::new(task.name.file, is_called);
        body.is_optional = is_function && !self.assembly.own().files.contains(&task.name.file);
        let outer = std::mem::replace(&mut self.body, body);
        self.set_status(symbol, Status::UnderWay { reported: false });
        self.under_way.push(symbol);

        self.scoped(|this| this.work_on(symbol, task.work));

        self.under_way.pop();
        let Body { call_depth, reads_unshared, .. } = std::mem::replace(&mut self.body, outer);
        if reads_unshared {
            self.unusable.insert(task.name);
        }
        let call_depth = match symbol {
            _ if is_called => call_depth + 1,
            Symbol::Record(_) => call_depth,
            _ => 0,
        };
        self.set_status(symbol, Status::Done { call_depth, reads_unshared });
        (call_depth, reads_unshared)
    }

    fn work_on(&mut self, symbol: Symbol, work: Work<'a>) {
        match (symbol, work) {
            (Symbol::Alias(at), Work::Alias(alias)) => {
                self.index.aliases[at].shape = self.shape(&alias.ty)
            }
            (Symbol::Enum(id), Work::Enum(definition)) => self.check_enum(id, definition),
            (Symbol::Record(id), Work::Record(definition)) => self.check_record(id, definition),
            (Symbol::Field(id, at), Work::Member(member)) => self.check_member(id, at, member),
            (Symbol::Var(var), Work::Param(param)) => self.check_param(var, param),
            (Symbol::Var(var), Work::Input(input, at)) => self.check_input(var, input, at),
            (Symbol::Var(var), Work::Let(line)) => {
                let lets = self.top_let(var, line).into_iter();
                self.early_steps
                    .insert(var, lets.map(|(var, value)| Step::Let(var, value)).collect());
            }
            (Symbol::Var(var), Work::PartOf(whole)) => {
                self.demand(Symbol::Var(whole), self.script[var].span);
            }
            (Symbol::Var(var), Work::State(line)) => {
                let state = self.state(line, |this, shape| {
                    this.set_shape(var, shape);
                    var
                });
                self.early_steps.insert(var, vec![Step::State(state)]);
            }
            (Symbol::Function(id), Work::Table(table)) => self.check_table(id, table),
            (Symbol::Function(id), Work::Fn(function)) => self.check_function(id, function),
            (Symbol::Action(id), Work::Action(action)) => self.check_action(id, action),
            _ => {}
        }
    }

    fn report_cycle(&mut self, symbol: Symbol, span: Span) {
        self.is_finite = false;
        let start = self.under_way.iter().position(|&other| other == symbol).unwrap_or(0);
        let circle = &self.under_way[start..];
        let runs_in_order = |symbol: &Symbol| matches!(symbol, Symbol::Var(var) if matches!(self.script[*var].kind, VarKind::Let | VarKind::State));
        let name = self.name_of(symbol);
        let (code, message, help) = match symbol {
            _ if circle.iter().any(runs_in_order) => (
                "circular-value",
                format!("`{name}` is needed to work itself out"),
                "a `let` or `state` can read only what is declared above it, also through calls",
            ),
            Symbol::Function(_) | Symbol::Action(_) => (
                "recursion",
                format!("`{name}` calls itself"),
                "nothing recurses; use a query such as `product(1..n)`, a `while` loop, or a `repeat` stage",
            ),
            Symbol::Alias(_) => {
                ("recursive-type", format!("`{name}` is defined by itself"), "write the type out")
            }
            _ => (
                "circular-value",
                format!("`{name}` depends on itself"),
                "give one of these a value of its own",
            ),
        };
        let mut error =
            Diagnostic::error(code, message).label(span, "the circle closes here").help(help);
        if circle.len() > 1 {
            const MAX_SHOWN: usize = 12;
            let mut names: Vec<&str> =
                circle.iter().take(MAX_SHOWN).map(|&link| self.name_of(link)).collect();
            names.extend((circle.len() > MAX_SHOWN).then_some("..."));
            error = error.note(format!("the circle is {} -> {name}", names.join(" -> ")));
        }
        self.report(error);
    }

    fn report_depth(&mut self, span: Span, limit: usize, chain: &str) {
        self.is_finite = false;
        if !std::mem::replace(&mut self.reported_depth, true) {
            self.report(
                Diagnostic::error("too-deep", format!("there are more than {limit} {chain}"))
                    .label(span, "the chain is too long here")
                    .help("put some of them together"),
            );
        }
    }
}
