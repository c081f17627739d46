//! Params, inputs, `let`s and `state`s.

use super::sizes::stand_in;
use crate::check::checker::{Checker, invalid};
use crate::check::constant::Stuck;
use crate::check::expressions::fit::Role;
use crate::check::expressions::patterns::Binder;
use crate::check::index::Symbol;
use crate::check::tree::{self, Expr, ExprKind, ParamFile, Range, Step, VarId, VarKind};
use crate::source::{Diagnostic, closest};
use crate::syntax::ast::{self, Name, ParamValue, PlainText};
use crate::types::{Shape, Type, Value};

impl<'a> Checker<'a> {
    /// A declaration's shape, written or inferred, and its value.
    pub fn initial_value(
        &mut self,
        name: &Name,
        ty: Option<&'a ast::Type>,
        value: &'a ast::Expr,
        check_bounds: bool,
    ) -> (Shape, Expr) {
        let Some(ty) = ty else {
            let mut value = self.infer(value);
            self.settle(&[&value], Some(name));
            self.forget_if_open(&mut value);
            return (Shape::of(&value.ty), value);
        };
        let shape = self.shape(ty);
        let value = self.expect(value, &shape.ty(), Role::Name(&name.text));
        if check_bounds {
            self.check_literal_bounds(&value, &shape, &name.text);
        }
        (shape, value)
    }

    /// Reports a literal that is outside the bounds of what it is given to.
    pub fn check_literal_bounds(&mut self, value: &Expr, shape: &Shape, name: &str) {
        if shape.has_bounds()
            && let Some(literal) = literal_value(value)
            && let Some(violation) = self.script.types.violation(&literal, shape)
        {
            let declared = self.script.types.shape_name(shape);
            self.report(
                Diagnostic::error("out-of-bounds", violation)
                    .label(value.span, format!("`{name}` is declared as `{declared}`"))
                    .help("write a value within the bounds, or widen them"),
            );
        }
    }

    pub fn check_param(&mut self, var: VarId, param: &'a ast::Param) {
        let name = &param.name;
        if name.text == "seed" {
            self.report(
                Diagnostic::error("param-called-seed", "a param cannot be called `seed`")
                    .label(
                        name.span,
                        "`seed` sets the run's draws, in a test and on the command line",
                    )
                    .help("give it another name"),
            );
        }
        let (shape, mut value, mut file) = match &param.value {
            ParamValue::Expr(value) => {
                let (shape, value) = self.initial_value(name, param.ty.as_ref(), value, false);
                (shape, value, None)
            }
            ParamValue::File(path) => self.file_value(param, path),
        };
        let setting = &self.script[var].name;
        let given = self.overrides.params.iter().rfind(|(overridden, _)| overridden == setting);
        let given = given.filter(|_| self.can_be_set(var, &shape.ty()));
        if let Some((_, given)) = given {
            value.kind = ExprKind::Constant(given.clone());
            file.iter_mut().for_each(|file| file.is_unread = false);
        }
        let is_unread = file.as_ref().is_some_and(|file| file.is_unread);
        let known = if is_unread { Err(Stuck::Invalid) } else { self.evaluate(&value) };
        if let Ok(known) = &known
            && let Some(violation) = self.script.types.violation(known, &shape)
        {
            let declared = self.script.types.shape_name(&shape);
            let error = Diagnostic::error("out-of-bounds", format!("`{}`: {violation}", name.text));
            self.report(match (given, &param.ty) {
                (Some(_), Some(ty)) => {
                    error.label(ty.span, "its bounds").help(format!("set it within `{declared}`"))
                }
                _ => error.label(value.span, "").help(format!("write a value within `{declared}`")),
            });
        }
        self.param_values.insert(var, known);
        self.set_shape(var, shape);
        self.script.params.push(tree::Param { var, value, file });
    }

    /// What has been read from a param's file, or else a stand-in.
    fn file_value(
        &mut self,
        param: &'a ast::Param,
        path: &PlainText,
    ) -> (Shape, Expr, Option<ParamFile>) {
        let shape = param.ty.as_ref().map_or(Shape::Unknown, |ty| self.shape(ty));
        let (ty, span) = (shape.ty(), path.span);
        if !self.demand_type(&ty, span) {
            return (shape, Expr { ty, ..invalid(span) }, None);
        }
        let read = self.overrides.files.iter().find(|(at, _)| *at == self.script.params.len());
        let file = ParamFile { path: path.text.clone(), span, is_unread: read.is_none() };
        let value =
            read.map_or_else(|| stand_in(&self.script.types, &ty), |(_, value)| value.clone());
        (shape, Expr { kind: ExprKind::Constant(value), ty, span }, Some(file))
    }

    pub fn check_overrides(&mut self) {
        for (name, _) in self.overrides.params {
            let params =
                || self.script.params.iter().map(|param| self.script[param.var].name.as_str());
            if !params().any(|param| param == name) {
                let error =
                    Diagnostic::error("unknown-param", format!("the script has no param `{name}`"));
                let error = match closest(name, params()) {
                    Some(meant) => error.help(format!("did you mean `{meant}`?")),
                    None => error,
                };
                self.report(error);
            }
        }
    }

    pub fn check_input(&mut self, var: VarId, input: &'a ast::Input, position: usize) {
        let shape = match &input.default {
            Some(default) => {
                let (shape, value) =
                    self.initial_value(&input.name, Some(&input.ty), default, true);
                self.script.inputs[position].default = Some(value);
                shape
            }
            None => self.shape(&input.ty),
        };
        self.set_shape(var, shape);
    }

    /// Checks a `let` that is not at the top level, and declares its names. It gives their values.
    pub fn local_let(&mut self, line: &'a ast::Let) -> Vec<(VarId, Expr)> {
        let (shape, value) = self.initial_value(&line.name, line.ty.as_ref(), &line.value, true);
        if let Some(pattern) = &line.pattern {
            let whole = self.new_var(&line.name.text, line.name.span, VarKind::Let, shape);
            return self.unpack_let(whole, value, pattern, Binder::Let);
        }
        let var = self.declare_local(&line.name, VarKind::Let, shape);
        self.var_mut(var).doc = line.doc.clone();
        vec![(var, value)]
    }

    /// The same for one at the top level, whose names are declared already.
    pub fn top_let(&mut self, var: VarId, line: &'a ast::Let) -> Vec<(VarId, Expr)> {
        let (shape, value) = self.initial_value(&line.name, line.ty.as_ref(), &line.value, true);
        self.set_shape(var, shape);
        match &line.pattern {
            Some(pattern) => self.unpack_let(var, value, pattern, Binder::TopLet),
            None => vec![(var, value)],
        }
    }

    pub fn clamped_value(&mut self, state: &'a ast::State) -> (Shape, Expr, Option<Range>) {
        let (shape, value) =
            self.initial_value(&state.name, state.ty.as_ref(), &state.value, state.clamp.is_none());
        let clamp = state.clamp.as_ref().and_then(|clamp| self.clamp(clamp, &shape.ty(), state));
        (shape, value, clamp)
    }

    fn clamp(&mut self, clamp: &'a ast::Expr, ty: &Type, state: &ast::State) -> Option<Range> {
        let range = self.want_range(clamp, "a clamp", "0..100")?;
        let name = &state.name.text;
        if !matches!(ty, Type::Int | Type::Number | Type::Unknown) {
            self.report(
                Diagnostic::error(
                    "bad-clamp",
                    format!("only a number can be clamped, and `{name}` is {}", self.a(ty)),
                )
                .label(range.span, "")
                .help("clamp where it is written, as in `xs[i] = clamp(x, 0..9)`"),
            );
            return None;
        }
        let before = self.diagnostics.len();
        let range = self.range_of(range, ty, Role::Name(name));
        if *ty == Type::Int
            && state.ty.is_none()
            && let Some(mismatch) =
                self.diagnostics[before..].iter_mut().find(|error| error.code == "type-mismatch")
        {
            mismatch.help = Some(format!(
                "a clamp's ends have the state's type; for fractions write `state {name}: Number`"
            ).into());
        }
        self.check_clamp_end(&range, ty);
        Some(range)
    }

    pub fn check_clamp_end(&mut self, range: &Range, ty: &Type) {
        if range.excludes_high && *ty == Type::Number {
            self.report(
                Diagnostic::error("bad-clamp", "a Number cannot be clamped to `..<`")
                    .label(range.span, "no Number is the greatest below this end")
                    .help("write `..`, which includes its end"),
            );
        }
    }

    /// Checks a `state`, whose name `declare` makes once its shape is known.
    pub fn state(
        &mut self,
        line: &'a ast::State,
        declare: impl FnOnce(&mut Self, Shape) -> VarId,
    ) -> Box<tree::State> {
        let (shape, value, clamp) = self.clamped_value(line);
        let default = line.default.as_ref().and_then(|default| match &shape {
            Shape::Map(_, item) => {
                let default = self.expect(default, &item.ty(), Role::Part("this map's `default`"));
                self.check_literal_bounds(&default, item, &format!("{}[...]", line.name.text));
                Some(default)
            }
            other => {
                self.infer(default);
                if !crate::check::expressions::join::is_open(&other.ty()) {
                    let message = format!(
                        "only a map has a `default`, and `{}` is {}",
                        line.name.text,
                        self.a(&other.ty())
                    );
                    self.report(
                        Diagnostic::error("misplaced-default", message)
                            .label(default.span, "")
                            .help("where a value may be missing, write `x ?? 0`"),
                    );
                }
                None
            }
        });
        let var = declare(self, shape);
        self.facts(var).has_default = default.is_some();
        Box::new(tree::State { var, value, clamp, default })
    }

    /// A `state` that is not at the top level.
    pub fn local_state(&mut self, line: &'a ast::State, kind: VarKind) -> Box<tree::State> {
        self.state(line, |this, shape| {
            let var = this.declare_local(&line.name, kind, shape);
            this.var_mut(var).doc = line.doc.clone();
            var
        })
    }

    /// A top-level `let` or `state`, which something above it may already have needed.
    pub fn top_line(&mut self, name: &Name) -> Vec<Step> {
        let Some(&var) = self.top_lines.get(&name.span) else { return Vec::new() };
        self.demand(Symbol::Var(var), name.span);
        let steps = self.early_steps.remove(&var).unwrap_or_default();
        steps.first().into_iter().for_each(|step| self.check_hoisted(name, step));
        steps
    }
}

fn literal_value(expr: &Expr) -> Option<Value> {
    match (&expr.kind, &expr.ty) {
        (ExprKind::Constant(value), _) => Some(value.clone()),
        (ExprKind::ToOptional(inner), _) => literal_value(inner),
        (ExprKind::Items(items), Type::List(_)) => {
            items.iter().map(literal_value).collect::<Option<_>>().map(Value::List)
        }
        (ExprKind::Record(items), Type::Unnamed(_)) if expr.ty.is_tuple() => items
            .iter()
            .map(|(_, item)| literal_value(item))
            .collect::<Option<_>>()
            .map(Value::Record),
        _ => None,
    }
}
