//! Writes a save from the words that a paused program has told.

use rustc_hash::FxHashMap;

use super::document::{Json, Members};
use super::writing_values::ValueWriter;
use super::{FORMAT, VERSION, blocks_of_rule, free_name, key_type, type_name};
use crate::check::tree::{Script, VarId};
use crate::engine::compiled::Compiled;
use crate::number::Generator;
use crate::runtime::{Fault, Heap, LayoutId, Word};
use crate::ssa::{
    Holding, Kept, KeptEvents, KeptId, KeptName, KeptSchedule, PathStep, PausePoint, Section,
};
use crate::types::{Type, Value};

/// The top level, or one of the stages round the pause.
#[derive(Default)]
struct Frame {
    own: Members,
    inputs: Members,
    values: Members,
    types: Members,
}

impl Frame {
    fn finish(mut self) -> Members {
        self.own.add_any("inputs", Json::Object(self.inputs));
        self.own.add_any("values", Json::Object(self.values));
        if let Json::Line(types) = Json::Object(self.types).on_one_line()
            && types != "{}"
        {
            self.own.add("types", Json::Line(types));
        }
        self.own
    }
}

struct Writer<'a> {
    script: &'a Script,
    heap: &'a mut Heap,
    values: ValueWriter<'a>,
}

/// Without a pause, the game is over.
pub fn write(
    compiled: &Compiled,
    heap: &mut Heap,
    pause: Option<&PausePoint>,
    told: &FxHashMap<KeptId, Vec<Word>>,
    generator: &Generator,
) -> Result<String, Fault> {
    let (script, resumption) =
        (&*compiled.script, &compiled.executable.code().interface.resumption);
    let values = ValueWriter { types: &script.types, fields: Default::default() };
    let (mut writer, mut frames) = (Writer { script, heap, values }, vec![Frame::default()]);
    frames[0].own.add(FORMAT, Json::plain(VERSION));
    frames[0]
        .own
        .add("rule", pause.map_or(Json::plain("null"), |it| Json::text(&script[it.rule].name)));
    for (id, kept) in resumption.parts(pause.map_or(resumption.ending, |pause| pause.last)) {
        if let Kept::Stage(title) = kept {
            frames.push(Frame::default());
            frames.last_mut().into_iter().for_each(|it| it.own.add("stage", Json::text(title)));
        } else if let Some(frame) = frames.last_mut() {
            writer.part(kept, &told[&id], frame)?;
        }
    }
    let mut frames = frames.into_iter().map(Frame::finish);
    let mut save = frames.next().unwrap_or_default();
    save.add_any("stages", Json::Array(frames.map(Json::Object).collect()));
    let fields = writer.values.fields.into_iter().map(|(name, ty)| (name, Json::text(&ty)));
    save.add_any("fields", Json::Object(fields.collect()));
    save.add(
        "generator",
        Json::text(&generator.to_words().map(|it| format!("{it:016x}")).concat()),
    );
    let mut text = String::new();
    Json::Object(save).write(&mut text, Some(0));
    Ok(text + "\n")
}

fn gather(entry: &[Word], offsets: &[u32]) -> Vec<Word> {
    offsets.iter().map(|&at| entry[at as usize]).collect()
}

impl Writer<'_> {
    fn part(&mut self, kept: &Kept, mut words: &[Word], frame: &mut Frame) -> Result<(), Fault> {
        match kept {
            Kept::Stage(_) => {}
            Kept::Names { section, names, .. } => {
                for name in names {
                    let json = self.name(name, &mut words)?;
                    let key = free_name(&name.name, |it| {
                        *section != Section::Stage && frame.types.has(it)
                    });
                    match section {
                        Section::Stage => frame.own.add(&key, json),
                        Section::Inputs => frame.inputs.add(&key, json),
                        Section::Values => frame.values.add(&key, json),
                    }
                    if *section != Section::Stage {
                        frame.types.add(&key, Json::text(&type_name(self.script, name)));
                    }
                }
            }
            Kept::Matches { names, layout, offsets } => {
                let entries = self.entries(words[0], *layout).into_iter().skip(words[1] as usize);
                let matches =
                    entries.map(|it| Ok(self.names(names, &gather(&it, offsets))?.on_one_line()));
                frame.own.add("matches", Json::Array(matches.collect::<Result<_, Fault>>()?));
            }
            Kept::Schedule(schedule) => frame.own.add_any("after", self.schedule(schedule, words)?),
            Kept::Events(events) => self.events(events, words, &mut frame.own)?,
        }
        Ok(())
    }

    fn entries(&self, list: Word, layout: LayoutId) -> Vec<Vec<Word>> {
        let width = self.heap.layouts.width(layout);
        self.heap.items(list, width).chunks_exact(width).map(<[Word]>::to_vec).collect()
    }

    /// Takes the words of one value.
    fn export(&mut self, words: &mut &[Word], ty: &Type) -> Result<Value, Fault> {
        let (own, rest) = words.split_at(self.heap.layouts.width(self.heap.layouts.of(ty)));
        *words = rest;
        self.heap.export(own, ty, &self.script.types)
    }

    fn value(&mut self, words: &mut &[Word], ty: &Type) -> Result<Json, Fault> {
        self.export(words, ty).map(|value| self.values.line(&value, ty))
    }

    fn name(&mut self, name: &KeptName, words: &mut &[Word]) -> Result<Json, Fault> {
        let (ty, mut members) = (name.shape.ty(), Members::default());
        match &name.holding {
            Holding::Value => self.value(words, &ty),
            Holding::Item => {
                for (key, ty) in
                    [("list", Type::list(ty.clone())), ("index", Type::Int), ("item", ty)]
                {
                    members.add(key, self.value(words, &ty)?);
                }
                Ok(Json::Object(members).on_one_line())
            }
            Holding::Place(path) => {
                let mut steps = vec![Json::text(&self.script[path.root].name)];
                for step in &path.steps {
                    match (step, key_type(step)) {
                        (PathStep::Field(field), _) => steps.push(Json::text(field)),
                        (_, Some(ty)) => steps.push(self.value(words, ty)?),
                        _ => {}
                    }
                }
                members.add("place", Json::Array(steps));
                Ok(Json::Object(members).on_one_line())
            }
        }
    }

    fn names(&mut self, names: &[KeptName], mut words: &[Word]) -> Result<Json, Fault> {
        let mut members = Members::default();
        for name in names {
            let key = free_name(&name.name, |it| members.has(it));
            members.add(&key, self.name(name, &mut words)?);
        }
        Ok(Json::Object(members))
    }

    fn key(&mut self, table: VarId, key: &Value, members: &mut Members) {
        let ty = self.script[table].ty.item().unwrap_or(&Type::Unknown);
        members.add("named", self.values.line(key, ty));
        members.add("name_type", Json::text(&self.script.types.type_name(ty)));
    }

    /// In the order in which they will run. One that has lost its name is left out.
    fn schedule(&mut self, schedule: &KeptSchedule, words: &[Word]) -> Result<Json, Fault> {
        let (mut entries, now) = (self.entries(words[0], schedule.layout), words[1]);
        entries.sort_unstable();
        // By its place in line, each named block's timers, its key and the ticks until it runs.
        let (mut named, mut tables) = (std::collections::BTreeMap::new(), &words[2..]);
        for &table in &schedule.timers {
            let Value::Map(timers) = self.export(&mut tables, &self.script[table].ty)? else {
                continue;
            };
            for (key, timer) in timers {
                if let Value::Record(timer) = timer
                    && let [Value::Int(start), Value::Int(delay), Value::Int(place @ 1..)] =
                        timer[..]
                {
                    named.insert(place, (table, key, delay.wrapping_sub(now.wrapping_sub(start))));
                }
            }
        }
        let mut all = Vec::new();
        for entry in entries {
            let (block, mut members) = (&schedule.blocks[entry[3] as usize], Members::default());
            let name = named.remove(&entry[2]);
            if block.timers.is_some() && name.is_none() {
                continue;
            }
            members.add("rule", Json::text(&self.script[block.rule].name));
            if let count @ 2.. = blocks_of_rule(&schedule.blocks, block) {
                members.add("block", Json::plain(block.ordinal + 1));
                members.add("of", Json::plain(count));
                members.add(
                    "writes",
                    Json::Array(block.writes.iter().map(|it| Json::text(it)).collect()),
                );
            }
            members.add("due", Json::plain(entry[0]));
            if entry[1] != 0 {
                members.add("at_end", Json::plain(true));
            }
            let words = gather(&entry, &block.offsets);
            let mut words = &words[..];
            if let Some((table, key, _)) = name {
                self.export(&mut words, self.script[table].ty.item().unwrap_or(&Type::Unknown))?;
                self.key(table, &key, &mut members);
            }
            members.add_any("values", self.names(&block.captured, words)?);
            all.push(Json::Object(members).on_one_line());
        }
        // What is due past the last Int has a name, but is in no queue.
        for (table, key, ticks_left) in named.into_values() {
            let mut members = Members::default();
            members.add("ticks_left", Json::plain(ticks_left));
            self.key(table, &key, &mut members);
            all.push(Json::Object(members).on_one_line());
        }
        Ok(Json::Array(all))
    }

    fn events(
        &mut self,
        events: &KeptEvents,
        words: &[Word],
        own: &mut Members,
    ) -> Result<(), Fault> {
        if let Some((way_out, _)) = events.ways_out.iter().find(|way| way.1 == words[0]) {
            own.add("then", Json::text(way_out));
        }
        if events.is_delayed {
            own.add("at_end", Json::plain(words[1] != 0));
        }
        let (first_two, rest) = words[2..].split_at(2 * self.heap.layouts.width(events.layout));
        let first_two = first_two.chunks_exact(first_two.len() / 2).map(<[Word]>::to_vec);
        let rest = self.entries(rest[0], events.layout).into_iter().skip(rest[1] as usize);
        let mut all = Vec::new();
        for entry in first_two.chain(rest) {
            let owners = events.enums.iter().filter(|(_, first, _)| *first <= entry[0]);
            let Some((id, first, offsets)) = owners.max_by_key(|it| it.1) else { continue };
            let (mut words, mut members) = (gather(&entry, offsets), Members::default());
            words[0] -= first;
            members
                .add(&self.script.types[*id].name, self.value(&mut &words[..], &Type::Enum(*id))?);
            all.push(Json::Object(members).on_one_line());
        }
        own.add("events", Json::Array(all));
        Ok(())
    }
}
