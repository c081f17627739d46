//! Patterns, and the rows that hold them.

use super::{Builder, Built, error};
use crate::syntax::ast::{Expr, ExprKind, FieldPattern, Name, Pattern, PatternKind, Range, Row};
use crate::syntax::tokens::{TokenKind, scan};
use crate::syntax::tree::{Children, Node, Rule};

impl Builder<'_> {
    pub(super) fn row<Body>(
        &mut self,
        node: Node,
        body: fn(&mut Self, Node) -> Built<Body>,
    ) -> Built<Row<Body>> {
        let parts = &mut node.children();
        Ok(Row {
            patterns: self.many(parts, Rule::pattern, Self::pattern)?,
            guard: self.optional(parts, Rule::guard, |this, guard| this.expr(guard.first()))?,
            body: body(self, parts.expect())?,
            span: self.span(node),
        })
    }

    pub(super) fn pattern(&mut self, node: Node) -> Built<Pattern> {
        if node.children().count() == 1 {
            return self.alternative(node.first());
        }
        let alternatives = node.children().map(|part| self.alternative(part));
        let kind = PatternKind::Or(alternatives.collect::<Built<_>>()?);
        Ok(Pattern { kind, span: self.span(node) })
    }

    /// A name, or a pattern with its own text as a name.
    pub(super) fn binder(&mut self, node: Node) -> Built<(Name, Option<Pattern>)> {
        if node.rule() == Rule::name {
            return Ok((self.name(node), None));
        }

        Ok((
            Name { text: on_one_line(self.source(node)), span: self.span(node) },
            Some(self.alternative(node)?),
        ))
    }

    fn alternative(&mut self, node: Node) -> Built<Pattern> {
        let parts = &mut node.children();
        let kind = match node.rule() {
            Rule::list_pattern => {
                let items = self.many(parts, Rule::pattern, Self::pattern)?;
                let rest = parts.next();
                if let Some(rest) = rest.filter(|_| parts.next().is_some()) {
                    let message = "`..` may only end a list pattern";
                    return Err(error("bad-pattern", message, self.span(rest))
                        .help("to test the last item, match on `last(xs)`")
                        .into());
                }
                PatternKind::List { items, open: rest.is_some() }
            }
            Rule::tuple_pattern => match self.many(parts, Rule::pattern, Self::pattern)? {
                mut only if only.len() == 1 => only.remove(0).kind,
                items => PatternKind::Tuple(items),
            },
            Rule::variant_pattern => self.variant_pattern(parts)?,
            _ if parts.any(|part| matches!(part.rule(), Rule::dots | Rule::open_dots)) => {
                PatternKind::Range(self.simple_range(node)?)
            }
            _ => {
                let value = self.simple_value(&mut node.children())?;
                match value.kind {
                    ExprKind::Name(name) if name.text == "_" => PatternKind::Wildcard,
                    ExprKind::Name(name) => PatternKind::Name(name),
                    ExprKind::None => PatternKind::None,
                    ExprKind::Negate(inner) if matches!(inner.kind, ExprKind::Name(_)) => {
                        return Err(error(
                            "bad-pattern",
                            "a pattern cannot negate a name",
                            value.span,
                        )
                        .help("use a guard, as in `n if n == -limit`")
                        .into());
                    }
                    _ => PatternKind::Literal(value),
                }
            }
        };
        Ok(Pattern { kind, span: self.span(node) })
    }

    fn variant_pattern(&mut self, parts: &mut Children) -> Built<PatternKind> {
        let first = self.name(parts.expect());
        let (qualifier, name) = match parts.next_if(Rule::name) {
            Some(second) => (Some(first), self.name(second)),
            None => (None, first),
        };
        let mut fields = self.optional(parts, Rule::field_patterns, |this, node| {
            let parts = &mut node.children();
            let mut fields = Vec::new();
            while parts.peek().is_some() {
                let name = parts.next_if(Rule::label).map(|label| this.name(label.first()));
                fields.push(FieldPattern { name, pattern: this.pattern(parts.expect())? });
            }
            Ok(fields)
        })?;
        if let (None, "some", Some(fields)) = (&qualifier, name.text.as_str(), &mut fields)
            && matches!(fields.as_slice(), [FieldPattern { name: None, .. }])
        {
            return Ok(PatternKind::Some(Box::new(fields.remove(0).pattern)));
        }
        Ok(PatternKind::Variant { qualifier, name, fields })
    }

    /// A range whose ends are literals or names.
    pub(super) fn simple_range(&mut self, node: Node) -> Built<Box<Range>> {
        let parts = &mut node.children();
        let start = if parts.at(Rule::dots) { None } else { Some(self.simple_value(parts)?) };
        let dots = parts.expect();
        let end = if parts.peek().is_none() { None } else { Some(self.simple_value(parts)?) };
        self.range_between(start, dots, end)
    }

    fn simple_value(&mut self, parts: &mut Children) -> Built<Expr> {
        let minus = parts.next_if(Rule::minus);
        let value = self.atom(parts.expect())?;
        Ok(match minus {
            Some(minus) => {
                let span = self.span(minus).to(value.span);
                Expr { kind: ExprKind::Negate(Box::new(value)), span }
            }
            None => value,
        })
    }
}

/// A pattern's text, the same however it is laid out.
fn on_one_line(pattern: &str) -> String {
    let mut line = String::new();
    for token in scan(pattern).into_iter().filter(|token| token.kind != TokenKind::Comment) {
        if token.is_closer() {
            line.truncate(line.trim_end_matches(", ").len());
        }
        line += match token.text {
            "," => ", ",
            ":" => ": ",
            "|" => " | ",
            other => other,
        };
    }
    line
}
