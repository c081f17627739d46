//! Reads a value of a save by its declared type, and holds it to every bound, count and clamp.

use super::reading::{Object, Read, Reader, each, failed, items, misfit, outline, text, under};
use crate::check::tree::{Expr, ExprKind, Node, with_stack};
use crate::data::{Outline, excerpt};
use crate::number::Number;
use crate::runtime::Word;
use crate::ssa::Completion;
use crate::types::{Bounds, Date, EnumId, Field, RecordId, Shape, Type, Value, write_quoted};

fn date(text: &str) -> Option<Date> {
    let mut parts = text.splitn(3, '-').map(|part| part.parse().ok());
    Date::new(parts.next()??, parts.next()??, parts.next()??)
}

fn number(json: &str) -> Option<Number> {
    match Outline::of(json).ok()? {
        Outline::Number(digits) => Number::parse(digits),
        Outline::Text(text) => match text.strip_prefix('~') {
            Some(double) => Number::from_f64(double.parse().ok()?).ok(),
            None => {
                let (top, bottom) = text.split_once('/')?;
                Number::ratio(top.parse::<i64>().ok()?.into(), bottom.parse::<i64>().ok()?.into())
                    .ok()
            }
        },
        _ => None,
    }
}

/// Sorts members or entries, of which no two may be equal.
fn ascending<T>(mut all: Vec<T>, key: impl Fn(&T) -> &Value) -> Read<Vec<T>> {
    all.sort_by(|a, b| key(a).cmp(key(b)));
    match all.windows(2).any(|pair| key(&pair[0]) == key(&pair[1])) {
        true => misfit("a member or key is there twice"),
        false => Ok(all),
    }
}

impl Reader<'_> {
    pub fn int(&mut self, json: &str) -> Read<i64> {
        json.parse().or_else(|_| misfit(format!("{} is no Int", excerpt(json))))
    }

    pub fn truth(&mut self, json: &str) -> Read<bool> {
        json.parse().or_else(|_| misfit(format!("{} is no Bool", excerpt(json))))
    }

    pub fn value(&mut self, json: &str, shape: &Shape) -> Read<Value> {
        let (value, types) =
            (with_stack(|| self.unchecked(json, shape))?, &self.compiled.script.types);
        // What it holds has been checked already.
        let own = match shape {
            Shape::Int(_) | Shape::Number(_) => types.violation(&value, shape),
            Shape::List(_, length) if *length != Bounds::ANY => {
                types.violation(&value, &Shape::List(Shape::Unknown.into(), *length))
            }
            Shape::Record(_) | Shape::Enum(_) => types.miscounted(&value, &shape.ty()),
            _ => None,
        };
        own.map_or(Ok(value), misfit)
    }

    fn unchecked(&mut self, json: &str, shape: &Shape) -> Read<Value> {
        Ok(match shape {
            Shape::Int(_) | Shape::Unknown => Value::Int(self.int(json)?),
            Shape::Bool => Value::Bool(self.truth(json)?),
            Shape::Text => Value::Text(text(json)?),
            Shape::Number(_) => match number(json) {
                Some(number) => Value::Number(number),
                None => return misfit(format!("{} is no Number", excerpt(json))),
            },
            Shape::Date => match date(&text(json)?) {
                Some(date) => Value::Date(date),
                None => return misfit(format!("{} is no Date", excerpt(json))),
            },
            Shape::Optional(_) if json == "null" => Value::None,
            Shape::Optional(inner) => self.value(json, inner)?,
            Shape::List(item, _) => Value::List(each(json, |it| self.value(it, item))?),
            Shape::Set(member) => {
                Value::Set(ascending(each(json, |it| self.value(it, member))?, |it| it)?)
            }
            Shape::Map(key, value) => {
                Value::Map(ascending(self.entries(json, key, value)?, |it| &it.0)?)
            }
            Shape::Unnamed(fields) if shape.is_tuple() => {
                Value::Record(self.tuple(json, &Vec::from_iter(fields.iter().map(|it| &it.1)))?)
            }
            Shape::Unnamed(fields) => {
                let mut object = Object::of(json)?;
                let read = |(name, shape): &(String, Shape)| {
                    object.needed(name, |it| self.value(it, shape))
                };
                let values = fields.iter().map(read).collect::<Read<_>>()?;
                object.finish().map(|()| Value::Record(values))?
            }
            Shape::Record(id) => self.record(json, *id)?,
            Shape::Enum(id) => self.variant(json, *id)?,
        })
    }

    fn tuple(&mut self, json: &str, shapes: &[&Shape]) -> Read<Vec<Value>> {
        if items(json)?.len() != shapes.len() {
            return misfit(format!("{} does not have {} items", excerpt(json), shapes.len()));
        }
        let mut shapes = shapes.iter();
        each(json, |it| self.value(it, shapes.next().unwrap_or(&&Shape::Unknown)))
    }

    fn entries(&mut self, json: &str, key: &Shape, value: &Shape) -> Read<Vec<(Value, Value)>> {
        let Outline::Object(members) = outline(json)? else {
            let pair = |mut both: Vec<Value>| (both.swap_remove(0), both.swap_remove(0));
            return each(json, |it| self.tuple(it, &[key, value]).map(pair));
        };
        let entry = |(name, json): (String, &str)| {
            let mut quoted = String::new();
            write_quoted(&mut quoted, &name);
            under(
                &name,
                self.value(&quoted, key).and_then(|key| Ok((key, self.value(json, value)?))),
            )
        };
        members.into_iter().map(entry).collect()
    }

    /// By field, its value if the object has one.
    fn fields(
        &mut self,
        mut object: Object,
        owner: &str,
        fields: &[Field],
    ) -> Read<Vec<Option<Value>>> {
        let mut values = Vec::new();
        for field in fields {
            values.push(object.optional(&field.name, |json| {
                let is_now = self.compiled.script.types.type_name(&field.shape.ty());
                match self.fields.get(&format!("{owner}.{}", field.name)) {
                    Some(was) if *was != is_now => {
                        misfit(format!("its type was {}, and is now {is_now}", excerpt(was)))
                    }
                    _ => self.value(json, &field.shape),
                }
            })?);
        }
        object.finish().map(|()| values)
    }

    fn variant(&mut self, json: &str, id: EnumId) -> Read<Value> {
        let (name, object) = match outline(json)? {
            Outline::Text(name) => (name, Object::default()),
            _ => Object::of(json).and_then(|mut it| Ok((it.needed("type", text)?, it)))?,
        };
        let owner = &self.compiled.script.types[id];
        let Some(ordinal) = owner.variants.iter().position(|variant| variant.name == name) else {
            return misfit(format!("`{}` has no variant `{}`", owner.name, excerpt(&name)));
        };
        let fields = &owner.variants[ordinal].fields;
        let values = self.fields(object, &format!("{}.{name}", owner.name), fields)?;
        let whole = |(value, field): (Option<Value>, &Field)| {
            value.map_or_else(|| under(&field.name, misfit("it is missing")), Ok)
        };
        Ok(Value::Variant(ordinal, values.into_iter().zip(fields).map(whole).collect::<Read<_>>()?))
    }

    /// A new field takes its default or its first value.
    fn record(&mut self, json: &str, id: RecordId) -> Read<Value> {
        let script = &self.compiled.script;
        let (record, formulas) = (&script.types[id], &script.field_values[id.0 as usize]);
        let mut values = self.fields(Object::of(json)?, &record.name, &record.fields)?;
        let is_state = |var| {
            formulas.iter().zip(&record.fields).any(|(it, field)| it.var == var && field.is_state)
        };
        for ((value, field), formula) in values.iter_mut().zip(&record.fields).zip(formulas) {
            let mut can_work_out = formula.value.is_some();
            for first in formula.value.iter().filter(|_| value.is_none()) {
                Node::Expr(first).walk(&mut |node| {
                    can_work_out &= !matches!(node, Node::Expr(Expr { kind: ExprKind::Var(var), .. }) if is_state(*var));
                });
            }
            match value {
                None if can_work_out => {}
                None if formula.value.is_none() && field.shape.ty().is_optional() => {
                    *value = Some(Value::None)
                }
                None => {
                    return under(
                        &field.name,
                        misfit("it is missing, and cannot be worked out in mid-game"),
                    );
                }
                Some(_) => {}
            }
        }
        if values.iter().all(Option::is_some) && formulas.iter().all(|it| it.clamp.is_none()) {
            return Ok(Value::Record(values.into_iter().flatten().collect()));
        }
        let whole = self.completed(id, &values)?;
        for ((saved, now), field) in values.iter().zip(&whole).zip(&record.fields) {
            if let Some(saved) = saved.as_ref().filter(|saved| *saved != now) {
                let saved = excerpt(&script.types.show(saved, &field.shape.ty()));
                return under(&field.name, misfit(format!("{saved} is outside its clamp")));
            }
        }
        Ok(Value::Record(whole))
    }

    /// The fields, once the script has filled in those that are missing and applied each clamp.
    fn completed(&mut self, id: RecordId, values: &[Option<Value>]) -> Read<Vec<Value>> {
        let (compiled, ty) = (self.compiled, Type::Record(id));
        let (code, mut words, mut flags) = (compiled.executable.code(), Vec::new(), Vec::new());
        let Some(completion) = &code.routines.completions[id.0 as usize] else {
            return Ok(values.iter().flatten().cloned().collect());
        };
        for (value, field) in values.iter().zip(&compiled.script.types[id].fields) {
            let ty = field.shape.ty();
            match value {
                Some(value) => words.extend(self.import(value, &ty)?),
                None => words.resize(words.len() + code.layouts.width(code.layouts.of(&ty)), 0),
            }
            flags.push(
                value
                    .as_ref()
                    .map_or(0, |_| if field.is_state { Completion::<()>::SAVED } else { 1 }),
            );
        }
        let execution = &mut self.runner.execution;
        execution.machine.frame[completion.record.range()].copy_from_slice(&words);
        execution.machine.frame[completion.given.range()].copy_from_slice(&flags);
        execution.run_nested(compiled, completion.entry).map_err(failed)?;
        match self.runner.export(completion.record, &ty).map_err(failed)? {
            Value::Record(fields) => Ok(fields),
            _ => unreachable!("a record is exported as one"),
        }
    }

    pub fn import(&mut self, value: &Value, ty: &Type) -> Read<Vec<Word>> {
        let (execution, mut words) = (&mut self.runner.execution, Vec::new());
        let imported =
            execution.machine.heap.import(value, ty, &self.compiled.script.types, &mut words);
        imported
            .map(|()| words)
            .map_err(|fault| failed(execution.error_outside(self.compiled, fault)))
    }
}
