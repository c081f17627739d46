//! Types as they are written.

use super::{Builder, Built, error};
use crate::syntax::ast::{ExprKind, Type, TypeKind};
use crate::syntax::tree::{Node, Rule};

impl Builder<'_> {
    pub(super) fn ty(&mut self, node: Node) -> Built<Type> {
        let parts = &mut node.children();
        let inner = self.plain_type(parts.expect())?;
        if parts.next().is_none() || matches!(inner.kind, TypeKind::Optional(_)) {
            return Ok(inner);
        }
        Ok(Type { kind: TypeKind::Optional(Box::new(inner)), span: self.span(node) })
    }

    fn plain_type(&mut self, node: Node) -> Built<Type> {
        let (parts, span) = (&mut node.children(), self.span(node));
        let kind = match node.rule() {
            Rule::name => TypeKind::Named { name: self.name(node), arguments: Vec::new() },
            Rule::named_type | Rule::cast_generic => TypeKind::Named {
                name: self.name(parts.expect()),
                arguments: self.many(parts, Rule::ty, Self::ty)?,
            },
            Rule::list_type => TypeKind::List {
                item: Box::new(self.ty(parts.expect())?),
                length: self.optional(parts, Rule::expr, Self::expr)?.map(Box::new),
            },
            Rule::record_type => TypeKind::Record(self.parameters(parts.expect())?),
            Rule::bracketed_type => match self.many(parts, Rule::ty, Self::ty)? {
                mut only if only.len() == 1 => return Ok(only.remove(0)),
                items => TypeKind::Tuple(items),
            },
            Rule::cast_bounds => TypeKind::Bounded(self.simple_range(node)?),
            _ => match self.expr(node).map(|bounds| bounds.kind) {
                Ok(ExprKind::Range(range)) => TypeKind::Bounded(range),
                Err(error) if self.source(node).contains("..") => return Err(error),
                _ => return Err(self.no_type(node)),
            },
        };
        Ok(Type { kind, span })
    }

    fn no_type(&self, node: Node) -> Box<crate::source::Diagnostic> {
        let help = match node.children().last().map(Node::rule) {
            Some(Rule::brackets) => "a list's type is `[Int]`; others are `Set<T>` and `Map<K, V>`",
            _ => "a type is a name like `Int`, a range like `0..10`, or a list like `[Int]`",
        };
        error("expected-type", "expected a type, but this is a value", self.span(node))
            .help(help)
            .into()
    }
}
