//! From the typed tree to register code. This file holds what every part of the lowering shares.

mod access;
mod after;
mod aggregate;
mod arithmetic;
mod bounds;
mod builtin;
mod call;
mod chance;
mod collection;
mod condition;
mod effect;
mod expr;
mod index;
mod join;
mod lookup;
mod pattern;
mod place;
mod query;
mod record;
mod routines;
mod rule;
mod scope;
mod source;
mod stage;
mod value;
mod why;
mod write;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::builder::{Builder, Label};
use super::{
    Application, Code, Context, Failure, Flavour, Liveness, Op, Operand, Reg, Service, Site, Trace,
};
use crate::check::tree::Script;
use crate::plan::{Facts, PlanNote, Reads, Vars, with_stack};
use crate::runtime::{Layouts, Operation};
use crate::source::Span;
use crate::types::{Type, Value};
use value::Val;

pub fn lower(script: &Script, flavour: Flavour) -> (Code, Liveness) {
    let mut builder = Builder::default();
    let mut lowerer = Lowerer {
        script,
        flavour,
        facts: Facts::new(script),
        layouts: Layouts::default(),
        now: builder.register(crate::runtime::Cell::Int),
        out: builder,
        names: scope::Names::new(script.vars.len()),
        loops: Vec::new(),
        context: Arc::default(),
        fallback: None,
        writes_nothing: false,
        is_observed: false,
        literals: FxHashMap::default(),
        failures: Vec::new(),
        subroutines: call::Subroutines::default(),
        stages: Vec::new(),
        finish: 0,
        firing: None,
        timeline: None,
        joins: Vec::new(),
        invariants: Vec::new(),
        neighboured: Vars::default(),
    };
    with_stack(|| lowerer.routines());
    let Lowerer { out, layouts, .. } = lowerer;
    let mut code = out.finish();
    code.layouts = Arc::new(layouts);
    code.plans.sort_by_key(|note| note.span);
    code.plans.dedup_by_key(|note| note.span);
    let mut liveness = super::tidy::tidy(&mut code);
    if let Some(aim) = flavour.aim {
        liveness = super::slice::slice(&mut code, &liveness, aim);
    }
    (code, liveness)
}

struct Lowerer<'s> {
    script: &'s Script,
    flavour: Flavour,
    facts: Facts<'s>,
    layouts: Layouts,
    out: Builder,
    /// Timelines do not nest, so one register holds every tick.
    now: Reg,
    names: scope::Names,
    /// The loops around this point, outermost first.
    loops: Vec<scope::Loop>,
    context: Arc<Context>,
    /// Set while a plan works ahead of the plain reading.
    fallback: Option<Label>,
    /// Set where no effect can run while a new name is in scope, so that it need not be a copy.
    writes_nothing: bool,
    /// Whether what happens here belongs in a trace.
    is_observed: bool,
    literals: FxHashMap<(Value, Type), Val>,
    /// Failures are kept out of the way, at the end of the code.
    failures: Vec<(Label, Site)>,
    subroutines: call::Subroutines,
    stages: Vec<stage::Stage>,
    /// Where `finish` goes.
    finish: Label,
    firing: Option<rule::Firing>,
    timeline: Option<after::Timeline>,
    joins: Vec<join::KeptJoin>,
    /// What each invariant reads.
    invariants: Vec<Reads>,
    /// The names whose neighbours a rule or action looks at.
    neighboured: Vars,
}

impl Lowerer<'_> {
    fn site(&self, span: Span, failure: Failure, operands: Vec<Operand>) -> Site {
        match self.fallback {
            None => Site { span, failure, operands, context: self.context.clone(), fallback: None },
            fallback => Site {
                span,
                failure,
                operands: Vec::new(),
                context: self.context.clone(),
                fallback,
            },
        }
    }

    /// Emits an instruction that can fail only by reaching a limit.
    fn emit_metered(&mut self, op: Op, span: Span) {
        let site = Site { fallback: None, ..self.site(span, Failure::Fault, Vec::new()) };
        self.out.emit_at(op, site);
    }

    /// Where to jump in order to fail like this.
    fn failure(&mut self, span: Span, failure: Failure, operands: Vec<Operand>) -> Label {
        if let Some(fallback) = self.fallback {
            return fallback;
        }
        let label = self.out.label();
        self.failures.push((label, self.site(span, failure, operands)));
        label
    }

    /// Lowers work that the plain reading might not do: if it fails, the run goes on at `fallback`.
    fn speculate<T>(&mut self, fallback: Label, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.fallback.replace(fallback);
        let done = self.unobserved(work);
        self.fallback = outer;
        done
    }

    /// Lowers work that a trace leaves out: a plan's, a check's, or a second look at a value.
    fn unobserved<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.is_observed);
        let done = self.reading(work);
        self.is_observed = outer;
        done
    }

    /// Lowers work whose names go out of scope before any effect runs.
    fn reading<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.writes_nothing, true);
        let done = self.scoped(work);
        self.writes_nothing = outer;
        done
    }

    fn apply_into(&mut self, dst: Val, operation: Operation, arguments: &[Val], site: Site) {
        let call = crate::runtime::Call::new(operation.clone(), &self.layouts);
        let applications = &mut self.out.code.applications;
        let application = applications.len() as u32;
        applications.push(Application {
            operation,
            arguments: arguments.iter().map(|argument| argument.reg).collect(),
            widths: arguments.iter().map(|argument| argument.width).collect(),
            dst: dst.words(),
            call,
        });
        self.out.emit_at(Op::Apply { application }, site);
    }

    /// An operation that can fail only by reaching a limit.
    fn apply(&mut self, operation: Operation, arguments: &[Val], ty: &Type, span: Span) -> Val {
        self.apply_showing(operation, arguments, ty, span, Vec::new())
    }

    fn apply_showing(
        &mut self,
        operation: Operation,
        arguments: &[Val],
        ty: &Type,
        span: Span,
        operands: Vec<Operand>,
    ) -> Val {
        let dst = self.new_value(ty);
        self.apply_into(dst, operation, arguments, self.site(span, Failure::Fault, operands));
        dst
    }

    /// An operation that writes `handle`'s object in place, and leaves its new handle there.
    fn update(&mut self, handle: Reg, operation: Operation, others: &[Val], span: Span) {
        let arguments = [&[Val::word(handle)], others].concat();
        self.apply_into(
            Val::word(handle),
            operation,
            &arguments,
            self.site(span, Failure::Fault, Vec::new()),
        );
    }

    fn serve(&mut self, service: Service, span: Span) {
        self.out.code.services.push(service);
        self.emit_metered(Op::Serve { service: self.out.code.services.len() as u32 - 1 }, span);
    }

    fn is_traced(&self) -> bool {
        self.flavour.trace && self.is_observed
    }

    fn trace(&mut self, span: Span, event: impl FnOnce(&Self) -> Trace) {
        if self.is_traced() {
            self.serve(Service::Trace(event(self)), span);
        }
    }

    fn note_plan(
        &mut self,
        span: Span,
        subject: String,
        plan: &'static str,
        reason: impl Into<String>,
    ) {
        self.out.code.plans.push(PlanNote { span, subject, plan, reason: reason.into() });
    }
}
