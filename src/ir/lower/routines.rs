//! The routines of a program: its setup, what the data reader calls, `sample`, and the run itself.

use std::rc::Rc;
use std::sync::Arc;

use super::Lowerer;
use super::place::Place;
use super::scope::Binding;
use super::value::Val;
use crate::check::tree::VarId;
use crate::ir::builder::Label;
use crate::ir::{Class, Completion, Failure, Op, Reg, Service, Trace, Words};
use crate::runtime::Cell;
use crate::source::Span;
use crate::types::{RecordId, Type};

impl Lowerer<'_> {
    pub(super) fn routines(&mut self) {
        let script = self.script;
        // The data reader and the engine look these up by type.
        let records = (0..script.types.records.len() as u32).map(|id| Type::Record(RecordId(id)));
        records
            .chain(script.vars.iter().map(|var| var.ty.clone()))
            .for_each(|ty| _ = self.layout(&ty));
        if self.flavour.trace {
            self.out.code.firings =
                self.out.registers(&vec![Cell::Int; script.rules.len()], Class::Pinned);
            self.out.code.rows_used =
                self.out.registers(&vec![Cell::Int; script.rows.len()], Class::Pinned);
        }
        if self.flavour.checks {
            let reads = |claim: &crate::check::tree::Claim| {
                let parts = [&claim.condition].into_iter().chain(&claim.message);
                self.facts.reads_of(parts.map(crate::check::tree::Node::Expr), &[])
            };
            self.invariants = script.invariants.iter().map(reads).collect();
        }
        self.find_neighboured();
        self.setup();
        let inputs: Vec<_> = script.inputs.iter().map(|input| self.input(input.var)).collect();
        self.is_observed = true;
        self.out.code.completions = (0..script.types.records.len() as u32)
            .map(|id| self.completion(RecordId(id)))
            .collect();
        self.input_defaults(&inputs);
        self.is_observed = false;
        self.sample();
        self.is_observed = true;
        self.main(&inputs);
        self.outlined_bodies();
        for (label, site) in std::mem::take(&mut self.failures) {
            self.out.place(label);
            self.out.emit_at(Op::Fail, site);
        }
    }

    fn end(&mut self, outputs: Vec<Words>) {
        self.serve(Service::End(outputs), Span::default());
    }

    fn setup(&mut self) {
        self.out.code.setup = self.out.here();
        for param in &self.script.params {
            let mut value = self.declared_value(param.var, &param.value);
            if !self.is_constant(value) {
                let home = Val::borrowed(self.out.registers(&self.cells_of(value), Class::Fixed));
                self.copy(home, value);
                value = home;
            }
            self.names.bind(param.var, Binding::Value(value.lent()));
        }
        self.end(Vec::new());
    }

    /// An input's registers, and in a traced program the one that says that it exists.
    fn input(&mut self, var: VarId) -> (Val, Option<Reg>) {
        let declared = &self.script[var];
        let (home, exists) = self.home(var, self.holds_state(&declared.ty));
        self.names.bind(
            var,
            Binding::Place(Rc::new(Place::new(var, home, &declared.ty, &declared.shape))),
        );
        self.out.code.inputs.push(home.words());
        let pin = self.out.register(Cell::Int);
        self.out.code.input_pins.push(pin);
        (home, exists)
    }

    fn holds_state(&self, ty: &Type) -> bool {
        let types = &self.script.types;
        let (mut waiting, mut seen) = (vec![ty.clone()], rustc_hash::FxHashSet::default());
        while let Some(ty) = waiting.pop() {
            match &ty {
                _ if !seen.insert(ty.clone()) => {}
                Type::Record(id) if types[*id].has_state() => return true,
                Type::List(inner) | Type::Optional(inner) | Type::Map(_, inner) => {
                    waiting.push(Type::clone(inner))
                }
                _ => waiting.extend(types.fields_of(&ty).into_iter().map(|(_, ty)| ty)),
            }
        }
        false
    }

    fn completion(&mut self, id: RecordId) -> Option<Completion> {
        if !self.needs_completion(id) {
            return None;
        }
        let (entry, record, given) =
            (self.out.here(), self.new_value(&Type::Record(id)), self.given_flags(id));
        self.complete(id, record, Val::borrowed(given));
        self.end(vec![record.words()]);
        Some(Completion { entry, record: record.words(), given })
    }

    fn input_defaults(&mut self, homes: &[(Val, Option<Reg>)]) {
        for (input, &(home, _)) in self.script.inputs.iter().zip(homes) {
            let entry: Option<Label> = input.default.as_ref().map(|default| {
                let entry = self.out.here();
                let value = self.declared_value(input.var, default);
                let value = self.own(value);
                self.copy(home, value);
                self.end(vec![home.words()]);
                entry
            });
            self.out.code.input_defaults.push(entry);
        }
    }

    fn sample(&mut self) {
        let Some(sample) = &self.script.sample else { return };
        self.out.code.sample = Some(self.out.here());
        Arc::make_mut(&mut self.context).in_sample = true;
        self.finish = self.out.label();
        self.effects(&sample.body);
        self.out.place(self.finish);
        self.end(self.out.code.inputs.clone());
        self.context = Arc::default();
    }

    fn main(&mut self, inputs: &[(Val, Option<Reg>)]) {
        let script = self.script;
        self.out.code.main = self.out.here();
        self.finish = self.out.label();
        for (input, &(home, exists)) in script.inputs.iter().zip(inputs) {
            let declared = &script[input.var];
            exists.into_iter().for_each(|exists| self.out.set(exists, 1));
            self.trace(declared.span, |_| Trace::Declared(input.var, home.typed(&declared.ty)));
            if !self.holds_state(&declared.ty) {
                self.names.bind(input.var, Binding::Value(Val::borrowed(home.words())));
            }
        }
        self.find_joins();
        self.steps(&script.steps);
        self.out.place(self.finish);
        let mut outputs = Vec::new();
        if let Some(outcome) = &script.result {
            let result = self.expr(&outcome.value);
            self.names.bind(outcome.var, Binding::Value(result.lent()));
            self.out.code.result = result.words();
            outputs.push(result.words());
        }
        self.unobserved(|this| {
            if let Some(goal) = &script.goal {
                let value = this.expr(&goal.value);
                this.out.code.goal = Some(value.typed(&goal.value.ty));
                outputs.push(value.words());
            }
            for claim in script.ensures.iter().filter(|_| this.flavour.checks).collect::<Vec<_>>() {
                this.claim(claim, Failure::Ensure);
            }
        });
        self.end(outputs);
    }
}
