//! Says why a move is not legal: which clause was false for it, or which source lacks it.

use super::Position;
use crate::check::tree::{Node, Query, Rule, Script, VarId};
use crate::data::excerpt;
use crate::engine::{
    Bindings, Choice, Error, ErrorKind, Event, Miss, Runner, Shown, Tracer, key_text,
};
use crate::source::{Diagnostic, Span};
use crate::ssa::Request;
use crate::types::Value;

/// How a candidate failed, where, and the values that show it.
type Found = (Miss, Span, Vec<(Span, Shown)>);

/// Watches the candidates that fail, for the one that is the move.
struct Watcher<'a> {
    names: Vec<(VarId, &'a Value)>,
    found: Option<Found>,
    /// The most of the move's first names that any candidate has had.
    longest: usize,
}

impl Watcher<'_> {
    fn agreement(&self, bindings: &Bindings) -> (usize, bool) {
        let bound = |var: VarId| bindings.iter().find(|it| it.0 == var).map(|it| &it.1.value);
        let differs =
            self.names.iter().position(|(var, value)| bound(*var).is_some_and(|it| it != *value));
        (differs.unwrap_or(self.names.len()), differs.is_none())
    }
}

impl Tracer for Watcher<'_> {
    fn event(&mut self, event: Event) {
        if let Event::Missed { reason, span, values, bindings } = event {
            let (agreed, is_the_move) = self.agreement(&bindings);
            self.longest = self.longest.max(agreed);
            self.found = is_the_move.then_some((reason, span, values));
        }
    }

    fn wants_detail(&self) -> bool {
        self.found.is_none()
    }
}

fn query_of<'s>(script: &'s Script, choice: &Choice) -> Option<&'s Query> {
    let mut found = None;
    for step in &script.steps {
        Node::Step(step).walk(&mut |node| match node {
            Node::Rule(Rule { id, query: Some((_, query)), .. }) if *id == choice.rule => {
                found = Some(query)
            }
            _ => {}
        });
    }
    found
}

impl Runner {
    pub(super) fn refusal(
        &mut self,
        position: &Position,
        choice: &Choice,
        read: Result<Value, Error>,
    ) -> Error {
        let program = self.program.clone();
        let (script, rule) = (program.script(), &program.script()[choice.rule]);
        let quote = |span| {
            excerpt(&Vec::from_iter(program.sources().text(span).split_whitespace()).join(" "))
        };
        let illegal =
            |message| Diagnostic::error("illegal-move", message).help(choice.legal_moves(&program));
        let given = match read {
            Ok(given) => given,
            Err(error) if error.kind == ErrorKind::Limit => return error,
            Err(error) => {
                let message =
                    format!("that is no move of rule `{}`: {}", rule.name, error.first().message);
                return self.error(ErrorKind::Refused, illegal(message).label(rule.span, ""));
            }
        };
        let (Some(query), Value::Record(values)) = (query_of(script, choice), &given) else {
            unreachable!("a move is a record of its query's names")
        };
        let names = Vec::from_iter(script.move_names(query).into_iter().zip(values));
        let shared = |it| choice.values(it).iter().zip(values).take_while(|(a, b)| a == b).count();
        let longest = choice.matches().map(shared).max().unwrap_or(0);
        let mut watcher = Watcher { names, found: None, longest };
        if let Err(error) = self.request(position, Request::Why, Some(&mut watcher)) {
            return error;
        }
        let (why, span, evidence) = match watcher.found {
            Some((Miss::NoItems, span, _)) => {
                (format!("`{}` has nothing", quote(span)), span, Vec::new())
            }
            Some((Miss::Timing, span, values)) => {
                (format!("`{}` is not now", quote(span)), span, values)
            }
            Some((_, span, values)) => (format!("`{}` is false", quote(span)), span, values),
            None => {
                let lacking = watcher.names.get(watcher.longest).map(|(var, _)| var);
                let source = query
                    .sources()
                    .find(|source| lacking.is_some_and(|it| source.names.contains(it)));
                let span = source.map_or(query.span, |source| source.span);
                (format!("`{}` does not give it", quote(span)), span, Vec::new())
            }
        };
        let given = excerpt(&choice.short_json(&program, &given));
        let mut diagnostic =
            illegal(format!("{given} is not legal in rule `{}`: {why}", rule.name)).label(span, "");
        diagnostic.notes.extend(evidence.iter().map(|(span, Shown { value, ty })| {
            format!("`{}` is {}", quote(*span), excerpt(&key_text(&script.types, value, ty)))
        }));
        self.error(ErrorKind::Refused, diagnostic)
    }
}
