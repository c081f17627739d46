//! Holds one node's needs against its setting, and words the error.

use super::{Clock, Names, NoChance, NoJump, Placement, Setting};
use crate::check::tree::{Effect, EffectKind, Expr, ExprKind, Node, Uses, VarId, VarKind};
use crate::source::{Diagnostic, Span};

/// The call through which a need comes, if it is not the node's own.
#[derive(Clone, Copy)]
struct Through<'a>(Option<(&'a str, Span)>);

impl Through<'_> {
    /// Starts an error about what stands at `origin`, placed at the call if there is one.
    fn error(self, code: &'static str, message: String, origin: Span, label: &str) -> Diagnostic {
        let error = Diagnostic::error(code, message);
        match self.0 {
            Some((name, call)) => {
                error.label(call, format!("through this call of `{name}`")).label(origin, label)
            }
            None => error.label(origin, label),
        }
    }
}

impl Placement<'_, '_> {
    pub(super) fn judge(&mut self, node: Node, setting: Setting) {
        let script = self.script;
        let mut uses = self.summaries.uses(node);
        let mut through = Through(None);
        match node {
            Node::Expr(Expr { kind: ExprKind::Call(id, _), span, .. }) => {
                through = Through(Some((&script[*id].name, *span)));
            }
            Node::Effect(Effect { kind: EffectKind::Call(id, _), span }) => {
                through = Through(Some((&script[*id].name, *span)));
            }
            Node::Expr(Expr { kind: ExprKind::Neighbour(var, side), span, .. }) => {
                self.neighbour(*var, *side, *span);
            }
            Node::Expr(Expr { kind: ExprKind::Var(var), span, .. }) => {
                if script[*var].kind == VarKind::OwnState {
                    uses.state = Some(*span);
                }
                if let Some(&(index, is_state)) = self.fields.get(var) {
                    uses.state = is_state.then_some(*span);
                    if matches!(setting.names, Names::Fields { field, .. } if index >= field) {
                        return self.report.add(self.later_field(*var, *span));
                    }
                }
            }
            _ => {}
        }
        let reading = (self.order(&uses, setting, through))
            .or_else(|| self.fixed(&uses, setting, through))
            .or_else(|| timeline(&uses, setting, through, script.is_variant));
        let others = [chance(&uses, setting, through), jump(&uses, setting, through)];
        for error in others.into_iter().chain([reading]).flatten() {
            self.report.add(error);
        }
    }

    fn order(&self, uses: &Uses, setting: Setting, through: Through) -> Option<Diagnostic> {
        if let Names::Params(_) | Names::Fields { .. } | Names::Unchanging = setting.names {
            return self.constant(uses, setting.names, through);
        }
        let (line, var, origin) = uses.latest?;
        let (name, declared) = (&self.script[var].name, self.script[var].span);
        let used = |code, message| through.error(code, message, origin, "used here");
        Some(match setting.names {
            Names::Before(here) if line == here => {
                used("used-before-its-line", format!("`{name}` is used in its own declaration"))
                    .help(format!("work out its first value without `{name}`"))
            }
            Names::Before(here) if line > here => {
                let error = used(
                    "used-before-its-line",
                    format!("`{name}` is used before its line has run"),
                )
                .label(declared, "it gets its value here");
                match self.script.is_variant {
                    true => error
                        .note("a variant's new `let` or `state` runs just before the base's first stage or rule, and an override in the place of what it replaces")
                        .help(format!("make `{name}` a `fn` or a `param`, which have no place in that order")),
                    false => error.help(format!("move the declaration of `{name}` above its first use")),
                }
            }
            Names::BeforeFinish(here, finish) if line > here => {
                used("declared-after-finish", format!("`{name}` may have no value at the end"))
                    .label(finish, "this goes straight to `result`")
                    .label(declared, "and passes over this")
                    .help(format!("declare `{name}` above the first `finish`, or make it a `fn`"))
            }
            Names::Inputs => used(
                "used-before-its-line",
                format!("`{name}` has no value yet when `sample` runs"),
            )
            .help("`sample` runs first: use params, inputs and its own `let`s"),
            _ => return None,
        })
    }

    fn constant(&self, uses: &Uses, names: Names, through: Through) -> Option<Diagnostic> {
        let clock = uses.timeline.map(|(_, span)| span);
        let input = if let Names::Unchanging = names { uses.state } else { uses.input };
        let origin = uses.latest.map(|(.., span)| span).or(input).or(clock)?;
        let name = self.report.quote(origin);
        let (message, help) = match names {
            Names::Params(what) => (
                format!("{what} may depend only on params, not on `{name}`"),
                "use a `param`, or make this a `let`, which may fill in an optional input with `??`".into(),
            ),
            Names::Unchanging => (
                format!("the goal's player may depend only on params and inputs, not on `{name}`"),
                "the goal is one player's for the whole game: name that player, or make it an `input`".into(),
            ),
            Names::Fields { record, field } => {
                let record = &self.script.types.records[record];
                let field = &record.fields.get(field)?.name;
                (
                    format!(
                        "`{field}` may depend only on params and earlier fields, not on `{name}`"
                    ),
                    format!("use a `param` or a field of `{}`, or set it in a rule", record.name),
                )
            }
            _ => return None,
        };
        Some(through.error("not-constant", message, origin, "known only during a run").help(help))
    }

    fn later_field(&self, var: VarId, span: Span) -> Diagnostic {
        let name = &self.script[var].name;
        Diagnostic::error("not-constant", format!("`{name}` is not an earlier field"))
            .label(span, "it has no value yet")
            .help(format!("declare `{name}` above the field that reads it"))
    }

    fn fixed(&self, uses: &Uses, setting: Setting, through: Through) -> Option<Diagnostic> {
        let (what, origin) = (setting.fixed?, uses.state?);
        let name = self.report.quote(origin);
        let message = format!("{what} is worked out once, so it may not read the state `{name}`");
        let help = if what == "a clamp" {
            format!(
                "to follow `{name}` as it changes, write `x = clamp(…, low..high)` in the rules"
            )
        } else {
            format!(
                "to follow `{name}` as it changes, drop the `default` and read `m[k] ?? {name}`"
            )
        };
        Some(
            through.error("fixed-reads-state", message, origin, "rules may change this").help(help),
        )
    }

    fn neighbour(&mut self, var: VarId, side: i64, span: Span) {
        let Some(&order) = self.sorted_items.get(&var) else { return };
        let word = if side < 0 { "previous" } else { "next" };
        self.report.add(
            Diagnostic::error("no-neighbours", format!("`{word}` cannot be used with `order by`"))
                .label(span, "in the list's order, or the sorted one?")
                .label(order, "the matches are sorted by this")
                .help("sort into a list with `let`, and go through that without `order by`"),
        );
    }
}

fn timeline(
    uses: &Uses,
    setting: Setting,
    through: Through,
    is_variant: bool,
) -> Option<Diagnostic> {
    let (Clock::Outside, Some((word, origin))) = (setting.clock, uses.timeline) else {
        return None;
    };
    let help = match (setting.names, word) {
        (Names::Inputs, _) => "`sample` only draws the inputs: leave time to the rules",
        (Names::All | Names::BeforeFinish(..), "ticks_left") => {
            "keep its value in a `state`, with a rule in the timeline, and read that"
        }
        (Names::All | Names::BeforeFinish(..), _) => {
            "keep the tick in a `state`, with a rule like `last_tick = now`, and read that"
        }
        _ if is_variant => {
            "to stand in the base's timeline, write `rule NAME after OTHER …` with one of its rules"
        }
        (_, "at" | "every") => "put it inside `timeline 1..n { … }`, or test a value with `when`",
        _ => "put it inside `timeline 1..n { … }`",
    };
    let message = format!("`{word}` needs a timeline");
    Some(through.error("needs-timeline", message, origin, "there is no tick here").help(help))
}

fn chance(uses: &Uses, setting: Setting, through: Through) -> Option<Diagnostic> {
    let (reason, origin) = (setting.no_chance?, uses.chance?);
    let error = |place: &str| {
        let message = format!("chance may not be used in {place}");
        through.error("misplaced-chance", message, origin, "this draws from the seed")
    };
    Some(match reason {
        NoChance::Clause => error("a query's clauses or later sources")
            .help("draw in a `let` before the query, or with an `if` in the rule's body"),
        NoChance::Guard => error("a row's `if`")
            .help("draw in the row's value instead: `… => if chance(p) then a else b`"),
        NoChance::In(what) => error(what).help("draw in a `let` or in a rule instead"),
        NoChance::Choose(rule) => error("the stages and rules of a script with `choose`")
            .label(rule, "this rule chooses, and would see every draw in advance")
            .help("write `maximize expected …` or `minimize expected …`, so that no choice sees a later draw"),
    })
}

fn jump(uses: &Uses, setting: Setting, through: Through) -> Option<Diagnostic> {
    let (word, (origin, reason)) =
        [("skip", uses.skip.zip(setting.no_skip)), ("stop", uses.stop.zip(setting.no_stop))]
            .into_iter()
            .find_map(|(word, fault)| Some((word, fault?)))?;
    let misplaced = |place: &str, label| {
        through.error("misplaced-jump", format!("`{word}` may not stand in {place}"), origin, label)
    };
    Some(match reason {
        NoJump::NoStage => {
            let label = "this is in no `each`, `timeline` or `repeat`";
            (through.error("needs-stage", format!("`{word}` needs a stage"), origin, label))
                .help("to go straight to `result`, write `finish`")
        }
        NoJump::EffectEach(query) => misplaced("an effect's `each`", "it would act on the stage")
            .label(query, "and not on this loop")
            .help("narrow the loop with `where`, or make it a stage with rules of its own"),
        NoJump::While(header) => misplaced("a `while`", "it would act on the stage")
            .label(header, "and not on this loop")
            .help(
                "end the loop by its condition, or make it a `repeat` stage with rules of its own",
            ),
        NoJump::RuleEach(query) => misplaced("a rule with `each`", "it would end the stage's pass")
            .label(query, "and not go on to the next of these")
            .help("pass over a match with `where`, or write `pick` to end the pass at the first"),
        NoJump::Handler(pattern) => misplaced(
            "an `on` rule",
            "it would cut short the rule that emitted the event",
        )
        .label(pattern, "this is heard in the middle of a pass")
        .help(format!(
            "set a `state` here, and `{word}` in a rule that tests it; or end the run with `finish`"
        )),
        NoJump::After(header) => misplaced("an `after` block", "there is no pass to end")
            .label(header, "this runs between the passes")
            .help("set a `state` here, and `skip` in a rule that tests it"),
    })
}

pub(super) fn nested_timeline(inner: Span, outer: Span) -> Diagnostic {
    Diagnostic::error("nested-timeline", "timelines do not nest")
        .label(inner, "this would be a second `now`")
        .label(outer, "inside this timeline")
        .help("count the inner steps with a stage like `each step in 1..n { … }`")
}
