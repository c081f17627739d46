//! The style of expressions, queries, patterns and types.

use super::containers::ListStyle;
use super::writer::Writer;
use crate::syntax::build::Level;
use crate::syntax::tree::{Node, Rule};
use crate::syntax::with_room;

impl Writer<'_> {
    pub fn phrase(&mut self, node: Node) {
        let parts = &mut node.children();
        match node.rule() {
            Rule::expr | Rule::place | Rule::bounds | Rule::value_pattern | Rule::cast_bounds => {
                self.run(&parts.collect::<Vec<_>>(), true);
            }
            Rule::parens | Rule::brackets => self.entries(node, false),
            Rule::query => self.indented(|this| this.query(node)),
            Rule::access => {
                self.symbol(if self.rest().starts_with('?') { "?." } else { "." });
                self.leaf(parts.expect());
            }
            Rule::pattern => {
                self.node(parts.expect());
                self.alternatives(parts);
            }
            Rule::variant_pattern => {
                self.leaf(parts.expect());
                if let Some(name) = parts.next_if(Rule::name) {
                    self.symbol(".");
                    self.leaf(name);
                }
                parts.for_each(|fields| self.node(fields));
            }
            Rule::list_pattern
            | Rule::tuple_pattern
            | Rule::field_patterns
            | Rule::bracketed_type => {
                self.take(1);
                self.inline_list(parts);
                self.take(1);
            }
            Rule::label => {
                self.leaf(parts.expect());
                self.symbol(":");
                self.space();
            }
            Rule::ty | Rule::cast_type | Rule::record_type => {
                parts.for_each(|part| self.node(part))
            }
            Rule::named_type | Rule::cast_generic => {
                self.leaf(parts.expect());
                if parts.peek().is_some() {
                    self.symbol("<");
                    self.inline_list(parts);
                    self.symbol(">");
                }
            }
            Rule::list_type => {
                self.symbol("[");
                self.node(parts.expect());
                if let Some(length) = parts.next() {
                    self.separator(";");
                    self.space();
                    self.node(length);
                }
                self.symbol("]");
            }
            _ => self.leaf(node),
        }
    }

    /// The value after `=` or `=>`. It moves to the next line unless it can break at a bracket.
    pub fn value_after_symbol(&mut self, value: Node) {
        let run: Vec<Node> = value.children().collect();
        let has_operator =
            run.iter().any(|part| self.level(*part).is_some() || part.rule() == Rule::condition);
        let ends_in_bracket = run.last().is_some_and(|last| {
            matches!(last.rule(), Rule::parens | Rule::brackets | Rule::match_value | Rule::with)
                && last.children().peek().is_some()
        });
        if ends_in_bracket && !has_operator && !self.has_comments() {
            self.space();
            self.run(&run, true);
        } else {
            self.indented(|this| this.wrapped(|this| this.run(&run, false)));
        }
    }

    fn level(&self, node: Node) -> Option<Level> {
        Level::of(node, self.source)
    }

    /// Writes operands and operators, to be broken at the loosest operator first.
    fn run(&mut self, run: &[Node], indent: bool) {
        with_room(|| self.split_run(run, indent));
    }

    fn split_run(&mut self, run: &[Node], indent: bool) {
        if run.first().is_some_and(|first| first.rule() == Rule::condition) {
            return self.group(|this| this.conditional(run, indent));
        }
        // What follows an `if` or a `reject` is all one operand.
        let reaches_right = |part: &Node| matches!(part.rule(), Rule::condition | Rule::refusal);
        let own = &run[..run.iter().position(reaches_right).unwrap_or(run.len())];
        let Some(level) = own.iter().filter_map(|part| self.level(*part)).min() else {
            return self.operand(run);
        };
        let cuts: Vec<usize> =
            (0..own.len()).filter(|&at| self.level(own[at]) == Some(level)).collect();
        let rest = |this: &mut Self| {
            for (index, &cut) in cuts.iter().enumerate() {
                let end = cuts.get(index + 1).copied().unwrap_or(run.len());
                this.operation(run[cut], &run[cut + 1..end]);
            }
        };
        self.group(|this| {
            this.run(&run[..cuts[0]], true);
            if indent && level != Level::Range { this.indented(rest) } else { rest(this) }
        });
    }

    fn operation(&mut self, operator: Node, operand: &[Node]) {
        match operator.rule() {
            Rule::logic => {
                self.line(" ");
                self.keyword();
                self.run(operand, true);
            }
            Rule::dots | Rule::open_dots => {
                // With a comment after them, the dots keep their end only by a space before them.
                let after =
                    self.source[operator.end()..].trim_start_matches([' ', '\t', '\n', '\r']);
                if !operand.is_empty() && after.starts_with('#') {
                    self.space();
                }
                self.leaf(operator);
                self.run(operand, true);
            }
            Rule::operator => {
                self.space();
                if self.rest().starts_with("not") {
                    self.keyword();
                }
                self.leaf(operator);
                self.wrapped(|this| this.run(operand, true));
            }
            _ => {
                self.space();
                self.node(operator);
            }
        }
    }

    fn operand(&mut self, run: &[Node]) {
        for (index, &part) in run.iter().enumerate() {
            match part.rule() {
                Rule::condition => return self.run(&run[index..], true),
                Rule::refusal => {
                    self.keyword();
                    return self.run(&run[index + 1..], true);
                }
                Rule::not => self.keyword(),
                Rule::with => {
                    self.space();
                    self.keyword();
                    self.entries(part.first(), true);
                }
                Rule::parens | Rule::brackets => {
                    let is_prefix = |rule| matches!(rule, Rule::minus | Rule::not);
                    self.entries(part, index > 0 && !is_prefix(run[index - 1].rule()));
                }
                _ => self.node(part),
            }
        }
    }

    fn conditional(&mut self, run: &[Node], indent: bool) {
        let count = run.iter().take_while(|part| part.rule() == Rule::condition).count();
        let branch = |this: &mut Self, condition: Node| {
            let parts = &mut condition.children();
            this.group(|this| {
                this.keyword();
                this.node(parts.expect());
                this.indented(|this| {
                    this.line(" ");
                    this.keyword();
                    this.node(parts.expect());
                });
            });
        };
        let rest = |this: &mut Self| {
            for &condition in &run[1..count] {
                this.line(" ");
                this.keyword();
                branch(this, condition);
            }
            this.line(" ");
            this.keyword();
            this.run(&run[count..], true);
        };
        branch(self, run[0]);
        if indent { self.indented(rest) } else { rest(self) }
    }

    /// Round or square brackets, which are a call's or an index's if `is_postfix`.
    fn entries(&mut self, node: Node, is_postfix: bool) {
        let parts = &mut node.children();
        let is_round = node.rule() == Rule::parens;
        let only = parts.peek().filter(|_| parts.clone().count() == 1);
        let hugs = only.is_some_and(|only| {
            let is_container = matches!(only.first().rule(), Rule::brackets | Rule::match_value);
            let is_short = is_postfix && only.first().rule() != Rule::text;
            only.children().count() == 1 && (is_container && is_round || is_short && !is_round)
        });
        if let Some(only) = only.filter(|_| hugs) {
            self.take(1);
            self.node(only);
            return self.take(1);
        }
        let is_scalar = |part: Node| {
            let is_plain = |atom: Node| {
                matches!(
                    atom.rule(),
                    Rule::number | Rule::minus | Rule::name | Rule::constant | Rule::text
                )
            };
            part.rule() == Rule::expr && part.children().all(is_plain)
        };
        let style = match only {
            Some(_) if is_round != is_postfix => ListStyle::Single,
            _ if parts.clone().any(|part| part.rule() == Rule::query) => ListStyle::Single,
            _ if !is_round && parts.clone().all(is_scalar) => ListStyle::Filled,
            _ => ListStyle::Items,
        };
        self.list(style, style != ListStyle::Single, |this| {
            this.node(parts.expect());
            if let Some(value) = parts.next_if(Rule::entry_value) {
                this.symbol(":");
                this.space();
                this.node(value.first());
            }
            if let Some(query) = parts.next_if(Rule::query) {
                this.line(" ");
                this.keyword();
                this.query(query);
            }
            parts.peek().is_some()
        });
    }

    /// Each clause gets a line of the group that the query is in.
    pub fn query(&mut self, node: Node) {
        let mut before = None;
        for clause in node.children() {
            match (before, clause.rule()) {
                (None, _) => self.source(clause),
                (Some(Rule::source), Rule::source) => {
                    self.separator(",");
                    self.wrapped(|this| this.source(clause));
                }
                (_, Rule::source) => {
                    self.separator(",");
                    self.line(" ");
                    self.source(clause);
                }
                (_, Rule::order) => {
                    self.line(" ");
                    self.order(clause);
                }
                _ => {
                    self.line(" ");
                    self.node(clause);
                }
            }
            before = Some(clause.rule());
        }
    }

    fn source(&mut self, node: Node) {
        let parts = &mut node.children();
        self.inline_list(std::iter::from_fn(|| (!parts.at(Rule::expr)).then(|| parts.expect())));
        self.spaced("in");
        self.node(parts.expect());
    }

    fn order(&mut self, node: Node) {
        self.keyword();
        self.keyword();
        self.indented(|this| {
            for (index, part) in node.children().enumerate() {
                if part.rule() == Rule::desc {
                    this.space();
                    this.word();
                } else if index == 0 {
                    this.node(part);
                } else {
                    this.separator(",");
                    this.wrapped(|this| this.node(part));
                }
            }
        });
    }
}
