//! What a variant changes in its base.

use super::{Builder, Built, error};
use crate::syntax::ast::{Anchor, DeclKind};
use crate::syntax::tree::Node;

impl Builder<'_> {
    pub(super) fn replacement(&mut self, node: Node) -> Built<DeclKind> {
        let new = self.declaration(node.first());
        if let DeclKind::Broken(broken) = new.kind {
            return Ok(DeclKind::Broken(broken));
        }
        if new.name().is_some() || new.role().is_some() {
            return Ok(DeclKind::Override(Box::new(new)));
        }
        let word = self.keyword(node.first());
        let help = match word {
            "each" | "timeline" | "repeat" => "a stage has no name; override the rules in it",
            "test" => "leave `override` out: the base's tests do not come along",
            "use" => "leave `override` out, and override what the used file declares",
            _ => "leave `override` out: it then holds as well as the base's",
        };
        let words = self.span_of(node.start()..node.first().start() + word.len());
        Err(error("bad-override", format!("`{word}` cannot be overridden"), words)
            .help(help)
            .into())
    }

    pub(super) fn anchor(&mut self, node: Node) -> Built<Anchor> {
        let is_before = self.keyword(node) == "before";
        Ok(Anchor { is_before, rule: self.name(node.first()), span: self.span(node) })
    }
}
