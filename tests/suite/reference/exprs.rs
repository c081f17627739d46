//! Expressions and patterns.

use std::ops::RangeInclusive;

use houserules::internals::check::tree::{
    Builtin, Comparison, Expr, ExprKind, Match, Pattern, PatternKind, Range, TextPart,
};
use houserules::internals::types::{Type, Value};

use super::builtins::{self, as_int, as_number, as_text};
use super::{Halt, Outcome, Walker};

impl<'a> Walker<'a> {
    pub(super) fn holds(&mut self, condition: &'a Expr) -> Outcome<bool> {
        Ok(self.value(condition)? == Value::Bool(true))
    }

    pub(super) fn int(&mut self, expr: &'a Expr) -> Outcome<i64> {
        Ok(as_int(&self.value(expr)?))
    }

    pub(super) fn values(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> Outcome<Vec<Value>> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    pub(super) fn ends(&mut self, range: &'a Range) -> Outcome<[Option<Value>; 2]> {
        let mut end =
            |end: &'a Option<Box<Expr>>| end.as_ref().map(|end| self.value(end)).transpose();
        Ok([end(&range.low)?, end(&range.high)?])
    }

    pub(super) fn ints(&mut self, range: &'a Range) -> Outcome<RangeInclusive<i64>> {
        let [low, high] = self.ends(range)?.map(|end| end.as_ref().map(as_int));
        let high = high.map_or(Some(i64::MAX), |high| high.checked_sub(range.excludes_high.into()));
        Ok(high.map_or(RangeInclusive::new(1, 0), |high| low.unwrap_or(i64::MIN)..=high))
    }

    pub(super) fn value(&mut self, expr: &'a Expr) -> Outcome<Value> {
        self.look(expr)?.ok_or(Halt::Failed)
    }

    /// None if a lookup on the expression's chain finds nothing.
    fn look(&mut self, expr: &'a Expr) -> Outcome<Option<Value>> {
        let value = match &expr.kind {
            ExprKind::Field(inner, _)
            | ExprKind::Index(inner, _)
            | ExprKind::Slice(inner, _)
            | ExprKind::Present(inner) => match self.look(inner)? {
                Some(whole) => self.part(expr, whole)?,
                None => None,
            },
            ExprKind::Neighbour(var, side) => self.neighbour(*var, *side),
            ExprKind::Builtin(Builtin::DatePart(part), date) => match self.look(&date[0])? {
                Some(Value::Date(date)) => Some(Value::Int(date.part(*part))),
                _ => None,
            },
            ExprKind::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, &expr.ty)?,
            _ => Some(self.whole(expr)?),
        };
        self.burn(value.as_ref().map_or(1, builtins::weight))?;
        Ok(value)
    }

    fn part(&mut self, expr: &'a Expr, whole: Value) -> Outcome<Option<Value>> {
        Ok(match (&expr.kind, whole) {
            (ExprKind::Field(_, index), Value::Record(mut fields)) => {
                Some(fields.swap_remove(*index))
            }
            (ExprKind::Index(_, index), Value::Text(text)) => {
                let index = usize::try_from(self.int(index)?).ok();
                index.and_then(|index| text.chars().nth(index)).map(|it| Value::Text(it.into()))
            }
            (ExprKind::Index(_, pair), Value::List(rows)) if pair.ty.is_tuple() => {
                let Value::Record(pair) = self.value(pair)? else { panic!("a position is a pair") };
                let nth =
                    |all: Vec<Value>, at| all.into_iter().nth(usize::try_from(as_int(at)).ok()?);
                nth(rows, &pair[0]).and_then(|row| nth(builtins::items(row), &pair[1]))
            }
            (ExprKind::Index(inner, key), whole) => {
                match (builtins::position(&whole, &self.value(key)?), whole) {
                    (Some(at), Value::List(mut items)) => Some(items.swap_remove(at)),
                    (Some(at), Value::Map(mut entries)) => Some(entries.swap_remove(at).1),
                    _ if matches!(inner.kind, ExprKind::Var(_)) => {
                        let place = self.place(inner)?.filter(|place| place.keys.is_empty());
                        place.and_then(|place| self.defaults.get(&place.root).cloned())
                    }
                    _ => None,
                }
            }
            (ExprKind::Slice(_, range), whole) => {
                let kept = self.ints(range)?;
                let keeps = |index: usize| kept.contains(&(index as i64));
                Some(match whole {
                    Value::Text(text) => Value::Text(
                        text.chars().enumerate().filter(|it| keeps(it.0)).map(|it| it.1).collect(),
                    ),
                    list => {
                        let items = builtins::items(list).into_iter().enumerate();
                        Value::List(items.filter(|it| keeps(it.0)).map(|it| it.1).collect())
                    }
                })
            }
            (_, present) => Some(present).filter(|it| *it != Value::None),
        })
    }

    fn whole(&mut self, expr: &'a Expr) -> Outcome<Value> {
        let script = self.script;
        let collection = |items| match expr.ty {
            Type::Set(_) => builtins::set_of(items),
            _ => Value::List(items),
        };
        Ok(match &expr.kind {
            ExprKind::Constant(value) => value.clone(),
            ExprKind::Var(var) => self.get(*var).ok_or(Halt::Failed)?,
            ExprKind::Run(called) => self.run_called(&self.script[*called])?,
            ExprKind::Now => Value::Int(self.now.expect("`now` is inside a timeline")),
            ExprKind::Text(parts) => {
                let pieces = parts.iter().map(|part| match part {
                    TextPart::Literal(text) => Ok(text.clone()),
                    TextPart::Hole(hole, format) => {
                        Ok(script.types.show_with(&self.value(hole)?, &hole.ty, *format))
                    }
                });
                Value::Text(pieces.collect::<Outcome<_>>()?)
            }
            ExprKind::Items(items) => collection(self.values(items)?),
            ExprKind::Entries(entries) => {
                let pairs =
                    entries.iter().map(|(key, value)| Ok((self.value(key)?, self.value(value)?)));
                builtins::map_of(pairs.collect::<Outcome<Vec<_>>>()?)
            }
            ExprKind::Record(given) => {
                self.record(given, &expr.ty).and_then(|it| self.counted(it, &expr.ty))?
            }
            ExprKind::Variant(ordinal, given) => {
                let Type::Enum(id) = expr.ty else { panic!("a variant has its enum's type") };
                let mut fields = vec![Value::None; given.len()];
                for (index, value) in given {
                    let shape = &script.types[id].variants[*ordinal].fields[*index].shape;
                    fields[*index] =
                        self.value(value).and_then(|value| self.within(value, shape))?;
                }
                self.counted(Value::Variant(*ordinal, fields), &expr.ty)?
            }
            ExprKind::Comprehension(..) => collection(self.comprehend(expr, |_| false)?),
            ExprKind::MapComprehension(query, key, value) => {
                let mut entries = Vec::new();
                self.each(query, &mut |walker| {
                    entries.push((walker.value(key)?, walker.value(value)?));
                    Ok(true)
                })?;
                builtins::map_of(entries)
            }
            ExprKind::Range(range) => {
                let ints = self.ints(range)?;
                self.burn(ints.size_hint().0)?;
                Value::List(ints.map(Value::Int).collect())
            }
            ExprKind::ToNumber(inner) => Value::Number(self.int(inner)?.into()),
            ExprKind::ToOptional(inner) => self.value(inner)?,
            ExprKind::Negate(inner) => match self.value(inner)? {
                Value::Int(int) => Value::Int(int.checked_neg().ok_or(Halt::Failed)?),
                number => Value::Number(as_number(&number).negate()),
            },
            ExprKind::Not(inner) => Value::Bool(!self.holds(inner)?),
            ExprKind::And(operands) | ExprKind::Or(operands) => {
                let decides = matches!(expr.kind, ExprKind::Or(_));
                for operand in operands {
                    if self.holds(operand)? == decides {
                        return Ok(Value::Bool(decides));
                    }
                }
                Value::Bool(!decides)
            }
            ExprKind::Chain(first, links) => {
                let mut value = self.value(first)?;
                for link in links {
                    value = builtins::operate(value, link.operator, self.value(&link.operand)?)?;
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
            ExprKind::In(item, holder) => {
                Value::Bool(match (self.value(item)?, self.value(holder)?) {
                    (part, Value::Text(text)) => text.contains(as_text(&part)),
                    (item, Value::List(items)) => items.contains(&item),
                    (key, holder) => builtins::position(&holder, &key).is_some(),
                })
            }
            ExprKind::InRange(value, range) => {
                let (value, [low, high]) = (self.value(value)?, self.ends(range)?);
                Value::Bool(is_between(&value, &low, &high, range.excludes_high))
            }
            ExprKind::Is(subject, pattern) => {
                let subject = self.value(subject)?;
                Value::Bool(self.fits(&subject, pattern)?)
            }
            ExprKind::Fallback(choices) => {
                for choice in choices {
                    match self.value(choice)? {
                        Value::None => {}
                        value => return Ok(builtins::widen(value, expr.ty.present())),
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
            ExprKind::Match(table) => self.winner(table).and_then(|value| self.value(value))?,
            ExprKind::Block(effects, value) => {
                self.effects(effects)?;
                self.value(value)?
            }
            ExprKind::With(record, changed) => {
                let Value::Record(mut fields) = self.value(record)? else {
                    panic!("`with` copies a record")
                };
                for (index, value) in changed {
                    fields[*index] = self.value(value)?;
                }
                if let Type::Record(id) = expr.ty {
                    for index in 0..fields.len() {
                        fields[index] =
                            self.settle_field(id, &fields, index, fields[index].clone())?;
                    }
                }
                self.counted(Value::Record(fields), &expr.ty)?
            }
            ExprKind::Unpack { value, pattern, .. } => {
                let value = self.value(value)?;
                if !self.fits(&value, pattern)? {
                    return Err(Halt::Failed);
                }
                Value::Record(pattern.names().into_iter().filter_map(|var| self.get(var)).collect())
            }
            ExprKind::Reject(reason) => self.value(reason).and(Err(Halt::Refused))?,
            ExprKind::Catch(chain) => self.look(chain)?.unwrap_or(Value::None),
            ExprKind::Call(function, arguments) => {
                let function = &script[*function];
                for (parameter, value) in function.parameters.iter().zip(self.values(arguments)?) {
                    self.bind(*parameter, value)?;
                }
                self.value(&function.body)
                    .and_then(|value| self.within(value, &function.returns))?
            }
            ExprKind::Read(..) => return Err(Halt::Undecided),
            other => panic!("{other:?} is not for `whole`"),
        })
    }

    fn record(&mut self, given: &'a [(usize, Expr)], ty: &Type) -> Outcome<Value> {
        let mut slots = vec![None; self.script.types.fields_of(ty).len()];
        for (index, value) in given {
            slots[*index] = Some(self.value(value)?);
        }
        let Type::Record(id) = *ty else {
            return Ok(Value::Record(slots.into_iter().flatten().collect()));
        };
        let mut fields = Vec::new();
        for (slot, declared) in slots.into_iter().zip(&self.script.field_values[id.0 as usize]) {
            self.name_fields(id, &fields);
            let value = match (slot, &declared.value) {
                (None, Some(default)) => self.value(default)?,
                (slot, _) => slot.unwrap_or(Value::None),
            };
            fields.push(self.settle_field(id, &fields, fields.len(), value)?);
        }
        Ok(Value::Record(fields))
    }

    /// A collection's items. A comprehension stops after the first that `decides`.
    fn comprehend(&mut self, expr: &'a Expr, decides: fn(&Value) -> bool) -> Outcome<Vec<Value>> {
        let ExprKind::Comprehension(query, item) = &expr.kind else {
            return self.value(expr).map(builtins::items);
        };
        let mut items = Vec::new();
        self.each(query, &mut |walker| {
            items.push(walker.value(item)?);
            Ok(!items.last().is_some_and(decides))
        })?;
        Ok(items)
    }

    fn builtin(
        &mut self,
        builtin: Builtin,
        arguments: &'a [Expr],
        ty: &Type,
    ) -> Outcome<Option<Value>> {
        let values = match (builtin, arguments) {
            (Builtin::TicksLeft, [key, ..]) => return self.ticks_left(key),
            (Builtin::Any, [all]) => {
                vec![Value::List(self.comprehend(all, |it| *it == Value::Bool(true))?)]
            }
            (Builtin::All, [all]) => {
                vec![Value::List(self.comprehend(all, |it| *it == Value::Bool(false))?)]
            }
            (Builtin::First, [all]) => vec![Value::List(self.comprehend(all, |_| true)?)],
            (Builtin::Clamp, [value, Expr { kind: ExprKind::Range(range), .. }]) => {
                return builtins::clamp(self.value(value)?, &self.clamp_ends(range)?).map(Some);
            }
            (Builtin::Join, [all, separator]) => {
                let (types, item) = (&self.script.types, all.ty.item().expect("a collection"));
                let shown: Vec<_> = builtins::items(self.value(all)?)
                    .iter()
                    .map(|it| types.show(it, item))
                    .collect();
                return Ok(Some(Value::Text(shown.join(as_text(&self.value(separator)?)))));
            }
            _ => self.values(arguments)?,
        };
        match builtin {
            Builtin::Random | Builtin::Chance | Builtin::Shuffle => {
                builtins::draw(builtin, &values[0], &mut self.generator).map(Some)
            }
            _ => builtins::call(builtin, &values, ty),
        }
    }

    pub(super) fn winner<Body>(&mut self, table: &'a Match<Body>) -> Outcome<&'a Body> {
        let subjects = self.values(&table.subjects)?;
        for row in &table.rows {
            if self.all_fit(&subjects, &row.patterns)?
                && row.guard.as_ref().map_or(Ok(true), |it| self.holds(it))?
            {
                return Ok(&row.body);
            }
        }
        panic!("the checker missed a gap at {subjects:?}")
    }

    fn all_fit(&mut self, values: &[Value], patterns: &'a [Pattern]) -> Outcome<bool> {
        values
            .iter()
            .zip(patterns)
            .try_fold(true, |fits, (value, it)| Ok(fits && self.fits(value, it)?))
    }

    pub(super) fn fits(&mut self, value: &Value, pattern: &'a Pattern) -> Outcome<bool> {
        Ok(match (&pattern.kind, value) {
            (PatternKind::Anything, _) => true,
            (PatternKind::Bind(var), _) => self.bind(*var, value.clone()).map(|()| true)?,
            (PatternKind::Equal(constant, _), _) => self.value(constant)? == *value,
            (PatternKind::Range { low, high, excludes_high }, _) => {
                is_between(value, low, high, *excludes_high)
            }
            (PatternKind::Variant(wanted, parts), Value::Variant(ordinal, fields)) => {
                wanted == ordinal && self.all_fit(fields, parts)?
            }
            (PatternKind::Tuple(parts), Value::Record(items)) => self.all_fit(items, parts)?,
            (PatternKind::Some(inner), _) => *value != Value::None && self.fits(value, inner)?,
            (PatternKind::None, _) => *value == Value::None,
            (PatternKind::List { items: parts, open }, Value::List(items)) => {
                (items.len() == parts.len() || (*open && items.len() > parts.len()))
                    && self.all_fit(items, parts)?
            }
            (PatternKind::Either(choices), _) => {
                choices.iter().try_fold(false, |fits, it| Ok(fits || self.fits(value, it)?))?
            }
            (pattern, _) => panic!("{pattern:?} is no pattern for {value:?}"),
        })
    }
}

fn is_between(
    value: &Value,
    low: &Option<Value>,
    high: &Option<Value>,
    excludes_high: bool,
) -> bool {
    low.as_ref().is_none_or(|low| low <= value)
        && high.as_ref().is_none_or(|high| value < high || (value == high && !excludes_high))
}
