//! Runs the grammar, and holds its parse tree in one flat list.

use std::ops::Range;

use pest::error::{ErrorVariant, InputLocation};
use pest::{Parser, Token};

pub use grammar::Rule;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "../grammar/rules.pest"]
    pub struct Grammar;
}

/// The furthest that the grammar got, and what it tried there.
pub struct Failure {
    pub at: usize,
    pub tried: Vec<Rule>,
}

#[derive(Clone, Copy)]
struct Entry {
    rule: Rule,
    start: u32,
    end: u32,
    /// How many entries this node and its descendants take.
    size: u32,
}

pub struct Tree(Vec<Entry>);

impl Tree {
    /// Matches `rule` at the start of `text[within]`. Offsets are those of `text`.
    pub fn parse(rule: Rule, text: &str, within: Range<usize>) -> Result<Tree, Failure> {
        let base = within.start;
        let pairs = grammar::Grammar::parse(rule, &text[within]).map_err(|error| {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
            let tried = match error.variant {
                ErrorVariant::ParsingError { positives, .. } => positives,
                ErrorVariant::CustomError { .. } => vec![Rule::no_room],
            };
            Failure { at: base + at, tried }
        })?;
        let tokens = pairs.tokens();
        let mut entries = Vec::with_capacity(tokens.len() / 2);
        let mut open = Vec::with_capacity(16);
        for token in tokens {
            match token {
                // A comment is a node only because pest skips to its end fastest that way.
                Token::Start { rule: Rule::remark, .. } | Token::End { rule: Rule::remark, .. } => {
                }
                Token::Start { rule, pos } => {
                    open.push(entries.len());
                    entries.push(Entry { rule, start: (base + pos.pos()) as u32, end: 0, size: 0 });
                }
                Token::End { pos, .. } => {
                    let index = open.pop().expect("pest ends only what it started");
                    entries[index].end = (base + pos.pos()) as u32;
                    entries[index].size = (entries.len() - index) as u32;
                }
            }
        }
        Ok(Tree(entries))
    }

    /// Whether both have the same nodes in the same places, wherever their text lies.
    pub fn has_shape_of(&self, other: &Tree) -> bool {
        let shape = |entry: &Entry| (entry.rule, entry.size);
        self.0.iter().map(shape).eq(other.0.iter().map(shape))
    }

    /// `bytes` wraps round, for a move towards the start.
    pub fn move_by(&mut self, bytes: usize) {
        for entry in &mut self.0 {
            entry.start = entry.start.wrapping_add(bytes as u32);
            entry.end = entry.end.wrapping_add(bytes as u32);
        }
    }

    pub fn root(&self) -> Node<'_> {
        Node(&self.0)
    }
}

/// A node, followed by its descendants.
#[derive(Clone, Copy)]
pub struct Node<'t>(&'t [Entry]);

impl<'t> Node<'t> {
    pub fn rule(self) -> Rule {
        self.0[0].rule
    }

    pub fn start(self) -> usize {
        self.0[0].start as usize
    }

    pub fn end(self) -> usize {
        self.0[0].end as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn children(self) -> Children<'t> {
        Children(&self.0[1..])
    }

    /// The first child, where the grammar promises one.
    pub fn first(self) -> Node<'t> {
        self.children().expect()
    }
}

#[derive(Clone)]
pub struct Children<'t>(&'t [Entry]);

impl<'t> Children<'t> {
    pub fn peek(&self) -> Option<Node<'t>> {
        self.0.first().map(|entry| Node(&self.0[..entry.size as usize]))
    }

    pub fn at(&self, rule: Rule) -> bool {
        self.0.first().is_some_and(|entry| entry.rule == rule)
    }

    pub fn next_if(&mut self, rule: Rule) -> Option<Node<'t>> {
        if self.at(rule) { self.next() } else { None }
    }

    /// The next child, where the grammar promises one.
    pub fn expect(&mut self) -> Node<'t> {
        self.next().expect("the grammar has a node here")
    }
}

impl<'t> Iterator for Children<'t> {
    type Item = Node<'t>;

    fn next(&mut self) -> Option<Node<'t>> {
        let node = self.peek()?;
        self.0 = &self.0[node.0.len()..];
        Some(node)
    }
}
