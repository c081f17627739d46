//! Functions and their calls. A function is passed every name of its caller's that it reads.

use rustc_hash::FxHashMap;

use super::Lowerer;
use super::builder::Builder;
use super::names::Binding;
use super::value::Val;
use crate::check::tree::{Builtin, Expr, ExprKind, FunctionId, Node, Summary, VarId, VarKind};
use crate::runtime::Cell;
use crate::source::Span;
use crate::ssa::{Block, Exit, Flow, FuncId, Function, Kind, Op};
use crate::types::{RecordId, Type};

/// In nodes. A query in a function this small may keep an index over its caller's loop, until the
/// caller has the second number of values.
const MAX_PLANNED: usize = 5_000;
const LARGE_FUNCTION: usize = 50_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Callee {
    Function(FunctionId),
    /// Takes a record and a flag for each field, and fills in those that are not given.
    Completion(RecordId),
}

#[derive(Clone, Copy)]
enum Body<'s> {
    Of(Callee),
    Outlined(&'s Expr),
}

/// A function that is called, and is still to be lowered.
struct Pending<'s> {
    id: FuncId,
    body: Body<'s>,
    is_traced: bool,
    arguments: Vec<Vec<Cell>>,
    /// Each with whether a map's default follows it.
    captured: Vec<(VarId, bool)>,
    reads_now: bool,
}

#[derive(Default)]
pub struct Callees<'s> {
    known: FxHashMap<(Callee, bool), FuncId>,
    pending: Vec<Pending<'s>>,
}

impl<'s> Lowerer<'s> {
    pub(super) fn call(&mut self, id: FunctionId, arguments: &'s [Expr], span: Span) -> Val {
        let pairs = self.script[id].parameters.iter().zip(arguments);
        let values: Vec<Val> =
            pairs.map(|(&parameter, it)| self.declared_value(parameter, it)).collect();
        let summary = self.scope.summaries.function(id);
        let may_plan =
            summary.uses.equality.is_some() && !self.flavour.plain && !self.scope.loops.is_empty();
        if may_plan
            && summary.size <= MAX_PLANNED
            && self.out.function.values.len() < LARGE_FUNCTION
        {
            return self.body_of(Callee::Function(id), values);
        }
        self.invoke(Callee::Function(id), &values, span)
    }

    pub(super) fn invoke(&mut self, callee: Callee, arguments: &[Val], span: Span) -> Val {
        let (summary, ty) = match callee {
            Callee::Function(id) => {
                (self.scope.summaries.function(id), self.script[id].body.ty.clone())
            }
            Callee::Completion(id) => (self.scope.summaries.record(id), Type::Record(id)),
        };
        self.call_body(Body::Of(callee), &summary.clone(), arguments, &ty, span)
    }

    /// Whether this is a loop that may give the same in each pass of a loop around it. As a call,
    /// it is one instruction, which the passes can move or keep.
    pub(super) fn is_worth_outlining(&self, expr: &Expr) -> bool {
        let is_loop = match &expr.kind {
            ExprKind::Comprehension(..) | ExprKind::MapComprehension(..) => true,
            ExprKind::Builtin(Builtin::Sum | Builtin::Product | Builtin::Any | Builtin::All, _) => {
                true
            }
            ExprKind::Builtin(Builtin::Min | Builtin::Max, arguments) => arguments.len() == 1,
            ExprKind::Builtin(Builtin::Len | Builtin::First, arguments) => {
                matches!(arguments[0].kind, ExprKind::Comprehension(..))
            }
            _ => false,
        };
        let flavour = self.flavour;
        if !is_loop
            || flavour.plain
            || flavour.trace
            || flavour.aim.is_some()
            || self.fallback.is_some()
        {
            return false;
        }
        let (summary, mut has_neighbours) = (self.scope.summaries.expr(expr), false);
        Node::Expr(expr).walk(&mut |node| {
            has_neighbours |= matches!(node, Node::Expr(Expr { kind: ExprKind::Neighbour(..), .. }))
        });
        !has_neighbours
            && match (self.scope.loops.len().checked_sub(1), self.captured) {
                (Some(depth), _) => self.scope.lasts_through(&summary, depth),
                (None, Some(mark)) => {
                    !summary.draws()
                        && summary.reads.iter().all(|&var| self.scope.is_bound_before(var, mark))
                }
                (None, None) => false,
            }
    }

    pub(super) fn outline(&mut self, expr: &'s Expr) -> Val {
        self.call_body(
            Body::Outlined(expr),
            &self.scope.summaries.expr(expr),
            &[],
            &expr.ty,
            expr.span,
        )
    }

    fn call_body(
        &mut self,
        body: Body<'s>,
        summary: &Summary,
        arguments: &[Val],
        ty: &Type,
        span: Span,
    ) -> Val {
        let mut names: Vec<VarId> = summary
            .reads
            .iter()
            .copied()
            .filter(|&it| self.script[it].kind != VarKind::Param)
            .collect();
        names.sort_unstable();
        let (mut passed, mut captured) = (arguments.to_vec(), Vec::new());
        for var in names {
            passed.push(self.read(var));
            let default = match self.scope.of(var) {
                Binding::Place(place) if place.steps.is_empty() => place.default.clone(),
                _ => None,
            };
            captured.push((var, default.is_some()));
            passed.extend(default);
        }
        passed.extend(summary.reads_now().then(|| self.now().into()));
        let (is_traced, cells, new) =
            (self.is_traced(), self.cells(ty), FuncId(self.module.functions.len() as u32));
        let id = match body {
            Body::Of(callee) => *self.callees.known.entry((callee, is_traced)).or_insert(new),
            Body::Outlined(_) => new,
        };
        if id == new {
            self.module.functions.push(Function::default());
            let arguments = arguments.iter().map(|argument| self.cells_of(argument)).collect();
            self.callees.pending.push(Pending {
                id,
                body,
                is_traced,
                arguments,
                captured,
                reads_now: summary.reads_now(),
            });
        }
        self.perform(Op::Call(id), &Val::joined(&passed).values(), &cells, span, &[])
    }

    fn body_of(&mut self, callee: Callee, arguments: Vec<Val>) -> Val {
        let function = match callee {
            Callee::Function(id) => &self.script[id],
            Callee::Completion(id) => {
                return self.complete(id, arguments[0].clone(), &arguments[1]);
            }
        };
        self.scoped(|this| {
            function
                .parameters
                .iter()
                .zip(arguments)
                .for_each(|(&var, value)| this.bind(var, value));
            this.bounded(&function.body, &function.returns, || {
                format!("what `{}` gives", function.name)
            })
        })
    }

    /// Lowers what `body` adds as a function of its own. No other may be under way.
    pub(super) fn function(
        &mut self,
        name: &str,
        body: impl FnOnce(&mut Self) -> Exit,
    ) -> Function {
        self.out = Builder::new(Function::new(name.into()));
        let exit = self.scoped(body);
        self.out.leave(exit);
        (self.now, self.captured) = (None, None);
        let mut function = std::mem::take(&mut self.out.function);
        self.link_shared_handlers(&mut function);
        function
    }

    fn parameter(&mut self, cells: &[Cell]) -> Val {
        let value = self.each_part(cells, |this, _, kind| this.out.function.new_value(kind));
        self.out.function[Block::ENTRY].params.extend(value.values());
        value
    }

    fn capture_name(&mut self, var: VarId, has_default: bool) {
        let declared = &self.script[var];
        let cells = self.cells(&declared.ty);
        let value = self.parameter(&cells);
        let (Type::Map(_, value_ty), true) = (&declared.ty, has_default) else {
            return self.bind(var, value);
        };
        let cells = self.cells(value_ty);
        let default = self.parameter(&cells);
        self.bind_with_default(var, &value, default);
    }

    /// Lowers each function that is called, and those that they call.
    pub(super) fn called_functions(&mut self) {
        while let Some(Pending { id, body, is_traced, arguments, captured, reads_now }) =
            self.callees.pending.pop()
        {
            let name = match body {
                Body::Of(Callee::Function(id)) => &self.script[id].name,
                Body::Of(Callee::Completion(id)) => &self.script.types[id].name,
                Body::Outlined(_) => "outlined",
            };
            self.is_observed = is_traced;
            self.module[id] = self.function(name, |this| {
                let arguments = arguments.iter().map(|cells| this.parameter(cells)).collect();
                captured
                    .into_iter()
                    .for_each(|(var, has_default)| this.capture_name(var, has_default));
                this.now = reads_now.then(|| this.parameter(&[Cell::Int]).first());
                this.out.function.is_outlined = matches!(body, Body::Outlined(_));
                // What is outlined has no names of its own, and nothing more to gain.
                this.captured =
                    Some(if this.out.function.is_outlined { 0 } else { this.scope.mark() });
                let values = match body {
                    Body::Of(callee) => this.body_of(callee, arguments),
                    Body::Outlined(expr) => this.loop_value(expr),
                };
                this.out.function.returns =
                    this.cells_of(&values).into_iter().filter_map(Kind::of).collect();
                Exit::new(Flow::Return, &values.values(), &[])
            });
        }
    }

    /// An expression that `is_worth_outlining` can hold for, lowered where it stands.
    pub(super) fn loop_value(&mut self, expr: &'s Expr) -> Val {
        match &expr.kind {
            ExprKind::Comprehension(query, item) => self.comprehension(query, item, expr),
            ExprKind::MapComprehension(query, key, value) => {
                self.map_comprehension(query, key, value, expr)
            }
            ExprKind::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, expr, None),
            _ => self.expr(expr),
        }
    }
}
