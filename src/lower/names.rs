//! What each name stands for.

use std::rc::Rc;

use super::Lowerer;
use super::place::{Place, Purpose};
use super::value::{Home, Location, Val};
use crate::check::tree::{Expr, VarId, Vars};
use crate::plan::Meaning;
use crate::ssa::{Class, Value};

/// A body that declares more names than this keeps them in the frame. Each would otherwise be live
/// in nearly every block, and compiling would take time in the square of the script's size.
const MAX_DECLARED: usize = 128;

#[derive(Clone)]
pub enum Binding {
    Value(Val),
    /// A copy that is kept in a variable.
    Variable(Home),
    /// A list's item, which is loaded where it is used unless there is a copy.
    Item {
        list: Value,
        index: Value,
        copy: Option<Val>,
    },
    Place(Rc<Place>),
}

impl Meaning for Binding {
    fn place_root(&self) -> Option<VarId> {
        if let Binding::Place(place) = self { Some(place.root) } else { None }
    }
}

impl Binding {
    /// Replaces each value that says which item or copy this is.
    pub fn map_values(&mut self, change: &mut dyn FnMut(Value) -> Value) {
        let mut each = |value: &mut Value| *value = change(*value);
        match self {
            Binding::Value(value) => value.values_mut().for_each(each),
            Binding::Variable(_) => {}
            Binding::Item { list, index, copy } => [list, index]
                .into_iter()
                .chain(copy.iter_mut().flat_map(Val::values_mut))
                .for_each(&mut each),
            Binding::Place(place) => Rc::make_mut(place).keys_mut().for_each(each),
        }
    }
}

pub fn is_crowded(declarations: usize) -> bool {
    declarations > MAX_DECLARED
}

impl<'s> Lowerer<'s> {
    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.scope.mark();
        let done = work(self);
        self.scope.unbind_to(mark);
        done
    }

    pub(super) fn bind(&mut self, var: VarId, value: Val) {
        self.name(var, &value);
        self.scope.bind(var, Binding::Value(value));
    }

    /// A copy of a map `state` that still goes by the state's name, and so has its default.
    pub(super) fn bind_with_default(&mut self, var: VarId, map: &Val, default: Val) {
        let place = Place::new(var, self.variable(map), &self.script[var]);
        self.scope.bind(var, Binding::Place(Rc::new(Place { default: Some(default), ..place })));
    }

    /// A `let` in a body.
    pub(super) fn declare(&mut self, var: VarId, expr: &'s Expr, is_crowded: bool) {
        let value = self.declared_value(var, expr);
        self.open_deck(var, expr);
        self.declare_as(var, value, is_crowded);
    }

    pub(super) fn declare_as(&mut self, var: VarId, value: Val, is_crowded: bool) {
        if self.orders.is_deck(var) {
            let home = self.variable(&value);
            return self.scope.bind(var, Binding::Variable(home));
        }
        if !is_crowded || value.values().into_iter().all(|it| self.out.function.is_constant(it)) {
            return self.bind(var, value);
        }
        let home = self.spilled(var);
        self.assign(home, &value);
        self.scope.bind(var, Binding::Variable(home));
    }

    pub(super) fn spilled(&mut self, var: VarId) -> Home {
        let cells = self.cells(&self.script[var].ty);
        let home = self.slots(&cells, Class::Pinned);
        self.module.interface.spilled.push(home.words);
        home
    }

    pub(super) fn locate_name(&mut self, var: VarId) -> Location {
        match self.scope.of(var).clone() {
            Binding::Value(value) | Binding::Item { copy: Some(value), .. } => {
                Location::Values(value)
            }
            Binding::Variable(home) => Location::Home(home),
            Binding::Item { list, index, .. } => {
                Location::item(list, index, self.width(&self.script[var].ty))
            }
            Binding::Place(place) => self.locate(&place, Purpose::Read, None).at,
        }
    }

    pub(super) fn read(&mut self, var: VarId) -> Val {
        let at = self.locate_name(var);
        self.load(&at, &self.script[var].ty)
    }

    pub(super) fn enter_loop(&mut self, writes: Rc<Vars>) {
        self.preheaders.push(self.out.gap());
        self.scope.enter_loop(writes);
    }

    pub(super) fn leave_loop(&mut self) {
        self.preheaders.pop();
        self.scope.loops.pop();
    }
}
