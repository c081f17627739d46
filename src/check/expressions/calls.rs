//! Finds what a call calls, and fits its arguments to a fn's, table's or action's parameters.

use super::fit::Role;
use super::infer::typed;
use super::join::agree;
use super::ranges::as_range;
use crate::check::builtins::{BUILTINS, BuiltinInfo, builtin_named};
use crate::check::checker::{Checker, counted, invalid};
use crate::check::index::Symbol;
use crate::check::names::scope::Meaning;
use crate::check::names::unknown::{function_counterpart, idiom, is_foreign_module};
use crate::check::tree::{Expr, ExprKind, VarId, VarKind};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Name};
use crate::types::{Shape, Type};

impl<'a> Checker<'a> {
    pub fn call(&mut self, call: &'a ast::Call) -> Expr {
        let (name, span) = (&call.name, call.span);
        if let Some(qualifier) = &call.qualifier {
            match self.enum_named(qualifier) {
                Some(Type::Enum(id)) => return self.qualified_variant(id, name, Some(call), span),
                Some(_) => {}
                None => self.report_method(qualifier, call),
            }
            return self.abandon(call);
        }
        match self.global(&name.text).map(|global| global.symbol) {
            Some(Some(symbol @ Symbol::Function(id))) => {
                self.mention(name.span, symbol);
                if !self.demand(symbol, name.span) {
                    return self.abandon(call);
                }
                let (parameters, ty) =
                    (self.script[id].parameters.clone(), self.script[id].returns.ty());
                let given = match self.script[id].body.kind {
                    ExprKind::Run(script) => self.inputs_for(call, script),
                    _ => self.arguments(call, &parameters),
                };
                let kind = given.map_or(ExprKind::Invalid, |given| ExprKind::Call(id, given));
                return typed(kind, ty, span);
            }
            Some(Some(symbol @ Symbol::Action(_))) => {
                self.mention(name.span, symbol);
                self.report(
                    Diagnostic::error(
                        "not-a-value",
                        format!("`{}` is an action, which gives no value", name.text),
                    )
                    .label(span, "a value is needed here")
                    .help("call it on a line of its own in a rule, or make it a `fn`"),
                );
                return self.abandon(call);
            }
            Some(Some(Symbol::Record(_) | Symbol::Alias(_)) | None) => {
                match self.declared_type(name) {
                    Some(Shape::Record(id)) => return self.record(id, call),
                    Some(Shape::Unknown) => return self.abandon(call),
                    _ => {}
                }
            }
            _ => {}
        }
        // A plain variant is not called, so it leaves a built-in of its name alone.
        let has_fields = |&(id, at): &_| !self.declared_fields(Symbol::Variant(id, at)).is_empty();
        let is_hidden = self.variants_named(&name.text).iter().any(has_fields)
            || self.unshared.contains(&(self.body.file, name.text.as_str()))
                && builtin_named(&name.text).is_none();
        if !is_hidden && let Some(info) = self.find_builtin(name) {
            return self.builtin_call(info, call);
        }
        self.bare_variant(name, Some(call)).unwrap_or_else(|| {
            self.report_uncallable(name);
            self.abandon(call)
        })
    }

    pub fn find_builtin(&mut self, name: &Name) -> Option<&'static BuiltinInfo> {
        let at = BUILTINS.iter().position(|info| info.name == name.text)?;
        self.mention(name.span, Symbol::Builtin(at));
        Some(&BUILTINS[at])
    }

    /// Gives up on a call, but still finds the errors inside its arguments.
    pub fn abandon(&mut self, call: &'a ast::Call) -> Expr {
        self.glance_at(&call.arguments);
        invalid(call.span)
    }

    pub fn glance_at(&mut self, arguments: &'a [ast::Argument]) {
        for argument in arguments {
            match as_range(&argument.value) {
                Some(range) => {
                    drop(self.range_of(range, &Type::Unknown, Role::Part("a range's end")))
                }
                None => drop(self.infer(&argument.value)),
            }
        }
    }

    fn report_uncallable(&mut self, name: &'a Name) {
        let text = &name.text;
        let help = match self.resolve(text) {
            Meaning::Nothing => return self.unknown_function(name),
            Meaning::Global(Symbol::Enum(_)) => {
                format!("name one of its variants, or read one with `text as {text}`")
            }
            Meaning::Global(Symbol::Alias(_)) => {
                format!("write the value itself, or read one with `text as {text}`")
            }
            _ => format!("for an item write `{text}[i]`, and to multiply `{text} * (...)`"),
        };
        self.report(
            Diagnostic::error("not-callable", format!("`{text}` cannot be called"))
                .label(name.span, "")
                .help(help),
        );
    }

    fn report_method(&mut self, receiver: &'a Name, call: &ast::Call) {
        let written = call.name.text.as_str();
        if matches!(self.resolve(&receiver.text), Meaning::Nothing) {
            return match is_foreign_module(&receiver.text) {
                true => self.report_module(receiver, call),
                false => self.unknown_value(receiver),
            };
        }
        let error = Diagnostic::error("no-methods", "a function is not called through a value")
            .label(receiver.span.to(call.name.span), "there are no methods");
        let function = match self.global(written) {
            Some(_) => Some(written),
            None => builtin_named(function_counterpart(written).unwrap_or(written))
                .map(|info| info.name),
        };
        self.report(match function {
            Some(function) => {
                let (rest, dots) = match call.arguments.first() {
                    Some(first) => {
                        (first.name.as_ref().map_or(first.value.span, |name| name.span).start, ", ")
                    }
                    None => (call.span.end - 1, ""),
                };
                let start = format!("{function}({}{dots}", receiver.text);
                let more = if call.arguments.is_empty() { "" } else { "..." };
                error
                    .help(format!("write `{start}{more})`"))
                    .fix(Span { end: rest, ..call.span }, start)
            }
            None => error.help(idiom(written).unwrap_or("pass the value as an argument: `f(x)`")),
        });
    }

    fn report_module(&mut self, module: &Name, call: &ast::Call) {
        let (written, span) = (call.name.text.as_str(), module.span.to(call.name.span));
        let error = Diagnostic::error("unknown-name", format!("unknown name `{}`", module.text))
            .label(module.span, "there are no modules");
        self.report(match builtin_named(function_counterpart(written).unwrap_or(written)) {
            Some(BuiltinInfo { name, .. }) => {
                let rest = self.quote(Span { start: span.end, ..call.span });
                let rest = if rest.starts_with('(') && rest != "()" { rest } else { "(...)" };
                error.help(format!("write `{name}{rest}`")).fix(span, *name)
            }
            None => error.help(idiom(written).unwrap_or("call a function by its name alone")),
        });
    }

    /// Arguments may be named, but stand in the parameters' order, in which they are worked out.
    pub fn arguments(&mut self, call: &'a ast::Call, parameters: &[VarId]) -> Option<Vec<Expr>> {
        if call.arguments.len() != parameters.len() {
            let (name, given) = (&call.name.text, call.arguments.len());
            let message = format!(
                "`{name}` takes {}, but this gives {given}",
                counted(parameters.len(), "argument")
            );
            let error = Diagnostic::error("argument-count", message).label(call.span, "");
            self.report(error.help(format!("call it as `{}`", self.signature(name, parameters))));
            self.glance_at(&call.arguments);
            return None;
        }
        let mut is_sound = true;
        let mut given = Vec::with_capacity(parameters.len());
        for (argument, &parameter) in call.arguments.iter().zip(parameters) {
            let misnamed =
                argument.name.as_ref().filter(|name| name.text != self.script[parameter].name);
            if let Some(name) = misnamed {
                if std::mem::take(&mut is_sound) {
                    self.report_misnamed(call, name, parameters);
                }
                self.glance_at(std::slice::from_ref(argument));
                continue;
            }
            if let Some(name) = &argument.name {
                self.mention(name.span, Symbol::Var(parameter));
            }
            match self.argument(&argument.value, parameter) {
                Some(value) => given.push(value),
                None => is_sound = false,
            }
        }
        is_sound.then_some(given)
    }

    fn argument(&mut self, value: &'a ast::Expr, parameter: VarId) -> Option<Expr> {
        let var = &self.script[parameter];
        let (declared, ty, shape) = (var.span, var.ty.clone(), var.shape.clone());
        let name = self.loaded.sources.text(declared);
        if var.kind != (VarKind::Parameter { written: true }) {
            let value = self.expect(value, &ty, Role::Name(name));
            self.check_literal_bounds(&value, &shape, name);
            return Some(value);
        }
        let place = self.place(value);
        let (only_state_fields, before) =
            (!self.facts(parameter).needs_place, self.diagnostics.len());
        if !agree(&place.ty, &ty) {
            let message = format!(
                "`{name}` is written, so it needs exactly {}, but this is {}",
                self.a(&ty),
                self.a(&place.ty)
            );
            let error = Diagnostic::error("type-mismatch", message).label(place.span, "");
            self.report(error.help("give the parameter and the place the same type"));
        } else if self.check_writable(&place, only_state_fields) {
            return Some(place);
        }
        if let Some(error) = self.diagnostics.get_mut(before) {
            error.labels.push(crate::source::Label {
                span: declared,
                text: "the action writes this parameter".into(),
            });
        }
        None
    }

    fn signature(&self, name: &str, parameters: &[VarId]) -> String {
        let parameter = |&var: &VarId| {
            format!(
                "{}: {}",
                self.script[var].name,
                self.script.types.shape_name(&self.script[var].shape)
            )
        };
        format!("{name}({})", parameters.iter().map(parameter).collect::<Vec<_>>().join(", "))
    }

    fn report_misnamed(&mut self, call: &ast::Call, name: &Name, parameters: &[VarId]) {
        if parameters.iter().all(|&var| self.script[var].name != name.text) {
            let known = parameters.iter().map(|&var| Symbol::Var(var)).collect();
            return self.unknown_part(
                "unknown-parameter",
                &format!("`{}`", call.name.text),
                "parameter",
                name,
                known,
            );
        }
        self.report(
            Diagnostic::error(
                "argument-order",
                format!("`{}` is not the parameter in this position", name.text),
            )
            .label(name.span, "")
            .help(format!(
                "give the arguments in order: `{}`",
                self.signature(&call.name.text, parameters)
            )),
        );
    }
}
