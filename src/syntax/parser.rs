//! Parses a file one declaration at a time, so that one that fails spoils no other.

use std::cell::OnceCell;
use std::ops::Range;

use super::ast::{Broken, Decl, DeclKind, File, Stage, Step, StepKind};
use super::build::Builder;
use super::errors::{Place, explain};
use super::tokens::{Token, TokenKind, after_bom, scan, skip_breaks};
use super::tree::{Failure, Rule, Tree};
use super::{MAX_SCRIPT_BYTES, recover, with_stack};
use crate::source::{Diagnostic, FileId, Span};

/// Past this many the file is probably no script, and each error costs a scan of the rest.
const MAX_ERRORS: usize = 50;

/// Looking into a broken stage parses its text again, so only this many levels are opened.
const MAX_REOPENED_STAGES: usize = 6;

/// Parses a script. What does not parse is reported, and is `Broken` in the tree.
pub fn parse(file: FileId, text: &str) -> (File, Vec<Diagnostic>) {
    parse_with(file, text, Vec::new(), None)
}

/// Parses one expression as a `result` line. The spans point into the text that it gives, which has
/// spaces in place of the keyword.
pub fn parse_as_result(file: FileId, expression: &str) -> (String, File, Vec<Diagnostic>) {
    const KEYWORD: &str = "result ";
    let (syntax, mut errors) = parse(file, &format!("{KEYWORD}{expression}"));
    if let Some(second) = syntax.decls.get(1).filter(|_| errors.is_empty()) {
        let error = Diagnostic::error("bad-measure", "only one expression can be measured");
        errors.push(error.label(second.span, "this is more"));
    }
    (" ".repeat(KEYWORD.len()) + expression, syntax, errors)
}

/// Takes `known` trees, in order, in place of applying the grammar, and leaves all trees in `kept`.
pub(super) fn parse_with(
    file: FileId,
    text: &str,
    known: Vec<Tree>,
    kept: Option<&mut Vec<Tree>>,
) -> (File, Vec<Diagnostic>) {
    with_stack(|| {
        let mut parser =
            Parser { builder: Builder::new(file, text), text, tokens: OnceCell::new() };
        let decls = parser.file(known, kept);
        let mut errors = parser.builder.errors;
        errors.sort_by_key(Diagnostic::span);
        (File { decls }, errors)
    })
}

struct Parser<'s> {
    builder: Builder<'s>,
    text: &'s str,
    /// Without comments. A correct script never needs them.
    tokens: OnceCell<Vec<Token<'s>>>,
}

impl<'s> Parser<'s> {
    fn file(&mut self, known: Vec<Tree>, mut kept: Option<&mut Vec<Tree>>) -> Vec<Decl> {
        let whole = after_bom(self.text)..self.text.len();
        if whole.len() > MAX_SCRIPT_BYTES {
            let span = self.builder.span_of(0..0);
            let message = format!("the script is larger than {} MiB", MAX_SCRIPT_BYTES >> 20);
            let error = Diagnostic::error("script-too-large", message)
                .label(span, "")
                .help("move its data to a file, and read that as an `input`");
            self.builder.errors.push(error);
            let broken = Broken { keyword: None, name: None, words: Vec::new() };
            return vec![Decl { kind: DeclKind::Broken(broken), doc: None, span }];
        }
        let mut decls = Vec::new();
        let mut at = skip_breaks(self.text, whole.start);
        let mut known = known.into_iter().peekable();
        while at < whole.end {
            while known.next_if(|tree| tree.root().start() < at).is_some() {}
            let tree = match known.next_if(|tree| tree.root().start() == at) {
                Some(tree) => Ok(tree),
                None => Tree::parse(Rule::declaration, self.text, at..whole.end),
            };
            let decl = match tree {
                Ok(tree) => {
                    let decl = self.builder.declaration(tree.root().first());
                    if let Some(kept) = &mut kept {
                        kept.push(tree);
                    }
                    decl
                }
                Err(failure) => match self.recover(at..whole.end, failure, 0) {
                    Step { kind: StepKind::Broken(broken), span } => {
                        Decl { kind: DeclKind::Broken(broken), doc: None, span }
                    }
                    step => Decl { span: step.span, kind: DeclKind::Step(step), doc: None },
                },
            };
            at = skip_breaks(self.text, decl.span.range().end);
            decls.push(decl);
        }
        decls
    }

    fn steps(&mut self, body: Range<usize>, depth: usize) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut at = skip_breaks(self.text, body.start);
        // The stage's `}` stays in view, to end its last step.
        while at < body.end - 1 {
            let step = match Tree::parse(Rule::step, self.text, at..body.end) {
                Ok(tree) => self.builder.step(tree.root().first()),
                Err(failure) => self.recover(at..body.end - 1, failure, depth),
            };
            at = skip_breaks(self.text, step.span.range().end);
            steps.push(step);
        }
        steps
    }

    /// Reports what failed at the start of `rest`, inside `depth` stages, and steps over it.
    fn recover(&mut self, rest: Range<usize>, failure: Failure, depth: usize) -> Step {
        let tokens = self.tokens_in(rest.clone());
        let reported = self.builder.errors.len();
        let count = if reported < MAX_ERRORS { recover::extent(tokens) } else { tokens.len() };
        let tokens = tokens[..count].to_vec();
        let range = rest.start..tokens.last().map_or(rest.end, Token::end);
        let span = self.builder.span_of(range.clone());
        if reported < MAX_ERRORS {
            if let Some(stage) = self.reopen_stage(&tokens, span, depth)
                && self.builder.errors.len() > reported
            {
                return Step { kind: StepKind::Stage(stage), span };
            }
            // Alone, it cannot be blamed on the next line, which it may have tried to take in.
            let (rule, place) = match depth {
                0 => (Rule::declaration, Place::File),
                _ => (Rule::step, Place::Stage),
            };
            let failure = Tree::parse(rule, self.text, range.clone()).err().unwrap_or(failure);
            let error = explain(span.file, self.text, &tokens, &failure, place);
            self.builder.errors.push(error);
        }
        Step { kind: StepKind::Broken(recover::broken(span, self.text)), span }
    }

    /// Parses a stage whose header is sound step by step.
    fn reopen_stage(&mut self, tokens: &[Token], span: Span, depth: usize) -> Option<Stage> {
        if depth == MAX_REOPENED_STAGES {
            return None;
        }
        let tree = Tree::parse(Rule::stage_header, self.text, span.range()).ok()?;
        let header = tree.root();
        let body = &tokens[tokens.partition_point(|token| token.start < header.end())..];
        let opener = body.first().filter(|token| token.text == "{")?;
        if recover::closing_index(body)? + 1 != body.len() {
            return None;
        }
        let mut stage = self.builder.stage_header(header).ok()?;
        stage.steps = self.steps(opener.end()..span.range().end, depth + 1);
        Some(stage)
    }

    fn tokens_in(&self, range: Range<usize>) -> &[Token<'s>] {
        let tokens = self.tokens.get_or_init(|| {
            let mut tokens = scan(self.text);
            tokens.retain(|token| token.kind != TokenKind::Comment);
            tokens
        });
        let index = |offset| tokens.partition_point(|token| token.end() <= offset);
        &tokens[index(range.start)..index(range.end)]
    }
}
