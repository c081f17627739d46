//! Events and the names of `after` blocks.

use super::infer::typed;
use super::patterns::broken_pattern;
use crate::check::checker::{Checker, invalid};
use crate::check::tree::{Builtin, Expr, ExprKind, Timer, Trigger, VarKind};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Name, PatternKind};
use crate::types::{Shape, Type};

impl<'a> Checker<'a> {
    /// What follows `emit`.
    pub fn event(&mut self, written: &'a ast::Expr) -> Expr {
        let event = self.value(written);
        let help = match event.ty.present() {
            _ if matches!(event.ty, Type::Enum(_) | Type::Unknown) => return event,
            Type::Enum(_) => {
                format!("write `if {} is some(found) {{ emit found }}`", self.quote(event.span))
            }
            _ => "declare `enum Event { Hurt(amount: Int) }`, and write `emit Hurt(3)`".into(),
        };
        let error = Diagnostic::error("not-an-event", "`emit` takes a variant of an enum")
            .label(event.span, format!("this is {}", self.a(&event.ty)));
        self.fail(event.span, error.help(help))
    }

    /// What follows `on`. Its names are declared in the current scope.
    pub fn trigger(&mut self, written: &'a ast::Pattern) -> Trigger {
        let ty = self.event_type(written);
        let event = self.new_var("event", written.span, VarKind::Event, Shape::of(&ty));
        let is_word = matches!(written.kind, PatternKind::Name(_));
        let pattern = match ty == Type::Unknown && (is_word || !names_variants(written)) {
            true => broken_pattern(written.span),
            false => self.pattern(written, &ty),
        };
        Trigger { event, pattern }
    }

    /// The enum whose variants a pattern names, since there is no subject to tell.
    fn event_type(&mut self, pattern: &'a ast::Pattern) -> Type {
        let choices = match &pattern.kind {
            PatternKind::Or(choices) => choices,
            _ => std::slice::from_ref(pattern),
        };
        let mut owners = Vec::new();
        for choice in choices {
            let name = match &choice.kind {
                PatternKind::Variant { qualifier: Some(owner), .. } => {
                    let named = self.enum_named(owner);
                    return named.unwrap_or_else(|| self.no_event(choice.span, Some(owner)));
                }
                PatternKind::Variant { name, .. } | PatternKind::Name(name) => name,
                _ => return self.no_event(choice.span, None),
            };
            let namesakes: Vec<_> = self.variants_named(&name.text).iter().map(|it| it.0).collect();
            if namesakes.is_empty() {
                return self.no_event(choice.span, Some(name));
            }
            owners.push((name, namesakes));
        }
        let Some((name, mut enums)) = owners.first().cloned() else { return Type::Unknown };
        enums.retain(|id| owners.iter().all(|(_, others)| others.contains(id)));
        let error = match enums[..] {
            [only] => return Type::Enum(only),
            [] => Diagnostic::error("type-mismatch", "these variants are of different enums")
                .label(pattern.span, "")
                .help("give each enum's events a rule of their own"),
            _ => return self.ambiguous_event(name),
        };
        self.report(error);
        Type::Unknown
    }

    fn ambiguous_event(&mut self, name: &'a Name) -> Type {
        self.bare_variant(name, None);
        self.report_ambiguous(name.span);
        Type::Unknown
    }

    fn no_event(&mut self, span: Span, name: Option<&'a Name>) -> Type {
        self.unresolved += 1;
        let (quote, text) = (self.quote(span), name.map_or("", |name| name.text.as_str()));
        let events = self.script.types.enums.iter().filter(|it| self.sees(it.span));
        let variants: Vec<&str> =
            events.flat_map(|it| &it.variants).map(|it| it.name.as_str()).collect();
        let error = Diagnostic::error("not-an-event", format!("`{quote}` is not an event"))
            .label(span, "`on` takes a variant of an enum");
        let is_declared = self.is_local(text) || self.global(text).is_some();
        let own_enum = self.script.types.enums.iter().find(|it| it.name == text);
        let error = match (name, crate::source::closest(text, variants.iter().copied())) {
            _ if let Some(named) = own_enum => {
                let variants = named.variants.iter().take(3).map(|it| it.name.as_str());
                let listed = variants.collect::<Vec<_>>().join(" | ");
                error.help(format!("name the variants that it hears, as in `on {listed}`"))
            }
            (Some(_), _) if is_declared => {
                error.note("no rule is set off by a change itself").help(format!(
                    "declare `enum Event {{ Changed }}`, write `emit Changed` where `{quote}` is \
                     written, and `on Changed` here; or test `{quote}` with `when`"
                ))
            }
            (Some(_), _) if self.incomplete || self.doubtful.contains(text) => {
                return Type::Unknown;
            }
            (Some(name), Some(meant)) => error.did_you_mean(name.span, meant),
            _ => error
                .help("declare `enum Event { Hurt(amount: Int) }`, and write `on Hurt(amount)`"),
        };
        self.offer_events(name);
        self.report(error);
        Type::Unknown
    }

    fn offer_events(&mut self, name: Option<&Name>) {
        let Some(name) = name else { return };
        self.offer(name.span, |this| {
            let enums = (0..).map(crate::types::EnumId).zip(&this.script.types.enums);
            let seen = enums.filter(|(_, named)| this.sees(named.span));
            seen.flat_map(|(id, _)| this.variants_of(id)).collect()
        });
    }

    /// A chain is tried either where it stands or for an event, so all or none of it has `on`.
    pub fn check_chain_is_uniform(&mut self, rules: &[ast::Rule]) {
        let trigger = |rule: &ast::Rule| match &rule.timing {
            Some(ast::Timing::On(pattern)) => Some(pattern.span),
            _ => None,
        };
        let first = trigger(&rules[0]);
        let Some(odd) = rules.iter().find(|rule| trigger(rule).is_some() != first.is_some()) else {
            return;
        };
        let (name, head) = (&odd.name, &rules[0].name);
        let (message, help) = match first {
            Some(pattern) => (
                format!("`{}` needs an `on`, since `{}` has one", name.text, head.text),
                format!(
                    "say what it hears, as in `else rule {} on {}`",
                    name.text,
                    self.quote(pattern)
                ),
            ),
            None => (
                format!("`{}` cannot be the `else` of a rule without `on`", name.text),
                "leave out the `else`".into(),
            ),
        };
        let error = Diagnostic::error("mixed-chain", message).label(name.span, "");
        self.report(error.label(head.span, "the chain starts here").help(help));
    }

    /// What follows `named` or `cancel`. Keys of each type have a table of their own.
    pub fn timer(&mut self, key: &'a ast::Expr) -> Timer {
        let key = self.value(key);
        let table = self.timers.get(&key.ty).copied().unwrap_or_else(|| {
            let fields = ["start", "delay", "place"].map(|name| (name.to_owned(), Type::Int));
            let ty = Type::map(key.ty.clone(), Type::Unnamed(fields.into()));
            self.measure(&ty, key.span);
            self.new_var("timers", key.span, VarKind::Timers, Shape::of(&ty))
        });
        self.timers.insert(key.ty.clone(), table);
        Timer { key, table }
    }

    pub fn ticks_left(&mut self, key: &'a ast::Expr, span: Span) -> Expr {
        let Timer { key, table } = self.timer(key);
        if key.ty == Type::Unknown {
            return invalid(span);
        }
        let arguments =
            vec![key, self.read_var(table, span), typed(ExprKind::Now, Type::Int, span)];
        typed(ExprKind::Builtin(Builtin::TicksLeft, arguments), Type::Int, span)
    }
}

fn names_variants(pattern: &ast::Pattern) -> bool {
    match &pattern.kind {
        PatternKind::Or(choices) => choices.iter().any(names_variants),
        kind => matches!(kind, PatternKind::Variant { qualifier: None, .. }),
    }
}
