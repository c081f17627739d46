//! Calls of functions and of records' completions: written out if small, else as subroutines.

use rustc_hash::FxHashMap;

use super::Lowerer;
use super::scope::Binding;
use super::value::Val;
use crate::check::tree::{Expr, FunctionId};
use crate::ir::builder::Label;
use crate::ir::{Op, Subroutine};
use crate::source::Span;
use crate::types::{RecordId, Type};

/// In nodes. What is this small is always written out, as a plan needs of what it works out ahead.
pub const ALWAYS_INLINE: usize = 300;

/// What is this small is written out until the program has `LARGE_PROGRAM` instructions. Calls that
/// multiply at each level would otherwise make it grow without end.
const SOMETIMES_INLINE: usize = 5_000;
const LARGE_PROGRAM: usize = 30_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Callee {
    Function(FunctionId),
    Completion(RecordId),
}

#[derive(Clone)]
struct Outlined {
    callee: Callee,
    is_traced: bool,
    entry: Label,
    parameters: Vec<Val>,
    result: Val,
}

#[derive(Default)]
pub struct Subroutines {
    all: Vec<Outlined>,
    by_callee: FxHashMap<(Callee, bool), usize>,
}

impl<'s> Lowerer<'s> {
    pub(super) fn call(&mut self, id: FunctionId, arguments: &'s [Expr], span: Span) -> Val {
        let pairs = self.script[id].parameters.iter().zip(arguments);
        let values: Vec<Val> =
            pairs.map(|(&parameter, argument)| self.declared_value(parameter, argument)).collect();
        self.invoke(Callee::Function(id), &values, span)
    }

    pub(super) fn invoke(&mut self, callee: Callee, arguments: &[Val], span: Span) -> Val {
        let (size, ty) = match callee {
            Callee::Function(id) => (self.facts.function(id).size, self.script[id].body.ty.clone()),
            Callee::Completion(id) => (self.facts.record(id).size, Type::Record(id)),
        };
        if size <= ALWAYS_INLINE || (size <= SOMETIMES_INLINE && self.out.emitted() < LARGE_PROGRAM)
        {
            return self.body_of(callee, arguments);
        }
        let key = (callee, self.is_traced());
        if !self.subroutines.by_callee.contains_key(&key) {
            let parameters = arguments
                .iter()
                .map(|&value| self.new_words(&self.cells_of(value)).lent())
                .collect();
            let (entry, result) = (self.out.label(), self.new_value(&ty).lent());
            self.out.code.subroutines.push(Subroutine { results: result.words(), cost: 1 });
            self.subroutines.by_callee.insert(key, self.subroutines.all.len());
            self.subroutines.all.push(Outlined {
                callee,
                is_traced: key.1,
                entry,
                parameters,
                result,
            });
        }
        let index = self.subroutines.by_callee[&key];
        let Outlined { entry, parameters, result, .. } = self.subroutines.all[index].clone();
        parameters
            .iter()
            .zip(arguments)
            .for_each(|(&parameter, &argument)| self.copy(parameter, argument));
        self.emit_metered(Op::Call { subroutine: index as u32, to: entry }, span);
        self.duplicate(result)
    }

    fn body_of(&mut self, callee: Callee, arguments: &[Val]) -> Val {
        let function = match callee {
            Callee::Function(id) => &self.script[id],
            Callee::Completion(id) => return self.complete(id, arguments[0], arguments[1]),
        };
        self.reading(|this| {
            for (&parameter, argument) in function.parameters.iter().zip(arguments) {
                this.names.bind(parameter, Binding::Value(argument.lent()));
            }
            let value = this.expr(&function.body);
            this.check_bounds(
                value,
                &function.returns,
                &format!("what `{}` gives", function.name),
                function.body.span,
            );
            value
        })
    }

    /// Lowers each subroutine that was called, and those that they call.
    pub(super) fn outlined_bodies(&mut self) {
        let mut index = 0;
        while let Some(outlined) = self.subroutines.all.get(index).cloned() {
            self.is_observed = outlined.is_traced;
            self.out.place(outlined.entry);
            let value = self.body_of(outlined.callee, &outlined.parameters);
            self.copy(outlined.result, value);
            self.out.emit(Op::Return { subroutine: index as u32 });
            index += 1;
        }
    }
}
