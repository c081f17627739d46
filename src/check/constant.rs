//! Works out, before a run, the values that bounds and patterns need.
//!
//! It knows literals, params, arithmetic, conditions, calls, records, and the plainer built-ins.

use rustc_hash::FxHashMap;

use super::checker::{Checker, with_stack};
use super::tree::{
    Arithmetic, Builtin, Comparison, EffectKind, Expr, ExprKind, Match, Pattern, PatternKind,
    Range, Script, TextPart, VarId, VarKind,
};
use crate::number::{Number, NumberFault, int};
use crate::source::{Diagnostic, Span};
use crate::types::{Date, Shape, Type, Value};

/// Calls can double the work at each level, and checking must stay quick. A step is one node of the
/// tree, or one part of a value that is copied.
const MAX_STEPS: usize = 100_000;

/// Why an expression has no value before the run.
#[derive(Clone, Debug)]
pub enum Stuck {
    Reads(VarId, Span),
    Fails(Span, String),
    NeedsRun(Span),
    /// It has an error, which is reported.
    Invalid,
}

type Outcome<T = Value> = Result<T, Stuck>;

struct Evaluator<'s> {
    script: &'s Script,
    params: &'s FxHashMap<VarId, Outcome>,
    locals: FxHashMap<VarId, Value>,
    steps: usize,
}

impl Checker<'_> {
    pub fn evaluate(&self, expr: &Expr) -> Outcome {
        Evaluator {
            script: &self.script,
            params: &self.param_values,
            locals: FxHashMap::default(),
            steps: 0,
        }
        .value(expr)
    }

    /// The value of `what`, which must be known before the run. If it is not, that is reported.
    pub fn constant(&mut self, expr: &Expr, what: &str, otherwise: &str) -> Option<Value> {
        let (message, inner, label, help) = match self.evaluate(expr) {
            Ok(value) => return Some(value),
            Err(Stuck::Invalid) => return None,
            Err(Stuck::Reads(var, span)) => {
                let label = format!("`{}` is not a param", self.script[var].name);
                (format!("{what} may depend only on params"), span, label, otherwise)
            }
            Err(Stuck::Fails(span, fault)) => (
                format!("{what} cannot be worked out"),
                span,
                fault,
                "change it, or the params that it reads",
            ),
            Err(Stuck::NeedsRun(span)) => (
                format!("{what} must be known before the run"),
                span,
                "this is only worked out in a run".into(),
                "write it with literals, params, arithmetic and calls",
            ),
        };
        let is_inside = inner.file == expr.span.file && expr.span.to(inner) == expr.span;
        let error = Diagnostic::error("not-constant", message);
        let error = if is_inside { error } else { error.label(expr.span, "") };
        self.report(error.label(inner, label).help(help));
        None
    }
}

impl Evaluator<'_> {
    fn value(&mut self, expr: &Expr) -> Outcome {
        let value = with_stack(|| self.work_out(expr))?;
        self.steps += parts(&value);
        if self.steps > MAX_STEPS { Err(Stuck::NeedsRun(expr.span)) } else { Ok(value) }
    }

    fn values<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Outcome<Vec<Value>> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    fn holds(&mut self, condition: &Expr) -> Outcome<bool> {
        Ok(self.value(condition)? == Value::Bool(true))
    }

    fn work_out(&mut self, expr: &Expr) -> Outcome {
        let span = expr.span;
        let needs_run = Err(Stuck::NeedsRun(span));
        Ok(match &expr.kind {
            ExprKind::Invalid => return Err(Stuck::Invalid),
            ExprKind::Constant(value) => value.clone(),
            ExprKind::Var(var) if self.script[*var].kind == VarKind::Param => {
                return self.params.get(var).cloned().unwrap_or(Err(Stuck::Invalid));
            }
            ExprKind::Var(var) => self.locals.get(var).cloned().ok_or(Stuck::Reads(*var, span))?,
            ExprKind::Text(parts) => match parts.as_slice() {
                [TextPart::Literal(text)] => Value::Text(text.clone()),
                _ => return needs_run,
            },
            ExprKind::Items(items) if matches!(expr.ty, Type::List(_)) => {
                Value::List(self.values(items)?)
            }
            ExprKind::Items(members) => {
                let mut members = self.values(members)?;
                members.sort();
                members.dedup();
                Value::Set(members)
            }
            ExprKind::Entries(entries) => {
                let entries =
                    entries.iter().map(|(key, value)| Ok((self.value(key)?, self.value(value)?)));
                Value::Map(
                    entries
                        .collect::<Outcome<std::collections::BTreeMap<_, _>>>()?
                        .into_iter()
                        .collect(),
                )
            }
            ExprKind::Record(given) => {
                let fields = self.fields(given, expr)?;
                self.counted(Value::Record(fields), expr)?
            }
            ExprKind::Variant(ordinal, given) => {
                let fields = self.fields(given, expr)?;
                self.counted(Value::Variant(*ordinal, fields), expr)?
            }
            ExprKind::ToNumber(inner) => Value::Number(number(&self.value(inner)?)?),
            ExprKind::ToOptional(inner) => self.value(inner)?,
            ExprKind::Negate(inner) => {
                apply(Arithmetic::Multiply, &self.value(inner)?, &Value::Int(-1), span)?
            }
            ExprKind::Not(inner) => Value::Bool(!self.holds(inner)?),
            ExprKind::And(operands) | ExprKind::Or(operands) => {
                let decider = matches!(expr.kind, ExprKind::Or(_));
                for operand in operands {
                    if self.holds(operand)? == decider {
                        return Ok(Value::Bool(decider));
                    }
                }
                Value::Bool(!decider)
            }
            ExprKind::Chain(first, links) if expr.ty.has_arithmetic() => {
                let mut value = self.value(first)?;
                for link in links {
                    value = apply(link.operator, &value, &self.value(&link.operand)?, span)?;
                }
                value
            }
            ExprKind::Compare(comparison, left, right) => {
                let order = self.value(left)?.cmp(&self.value(right)?);
                Value::Bool(match comparison {
                    Comparison::Equal => order.is_eq(),
                    Comparison::NotEqual => order.is_ne(),
                    Comparison::Less => order.is_lt(),
                    Comparison::LessOrEqual => order.is_le(),
                    Comparison::Greater => order.is_gt(),
                    Comparison::GreaterOrEqual => order.is_ge(),
                })
            }
            ExprKind::Is(subject, pattern) => {
                let subject = self.value(subject)?;
                Value::Bool(self.fits(pattern, &subject)?)
            }
            ExprKind::Fallback(choices) => {
                for choice in choices {
                    match self.value(choice)? {
                        Value::None => {}
                        Value::Int(int) if *expr.ty.present() == Type::Number => {
                            return Ok(Value::Number(int.into()));
                        }
                        value => return Ok(value),
                    }
                }
                Value::None
            }
            ExprKind::If(branches, otherwise) => {
                for (condition, value) in branches {
                    if self.holds(condition)? {
                        return self.value(value);
                    }
                }
                self.value(otherwise)?
            }
            ExprKind::Match(table) => self.look_up(table)?,
            ExprKind::Unpack { value, pattern, .. } => {
                let value = self.value(value)?;
                if !self.fits(pattern, &value)? {
                    return Err(Stuck::Fails(span, "the value does not fit this".into()));
                }
                Value::Record(
                    pattern
                        .names()
                        .iter()
                        .filter_map(|var| self.locals.get(var).cloned())
                        .collect(),
                )
            }
            ExprKind::Block(effects, value) => {
                for effect in effects {
                    let EffectKind::Let(var, value) = &effect.kind else {
                        return Err(Stuck::NeedsRun(effect.span));
                    };
                    let known = self.value(value)?;
                    self.bind(*var, known, value.span)?;
                }
                self.value(value)?
            }
            ExprKind::Field(record, at) => match self.value(record)? {
                Value::Record(mut fields) if *at < fields.len() => fields.swap_remove(*at),
                _ => return Err(Stuck::Invalid),
            },
            ExprKind::Index(collection, index) => {
                let found = match (self.value(collection)?, self.value(index)?) {
                    (Value::List(items), Value::Int(at)) => {
                        usize::try_from(at).ok().and_then(|at| items.get(at).cloned())
                    }
                    (Value::Map(entries), key) => {
                        entries.into_iter().find(|entry| entry.0 == key).map(|entry| entry.1)
                    }
                    _ => return needs_run,
                };
                found.ok_or_else(|| Stuck::Fails(span, "this finds nothing".into()))?
            }
            ExprKind::Call(id, arguments) => {
                let function = &self.script[*id];
                for (var, value) in function.parameters.iter().zip(self.values(arguments)?) {
                    self.bind(*var, value, span)?;
                }
                let value = self.value(&function.body)?;
                self.within(value, &function.returns, span)?
            }
            ExprKind::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, expr)?,
            _ => return needs_run,
        })
    }

    fn within(&self, value: Value, shape: &Shape, span: Span) -> Outcome {
        match self.script.types.violation(&value, shape) {
            Some(violation) => Err(Stuck::Fails(span, violation)),
            None => Ok(value),
        }
    }

    fn counted(&self, value: Value, expr: &Expr) -> Outcome {
        match self.script.types.miscounted(&value, &expr.ty) {
            Some(why) => Err(Stuck::Fails(expr.span, why)),
            None => Ok(value),
        }
    }

    fn bind(&mut self, var: VarId, value: Value, span: Span) -> Outcome<()> {
        let value = self.within(value, &self.script[var].shape, span)?;
        self.locals.insert(var, value);
        Ok(())
    }

    fn fields(&mut self, given: &[(usize, Expr)], whole: &Expr) -> Outcome<Vec<Value>> {
        let values = self.values(given.iter().map(|(_, value)| value))?;
        let mut given: std::collections::BTreeMap<usize, Value> =
            given.iter().map(|(at, _)| *at).zip(values).collect();
        let Type::Record(id) = whole.ty else { return Ok(given.into_values().collect()) };
        let mut fields = Vec::new();
        for (at, field) in self.script.field_values[id.0 as usize].iter().enumerate() {
            let mut value = match (given.remove(&at), &field.value) {
                (Some(value), _) => value,
                (None, Some(default)) => self.value(default)?,
                (None, None) => Value::None,
            };
            if let Some(range) = &field.clamp {
                value = self.clamp(value, range)?;
            }
            self.bind(field.var, value.clone(), whole.span)?;
            fields.push(value);
        }
        Ok(fields)
    }

    fn clamp(&mut self, value: Value, range: &Range) -> Outcome {
        let low = range.low.as_ref().map(|low| self.value(low)).transpose()?;
        let mut high = range.high.as_ref().map(|high| self.value(high)).transpose()?;
        if let (Some(end), true) = (&high, range.excludes_high) {
            high = Some(apply(Arithmetic::Subtract, end, &Value::Int(1), range.span)?);
        }
        match (low, high) {
            (Some(low), Some(high)) if low > high => {
                Err(Stuck::Fails(range.span, "this range is empty".into()))
            }
            (Some(low), _) if value < low => Ok(low),
            (_, Some(high)) if value > high => Ok(high),
            _ => Ok(value),
        }
    }

    fn look_up(&mut self, table: &Match<Expr>) -> Outcome {
        let subjects = self.values(&table.subjects)?;
        'rows: for row in &table.rows {
            for (pattern, subject) in row.patterns.iter().zip(&subjects) {
                if !self.fits(pattern, subject)? {
                    continue 'rows;
                }
            }
            if row.guard.as_ref().map_or(Ok(true), |guard| self.holds(guard))? {
                return self.value(&row.body);
            }
        }
        Err(Stuck::Fails(table.span, "no row fits".into()))
    }

    fn fits(&mut self, pattern: &Pattern, value: &Value) -> Outcome<bool> {
        self.steps += 1;
        let mut all_fit = |patterns: &[Pattern], values: &[Value]| {
            patterns
                .iter()
                .zip(values)
                .try_fold(true, |so_far, (pattern, value)| Ok(so_far && self.fits(pattern, value)?))
        };
        Ok(match (&pattern.kind, value) {
            (PatternKind::Variant(wanted, patterns), Value::Variant(ordinal, fields)) => {
                wanted == ordinal && all_fit(patterns, fields)?
            }
            (PatternKind::List { items, open }, Value::List(values)) => {
                (values.len() == items.len() || (*open && values.len() > items.len()))
                    && all_fit(items, values)?
            }
            (PatternKind::Tuple(patterns), Value::Record(items)) => all_fit(patterns, items)?,
            (PatternKind::Anything, _) | (PatternKind::None, Value::None) => true,
            (PatternKind::Bind(var), _) => self.bind(*var, value.clone(), pattern.span).is_ok(),
            (PatternKind::Equal(other, _), _) => self.value(other)? == *value,
            (PatternKind::Range { low, high, excludes_high }, _) => {
                low.as_ref().is_none_or(|low| low <= value)
                    && high
                        .as_ref()
                        .is_none_or(|high| value < high || (value == high && !excludes_high))
            }
            (PatternKind::Some(inner), _) => *value != Value::None && self.fits(inner, value)?,
            (PatternKind::Either(choices), _) => choices
                .iter()
                .try_fold(false, |so_far, choice| Ok(so_far || self.fits(choice, value)?))?,
            _ => false,
        })
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &[Expr], whole: &Expr) -> Outcome {
        let span = whole.span;
        if let (Builtin::Clamp, [value, Expr { kind: ExprKind::Range(range), .. }]) =
            (builtin, arguments)
        {
            let value = self.value(value)?;
            return self.clamp(value, range);
        }
        let values = self.values(arguments)?;
        let nothing = || Stuck::Fails(span, "this finds nothing".into());
        let fault = |fault| failure(fault, span);
        let one = |int: i64| {
            if whole.ty == Type::Int { Value::Int(int) } else { Value::Number(int.into()) }
        };
        Ok(match (builtin, values.as_slice()) {
            (Builtin::Abs, [x]) if number(x)? < Number::ZERO => {
                apply(Arithmetic::Multiply, x, &Value::Int(-1), span)?
            }
            (Builtin::Abs, [x]) => x.clone(),
            (Builtin::Sign, [x]) => Value::Int(number(x)?.cmp(&Number::ZERO) as i64),
            (Builtin::Min, [Value::List(items) | Value::Set(items)]) => {
                items.iter().min().ok_or_else(nothing)?.clone()
            }
            // Of equal Numbers a run keeps the first, which may be the exact one.
            (Builtin::Max, [Value::List(items) | Value::Set(items)]) => {
                items.iter().rev().max().ok_or_else(nothing)?.clone()
            }
            (Builtin::Min, several) => several.iter().min().ok_or_else(nothing)?.clone(),
            (Builtin::Max, several) => several.iter().rev().max().ok_or_else(nothing)?.clone(),
            (Builtin::Floor, [x]) => Value::Int(number(x)?.floor().map_err(fault)?),
            (Builtin::Ceil, [x]) => Value::Int(number(x)?.ceil().map_err(fault)?),
            (Builtin::Round, [x]) => Value::Int(number(x)?.round().map_err(fault)?),
            (Builtin::Sqrt, [x]) => Value::Number(number(x)?.sqrt().map_err(fault)?),
            (Builtin::Ln, [x]) => Value::Number(number(x)?.ln().map_err(fault)?),
            (Builtin::Exp, [x]) => Value::Number(number(x)?.exp().map_err(fault)?),
            (Builtin::Gcd, [Value::Int(a), Value::Int(b)]) => {
                Value::Int(int::gcd(*a, *b).map_err(fault)?)
            }
            (Builtin::Len, [Value::List(items) | Value::Set(items)]) => {
                Value::Int(items.len() as i64)
            }
            (Builtin::FloorLog, [x, base]) => Value::Int(
                number(x)?
                    .floor_log(number(base)?)
                    .map_err(|why| Stuck::Fails(span, why.into()))?,
            ),
            (Builtin::FloorRoot, [x, Value::Int(n)]) => {
                Value::Int(number(x)?.floor_root(*n).map_err(|why| Stuck::Fails(span, why.into()))?)
            }
            (Builtin::Len, [Value::Map(entries)]) => Value::Int(entries.len() as i64),
            (Builtin::Len, [Value::Text(text)]) => Value::Int(text.chars().count() as i64),
            (Builtin::Sum, [Value::List(items) | Value::Set(items)]) => items
                .iter()
                .try_fold(one(0), |total, item| apply(Arithmetic::Add, &total, item, span))?,
            (Builtin::Product, [Value::List(items) | Value::Set(items)]) => items
                .iter()
                .try_fold(one(1), |total, item| apply(Arithmetic::Multiply, &total, item, span))?,
            (Builtin::First, [Value::List(items) | Value::Set(items)]) => {
                items.first().ok_or_else(nothing)?.clone()
            }
            (Builtin::Last, [Value::List(items) | Value::Set(items)]) => {
                items.last().ok_or_else(nothing)?.clone()
            }
            (Builtin::Date, [Value::Int(year), Value::Int(month), Value::Int(day)]) => Value::Date(
                Date::new(*year, *month, *day)
                    .ok_or_else(|| Stuck::Fails(span, Date::NO_SUCH_DAY.into()))?,
            ),
            (Builtin::DatePart(part), [Value::Date(date)]) => Value::Int(date.part(part)),
            (Builtin::Ordinal, [Value::Variant(ordinal, _)]) => Value::Int(*ordinal as i64),
            _ => return Err(Stuck::NeedsRun(span)),
        })
    }
}

fn parts(value: &Value) -> usize {
    1 + match value {
        Value::List(inner)
        | Value::Set(inner)
        | Value::Record(inner)
        | Value::Variant(_, inner) => inner.iter().map(parts).sum(),
        Value::Map(entries) => entries.iter().map(|(key, value)| parts(key) + parts(value)).sum(),
        _ => 0,
    }
}

fn number(value: &Value) -> Outcome<Number> {
    match value {
        Value::Int(int) => Ok(Number::from(*int)),
        Value::Number(number) => Ok(*number),
        _ => Err(Stuck::Invalid),
    }
}

fn failure(fault: NumberFault, span: Span) -> Stuck {
    let reason = match fault {
        NumberFault::Overflow => "this overflows",
        NumberFault::DivisionByZero => "this divides by zero",
        NumberFault::NegativeExponent => "this raises an Int to a negative power",
        _ => "this is not a finite number",
    };
    Stuck::Fails(span, reason.into())
}

fn apply(operator: Arithmetic, left: &Value, right: &Value, span: Span) -> Outcome {
    if let (Value::Record(left), Value::Record(right)) = (left, right) {
        let items = left.iter().zip(right).map(|(a, b)| apply(operator, a, b, span));
        return items.collect::<Outcome<_>>().map(Value::Record);
    }
    match (left, right) {
        (Value::Date(a), Value::Date(b)) => return Ok(Value::Int(a.word() - b.word())),
        (Value::Date(date), Value::Int(days)) | (Value::Int(days), Value::Date(date)) => {
            let days = if operator == Arithmetic::Add { *days } else { days.saturating_neg() };
            let outside = || Stuck::Fails(span, Date::OUT_OF_RANGE.into());
            return date.plus(days).map(Value::Date).ok_or_else(outside);
        }
        _ => {}
    }
    let (a, b) = (number(left)?, number(right)?);
    let outcome = match (operator, left, right) {
        (_, Value::Int(a), Value::Int(b)) if operator != Arithmetic::Divide => {
            operator.on_ints(*a, *b).map(Value::Int)
        }
        (Arithmetic::FloorDivide, ..) => a.floor_divide(b).map(Value::Int),
        (Arithmetic::Add, ..) => a.plus(b).map(Value::Number),
        (Arithmetic::Subtract, ..) => a.minus(b).map(Value::Number),
        (Arithmetic::Multiply, ..) => a.times(b).map(Value::Number),
        (Arithmetic::Divide, ..) => a.divide(b).map(Value::Number),
        (Arithmetic::Remainder, ..) => a.remainder(b).map(Value::Number),
        (Arithmetic::Power, ..) => a.power(b).map(Value::Number),
    };
    outcome.map_err(|fault| failure(fault, span))
}
