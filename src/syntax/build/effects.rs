//! Effects and queries.

use super::operators::arithmetic_op;
use super::{Builder, Built, error};
use crate::source::{Diagnostic, closest};
use crate::syntax::ast::{
    Block, Clause, Effect, EffectKind, Expr, ExprKind, OrderKey, Query, Source,
};
use crate::syntax::tree::{Children, Node, Rule};

impl Builder<'_> {
    pub(super) fn block(&mut self, node: Node) -> Built<Block> {
        let effects = match node.rule() {
            Rule::block => {
                node.children().map(|effect| self.effect(effect)).collect::<Built<_>>()?
            }
            _ => vec![self.effect(node)?],
        };
        Ok(Block { effects, span: self.span(node) })
    }

    pub(super) fn effect(&mut self, node: Node) -> Built<Effect> {
        let parts = &mut node.children();
        let kind = match node.rule() {
            Rule::write => self.write(parts)?,
            Rule::binding => EffectKind::Let(self.binding(node)?),
            Rule::if_effect => {
                let mut branches = Vec::new();
                while let Some(condition) = parts.next_if(Rule::expr) {
                    branches.push((self.expr(condition)?, self.block(parts.expect())?));
                }
                let otherwise = self.optional(parts, Rule::block, Self::block)?;
                EffectKind::If { branches, otherwise }
            }
            Rule::each_effect => EffectKind::Each {
                query: self.query(parts.expect())?,
                body: self.block(parts.expect())?,
            },
            Rule::while_effect => {
                let condition = self.expr(parts.expect())?;
                let outer = std::mem::replace(&mut self.in_while, true);
                let body = self.block(parts.expect());
                self.in_while = outer;
                EffectKind::While { condition, body: body? }
            }
            Rule::state if self.in_function => EffectKind::State(Box::new(self.state(node)?)),
            Rule::state => {
                let keyword = self.span_of(node.start()..node.start() + "state".len());
                return Err(error("misplaced-declaration", "`state` cannot stand among the effects of a rule or an action", keyword)
.help("declare it before the rule, name a value with `let`, or move the work into a `fn`, which may have a `state` of its own").into());
            }
            Rule::match_effect => EffectKind::Match {
                subjects: self.many(parts, Rule::expr, Self::expr)?,
                rows: self.many(parts, Rule::effect_row, |this, row| this.row(row, Self::block))?,
            },
            Rule::remove => EffectKind::Remove(self.expr(parts.expect())?),
            Rule::after => EffectKind::After {
                delay: self.expr(parts.expect())?,
                key: self.optional(parts, Rule::named, |this, named| this.expr(named.first()))?,
                body: self.block(parts.expect())?,
            },
            Rule::cancel => EffectKind::Cancel(self.expr(parts.expect())?),
            Rule::emit => EffectKind::Emit(self.expr(parts.expect())?),
            _ => EffectKind::Reject(self.expr(parts.expect())?),
        };
        Ok(Effect { kind, span: self.span(node) })
    }

    fn write(&mut self, parts: &mut Children) -> Built<EffectKind> {
        let place = parts.expect();
        if parts.peek().is_none()
            && let Some(effect) = self.bracketed_effect(place)?
        {
            return Ok(effect);
        }
        let place = self.expr(place)?;
        if let Some(assign) = parts.next() {
            let op = arithmetic_op(self.source(assign).trim_end_matches('='));
            let value = self.expr(parts.expect())?;
            return Ok(EffectKind::Assign { place, op, op_span: self.span(assign), value });
        }
        match place.kind {
            ExprKind::Name(name) if name.text == "skip" => Ok(EffectKind::Skip),
            ExprKind::Name(name) if name.text == "stop" => Ok(EffectKind::Stop),
            ExprKind::Name(name) if name.text == "finish" => Ok(EffectKind::Finish),
            ExprKind::Call(call) => Ok(EffectKind::Call(*call)),
            _ => Err(no_effect(&place, self.in_while || self.in_function).into()),
        }
    }

    /// `cancel […]` looks like an index, and `emit (…)` like a call, which it may also be.
    fn bracketed_effect(&mut self, place: Node) -> Built<Option<EffectKind>> {
        let parts = &mut place.children();
        let effect = match self.source(parts.expect()) {
            "cancel" => EffectKind::Cancel,
            "emit" => EffectKind::Emit,
            _ => return Ok(None),
        };
        let Some(brackets) = parts.next().filter(|it| it.rule() != Rule::access) else {
            return Ok(None);
        };
        let effect = self.operand(brackets, parts).map(effect);
        Ok(Some(match (self.expr(place).map(|place| place.kind), effect) {
            (Ok(ExprKind::Call(call)), Ok(effect)) => EffectKind::CallOr(*call, Box::new(effect)),
            (Ok(ExprKind::Call(call)), Err(_)) => EffectKind::Call(*call),
            (_, effect) => effect?,
        }))
    }

    pub(super) fn query(&mut self, node: Node) -> Built<Query> {
        let mut query = Query { clauses: Vec::new(), order: Vec::new(), span: self.span(node) };
        for part in node.children() {
            let parts = &mut part.children();
            let clause = match part.rule() {
                Rule::source => Clause::Source(self.query_source(part)?),
                Rule::filter => Clause::Where(self.expr(parts.expect())?),
                Rule::binding => Clause::Let(self.binding(part)?),
                Rule::at => Clause::At(self.expr(parts.expect())?),
                _ => {
                    while let Some(key) = parts.next() {
                        let descending = parts.next_if(Rule::desc).is_some();
                        query.order.push(OrderKey { value: self.expr(key)?, descending });
                    }
                    continue;
                }
            };
            query.clauses.push(clause);
        }
        Ok(query)
    }

    fn query_source(&mut self, node: Node) -> Built<Source> {
        let parts = &mut node.children();
        let (mut key, mut item) = (None, self.binder(parts.expect())?);
        if !parts.at(Rule::expr) {
            key = Some(std::mem::replace(&mut item, self.binder(parts.expect())?));
        }
        let ((key, key_pattern), (item, item_pattern)) = (key.unzip(), item);
        let (collection, span) = (self.expr(parts.expect())?, self.span(node));
        Ok(Source { key, item, key_pattern: key_pattern.flatten(), item_pattern, collection, span })
    }
}

fn no_effect(place: &Expr, cannot_jump: bool) -> Diagnostic {
    let unused = error("expected-effect", "this is no effect: it changes nothing", place.span)
        .help("write to it, as in `x = 1` or `x += 1`, or call an action, as in `heal(unit)`");
    let ExprKind::Name(name) = &place.kind else { return unused };
    let meant = match name.text.as_str() {
        "break" | "continue" if cannot_jump => {
            return unused
                .help("end the loop by its `while` condition, and pass over effects with `if`");
        }
        "break" => Some("stop"),
        "continue" => Some("skip"),
        "return" | "exit" => Some("finish"),
        "pass" => return unused.help("leave the braces empty: `{}`"),
        "emit" => return unused.help("say which event, as in `emit Hurt(3)`"),
        "cancel" => return unused.help("say which `after` block, as in `cancel Frenzy`"),
        "reject" => return unused.help("say why, as in `reject \"too many cards\"`"),
        word => closest(word, ["skip", "stop", "finish"]),
    };
    match meant {
        Some(meant) => error("expected-effect", format!("`{}` is no effect", name.text), name.span)
            .did_you_mean(name.span, meant),
        None => unused,
    }
}
