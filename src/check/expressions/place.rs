//! Paths and places: what a rule may write, and which of an action's parameters it writes.

use super::chain::base_of_mut;
use super::infer::typed;
use crate::check::checker::Checker;
use crate::check::tree::{Builtin, Expr, ExprKind, VarId, VarKind};
use crate::source::Diagnostic;
use crate::syntax::ast;
use crate::types::Type;

/// A state, an input or a parameter, or a part of one.
#[derive(Clone, Copy)]
pub struct Path {
    pub root: VarId,
    /// Whether it passes through a `state` field.
    pub through_state: bool,
}

impl<'a> Checker<'a> {
    /// An expression that is to be written, in which `first(xs)` and `last(xs)` index a list.
    pub fn place(&mut self, written: &'a ast::Expr) -> Expr {
        let mut place = self.chain(written);
        let mut link = Some(&mut place);
        while let Some(expr) = link {
            if let ExprKind::Builtin(end @ (Builtin::First | Builtin::Last), arguments) =
                &mut expr.kind
                && let [Expr { ty: Type::List(_), .. }] = arguments[..]
            {
                let index =
                    typed(ExprKind::End { last: *end == Builtin::Last }, Type::Int, expr.span);
                expr.kind = ExprKind::Index(Box::new(arguments.remove(0)), Box::new(index));
            }
            link = base_of_mut(expr);
        }
        place
    }

    /// The path that an expression is, or else the part of it that is only a value.
    pub fn path<'e>(&self, expr: &'e Expr) -> Result<Path, &'e Expr> {
        let (mut link, mut through_state) = (expr, false);
        let var = loop {
            link = match &link.kind {
                ExprKind::Var(var) | ExprKind::Neighbour(var, _) => break *var,
                ExprKind::Field(base, at) => {
                    through_state |= matches!(base.ty, Type::Record(id) if self.script.types[id].fields[*at].is_state);
                    base
                }
                ExprKind::Index(base, _) if !link.is_character() => base,
                ExprKind::Present(base) => base,
                _ => return Err(link),
            };
        };
        match (self.script[var].kind, self.facts[var.0 as usize].origin) {
            (
                VarKind::State | VarKind::OwnState | VarKind::Input | VarKind::Parameter { .. },
                _,
            ) => Ok(Path { root: var, through_state }),
            (_, Some(origin)) => {
                Ok(Path { through_state: through_state || origin.through_state, ..origin })
            }
            _ => Err(link),
        }
    }

    /// Checks that `place` can be written; with `only_state_fields`, just the `state` fields in it.
    pub fn check_writable(&mut self, place: &Expr, only_state_fields: bool) -> bool {
        let path = match self.path(place) {
            Ok(path) => path,
            Err(value) if value.ty == Type::Unknown || matches!(value.kind, ExprKind::Invalid) => {
                return false;
            }
            Err(value) => {
                self.report_copy(place, value);
                return false;
            }
        };
        let is_state = path.through_state || only_state_fields;
        match self.script[path.root].kind {
            VarKind::OwnState => {}
            _ if self.body.is_function => {
                self.report_outside(place, path.root);
                return false;
            }
            VarKind::Parameter { .. } => {
                self.var_mut(path.root).kind = VarKind::Parameter { written: true };
                self.facts(path.root).needs_place |= !is_state;
            }
            VarKind::Input if !is_state => {
                self.report_input(place, path.root);
                return false;
            }
            _ => {}
        }
        true
    }

    fn not_a_place(&self, place: &Expr, label: &str) -> Diagnostic {
        Diagnostic::error("not-a-place", format!("`{}` cannot be written", self.quote(place.span)))
            .label(place.span, label)
    }

    fn report_outside(&mut self, place: &Expr, root: VarId) {
        let name = &self.script[root].name;
        let help = format!(
            "change a copy, as in `state own_{name} = {name}`, and give that back; or make this `fn` an `action`"
        );
        let error = self.not_a_place(place, "a `fn` writes only the `state`s that it declares");
        self.report(error.help(help));
    }

    fn report_input(&mut self, place: &Expr, input: VarId) {
        let name = &self.script[input].name;
        let help = match &place.kind {
            ExprKind::Field(base, at) if let Type::Record(id) = base.ty => {
                let record = &self.script.types[id];
                let field = &record.fields[*at].name;
                format!(
                    "give `{}` a field such as `state current_{field} = {field}`, and write that",
                    record.name
                )
            }
            _ => format!(
                "copy it into a state, as in `state current_{name} = {name}`, and write that"
            ),
        };
        let error = self.not_a_place(place, "of an input, only `state` fields change");
        self.report(error.label(self.script[input].span, "this is an input").help(help));
    }

    fn report_copy(&mut self, place: &Expr, value: &Expr) {
        let (ExprKind::Var(var) | ExprKind::Neighbour(var, _)) = value.kind else {
            let help = match value.kind {
                ExprKind::Index(..) => {
                    "make a new text from slices, as in `t = t[..<i] + \"x\" + t[i + 1..]`"
                }
                ExprKind::Slice(..) => "write the items one by one, or the whole list",
                ExprKind::Builtin(Builtin::First | Builtin::Last, _) => {
                    "`first(xs)` and `last(xs)` are places only for one item of a list"
                }
                ExprKind::Builtin(Builtin::DatePart(_), _) => {
                    "write the whole date, with `date(year, month, day)`"
                }
                ExprKind::Builtin(..) => {
                    "a function gives a copy; write through an index, as in `xs[0]`, or a name from `pick`"
                }
                _ => "only a state, or a field or item of one, can be written",
            };
            return self.report(self.not_a_place(place, "this is a value, not a place").help(help));
        };
        let (is_unpacked, var) = (self.facts(var).is_unpacked, &self.script[var]);
        let name = &var.name;
        let (label, help) = match var.kind {
_ if is_unpacked => ("a pattern's name is a copy", "write to the place that was taken apart, or copy the name into a `state`".into()),
VarKind::Let if self.body.is_function => ("a `let` is a copy that never changes", "declare it with `state`".into()),
            VarKind::Param => ("a param is constant", format!("copy it into a state, as in `state current_{name} = {name}`")),
            VarKind::Let => (
                "a `let` is a copy that never changes",
                "declare it with `state`, outside the rule, or write to what it was copied from".into(),
            ),
            VarKind::Matched => ("a pattern's name is a copy", "write to the place that was matched".into()),
            _ => (
                "this name is a copy",
                "a query's name stands for an item only of a list or map that is a state or an input, or part of one".into(),
            ),
        };
        let error = self.not_a_place(place, label).label(var.span, "declared here").help(help);
        self.report(error);
    }
}
