//! Follows each number in the state, and each collection's size, through a run.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::entry::{Detail, Entry};
use super::series::{Point, Series};
use crate::engine::{Program, Shown, key_text};
use crate::types::{Type, Types, Value};

/// More charts than anybody would look through.
const MAX_SERIES: usize = 48;

/// One assignment starts a series for no more items of a collection than this, so that a shuffled
/// deck leaves room for the score.
const MAX_ITEMS: usize = 12;

/// A value where it stands, which is borrowed since a whole collection may be large.
type Held<'v> = Option<(&'v Value, &'v Type)>;

struct Track {
    place: String,
    series: Series,
    grain: u64,
    is_of_map: bool,
    /// A write to one key does not say whether the map grew.
    is_unsure: bool,
}

pub struct Plot<'a> {
    program: &'a Program,
    tracks: Vec<Track>,
    by_name: FxHashMap<String, usize>,
    /// Of each `state` collection, since a large one reports only what came and went.
    sizes: FxHashMap<String, f64>,
    /// By variable: the last step at which its items may have changed unseen.
    reshaped: FxHashMap<String, u64>,
    /// What the record at a place is called. `None` once it has been called several things.
    names: FxHashMap<String, Option<String>>,
    is_partial: bool,
    step: u64,
    tick: Option<i64>,
    /// Where a stretch began.
    since: Option<i64>,
}

impl<'a> Plot<'a> {
    pub fn new(program: &'a Program) -> Self {
        let (tracks, by_name, sizes, reshaped, names) = Default::default();
        let (is_partial, step, tick, since) = Default::default();
        Self { program, tracks, by_name, sizes, reshaped, names, is_partial, step, tick, since }
    }

    pub fn add(&mut self, entry: &Entry) {
        match entry {
            Entry::Between(_) => {}
            Entry::Fired(firing) => {
                (self.step, self.tick, self.since) = (self.step + 1, firing.tick, None)
            }
            Entry::Stretch(stretch) => {
                self.step += 1;
                (self.tick, self.since) = (Some(stretch.last), Some(stretch.first));
                for net in &stretch.changes {
                    self.write(&net.place, held(&net.from), held(&net.to));
                }
            }
        }
        for detail in entry.details() {
            match detail {
                Detail::Changed(it) => self.write(&it.place, held(&it.from), held(&it.to)),
                Detail::Added { place, items, .. } => self.grow(place, size(&items.value)),
                Detail::Removed { place, items, .. } => {
                    self.grow(place, size(&items.value).map(|n| -n));
                    // Later items may have moved up.
                    self.end(|it| is_within(it, place) && it != place);
                    self.names.iter_mut().filter(|it| is_within(it.0, place)).for_each(unname);
                }
                Detail::Declared { var, value } => {
                    let name = &self.program.script()[*var].name;
                    self.sizes.extend(size(&value.value).map(|size| (name.clone(), size)));
                    // A stage's state starts afresh on each pass.
                    self.change(name, None, Some((&value.value, &value.ty)), false);
                    self.reshape(name);
                }
                Detail::Omitted(_) => {
                    self.end(|_| true);
                    self.sizes.clear();
                    self.reshaped.values_mut().for_each(|step| *step = self.step);
                    self.is_partial = true;
                }
                _ => {}
            }
        }
    }

    /// Each series so far, by name, with what its place holds now.
    pub fn latest(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        self.tracks.iter().map(|it| (&*it.series.name, it.series.latest()))
    }

    /// Whether some numbers that changed have no series, being too many.
    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// The series that ever moved, in the order in which they were first written.
    pub fn finish(self) -> Vec<Series> {
        let labelled = |track: &Track| Series { label: self.label(track), ..track.series.clone() };
        let moved = |Series { points, since, .. }: &Series| {
            let came_later = *since > 0 && *since == points[0].step;
            came_later || points.iter().any(|it| it.is_end || it.value != points[0].value)
        };
        self.tracks.iter().filter(|it| !it.is_unsure).map(labelled).filter(moved).collect()
    }

    fn label(&self, track: &Track) -> Option<String> {
        let holders = self.names.iter().filter(|(holder, _)| is_within(&track.place, holder));
        let (holder, name) = holders.max_by_key(|(holder, _)| holder.len())?;
        let alike = self.names.iter().filter(|it| it.1 == name && root(it.0) == root(holder));
        let is_unique = alike.count() == 1;
        let rest = &track.place[holder.len()..];
        let place = format!("{}{rest}", name.as_ref().filter(|_| is_unique)?);
        Some(if track.place == track.series.name { place } else { format!("len({place})") })
    }

    fn write(&mut self, place: &str, from: Held, to: Held) {
        for map in self.tracks.iter_mut().filter(|it| it.is_of_map) {
            map.is_unsure |= map.place != place && is_within(place, &map.place);
        }
        self.change(place, from, to, true);
    }

    /// Series that exist are always kept up. New ones begin only if it `starts` them.
    fn change(&mut self, place: &str, from: Held, to: Held, starts: bool) {
        let from = from.filter(|(value, _)| **value != Value::None);
        let Some((value, ty)) = to.filter(|(value, _)| **value != Value::None) else {
            // A number that only ever goes away still has a line up to here.
            if let Some(number) = from.and_then(|(value, _)| number(value))
                && !self.by_name.contains_key(place)
            {
                self.mark(place, place, Some(number), number, starts);
            }
            self.reshape(place);
            return self.end(|it| is_within(it, place));
        };
        if let Some(number) = number(value) {
            return self.mark(place, place, from.and_then(|it| self::number(it.0)), number, starts);
        }
        let before = from.map(|(value, _)| value);
        if let Some(count) = size(value) {
            if let Some(known) = self.sizes.get_mut(place) {
                *known = count;
            }
            let name = format!("len({place})");
            self.mark(&name, place, before.and_then(size), count, starts);
            if let (Some(&at), Value::Map(_)) = (self.by_name.get(&name), value) {
                self.tracks[at].is_of_map = true;
            }
        }
        match (value, ty.present()) {
            (Value::Record(fields), ty) => self.change_fields(place, before, fields, ty, starts),
            (Value::List(items), Type::List(ty)) => {
                self.change_items(place, before, items, ty, starts)
            }
            (Value::Map(entries), Type::Map(key, ty)) => {
                self.change_entries(place, before, entries, [key, ty], starts)
            }
            _ => {}
        }
    }

    fn change_part(&mut self, place: &str, parts: [Option<&Value>; 2], ty: &Type, starts: bool) {
        if parts[0] != parts[1] || parts[0].is_none() {
            let [from, to] = parts.map(|part| part.map(|value| (value, ty)));
            self.change(place, from, to, starts);
        }
    }

    fn change_fields(
        &mut self,
        place: &str,
        before: Option<&Value>,
        fields: &[Value],
        ty: &Type,
        starts: bool,
    ) {
        if let (Some(Value::Text(name)), true) = (fields.first(), place.ends_with(']')) {
            let known = self.names.entry(place.into()).or_insert_with(|| Some(name.clone()));
            known.take_if(|known| known != name);
        }
        let old = if let Some(Value::Record(old)) = before { &old[..] } else { &[] };
        for (at, (name, ty)) in self.types().fields_of(ty).iter().enumerate() {
            self.change_part(&format!("{place}.{name}"), [old.get(at), fields.get(at)], ty, starts);
        }
    }

    fn change_items(
        &mut self,
        place: &str,
        before: Option<&Value>,
        items: &[Value],
        ty: &Type,
        starts: bool,
    ) {
        let old = if let Some(Value::List(old)) = before { &old[..] } else { &[] };
        // In a list that grows or shrinks, a position stands for nothing in particular.
        let starts = starts && old.len() == items.len();
        let index_in = |inner: &String| {
            inner.strip_prefix(place)?.strip_prefix('[')?.split(']').next()?.parse::<usize>().ok()
        };
        let mut followed: BTreeSet<_> =
            self.tracks.iter().filter_map(|it| index_in(&it.place)).collect();
        let is_named = matches!(items.first(), Some(Value::Record(_)));
        followed.extend(0..items.len().min(if is_named { MAX_SERIES } else { 0 }));
        let differs = |at: &usize| old.get(*at) != items.get(*at);
        let mut changed = (0..if starts { items.len() } else { 0 }).filter(differs);
        let started: Vec<usize> = changed.by_ref().take(MAX_ITEMS).collect();
        let is_cut = changed.any(|at| !followed.contains(&at) && self.has_number(ty));
        followed.extend(&started);
        for at in followed {
            let (parts, starts) = ([old.get(at), items.get(at)], started.contains(&at));
            self.change_part(&format!("{place}[{at}]"), parts, ty, starts);
        }
        self.is_partial |= is_cut;
        if is_cut || old.len() != items.len() {
            self.reshape(place);
        }
    }

    fn change_entries(
        &mut self,
        place: &str,
        before: Option<&Value>,
        entries: &[(Value, Value)],
        [key_type, ty]: [&Type; 2],
        starts: bool,
    ) {
        let types = self.types();
        let by_place =
            |(key, value)| (format!("{place}[{}]", key_text(types, key, key_type)), value);
        let old = if let Some(Value::Map(old)) = before { &old[..] } else { &[] };
        let old: FxHashMap<_, _> = old.iter().map(|(key, it)| by_place((key, it))).collect();
        let new: Vec<_> = entries.iter().map(|(key, it)| by_place((key, it))).collect();
        let is_kept = |inner: &str| new.iter().any(|(entry, _)| is_within(inner, entry));
        self.end(|it| it != place && is_within(it, place) && !is_kept(it));
        let mut room = if starts { MAX_ITEMS } else { 0 };
        for (entry, value) in new.iter().filter(|(entry, it)| old.get(entry) != Some(it)) {
            if room > 0 || self.tracks.iter().any(|it| is_within(&it.place, entry)) {
                self.change_part(entry, [old.get(entry).copied(), Some(value)], ty, room > 0);
            } else if starts && self.has_number(ty) {
                self.is_partial = true;
                self.reshape(place);
            }
            room = room.saturating_sub(1);
        }
    }

    fn grow(&mut self, place: &str, by: Option<f64>) {
        let name = format!("len({place})");
        let tracked = self.by_name.get(&name).and_then(|&at| self.tracks[at].series.latest());
        if let (Some(before), Some(by)) = (self.sizes.get(place).copied().or(tracked), by) {
            self.sizes.entry(place.into()).and_modify(|known| *known += by);
            self.mark(&name, place, Some(before), before + by, true);
        }
        self.reshape(place);
    }

    fn reshape(&mut self, place: &str) {
        self.reshaped.insert(root(place).into(), self.step);
    }

    fn mark(&mut self, name: &str, place: &str, from: Option<f64>, to: f64, starts: bool) {
        let known = self.by_name.get(name).copied();
        if known.is_none() {
            self.is_partial |= starts && self.tracks.len() == MAX_SERIES;
            if !starts || self.tracks.len() == MAX_SERIES {
                return;
            }
            let reshaped = || self.reshaped.get(root(place)).copied().unwrap_or(0);
            let since = from.map_or(self.step, |_| reshaped());
            let series = Series { name: name.into(), label: None, since, points: Vec::new() };
            let place = place.into();
            self.by_name.insert(name.to_owned(), self.tracks.len());
            self.tracks.push(Track { place, series, grain: 1, is_of_map: false, is_unsure: false });
        }
        let now = self.point(to);
        let Track { series, grain, .. } = &mut self.tracks[self.by_name[name]];
        let was_there = series.since < self.step && (known.is_none() || self.since.is_some());
        if let Some(value) = from.filter(|_| was_there || known.is_none() && self.step == 0) {
            let tick = self.since.or(self.tick).map(|tick| tick.saturating_sub(1));
            let step = self.step.saturating_sub(1);
            series.push(Point { step, tick, value, gradual: false, is_end: false }, grain);
        }
        series.push(Point { gradual: self.since.is_some() && from.is_some(), ..now }, grain);
    }

    /// Ends the line of each place that `is_gone`.
    fn end(&mut self, is_gone: impl Fn(&str) -> bool) {
        let now = Point { is_end: true, ..self.point(0.0) };
        for Track { series, grain, .. } in self.tracks.iter_mut().filter(|it| is_gone(&it.place)) {
            if let Some(value) = series.latest() {
                series.push(Point { value, ..now }, grain);
            }
        }
    }

    fn point(&self, value: f64) -> Point {
        Point { step: self.step, tick: self.tick, value, gradual: false, is_end: false }
    }

    fn types(&self) -> &'a Types {
        &self.program.script().types
    }

    fn has_number(&self, ty: &Type) -> bool {
        matches!(ty, Type::Int | Type::Number)
            || self.types().parts_of(ty).iter().any(|part| self.has_number(part))
    }
}

fn held(shown: &Option<Shown>) -> Held<'_> {
    shown.as_ref().map(|it| (&it.value, &it.ty))
}

fn unname((_, name): (&String, &mut Option<String>)) {
    *name = None;
}

/// Whether `place` is `outer` or a part of it.
fn is_within(place: &str, outer: &str) -> bool {
    place.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

fn root(place: &str) -> &str {
    place.find(['.', '[']).map_or(place, |end| &place[..end])
}

fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Int(value) => Some(*value as f64),
        Value::Number(value) => Some(value.to_f64()),
        _ => None,
    }
}

fn size(value: &Value) -> Option<f64> {
    match value {
        Value::List(items) | Value::Set(items) => Some(items.len() as f64),
        Value::Map(entries) => Some(entries.len() as f64),
        _ => None,
    }
}
