//! Groups an expression's flat run of operands and operators by precedence.

use super::{Builder, Built, error};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{ArithmeticOp, CompareOp, Expr, ExprKind, Operation, Range};
use crate::syntax::tree::{Children, Node, Rule};
use crate::syntax::with_room;

/// Loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Or,
    And,
    Not,
    Compare,
    Coalesce,
    Range,
    Sum,
    Product,
    Cast,
    Negate,
    Power,
}

impl Level {
    /// Of `node`, if it is an operator that follows an operand.
    pub fn of(node: Node, text: &str) -> Option<Level> {
        Some(match node.rule() {
            Rule::logic | Rule::operator => match text.as_bytes()[node.start()] {
                b'o' => Level::Or,
                b'a' => Level::And,
                b'?' => Level::Coalesce,
                b'+' | b'-' => Level::Sum,
                b'*' | b'/' | b'%' => Level::Product,
                b'^' => Level::Power,
                _ => Level::Compare,
            },
            Rule::is => Level::Compare,
            Rule::dots | Rule::open_dots => Level::Range,
            Rule::cast => Level::Cast,
            _ => return None,
        })
    }
}

pub fn arithmetic_op(symbol: &str) -> Option<ArithmeticOp> {
    Some(match symbol {
        "+" => ArithmeticOp::Add,
        "-" => ArithmeticOp::Subtract,
        "*" => ArithmeticOp::Multiply,
        "/" => ArithmeticOp::Divide,
        "//" => ArithmeticOp::FloorDivide,
        "%" => ArithmeticOp::Remainder,
        _ => return None,
    })
}

fn compare_op(symbol: &str) -> Option<CompareOp> {
    Some(match symbol {
        "==" => CompareOp::Equal,
        "!=" => CompareOp::NotEqual,
        "<" => CompareOp::Less,
        "<=" => CompareOp::LessOrEqual,
        ">" => CompareOp::Greater,
        ">=" => CompareOp::GreaterOrEqual,
        _ => return None,
    })
}

impl Builder<'_> {
    /// Builds any node whose children are a flat run.
    pub(super) fn expr(&mut self, node: Node) -> Built<Expr> {
        let run = &mut node.children();
        let expr = self.at_least(Level::Or, run)?;
        match run.next() {
            None => Ok(expr),
            Some(stray) => Err(self.needs_brackets(expr.span, stray).into()),
        }
    }

    fn level(&self, run: &Children) -> Option<Level> {
        Level::of(run.peek()?, self.text)
    }

    /// An operand, and all operators after it that are at least as tight as `least`.
    fn at_least(&mut self, least: Level, run: &mut Children) -> Built<Expr> {
        with_room(|| self.climb(least, run))
    }

    fn climb(&mut self, least: Level, run: &mut Children) -> Built<Expr> {
        let outer_peak = std::mem::replace(&mut self.peak, self.depth);
        let mut left = self.prefixed(least, run)?;
        let mut last = None;
        while let Some(level) = self.level(run).filter(|level| *level >= least) {
            // A pattern, a type or an open range has no operand to take what follows it.
            if last.is_some_and(|last| level > last || (level == last && level != Level::Cast)) {
                return Err(self.needs_brackets(left.span, run.expect()).into());
            }
            left = self.operation(left, level, run)?;
            last = Some(level);
        }
        self.peak = self.peak.max(outer_peak);
        Ok(left)
    }

    fn prefixed(&mut self, least: Level, run: &mut Children) -> Built<Expr> {
        let node = run.expect();
        let start = self.span(node);
        let (level, wrap): (Level, fn(Box<Expr>) -> ExprKind) = match node.rule() {
            Rule::minus => (Level::Negate, ExprKind::Negate),
            Rule::refusal => (Level::Or, ExprKind::Reject),
            Rule::not if least <= Level::Not => (Level::Not, ExprKind::Not),
            Rule::dots if least <= Level::Range => return self.range(None, node, run),
            Rule::not | Rule::dots => {
                let word = self.source(node);
                return Err(error("needs-brackets", format!("`{word}` cannot stand here"), start)
                    .help(format!("it is looser than the operator before it: write `({word} …)`"))
                    .into());
            }
            Rule::condition => return self.under(node, |this| this.conditional(node, run)),
            _ => return self.operand(node, run),
        };
        let operand = self.under(node, |this| this.at_least(level, run))?;
        Ok(Expr { span: start.to(operand.span), kind: wrap(Box::new(operand)) })
    }

    fn conditional(&mut self, first: Node, run: &mut Children) -> Built<Expr> {
        let mut branches = Vec::new();
        let mut next = Some(first);
        while let Some(node) = next {
            let parts = &mut node.children();
            branches.push((self.expr(parts.expect())?, self.expr(parts.expect())?));
            next = run.next_if(Rule::condition);
        }
        let otherwise = Box::new(self.at_least(Level::Or, run)?);
        let span = self.span(first).to(otherwise.span);
        Ok(Expr { kind: ExprKind::If { branches, otherwise }, span })
    }

    /// Applies the next operator to `left`, and every later one of a `level` that chains.
    fn operation(&mut self, left: Expr, level: Level, run: &mut Children) -> Built<Expr> {
        let start = left.span;
        let (kind, end) = match level {
            Level::Or => self.chain(left, level, Level::And, run, ExprKind::Or)?,
            Level::And => self.chain(left, level, Level::Not, run, ExprKind::And)?,
            Level::Coalesce => self.chain(left, level, Level::Range, run, ExprKind::Coalesce)?,
            Level::Sum => self.arithmetic(left, level, Level::Product, run)?,
            Level::Product => self.arithmetic(left, level, Level::Cast, run)?,
            Level::Range => return self.range(Some(left), run.expect(), run),
            Level::Cast => {
                let node = run.expect();
                let ty = Box::new(self.ty(node.first())?);
                self.enclose(node)?;
                (ExprKind::As { value: Box::new(left), ty }, self.span(node))
            }
            Level::Power => {
                let right = self.under(run.expect(), |this| this.at_least(Level::Negate, run))?;
                let end = right.span;
                (ExprKind::Power { base: Box::new(left), exponent: Box::new(right) }, end)
            }
            Level::Compare | Level::Not | Level::Negate => self.comparison(Box::new(left), run)?,
        };
        Ok(Expr { kind, span: start.to(end) })
    }

    fn chain(
        &mut self,
        first: Expr,
        level: Level,
        tighter: Level,
        run: &mut Children,
        make: fn(Vec<Expr>) -> ExprKind,
    ) -> Built<(ExprKind, Span)> {
        let mut end = first.span;
        let mut operands = Vec::with_capacity(2);
        operands.push(first);
        while self.level(run) == Some(level) {
            let op_span = self.span(run.expect());
            let operand = self.at_least(tighter, run)?;
            if level == Level::Coalesce {
                self.refuse_mixing(&operands[operands.len() - 1], op_span, &operand)?;
            }
            end = operand.span;
            operands.push(operand);
        }
        Ok((make(operands), end))
    }

    fn arithmetic(
        &mut self,
        first: Expr,
        level: Level,
        tighter: Level,
        run: &mut Children,
    ) -> Built<(ExprKind, Span)> {
        let mut end = first.span;
        let mut rest = Vec::with_capacity(1);
        while self.level(run) == Some(level) {
            let node = run.expect();
            let op = arithmetic_op(self.source(node)).expect("the level holds only arithmetic");
            let operand = self.at_least(tighter, run)?;
            end = operand.span;
            rest.push(Operation { op, op_span: self.span(node), operand });
        }
        Ok((ExprKind::Arithmetic { first: Box::new(first), rest }, end))
    }

    fn comparison(&mut self, left: Box<Expr>, run: &mut Children) -> Built<(ExprKind, Span)> {
        let node = run.expect();
        let op_span = self.span(node);
        if node.rule() == Rule::is {
            let pattern = Box::new(self.pattern(node.first())?);
            return Ok((ExprKind::Is { value: left, pattern }, op_span));
        }
        let right = Box::new(self.at_least(Level::Coalesce, run)?);
        if let Some(second) = run.peek().filter(|_| self.level(run) == Some(Level::Compare)) {
            return Err(self.chained(right.span, second).into());
        }
        let end = right.span;
        let kind = match compare_op(self.source(node)) {
            Some(op) => ExprKind::Compare { left, op, op_span, right },
            None => ExprKind::In { item: left, negated: node.range().len() > 2, collection: right },
        };
        Ok((kind, end))
    }

    fn range(&mut self, start: Option<Expr>, dots: Node, run: &mut Children) -> Built<Expr> {
        let end = match dots.rule() {
            Rule::dots => Some(self.at_least(Level::Sum, run)?),
            _ => None,
        };
        let range = self.range_between(start, dots, end)?;
        Ok(Expr { span: range.span, kind: ExprKind::Range(range) })
    }

    pub(super) fn range_between(
        &self,
        start: Option<Expr>,
        dots: Node,
        end: Option<Expr>,
    ) -> Built<Box<Range>> {
        let (symbol, dots_span) = (self.source(dots), self.span(dots));
        let exclusive = symbol == "..<";
        let spaced_before = self.text[..dots.start()].ends_with([' ', '\t', '\n', '\r']);
        match &end {
            None if exclusive => {
                return Err(error("bad-range", "`..<` needs an end that touches it", dots_span)
                    .help("write `0..<n` to stop before `n`, or `0..` for a range with no end")
                    .into());
            }
            Some(end) if end.span.start != dots_span.end && !spaced_before => {
                return Err(error("bad-range", "this range's end must touch its dots", dots_span)
                    .help(format!("remove the space after `{symbol}`"))
                    .into());
            }
            _ => {}
        }
        let span = start.iter().chain(&end).fold(dots_span, |span, end| span.to(end.span));
        Ok(Box::new(Range { start, end, exclusive, span }))
    }

    fn refuse_mixing(&self, left: &Expr, op_span: Span, right: &Expr) -> Built<()> {
        let is_mixed = |operand: &&Expr| {
            use ExprKind::{Arithmetic, Power, Range};
            let mut operand = *operand;
            while let ExprKind::Negate(inner) = &operand.kind {
                operand = inner;
            }
            matches!(operand.kind, Arithmetic { .. } | Power { .. } | Range(_))
        };
        let Some(mixed) = [right, left].into_iter().find(is_mixed) else { return Ok(()) };
        let (what, op) = match &mixed.kind {
            ExprKind::Range(_) => ("a range", ".."),
            ExprKind::Arithmetic { rest, .. } => ("arithmetic", rest[0].op.symbol()),
            _ => ("arithmetic", "^"),
        };
        let help = if std::ptr::eq(mixed, right) {
            format!("write `(a ?? b) {op} c`, or `a ?? (b {op} c)`")
        } else {
            format!("write `a {op} (b ?? c)`")
        };
        Err(error("needs-brackets", format!("`??` beside {what} needs brackets"), op_span)
            .label(mixed.span, "is all of this meant, or only the part next to `??`?")
            .help(help)
            .into())
    }

    fn chained(&self, middle: Span, second: Node) -> Diagnostic {
        let middle = Some(&self.text[middle.range()]).filter(|text| text.len() < 40);
        let middle = middle.unwrap_or("b");
        let op = if second.rule() == Rule::is { "is" } else { self.source(second) };
        error("chained-comparison", "comparisons do not chain", self.span(second)).help(format!(
            "join two with `and`, as in `… {middle} and {middle} {op} …`, or put one in brackets"
        ))
    }

    fn needs_brackets(&self, left: Span, stray: Node) -> Diagnostic {
        let span = self.span(stray);
        match Level::of(stray, self.text) {
            Some(Level::Compare) => self.chained(left, stray),
            Some(Level::Range) => error("bad-range", "a range has only two ends", span)
                .help("for steps, write `[2 * k for k in 0..5]`"),
            _ => error("needs-brackets", "this cannot follow a pattern, a type or a range", span)
                .label(left, "put brackets round this, if it is the operand"),
        }
    }
}
