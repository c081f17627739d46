//! The style of declarations, stages, rules and effects.

use super::layout::Op;
use super::writer::Writer;
use crate::syntax::tree::{Children, Node, Rule};

impl Writer<'_> {
    pub fn node(&mut self, node: Node) {
        let parts = &mut node.children();
        match node.rule() {
            Rule::step => self.node(parts.expect()),
            Rule::import
            | Rule::called
            | Rule::extends
            | Rule::replacement
            | Rule::without
            | Rule::anchor
            | Rule::result
            | Rule::goal
            | Rule::side
            | Rule::player
            | Rule::playing
            | Rule::mean
            | Rule::remove
            | Rule::reject
            | Rule::emit
            | Rule::from_file
            | Rule::cancel
            | Rule::named
            | Rule::trigger
            | Rule::clamp
            | Rule::default
            | Rule::timing
            | Rule::when
            | Rule::filter
            | Rule::at
            | Rule::guard
            | Rule::tolerance
            | Rule::failure
            | Rule::is
            | Rule::cast
            | Rule::stage_header => {
                self.word();
                for part in parts {
                    self.space();
                    self.node(part);
                }
            }
            Rule::alias => {
                self.keyword();
                self.leaf(parts.expect());
                self.spaced("=");
                self.node(parts.expect());
            }
            Rule::param | Rule::input | Rule::binding | Rule::state => {
                self.keyword();
                self.definition(parts);
            }
            Rule::field | Rule::parameter | Rule::draw => self.definition(parts),
            Rule::require | Rule::invariant | Rule::ensure => self.assertion(parts),
            Rule::enumeration | Rule::record => {
                self.keyword();
                self.leaf(parts.expect());
                self.space();
                if let Some(notation) = parts.next_if(Rule::text) {
                    self.leaf(notation);
                    self.alternatives(std::iter::from_fn(|| parts.next_if(Rule::text)));
                    self.space();
                }
                self.body(node, parts.clone(), ", ", false);
            }
            Rule::variant => self.variant(parts),
            Rule::fields | Rule::parameters => self.list_of(node),
            Rule::function | Rule::table | Rule::action => self.callable(node, parts),
            Rule::view => {
                self.word();
                if let Some(viewer) = parts.next_if(Rule::parameters) {
                    self.node(viewer);
                }
                self.space();
                self.symbol("=");
                self.value_after_symbol(parts.expect());
            }
            Rule::sample => {
                self.keyword();
                self.body(node, parts.clone(), "; ", false);
            }
            Rule::block | Rule::function_body => self.body(node, parts.clone(), "; ", false),
            Rule::test => self.test(parts),
            Rule::setting => {
                self.leaf(parts.expect());
                self.spaced("=");
                self.node(parts.expect());
            }
            Rule::json => self.json(),
            Rule::data_file => self.leaf(node),
            Rule::stage => {
                self.header(|this| this.node(parts.expect()));
                self.body(node, parts.clone(), "; ", false);
            }
            Rule::rules => self.rule_chain(parts),
            // `cancel (Poison, i)` is read as a call, and keeps its space.
            Rule::write
                if ["cancel ", "emit "]
                    .iter()
                    .any(|it| self.source[node.start()..].starts_with(it))
                    && parts.clone().count() == 1
                    && node
                        .first()
                        .children()
                        .nth(1)
                        .is_some_and(|it| it.rule() != Rule::access) =>
            {
                let place = &mut node.first().children();
                self.leaf(place.expect());
                self.space();
                place.for_each(|part| self.node(part));
            }
            Rule::write => {
                self.node(parts.expect());
                if let Some(assign) = parts.next() {
                    self.space();
                    self.leaf(assign);
                    self.value_after_symbol(parts.expect());
                }
            }
            Rule::if_effect => self.if_effect(parts),
            Rule::each_effect | Rule::while_effect | Rule::after => {
                self.header(|this| {
                    this.keyword();
                    this.node(parts.expect());
                    if let Some(named) = parts.next_if(Rule::named) {
                        this.space();
                        this.node(named);
                    }
                });
                self.node(parts.expect());
            }
            Rule::match_effect | Rule::match_value => {
                self.keyword();
                self.inline_list(std::iter::from_fn(|| parts.next_if(Rule::expr)));
                self.space();
                self.rows(node, parts.clone());
            }
            _ => self.phrase(node),
        }
    }

    /// `name: Type = value clamp … default …`, of which all but the name is optional.
    fn definition(&mut self, parts: &mut Children) {
        self.node(parts.expect());
        for part in parts {
            match part.rule() {
                Rule::ty => {
                    self.symbol(":");
                    self.space();
                    self.node(part);
                }
                Rule::expr => {
                    self.space();
                    self.symbol("=");
                    self.value_after_symbol(part);
                }
                _ => {
                    self.space();
                    self.node(part);
                }
            }
        }
    }

    fn assertion(&mut self, parts: &mut Children) {
        self.group(|this| {
            this.keyword();
            this.node(parts.expect());
            if let Some(message) = parts.next() {
                this.indented(|this| {
                    this.line(" ");
                    this.keyword();
                    this.node(message);
                });
            }
        });
    }

    fn variant(&mut self, parts: &mut Children) {
        self.leaf(parts.expect());
        if let Some(fields) = parts.next_if(Rule::fields) {
            self.node(fields);
        }
        if let Some(first) = parts.next() {
            self.spaced("=");
            self.leaf(first);
            self.alternatives(parts);
        }
    }

    /// ` | b | c`, after the first of them.
    pub fn alternatives<'t>(&mut self, rest: impl Iterator<Item = Node<'t>>) {
        self.indented(|this| {
            for alternative in rest {
                this.space();
                this.symbol("|");
                this.wrapped(|this| this.node(alternative));
            }
        });
    }

    fn callable(&mut self, node: Node, parts: &mut Children) {
        self.keyword();
        self.leaf(parts.expect());
        self.node(parts.expect());
        if let Some(returns) = parts.next_if(Rule::ty) {
            self.spaced("->");
            self.node(returns);
        }
        self.space();
        if node.rule() == Rule::table {
            self.rows(node, parts.clone());
        } else if let Some(value) = parts.next_if(Rule::expr) {
            self.symbol("=");
            self.value_after_symbol(value);
        } else {
            self.node(parts.expect());
        }
    }

    fn test(&mut self, parts: &mut Children) {
        let expectation_parts =
            if parts.clone().any(|part| part.rule() == Rule::tolerance) { 2 } else { 1 };
        self.group(|this| {
            this.keyword();
            this.leaf(parts.expect());
            if this.rest().starts_with(':') {
                this.symbol(":");
            }
            let given: Vec<Node> = parts.by_ref().collect();
            let (given, expected) = given.split_at(given.len() - expectation_parts);
            this.indented(|this| {
                let mut before = None;
                for &part in given {
                    let kind =
                        if part.rule() == Rule::data_file { Rule::json } else { part.rule() };
                    if before == Some(kind) {
                        this.separator(",");
                    }
                    this.wrapped(|this| {
                        if part.rule() == Rule::setting && before != Some(Rule::setting) {
                            this.keyword();
                        }
                        this.node(part);
                    });
                    before = Some(kind);
                }
                this.line(" ");
                this.symbol("=>");
                for &part in expected {
                    this.space();
                    this.node(part);
                }
            });
        });
    }

    /// What stands before a `{`. If it takes several lines, the `{` gets one of its own.
    fn header(&mut self, inside: impl FnOnce(&mut Self)) {
        self.group(|this| {
            inside(this);
            this.line(" ");
        });
    }

    fn rule_chain(&mut self, rules: &mut Children) {
        let body_of =
            |rule: Node<'_>| rule.children().last().is_some_and(|body| self.spans_lines(body));
        let broken = rules.clone().any(body_of);
        for (index, rule) in rules.enumerate() {
            if index > 0 {
                if broken && !self.has_comments() {
                    self.space();
                } else {
                    self.item_line(true, Op::HardLine);
                }
                self.keyword();
            }
            let parts = &mut rule.children();
            self.header(|this| {
                this.keyword();
                this.leaf(parts.expect());
                let mut is_first = true;
                while let Some(clause) = parts.peek().filter(|part| part.rule() != Rule::block) {
                    if clause.rule() == Rule::anchor || std::mem::take(&mut is_first) {
                        this.space();
                    } else {
                        this.indented(|this| this.line(" "));
                    }
                    if clause.rule() == Rule::selection {
                        this.keyword();
                        this.indented(|this| this.query(clause.first()));
                    } else if clause.rule() == Rule::ask {
                        this.keyword();
                        this.node(clause.first());
                        for filter in clause.children().skip(1) {
                            this.indented(|this| {
                                this.line(" ");
                                this.node(filter);
                            });
                        }
                    } else {
                        this.node(clause);
                    }
                    parts.next();
                }
            });
            let body = parts.expect();
            self.body(body, body.children(), "; ", broken);
        }
    }

    fn if_effect(&mut self, parts: &mut Children) {
        let broken = parts.clone().any(|part| part.rule() == Rule::block && self.spans_lines(part));
        self.group(|this| {
            while let Some(part) = parts.next() {
                if this.rest().starts_with("else") {
                    if broken && !this.has_comments() {
                        this.space()
                    } else {
                        this.line(" ")
                    }
                    this.keyword();
                }
                let mut body = part;
                if part.rule() == Rule::expr {
                    this.header(|this| {
                        this.keyword();
                        this.node(part);
                    });
                    body = parts.expect();
                }
                this.body(body, body.children(), "; ", broken);
            }
        });
    }
}
