//! Instructions that can fail or that tell the trace, and what they show of their circumstances.

use std::sync::Arc;

use super::Lowerer;
use super::names::Binding;
use super::place::{Place, Way};
use super::value::{Home, Shown, Val};
use crate::check::tree::{ActionId, RuleId, VarId};
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::ssa::{
    Block, Context, Descent, Exit, Failure, Flow, Inst, Key, Kind, Op, Operand, Site, Trace, Typed,
    Value, Witness, Words,
};
use crate::types::Type;

#[derive(Clone, Default)]
pub struct Circumstances {
    pub rule: Option<RuleId>,
    pub action: Option<ActionId>,
    pub tick: Option<Value>,
    /// The names of the enclosing stages and rule, outermost first.
    pub witnesses: Vec<VarId>,
    pub last_rule: Option<Value>,
    pub in_sample: bool,
    /// While a place is taken apart to be changed, no name that stands for one can be shown.
    pub is_rewriting: bool,
}

/// The values that a site or an event shows.
#[derive(Default)]
pub struct Exhibits {
    pub values: Vec<Value>,
    width: u32,
}

impl Exhibits {
    pub fn words(&mut self, value: &Val) -> Words {
        self.values.extend(value.values());
        self.width += value.width();
        Words { start: self.width - value.width(), width: value.width() }
    }

    pub fn word(&mut self, value: Value) -> u32 {
        self.words(&value.into()).start
    }

    pub fn typed(&mut self, value: &Val, ty: &Type) -> Typed {
        Typed { words: self.words(value), ty: ty.clone() }
    }

    pub fn operand(&mut self, (span, value, ty): &Shown) -> Operand {
        Operand { span: *span, value: self.typed(value, ty) }
    }
}

impl Lowerer<'_> {
    pub(super) fn site(
        &mut self,
        span: Span,
        failure: Failure,
        shown: &[Shown],
    ) -> Box<Site<Value>> {
        let (mut operands, mut witnessed) = (Exhibits::default(), Exhibits::default());
        let shown = if self.fallback.is_some() { &[] } else { shown };
        let Circumstances { rule, action, tick, witnesses, last_rule, in_sample, .. } =
            self.circumstances.clone();
        let mut context = Context {
            rule,
            action,
            in_sample,
            ends_pass: last_rule.is_some(),
            ..Context::default()
        };
        // A slice shows no item or tick, since it may not work them out.
        if self.flavour.aim.is_none() {
            context.tick = tick.map(|tick| witnessed.word(tick));
            context.last_rule = last_rule.map(|rule| witnessed.word(rule));
            context.items =
                witnesses.into_iter().filter_map(|var| self.witness(var, &mut witnessed)).collect();
        }
        Box::new(Site {
            span,
            failure,
            operands: shown.iter().map(|it| operands.operand(it)).collect(),
            shown: operands.values,
            context: Arc::new(context),
            witnessed: witnessed.values,
        })
    }

    /// That of an instruction which can fail only by reaching a limit.
    pub(super) fn metered(&mut self, span: Span) -> Box<Site<Value>> {
        self.site(span, Failure::Fault, &[])
    }

    fn witness(&mut self, var: VarId, exhibits: &mut Exhibits) -> Option<Witness> {
        let (root, path) = match self.scope.get(var)?.clone() {
            Binding::Place(_) if self.circumstances.is_rewriting => return None,
            Binding::Place(place) => self.path_to(&place, exhibits),
            Binding::Item { list, index, copy: None } => {
                let key = Key::Index {
                    word: exhibits.word(index),
                    stride: self.width(&self.script[var].ty),
                };
                (list.into(), vec![Descent { key, offset: 0 }])
            }
            _ => (self.read(var), Vec::new()),
        };
        Some(Witness { var, root: exhibits.words(&root), path })
    }

    fn path_to(&mut self, place: &Place, exhibits: &mut Exhibits) -> (Val, Vec<Descent>) {
        let (mut home, mut holder, mut path) = (place.home, &place.root_ty, Vec::<Descent>::new());
        for (depth, step) in place.steps.iter().enumerate() {
            let width = self.width(&step.ty);
            match (&step.way, path.last_mut()) {
                (Way::Field { offset, .. }, None) => home = home.part(*offset, width),
                (Way::Field { offset, .. }, Some(last)) => last.offset += offset,
                (Way::Item { index, .. }, _) => path.push(Descent {
                    key: Key::Index { word: exhibits.word(*index), stride: width },
                    offset: 0,
                }),
                (Way::Key { key, .. }, _) => {
                    let default =
                        place.default.as_ref().filter(|_| depth == 0).map(|it| exhibits.words(it));
                    let key =
                        Key::Mapped { key: exhibits.words(key), map: self.cell(holder), default };
                    path.push(Descent { key, offset: 0 });
                }
            }
            holder = &step.ty;
        }
        (self.get(home), path)
    }

    /// Where to jump in order to fail like this.
    pub(super) fn failure(&mut self, span: Span, failure: Failure, shown: &[Shown]) -> Block {
        self.fallback.unwrap_or_else(|| {
            let site = Some(self.site(span, failure, shown));
            self.out.function.block_with(Exit { flow: Flow::Fail, site, ..Exit::default() })
        })
    }

    /// Adds an instruction with a site, and gives its results, which have these cells.
    pub(super) fn perform(
        &mut self,
        op: Op,
        args: &[Value],
        cells: &[Cell],
        span: Span,
        shown: &[Shown],
    ) -> Val {
        let results = self.each_part(cells, |this, _, kind| this.out.function.new_value(kind));
        let site = Some(self.site(span, Failure::Fault, shown));
        let mut inst = Inst { site, ..Inst::new(op, args, &results.values()) };
        // What a callee can do is not known yet.
        let may_fail = matches!(inst.op, Op::Call(_)) || inst.effects(&self.module).can_fail;
        let fallback = self.fallback.filter(|_| may_fail);
        inst.is_caught = fallback.is_some();
        self.out.add(inst);
        if let Some(fallback) = fallback {
            let next = self.out.label();
            self.out.end(Exit::new(Flow::Catch, &[], &[fallback, next]), next);
        }
        results
    }

    /// One whose only result is of this kind, and that shows no operand.
    pub(super) fn perform_one(&mut self, op: Op, args: &[Value], kind: Kind, span: Span) -> Value {
        self.perform(op, args, &kind.cells(), span, &[]).first()
    }

    pub(super) fn apply(
        &mut self,
        operation: Operation,
        args: &[&Val],
        ty: &Type,
        span: Span,
    ) -> Val {
        self.apply_showing(operation, args, ty, span, &[])
    }

    pub(super) fn apply_showing(
        &mut self,
        operation: Operation,
        args: &[&Val],
        ty: &Type,
        span: Span,
        shown: &[Shown],
    ) -> Val {
        let (args, cells) = (Val::joined(args.iter().copied()).values(), self.cells(ty));
        self.perform(Op::Apply(operation), &args, &cells, span, shown)
    }

    /// A collection or text, changed by an instruction that takes it and then `others`.
    pub(super) fn changed(&mut self, op: Op, collection: Value, others: &Val, span: Span) -> Value {
        let args = Val::joined([&collection.into(), others]).values();
        self.perform_one(op, &args, self.out.function.kind(collection), span)
    }

    /// Changes the collection in a variable likewise.
    pub(super) fn update(&mut self, home: Home, op: Op, others: &Val, span: Span) {
        let collection = self.take(home).first();
        let changed = self.changed(op, collection, others, span);
        self.assign(home, &changed.into());
    }

    pub(super) fn loop_back(&mut self, header: Block, span: Span) {
        let site = Some(self.metered(span));
        self.out.leave(Exit { site, ..Exit::new(Flow::Loop, &[], &[header]) });
    }

    pub(super) fn is_traced(&self) -> bool {
        self.flavour.trace && self.is_observed
    }

    pub(super) fn trace(&mut self, span: Span, event: impl FnOnce(&mut Exhibits) -> Trace) {
        if self.is_traced() {
            self.tell(span, event);
        }
    }

    pub(super) fn traces_writes(&self) -> bool {
        self.is_traced() && !self.in_block
    }

    pub(super) fn trace_write(&mut self, span: Span, event: impl FnOnce(&mut Exhibits) -> Trace) {
        if self.traces_writes() {
            self.tell(span, event);
        }
    }

    pub(super) fn tell(&mut self, span: Span, event: impl FnOnce(&mut Exhibits) -> Trace) {
        let (mut exhibits, number) = (Exhibits::default(), self.module.traces.len() as u32);
        self.module.traces.push(event(&mut exhibits));
        self.perform(Op::Trace(number), &exhibits.values, &[], span, &[]);
    }
}
