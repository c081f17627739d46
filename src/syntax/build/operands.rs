//! What operators work on: literals, names, brackets, calls, fields and indexes.

use super::{Builder, Built, error};
use crate::source::Span;
use crate::syntax::ast::{Argument, Call, Comprehension, Expr, ExprKind, Name};
use crate::syntax::tree::{Children, Node, Rule};

/// What a pair of brackets holds.
enum Entries {
    /// Each is `value`, or `key: value`.
    Listed(Vec<(Option<Expr>, Expr)>),
    Comprehension(Box<Comprehension>),
}

impl Builder<'_> {
    /// Builds the atom `node`, and each call, field and index that follows it in `run`.
    pub(super) fn operand(&mut self, node: Node, run: &mut Children) -> Built<Expr> {
        let mut operand = self.atom(node)?;
        let is_postfix = |node: &Node| {
            matches!(node.rule(), Rule::access | Rule::parens | Rule::brackets | Rule::with)
        };
        while let Some(postfix) = run.peek().filter(is_postfix) {
            run.next();
            let span = operand.span.to(self.span(postfix));
            self.enclose(postfix)?;
            let kind = match postfix.rule() {
                Rule::access => ExprKind::Field {
                    base: Box::new(operand),
                    name: self.name(postfix.first()),
                    optional: self.source(postfix).starts_with('?'),
                },
                Rule::parens => self.under(postfix, |this| this.call(operand, postfix, span))?,
                Rule::with => self.under(postfix, |this| this.with(operand, postfix.first()))?,
                _ => self.under(postfix, |this| this.index(operand, postfix))?,
            };
            operand = Expr { kind, span };
        }
        Ok(operand)
    }

    pub(super) fn atom(&mut self, node: Node) -> Built<Expr> {
        let kind = match node.rule() {
            Rule::name => ExprKind::Name(self.name(node)),
            Rule::number => ExprKind::Number(self.source(node).replace('_', "")),
            Rule::constant => match self.source(node) {
                "none" => ExprKind::None,
                word => ExprKind::Bool(word == "true"),
            },
            Rule::text => ExprKind::Text(self.text_parts(node)?),
            Rule::plain_text => ExprKind::Text(self.pattern_text(node)?),
            Rule::parens => self.parenthesized(node)?,
            Rule::brackets => self.collection(node)?,
            _ => {
                let parts = &mut node.children();
                ExprKind::Match {
                    subjects: self.many(parts, Rule::expr, Self::expr)?,
                    rows: self.many(parts, Rule::row, |this, row| this.row(row, Self::expr))?,
                }
            }
        };
        Ok(Expr { kind, span: self.span(node) })
    }

    fn entries(&mut self, node: Node) -> Built<Entries> {
        let parts = &mut node.children();
        let mut entries = Vec::with_capacity(parts.clone().count());
        while let Some(first) = parts.next_if(Rule::expr) {
            let first = self.expr(first)?;
            let (key, item) = match parts.next_if(Rule::entry_value) {
                Some(value) => (Some(first), self.expr(value.first())?),
                None => (None, first),
            };
            if let Some(query) = self.optional(parts, Rule::query, Self::query)? {
                return Ok(Entries::Comprehension(Box::new(Comprehension { key, item, query })));
            }
            entries.push((key, item));
        }
        Ok(Entries::Listed(entries))
    }

    fn parenthesized(&mut self, node: Node) -> Built<ExprKind> {
        let span = self.span(node);
        let Entries::Listed(mut entries) = self.entries(node)? else {
            return Err(error("bad-brackets", "a comprehension needs square brackets here", span)
                .help("write `[… for …]`; only a function's one argument may drop them")
                .into());
        };
        match entries.as_slice() {
            [] => Err(error("expected-value", "expected a value between these brackets", span)
                .help("an empty list is `[]`, and no value is `none`")
                .into()),
            [(None, _)] => Ok(ExprKind::Brackets(Box::new(entries.remove(0).1))),
            all if all.iter().all(|(key, _)| key.is_none()) => {
                Ok(ExprKind::Tuple(entries.into_iter().map(|(_, item)| item).collect()))
            }
            _ => {
                let field = |(key, value): (Option<Expr>, Expr)| match key {
                    Some(key) => Ok((label(key)?, value)),
                    None => Err(error("bad-brackets", "a record's field needs a name", value.span)
                        .help("name every one, as in `(x: 1, y: 2)`, or none, for a tuple")
                        .into()),
                };
                entries.into_iter().map(field).collect::<Built<_>>().map(ExprKind::Record)
            }
        }
    }

    fn with(&mut self, base: Expr, node: Node) -> Built<ExprKind> {
        match self.parenthesized(node)? {
            ExprKind::Record(fields) => Ok(ExprKind::With { base: Box::new(base), fields }),
            _ => Err(error(
                "bad-brackets",
                "`with` names the fields that it changes",
                self.span(node),
            )
            .help("write it like `unit with (hp: 3)`")
            .into()),
        }
    }

    fn collection(&mut self, node: Node) -> Built<ExprKind> {
        let entries = match self.entries(node)? {
            Entries::Comprehension(inner) => return Ok(ExprKind::Comprehension(inner)),
            Entries::Listed(entries) => entries,
        };
        let is_map = entries.first().is_some_and(|(key, _)| key.is_some());
        if let Some((_, odd)) = entries.iter().find(|(key, _)| key.is_some() != is_map) {
            let message = if is_map { "this value has no key" } else { "a list's item has no key" };
            return Err(error("bad-brackets", message, odd.span)
                .help("give every item a key, as in `[\"a\": 1, \"b\": 2]`, or none")
                .into());
        }
        let entries = entries.into_iter();
        Ok(if is_map {
            ExprKind::Map(entries.filter_map(|(key, value)| Some((key?, value))).collect())
        } else {
            ExprKind::List(entries.map(|(_, item)| item).collect())
        })
    }

    fn call(&mut self, callee: Expr, node: Node, span: Span) -> Built<ExprKind> {
        let (qualifier, name) = match callee.kind {
            ExprKind::Name(name) => (None, name),
            ExprKind::Field { base, name, optional } => match base.kind {
                ExprKind::Name(qualifier) if !optional => (Some(qualifier), name),
                _ => {
                    return Err(error("method-call", "a value has no methods", name.span)
                        .help(format!("pass the value to the function: `{}(value)`", name.text))
                        .into());
                }
            },
            _ => {
                return Err(error("not-callable", "only a name can be called", callee.span)
                    .label(self.span(node), "these brackets call it")
                    .help("put an operator such as `*`, or a `,`, between the two")
                    .into());
            }
        };
        let arguments = match self.entries(node)? {
            Entries::Comprehension(inner) => {
                let span = inner.key.as_ref().unwrap_or(&inner.item).span.to(inner.query.span);
                let value = Expr { kind: ExprKind::Comprehension(inner), span };
                vec![Argument { name: None, value }]
            }
            Entries::Listed(entries) => entries
                .into_iter()
                .map(|(key, value)| Ok(Argument { name: key.map(label).transpose()?, value }))
                .collect::<Built<_>>()?,
        };
        Ok(ExprKind::Call(Box::new(Call { qualifier, name, arguments, span })))
    }

    fn index(&mut self, base: Expr, node: Node) -> Built<ExprKind> {
        let parts = &mut node.children();
        let help = match (parts.next(), parts.next().map(Node::rule)) {
            (Some(index), None) => {
                let index = Box::new(self.expr(index)?);
                return Ok(ExprKind::Index { base: Box::new(base), index });
            }
            (_, Some(Rule::entry_value)) => "a slice is written `xs[a..<b]`",
            (_, Some(Rule::expr)) => {
                "write `grid[r][c]` or `grid[(r, c)]`; or, if this is a new list, put `,` before it"
            }
            _ => "write `xs[0]` for an item, or `xs[1..3]` for a slice",
        };
        let message = "square brackets after a value hold one index";
        Err(error("bad-brackets", message, self.span(node)).help(help).into())
    }
}

/// What stands before the `:` of an argument or a field.
fn label(key: Expr) -> Built<Name> {
    match key.kind {
        ExprKind::Name(name) => Ok(name),
        _ => Err(error("expected-name", "expected a field's name before `:`", key.span)
            .help("write `(team: t)` for a record, or `[key: value]` for a map")
            .into()),
    }
}
