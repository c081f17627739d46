//! Warns of a literal that the language gives a meaning, but hardly the one that was intended.

use super::{Report, roots, with_stack};
use crate::check::tree::{
    Arithmetic, Builtin, Clause, EffectKind, Expr, ExprKind, Node, Over, Range, Script, Step,
    Timing,
};
use crate::number::Number;
use crate::source::Diagnostic;
use crate::types::{Date, Type, Value};

pub(super) fn check(script: &Script, report: &mut Report) {
    roots(script).for_each(|root| report.literals_in(root));
}

fn literal(expr: &Expr) -> Option<Number> {
    match &expr.kind {
        ExprKind::Constant(Value::Int(value)) => Some(Number::from(*value)),
        ExprKind::Constant(Value::Number(value)) => Some(*value),
        ExprKind::ToNumber(inner) => literal(inner),
        _ => None,
    }
}

/// How far from the end another language would take this index to be.
fn from_the_end(index: &Expr) -> Option<u64> {
    literal(index)?.as_int().filter(|index| *index < 0).map(i64::unsigned_abs)
}

impl Report<'_> {
    fn literals_in(&mut self, node: Node) {
        match node {
            Node::Expr(expr) => self.literals_of_expr(expr),
            Node::Effect(effect) => self.literals_of_effect(&effect.kind),
            Node::Step(Step::Timeline(ticks, _)) => self.empty_range(ticks, false),
            Node::Step(Step::State(state)) => {
                state.clamp.iter().for_each(|clamp| self.empty_range(clamp, false))
            }
            Node::Rule(rule) => {
                if let Some(Timing::Every(period)) = &rule.timing
                    && literal(period) == Some(Number::ZERO)
                {
                    self.always_fails(
                        period,
                        "`every` cannot take 0",
                        "for each tick, leave it out",
                    );
                }
            }
            Node::Query(query) => {
                for clause in &query.clauses {
                    if let Clause::Source(source) = clause
                        && let Over::Range(range) = &source.over
                    {
                        self.empty_range(range, true);
                    }
                }
            }
            Node::Step(_) | Node::Pattern(_) => {}
        }
        with_stack(|| node.children(&mut |child| self.literals_in(child)));
    }

    fn literals_of_expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Index(base, index) => self.negative_index(base, index),
            ExprKind::Slice(base, range) => self.slice(base, range),
            ExprKind::Range(range) | ExprKind::InRange(_, range) => self.empty_range(range, false),
            ExprKind::Builtin(builtin, arguments) => self.arguments(*builtin, arguments),
            ExprKind::Chain(_, links) => {
                links.iter().for_each(|link| self.operand(link.operator, &link.operand, &link.ty))
            }
            _ => {}
        }
    }

    fn literals_of_effect(&mut self, effect: &EffectKind) {
        match effect {
            EffectKind::Remove { place, index } => self.negative_index(place, index),
            EffectKind::RemoveEnd { count: Some(count), .. } => self.size(count, 0),
            EffectKind::Write { place, operator: Some(operator), value } => {
                self.operand(*operator, value, &place.ty)
            }
            EffectKind::State(state) => {
                state.clamp.iter().for_each(|clamp| self.empty_range(clamp, false))
            }
            EffectKind::After(delay, ..) if from_the_end(delay).is_some() => {
                self.always_fails(delay, "`after` cannot go back in time", "write 0 or more")
            }
            _ => {}
        }
    }

    fn negative_index(&mut self, base: &Expr, index: &Expr) {
        let (Type::List(_) | Type::Text, Some(back)) = (&base.ty, from_the_end(index)) else {
            return;
        };
        let whole = self.quote(base.span);
        let counted = format!("`{whole}[len({whole}) - {back}]`");
        let help = match back == 1 && base.ty != Type::Text {
            true => format!("write `last({whole})`, or {counted}"),
            false => format!("write {counted}"),
        };
        let warning = Diagnostic::warning("negative-index", "a negative index finds nothing");
        self.add(warning.label(index.span, "this does not count from the end").help(help));
    }

    fn slice(&mut self, base: &Expr, range: &Range) {
        let Some((end, back)) = range.ends().find_map(|end| Some((end, from_the_end(end)?))) else {
            return self.empty_range(range, false);
        };
        let whole = self.quote(base.span);
        let counted = |end: &Option<Box<Expr>>| match end.as_deref() {
            Some(end) if let Some(back) = from_the_end(end) => format!("len({whole}) - {back}"),
            Some(end) => self.quote(end.span),
            None => String::new(),
        };
        let help = if range.high.is_none() && base.ty != Type::Text {
            format!("write `last({whole}, {back})`")
        } else {
            let dots = if range.excludes_high { "..<" } else { ".." };
            format!("write `{whole}[{}{dots}{}]`", counted(&range.low), counted(&range.high))
        };
        let message = "a negative end of a slice lies before the first item";
        let warning = Diagnostic::warning("negative-index", message);
        self.add(warning.label(end.span, "this does not count from the end").help(help));
    }

    fn empty_range(&mut self, range: &Range, is_source: bool) {
        let [Some(low), Some(high)] = [&range.low, &range.high].map(|end| literal(end.as_ref()?))
        else {
            return;
        };
        let help = if low > high && is_source && !range.excludes_high {
            format!("to count down, write `reversed({high}..{low})`")
        } else if low > high {
            "write the lower end first".into()
        } else if low == high && range.excludes_high {
            "`..<` leaves out its end, and `..` includes it".into()
        } else {
            return;
        };
        let warning = Diagnostic::warning("empty-range", "this range is empty");
        self.add(warning.label(range.span, "").help(help));
    }

    fn arguments(&mut self, builtin: Builtin, arguments: &[Expr]) {
        let is_empty = |text: &Expr| matches!(&text.kind, ExprKind::Constant(Value::Text(it)) if it.is_empty());
        match (builtin, arguments) {
            (Builtin::Chance, [odds]) if let Some(value) = literal(odds) => {
                let message = "a chance lies between 0 and 1";
                if value > Number::ONE && value <= Number::from(100) {
                    let help = format!("for a percentage, write `chance({value} / 100)`");
                    self.always_fails(odds, message, &help);
                } else if value < Number::ZERO || value > Number::ONE {
                    self.always_fails(odds, message, "write a share, like `0.25` or `1 / 6`");
                }
            }
            (Builtin::Date, [year, month, day])
                if let [Some(y), Some(m), Some(d)] =
                    [year, month, day].map(|part| literal(part)?.as_int())
                    && Date::new(y, m, d).is_none() =>
            {
                let help = "write the year, the month and then the day, as in `date(2024, 3, 31)`";
                self.always_fails(day, Date::NO_SUCH_DAY, help)
            }
            (Builtin::Sqrt, [x]) if literal(x).is_some_and(|x| x < Number::ZERO) => {
                self.always_fails(x, "a negative number has no square root", "write 0 or more")
            }
            (Builtin::Ln, [x]) if literal(x).is_some_and(|x| x <= Number::ZERO) => {
                self.always_fails(x, "only a positive number has a logarithm", "write more than 0")
            }
            (Builtin::Neighbours, [_, count])
                if literal(count).is_some_and(|it| !matches!(it.as_int(), Some(4 | 8))) =>
            {
                self.always_fails(
                    count,
                    "a position has 4 or 8 neighbours",
                    "write 8 to count the diagonals",
                )
            }
            (Builtin::FloorLog, [_, base]) if literal(base).is_some_and(|it| it <= Number::ONE) => {
                self.always_fails(
                    base,
                    "a logarithm's base must be above 1",
                    "the order is `floor_log(x, base)`",
                )
            }
            (Builtin::FloorRoot, [_, degree])
                if literal(degree).is_some_and(|it| it < Number::ONE) =>
            {
                self.always_fails(
                    degree,
                    "a root's degree must be at least 1",
                    "write 2 for a square root",
                )
            }
            (Builtin::Chunks | Builtin::Windows, [_, size]) => self.size(size, 1),
            (Builtin::Combinations | Builtin::First | Builtin::Last, [_, size]) => {
                self.size(size, 0)
            }
            (Builtin::Split, [_, separator]) if is_empty(separator) => self.always_fails(
                separator,
                "the separator is empty",
                "`chars(t)` takes a text apart",
            ),
            (Builtin::Replace, [_, from, _]) if is_empty(from) => {
                let help = "the order is `replace(t, from, to)`";
                self.always_fails(from, "the text to replace is empty", help)
            }
            _ => {}
        }
    }

    fn size(&mut self, size: &Expr, least: i64) {
        if literal(size).is_some_and(|size| size < Number::from(least)) {
            let message = format!("this number of items cannot be below {least}");
            self.always_fails(size, &message, &format!("write {least} or more"));
        }
    }

    fn operand(&mut self, operator: Arithmetic, operand: &Expr, outcome: &Type) {
        use Arithmetic::{Divide, FloorDivide, Power, Remainder};
        match (operator, literal(operand)) {
            (Divide | FloorDivide | Remainder, Some(value)) if value == Number::ZERO => {
                self.always_fails(operand, "this divides by zero", "divide by another number")
            }
            (Power, Some(value)) if value < Number::ZERO && *outcome == Type::Int => {
                let help = format!("for a Number, write the exponent as `{value}.0`");
                self.always_fails(operand, "an Int has no negative power", &help)
            }
            _ => {}
        }
    }

    fn always_fails(&mut self, argument: &Expr, message: &str, help: &str) {
        let warning = Diagnostic::warning("bad-argument", message);
        self.add(warning.label(argument.span, "a run that gets here fails").help(help));
    }
}
