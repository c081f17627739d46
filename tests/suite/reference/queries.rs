//! Queries as nested loops, with every clause worked out again at every turn.

use std::rc::Rc;

use houserules::internals::check::tree::{Clause, Over, Query, Source, VarId};
use houserules::internals::types::Value;

use super::places::{Key, Place};
use super::{Halt, Outcome, Slot, Walker, builtins};

/// What one source gives to one match.
#[derive(Clone)]
struct Turn {
    names: Vec<(VarId, Slot)>,
    /// The set or map that must still hold this member or key.
    held_by: Option<(Place, Value)>,
}

/// Answers whether to go on to the next match.
type Body<'b, 'a> = &'b mut dyn FnMut(&mut Walker<'a>) -> Outcome<bool>;

type OnMatch<'b, 'a> = &'b mut dyn FnMut(&mut Walker<'a>, &[Turn]) -> Outcome<bool>;

impl<'a> Walker<'a> {
    pub(super) fn each(&mut self, query: &'a Query, body: Body<'_, 'a>) -> Outcome<()> {
        if query.order.is_empty() {
            return self.nest(query, &mut Vec::new(), &mut |walker, _| body(walker)).map(drop);
        }
        let mut found = Vec::new();
        self.nest(query, &mut Vec::new(), &mut |walker, turns| {
            let keys = walker.values(query.order.iter().map(|key| &key.value))?;
            found.push((keys, turns.to_vec()));
            Ok(true)
        })?;
        found.sort_by(|(left, _), (right, _)| {
            let keys = left.iter().zip(right).zip(&query.order);
            keys.map(
                |((left, right), key)| {
                    if key.descending { right.cmp(left) } else { left.cmp(right) }
                },
            )
            .fold(std::cmp::Ordering::Equal, std::cmp::Ordering::then)
        });
        for (_, turns) in found {
            if self.passes(query, &turns)? && !body(self)? {
                break;
            }
        }
        Ok(())
    }

    fn nest(
        &mut self,
        query: &'a Query,
        turns: &mut Vec<Turn>,
        on_match: OnMatch<'_, 'a>,
    ) -> Outcome<bool> {
        let mut sources = query.clauses.iter().filter_map(|clause| match clause {
            Clause::Source(source) => Some(source),
            _ => None,
        });
        let Some(source) = sources.nth(turns.len()) else { return on_match(self, turns) };
        for turn in self.turns(source)? {
            turns.push(turn?);
            let goes_on = !self.passes(query, turns)? || self.nest(query, turns, on_match)?;
            turns.pop();
            if !goes_on {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Binds these turns' names, and works out the clauses up to the next source.
    fn passes(&mut self, query: &'a Query, turns: &[Turn]) -> Outcome<bool> {
        self.burn(1)?;
        let mut turns = turns.iter();
        for clause in &query.clauses {
            match clause {
                Clause::Source(source) => match turns.next() {
                    Some(turn) if self.take_turn(source, turn) => {}
                    Some(_) => return Ok(false),
                    None => break,
                },
                Clause::Let(var, value) => self.define(*var, value)?,
                Clause::Where(condition) if !self.holds(condition)? => return Ok(false),
                Clause::At(tick) if Some(self.int(tick)?) != self.now => return Ok(false),
                Clause::Where(_) | Clause::At(_) => {}
            }
        }
        Ok(true)
    }

    /// False if the turn's member or key has left.
    fn take_turn(&mut self, source: &Source, turn: &Turn) -> bool {
        for (var, slot) in &turn.names {
            self.slots[var.0 as usize] = slot.clone();
        }
        let Some((place, key)) = &turn.held_by else { return true };
        let Some(holder) = self.read(place) else { return false };
        let at = builtins::position(&holder, key);
        if let (Value::Map(entries), Some(at), false) = (&holder, at, source.stands_for_item) {
            self.slots[source.item.0 as usize] = Slot::Value(entries[at].1.clone());
        }
        at.is_some()
    }

    fn turns(
        &mut self,
        source: &'a Source,
    ) -> Outcome<Box<dyn Iterator<Item = Outcome<Turn>> + 'a>> {
        let turn = move |key: Value, item: Slot, held_by| {
            let key = source.key.map(|var| (var, Slot::Value(key)));
            Ok(Turn { names: key.into_iter().chain([(source.item, item)]).collect(), held_by })
        };
        let plain = move |(index, item): (usize, Value)| {
            turn(Value::Int(index as i64), Slot::Value(item), None)
        };
        let over = match &source.over {
            Over::Range(range) => {
                let past_the_ints = range.high.is_none().then_some(Err(Halt::Failed));
                return Ok(Box::new(
                    self.ints(range)?.map(Value::Int).enumerate().map(plain).chain(past_the_ints),
                ));
            }
            Over::Enum(id) => {
                let variants = 0..self.script.types[*id].variants.len();
                return Ok(Box::new(
                    variants.map(|it| Value::Variant(it, Vec::new())).enumerate().map(plain),
                ));
            }
            Over::Collection(over) => over,
        };
        let place = if self.is_path(over) { self.place(over)? } else { None };
        let alias = |key: &Value| {
            let holder = place.clone().filter(|_| source.stands_for_item)?;
            Some(Slot::Alias(holder.then(Key::Item(key.clone()))))
        };
        let held_by = |key: &Value| place.clone().map(|place| (place, key.clone()));
        let turns: Vec<_> = match self.value(over)? {
            Value::List(items) => {
                let list = Rc::new(items);
                let at = |index: usize| {
                    let key = Value::Int(index as i64);
                    let item = alias(&key).unwrap_or_else(|| Slot::Item(list.clone(), index));
                    turn(key, item, None)
                };
                (0..list.len()).map(at).collect()
            }
            Value::Set(members) => members
                .iter()
                .map(|it| turn(Value::None, Slot::Value(it.clone()), held_by(it)))
                .collect(),
            Value::Map(entries) => (entries.into_iter())
                .map(|(key, value)| {
                    turn(key.clone(), alias(&key).unwrap_or(Slot::Value(value)), held_by(&key))
                })
                .collect(),
            other => panic!("{other:?} is no source"),
        };
        Ok(Box::new(turns.into_iter()))
    }
}
