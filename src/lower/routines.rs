//! The routines of a program: its setup, what the data reader calls, `sample`, and the run itself.

use std::rc::Rc;

use super::Lowerer;
use super::call::Callee;
use super::names::{Binding, is_crowded};
use super::place::Place;
use super::value::{Home, Val};
use crate::check::tree::{Claim, Input, Node, Sample, Step, Summary, VarId};
use crate::runtime::Cell;
use crate::source::Span;
use crate::ssa::{Class, Completion, Exit, Failure, Flow, FuncId, Routines, Trace, Typed, Words};
use crate::types::{RecordId, Type};

impl<'s> Lowerer<'s> {
    pub(super) fn routines(&mut self) {
        let script = self.script;
        // The data reader and the engine look these up by type.
        let records = (0..script.types.records.len() as u32).map(RecordId);
        let types =
            records.clone().map(Type::Record).chain(script.vars.iter().map(|var| var.ty.clone()));
        types.for_each(|ty| _ = self.layout(&ty));
        if self.flavour.counts_firings() {
            let rows = if self.flavour.trace { script.rows.len() } else { 0 };
            let [firings, rows_used] = [script.rules.len(), rows]
                .map(|count| self.module.new_slots(&vec![Cell::Int; count], Class::Pinned));
            (self.module.interface.firings, self.module.interface.rows_used) = (firings, rows_used);
        }
        self.invariants = self.watched(&script.invariants);
        self.find_neighboured();
        let setup = self.setup();
        let inputs: Vec<_> = script.inputs.iter().map(|input| self.input(input.var)).collect();
        let sample = script.sample.as_ref().map(|sample| self.sample(sample));
        self.is_observed = true;
        self.module.routines = Routines {
            setup,
            sample,
            completions: records.map(|id| self.completion(id)).collect(),
            input_defaults: script
                .inputs
                .iter()
                .zip(&inputs)
                .map(|(input, it)| self.input_default(input, it.0))
                .collect(),
            main: self.routine("main", |this| this.main(&inputs)),
        };
        self.called_functions();
    }

    /// `body` gives the slots that the routine's caller reads.
    fn routine(&mut self, name: &str, body: impl FnOnce(&mut Self) -> Vec<Words>) -> FuncId {
        let function = self.function(name, |this| {
            let flow = Flow::End(body(this));
            Exit { flow, site: Some(this.metered(Span::default())), ..Exit::default() }
        });
        self.module.functions.push(function);
        FuncId(self.module.functions.len() as u32 - 1)
    }

    fn slots_for(&mut self, ty: &Type, class: Class) -> Home {
        let cells = self.cells(ty);
        self.slots(&cells, class)
    }

    fn setup(&mut self) -> FuncId {
        let (script, mut homes) = (self.script, Vec::new());
        for param in &script.params {
            homes.push(self.slots_for(&script[param.var].ty, Class::Fixed));
            self.scope.bind(param.var, Binding::Variable(homes[homes.len() - 1]));
        }
        self.routine("setup", |this| {
            for (param, home) in script.params.iter().zip(homes) {
                let value = this.declared_value(param.var, &param.value);
                this.assign(home, &value);
            }
            Vec::new()
        })
    }

    /// An input's slots, and where a trace reports it the one that says that it exists.
    fn input(&mut self, var: VarId) -> (Home, Option<Home>) {
        let declared = &self.script[var];
        let (home, exists) = match (self.flavour.trace && self.holds_state(&declared.ty))
            .then(|| self.reported(var))
        {
            Some((home, exists)) => (home, Some(exists)),
            None => (self.slots_for(&declared.ty, Class::Variable), None),
        };
        self.scope.bind(var, Binding::Place(Rc::new(Place::new(var, home, declared))));
        let pin = self.module.new_slots(&[Cell::Int], Class::Variable).start;
        self.module.interface.inputs.push(home.words);
        self.module.interface.input_pins.push(pin);
        (home, exists)
    }

    pub(super) fn holds_state(&self, ty: &Type) -> bool {
        self.script.types.holds_state(ty)
    }

    fn completion(&mut self, id: RecordId) -> Option<Completion<FuncId>> {
        if !self.needs_completion(id) {
            return None;
        }
        let (declared, record) =
            (&self.script.types[id], self.slots_for(&Type::Record(id), Class::Variable));
        let given = self.slots(&vec![Cell::Int; declared.fields.len()], Class::Variable);
        let entry = self.routine(&format!("complete {}", declared.name), |this| {
            let arguments = [this.take(record), this.take(given)];
            let whole = this.invoke(Callee::Completion(id), &arguments, declared.span);
            this.assign(record, &whole);
            vec![record.words]
        });
        Some(Completion { entry, record: record.words, given: given.words })
    }

    fn input_default(&mut self, input: &'s Input, home: Home) -> Option<FuncId> {
        let default = input.default.as_ref()?;
        Some(self.routine(&format!("default {}", self.script[input.var].name), |this| {
            let value = this.declared_value(input.var, default);
            this.assign(home, &value);
            vec![home.words]
        }))
    }

    fn sample(&mut self, sample: &'s Sample) -> FuncId {
        self.circumstances.in_sample = true;
        let id = self.routine("sample", |this| {
            this.finish = this.out.label();
            this.effects(&sample.body);
            this.out.place(this.finish);
            this.module.interface.inputs.clone()
        });
        self.circumstances.in_sample = false;
        id
    }

    fn take_input(&mut self, var: VarId, home: Home, exists: Option<Home>, is_crowded: bool) {
        let declared = &self.script[var];
        let value = if exists.is_some() { self.get(home) } else { self.take(home) };
        self.trust(&value, &declared.shape);
        self.trace(declared.span, |shown| Trace::Declared(var, shown.typed(&value, &declared.ty)));
        match exists {
            Some(exists) => self.set(exists, 1),
            None => self.own_input(var, value, is_crowded),
        }
    }

    /// Names an input's value, as a place if rules may write to it.
    pub(super) fn own_input(&mut self, var: VarId, value: Val, is_crowded: bool) {
        let declared = &self.script[var];
        let own = match is_crowded {
            true => self.spilled(var),
            _ if self.holds_state(&declared.ty) => self.local(&self.cells_of(&value), Some(var)),
            _ => return self.bind(var, value),
        };
        self.assign(own, &value);
        self.scope.bind(var, Binding::Place(Rc::new(Place::new(var, own, declared))));
    }

    /// Goes on after the last step, or a `finish`.
    pub(super) fn run_steps(&mut self, steps: &'s [Step]) {
        self.finish = self.out.label();
        self.find_joins(steps);
        self.steps(steps);
        self.out.place(self.finish);
    }

    pub(super) fn watched(&self, invariants: &'s [Claim]) -> Vec<(&'s Claim, Summary)> {
        let summarised = |claim: &'s Claim| {
            let parts = [&claim.condition].into_iter().chain(&claim.message);
            (claim, self.scope.summaries.of(parts.map(Node::Expr)))
        };
        invariants.iter().filter(|_| self.flavour.checks).map(summarised).collect()
    }

    pub(super) fn check_ensures(&mut self, ensures: &'s [Claim]) {
        if self.flavour.checks {
            ensures.iter().for_each(|claim| self.claim(claim, Failure::Ensure));
        }
    }

    fn main(&mut self, inputs: &[(Home, Option<Home>)]) -> Vec<Words> {
        let script = self.script;
        for (input, &(home, exists)) in script.inputs.iter().zip(inputs) {
            self.take_input(input.var, home, exists, is_crowded(inputs.len()));
        }
        if self.flavour.resumes {
            self.start_resuming();
        }
        self.run_steps(&script.steps);
        let mut outputs = Vec::new();
        if let Some(outcome) = &script.result {
            let result = match self.flavour.live {
                true => self.live_result(&outcome.value),
                false => self.expr(&outcome.value),
            };
            let home = self.slots_for(&outcome.value.ty, Class::Variable);
            self.bind(outcome.var, result.clone());
            self.module.interface.result = home.words;
            outputs.push((home, result));
        }
        self.resuming = None;
        self.unobserved(|this| {
            if let Some(goal) = script.goal.as_ref().filter(|_| !this.flavour.live) {
                let (value, home) =
                    (this.expr(&goal.value), this.slots_for(&goal.value.ty, Class::Variable));
                this.module.interface.goal =
                    Some(Typed { words: home.words, ty: goal.value.ty.clone() });
                outputs.push((home, value));
            }
            this.check_ensures(&script.ensures);
        });
        outputs.iter().for_each(|(home, value)| self.assign(*home, value));
        outputs.into_iter().map(|(home, _)| home.words).collect()
    }
}
