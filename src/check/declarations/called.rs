//! A whole script as a function: `use "duel.rules" as duel`.

use std::mem::take;

use crate::check::checker::Checker;
use crate::check::expressions::infer::typed;
use crate::check::flow;
use crate::check::index::Symbol;
use crate::check::names::scope::Global;
use crate::check::tree::{
    Called, CalledId, Effect, Expr, ExprKind, Function, FunctionId, Node, Script, Step, Summaries,
    Uses, VarId,
};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Name, PlainText};
use crate::types::{Shape, Value};

/// The steps and the actions' bodies of the called scripts. Their flow is settled, so they are
/// kept out of the tree until their callers have been analysed.
#[derive(Default)]
pub struct Settled {
    steps: Vec<Vec<Step>>,
    bodies: Vec<Vec<Effect>>,
}

impl Settled {
    fn take_from(&mut self, script: &mut Script) {
        self.steps.push(take(&mut script.steps));
        let actions = script.actions.iter_mut().skip(self.bodies.len());
        self.bodies.extend(actions.map(|action| take(&mut action.body)));
    }

    pub fn put_back(self, script: &mut Script) {
        script.called.iter_mut().zip(self.steps).for_each(|(called, steps)| called.steps = steps);
        script.actions.iter_mut().zip(self.bodies).for_each(|(action, body)| action.body = body);
    }
}

impl<'a> Checker<'a> {
    /// Ends the check of a script that another calls, and makes room for the next.
    pub fn set_aside(&mut self, alias: &'a str) {
        let mut uses = Uses::default();
        if self.is_finite {
            flow::analyse(&mut self.script, &self.loaded.sources, &mut self.diagnostics);
            let script = &self.script;
            let result = script.result.iter().map(|result| Node::Expr(&result.value));
            let whole = script.steps.iter().map(Node::Step).chain(result);
            let Uses { chance, reject, choice, .. } = Summaries::new(script).of(whole).uses;
            uses = Uses { chance, reject, choice, ..uses };
        }
        let script = &mut self.script;
        let chooser = uses.choice.take().map(|rule| script[rule].span);
        script.called.push(Called {
            inputs: take(&mut script.inputs),
            steps: Vec::new(),
            result: script.result.take(),
            invariants: take(&mut script.invariants),
            ensures: take(&mut script.ensures),
            uses,
        });
        self.settled.take_from(script);
        self.close_names(alias, chooser);
    }

    pub fn declare_called(&mut self, path: &PlainText, name: &'a Name, doc: &ast::Doc) {
        let callee = self.loaded.target(path).and_then(|file| self.callees.of(file));
        let found = callee.map(|(id, callee)| (id, callee.chooser));
        let Some((id, result)) = found.and_then(|(id, chooser)| self.callable(id, chooser, path))
        else {
            let broken = Global { symbol: None, span: name.span, from: u32::MAX };
            self.globals.entry(&name.text).or_insert(broken);
            return;
        };
        let symbol = Symbol::Function(FunctionId(self.script.functions.len() as u32));
        let ty = self.script[result].ty.clone();
        self.script.functions.push(Function {
            name: name.text.clone(),
            span: name.span,
            doc: doc.clone(),
            is_table: false,
            parameters: self.script[id].inputs.iter().map(|input| input.var).collect(),
            returns: Shape::of(&ty),
            body: typed(ExprKind::Run(id), ty, name.span),
        });
        self.add_global(name, symbol, 0);
    }

    /// The script and its result, unless it cannot be a function; that is reported.
    fn callable(
        &mut self,
        id: CalledId,
        chooser: Option<Span>,
        path: &PlainText,
    ) -> Option<(CalledId, VarId)> {
        let refusal = |why| {
            let message = format!("`{}` cannot be called, since it {why}", path.text);
            Diagnostic::error("not-callable", message).label(path.span, "")
        };
        let error = match (&self.script[id].result, chooser) {
            (Some(result), None) => return Some((id, result.var)),
            (_, Some(rule)) => {
                refusal("makes a choice").label(rule, "nobody can answer this inside a call").help(
                    "call a variant that overrides this rule with a `pick`, or extend the script",
                )
            }
            // Its error tells why it has no result.
            _ if !self.loaded.diagnostics.is_empty() => return None,
            _ => refusal("has no `result`").help("to use its types and functions, leave `as` out"),
        };
        self.report(error);
        None
    }

    /// The value of each input: its argument, or else its default. An argument may pass over those
    /// that have one by naming a later input.
    pub fn inputs_for(&mut self, call: &'a ast::Call, called: CalledId) -> Option<Vec<Expr>> {
        let (inputs, mut arguments) =
            (&self.script[called].inputs, call.arguments.iter().peekable());
        let (mut given, mut values) = (Vec::new(), Vec::new());
        for (at, input) in inputs.iter().enumerate() {
            let is_later = |name: &Name| {
                inputs[at + 1..].iter().any(|it| self.script[it.var].name == name.text)
            };
            let is_passed =
                arguments.peek().is_none_or(|it| it.name.as_ref().is_some_and(is_later));
            if is_passed && !self.script.is_needed(input) {
                let none = typed(
                    ExprKind::Constant(Value::None),
                    self.script[input.var].ty.clone(),
                    call.span,
                );
                values.push(Some(input.default.clone().unwrap_or(none)));
            } else {
                arguments.next();
                given.push(input.var);
                values.push(None);
            }
        }
        let mut given = self.arguments(call, &given)?.into_iter();
        values.into_iter().map(|value| value.or_else(|| given.next())).collect()
    }
}
