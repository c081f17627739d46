//! Reads what waits in a save: sorted matches, `after` blocks and events.

use std::collections::BTreeMap;

use super::blocks_of_rule;
use super::reading::{Object, Read, Reader, each, misfit, text, under};
use crate::check::tree::{Pattern, PatternKind, Trigger, VarId, Variant};
use crate::data::excerpt;
use crate::engine::recall::{Entry, Piece};
use crate::runtime::LayoutId;
use crate::ssa::{DelayedBlock, KeptEvents, KeptName, KeptSchedule};
use crate::types::{Shape, Type, Value};

/// By the index of its timers and its key, each named block's delay and place in line.
type Timers = BTreeMap<(usize, Value), (i64, i64)>;

impl Reader<'_> {
    pub fn matches(
        &mut self,
        json: &str,
        names: &[KeptName],
        layout: LayoutId,
        offsets: &[u32],
    ) -> Read<Vec<Piece>> {
        let entries =
            each(json, |it| Ok(vec![(self.all_names(names, Object::of(it)?)?, offsets.to_vec())]))?;
        match entries.is_empty() {
            true => misfit("it lacks the match at hand"),
            false => Ok(vec![Piece::List(layout, entries)]),
        }
    }

    pub fn schedule(&mut self, json: &str, schedule: &KeptSchedule) -> Read<Vec<Piece>> {
        let (mut timers, mut place) = (Timers::new(), 0);
        let entries = each(json, |json| {
            place += 1;
            let mut object = Object::of(json)?;
            let entry = self.delayed(&mut object, schedule, place, &mut timers)?;
            object.finish().map(|()| entry)
        })?;
        // A sorted list is a binary heap.
        let mut entries = Vec::from_iter(entries.into_iter().flatten());
        entries.sort_by_key(|(when, _)| *when);
        let queue = Piece::List(schedule.layout, entries.into_iter().map(|it| it.1).collect());
        let tables = schedule.timers.iter().enumerate().map(|(index, &table)| {
            let own = timers.iter().filter(|(key, _)| key.0 == index);
            let entries = own.map(|((_, key), &(delay, place))| {
                (key.clone(), Value::Record([self.now, delay, place].map(Value::Int).into()))
            });
            Piece::Value(Value::Map(entries.collect()), self.compiled.script[table].ty.clone())
        });
        Ok([queue, Piece::int(place)].into_iter().chain(tables).collect())
    }

    /// A block's entry in the queue, and when it runs. One that never does has only a name.
    fn delayed(
        &mut self,
        object: &mut Object,
        schedule: &KeptSchedule,
        place: i64,
        timers: &mut Timers,
    ) -> Read<Option<((i64, bool), Entry)>> {
        let name = self.timer_name(object, schedule)?;
        let mut note = |delay| match name
            .clone()
            .and_then(|(index, key, _)| timers.insert((index, key), (delay, place)))
        {
            Some(_) => under("named", misfit("an earlier block has this name")),
            None => Ok(()),
        };
        if let Some(left) = object.optional("ticks_left", |it| self.int(it))? {
            return match name.is_some() && left > 0 && self.now.checked_add(left).is_none() {
                true => note(left).map(|()| None),
                false => {
                    under("ticks_left", misfit("only a named block that is never due has this"))
                }
            };
        }
        let (number, block) = self.block(object, schedule)?;
        if block.timers != name.as_ref().map(|name| schedule.timers[name.0]) {
            return under(
                "named",
                misfit("the script now names this block otherwise, or not at all"),
            );
        }
        let due = object.needed("due", |it| self.int(it))?;
        let at_end = object.optional("at_end", |it| self.truth(it))?.unwrap_or(false);
        match due.checked_sub(self.now) {
            Some(delay @ 0..) => note(delay)?,
            _ => {
                return under("due", misfit(format!("tick {due} cannot follow tick {}", self.now)));
            }
        }
        let mut words = Vec::from_iter(name.map(|(_, key, ty)| Piece::Value(key, ty)));
        let values = object.inner("values")?;
        words.extend(under("values", self.all_names(&block.captured, values))?);
        let head = [due, at_end.into(), place, number as i64].map(Piece::int).into();
        Ok(Some(((due, at_end), vec![(head, (0..4).collect()), (words, block.offsets.clone())])))
    }

    fn timer_name(
        &mut self,
        object: &mut Object,
        schedule: &KeptSchedule,
    ) -> Read<Option<(usize, Value, Type)>> {
        let Some(was) = object.optional("name_type", text)? else { return Ok(None) };
        let script = &self.compiled.script;
        let mut keys =
            schedule.timers.iter().filter_map(|&table| script[table].ty.item()).enumerate();
        let Some((index, ty)) = keys.find(|(_, ty)| script.types.type_name(ty) == was) else {
            return under(
                "name_type",
                misfit(format!("no block is now named by {}", excerpt(&was))),
            );
        };
        let key = object.needed("named", |json| self.value(json, &Shape::of(ty)))?;
        Ok(Some((index, key, ty.clone())))
    }

    fn block<'k>(
        &mut self,
        object: &mut Object,
        schedule: &'k KeptSchedule,
    ) -> Read<(usize, &'k DelayedBlock)> {
        let (rule, script) = (object.needed("rule", text)?, &self.compiled.script);
        let ordinal = object.optional("block", |it| self.int(it))?.unwrap_or(1);
        let count = object.optional("of", |it| self.int(it))?.unwrap_or(1);
        let writes = object.optional("writes", |json| each(json, text))?;
        let mut blocks = schedule.blocks.iter().enumerate();
        let found =
            blocks.find(|(_, it)| script[it.rule].name == rule && it.ordinal as i64 + 1 == ordinal);
        let rule = excerpt(&rule);
        match found {
            None => under("rule", misfit(format!("rule `{rule}` has no such `after` block here"))),
            Some((_, block))
                if blocks_of_rule(&schedule.blocks, block) as i64 != count
                    || writes.is_some_and(|writes| writes != block.writes) =>
            {
                let why = format!(
                    "the `after` blocks of rule `{rule}` have changed, so it is unclear which this is"
                );
                under("rule", misfit(why))
            }
            Some(found) => Ok(found),
        }
    }

    pub fn events(&mut self, own: &mut Object, events: &KeptEvents) -> Read<Vec<Piece>> {
        let way_out = own.optional("then", |json| {
            let word = text(json)?;
            match events.ways_out.iter().find(|way| way.0 == word) {
                Some(way) => Ok(way.1),
                None => misfit(format!("that firing no longer says `{}`", excerpt(&word))),
            }
        })?;
        let at_end = events.is_delayed && own.needed("at_end", |it| self.truth(it))?;
        let all = own.needed("events", |json| each(json, |json| self.event(json, events)))?;
        let (mut read, entries): (Vec<_>, Vec<Entry>) = all.into_iter().unzip();
        let (mut entries, hears) =
            (entries.into_iter(), self.pause.map_or(&[][..], |it| &it.hears));
        let Some(offered) = entries.next().filter(|_| hears.contains(&read[0].0)) else {
            return under("events", misfit("the first must be one that the paused rule hears"));
        };
        self.offered = Some(read.swap_remove(0).1);
        Ok(vec![
            Piece::int(way_out.unwrap_or(0)),
            Piece::int(at_end.into()),
            Piece::Entry(events.layout, offered),
            Piece::List(events.layout, entries.collect()),
        ])
    }

    /// The names that the paused rule's `on` has bound must be the parts of the event that it hears.
    pub fn check_heard(&self, names: &[KeptName], found: &[Piece]) -> Read<()> {
        let trigger = self.pause.and_then(|pause| pause.trigger.as_ref());
        let is_kept = |it: &&Trigger| names.iter().any(|name| name.var == Some(it.event));
        let Some((trigger, event)) = trigger.filter(is_kept).zip(self.offered.as_ref()) else {
            return Ok(());
        };
        let holds = |var: VarId, part: &Value| {
            let mut own = names.iter().zip(found).filter(|(name, _)| name.var == Some(var));
            own.all(|(_, saved)| matches!(saved, Piece::Value(saved, _) if saved == part))
        };
        let stray = match holds(trigger.event, event) {
            true => stray_name(&trigger.pattern, event, &holds),
            false => Some(trigger.event),
        };
        stray.map_or(Ok(()), |var| {
            under(
                &self.compiled.script[var].name,
                misfit("it does not agree with the event that is being heard"),
            )
        })
    }

    fn event(&mut self, json: &str, events: &KeptEvents) -> Read<((Variant, Value), Entry)> {
        let (mut object, types) = (Object::of(json)?, &self.compiled.script.types);
        for (id, first, offsets) in &events.enums {
            let read = object.optional(&types[*id].name, |it| self.value(it, &Shape::Enum(*id)))?;
            let Some(event @ Value::Variant(ordinal, _)) = read else { continue };
            let number = (vec![Piece::int(first + ordinal as i64)], vec![0]);
            let fields = (vec![Piece::Value(event.clone(), Type::Enum(*id))], offsets.clone());
            return object.finish().map(|()| (((*id, ordinal), event), vec![fields, number]));
        }
        misfit(format!("no rule hears {}", excerpt(json)))
    }
}

/// A name that the pattern binds, and that does not hold its part of the value.
fn stray_name(
    pattern: &Pattern,
    value: &Value,
    holds: &impl Fn(VarId, &Value) -> bool,
) -> Option<VarId> {
    match (&pattern.kind, value) {
        (PatternKind::Bind(var), _) => Some(*var).filter(|&var| !holds(var, value)),
        (PatternKind::Some(inner), _) if *value != Value::None => stray_name(inner, value, holds),
        (PatternKind::Variant(wanted, _), Value::Variant(ordinal, _)) if wanted != ordinal => {
            pattern.names().first().copied()
        }
        (PatternKind::Variant(_, parts), Value::Variant(_, values))
        | (PatternKind::List { items: parts, .. }, Value::List(values))
        | (PatternKind::Tuple(parts), Value::Record(values))
            if values.len() >= parts.len() =>
        {
            parts.iter().zip(values).find_map(|(part, value)| stray_name(part, value, holds))
        }
        (PatternKind::Either(choices), _) => {
            let strays = choices.iter().map(|choice| stray_name(choice, value, holds));
            strays.collect::<Option<Vec<_>>>()?.first().copied()
        }
        _ => pattern.names().first().copied(),
    }
}
