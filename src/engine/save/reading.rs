//! Reads a save into a script that may have been edited since. Whatever does not fit is refused by
//! name, and so is whatever the script has no use for.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{FORMAT, VERSION, free_name, key_type, type_name};
use crate::check::tree::VarId;
use crate::data::{Outline, excerpt};
use crate::engine::compiled::Compiled;
use crate::engine::recall::{Piece, Pieces};
use crate::engine::{Error, ErrorKind, Runner};
use crate::number::Generator;
use crate::source::Diagnostic;
use crate::ssa::{
    Holding, Kept, KeptId, KeptName, Path, PathStep, PausePoint, Resumption, Section,
};
use crate::types::{Shape, Type, Value};

/// Why a save is refused, and where in it.
pub struct Misfit {
    path: String,
    why: Why,
}

enum Why {
    Said(String),
    Error(Error),
}

pub type Read<T> = Result<T, Box<Misfit>>;

pub fn misfit<T>(why: impl Into<String>) -> Read<T> {
    Err(Box::new(Misfit { path: String::new(), why: Why::Said(why.into()) }))
}

pub fn failed(error: Error) -> Box<Misfit> {
    Box::new(Misfit { path: String::new(), why: Why::Error(error) })
}

/// Says that what was read is under this key.
pub fn under<T>(key: &str, read: Read<T>) -> Read<T> {
    read.map_err(|mut misfit| {
        let dot = if misfit.path.is_empty() || misfit.path.starts_with('[') { "" } else { "." };
        misfit.path = format!("{}{dot}{}", excerpt(key), misfit.path);
        misfit
    })
}

pub fn outline(json: &str) -> Read<Outline<'_>> {
    Outline::of(json).or_else(|refusal| misfit(refusal.message))
}

pub fn text(json: &str) -> Read<String> {
    match outline(json)? {
        Outline::Text(text) => Ok(text),
        _ => misfit(format!("{} is no text", excerpt(json))),
    }
}

pub fn items(json: &str) -> Read<Vec<&str>> {
    match outline(json)? {
        Outline::Array(items) => Ok(items),
        _ => misfit(format!("{} is no array", excerpt(json))),
    }
}

/// Reads each item of an array.
pub fn each<'t, T>(json: &'t str, mut read: impl FnMut(&'t str) -> Read<T>) -> Read<Vec<T>> {
    let one = |(at, item)| read(item).or_else(|it| under(&format!("[{at}]"), Err(it)));
    items(json)?.into_iter().enumerate().map(one).collect()
}

/// An object whose members are taken out as they are read.
#[derive(Default)]
pub struct Object<'t> {
    /// With its position, so that the first of those left over is named.
    members: FxHashMap<String, Option<(usize, &'t str)>>,
}

impl<'t> Object<'t> {
    pub fn of(json: &'t str) -> Read<Self> {
        let Outline::Object(all) = outline(json)? else {
            return misfit(format!("{} is no object", excerpt(json)));
        };
        let mut members = FxHashMap::default();
        for (at, (key, value)) in all.into_iter().enumerate() {
            if members.insert(key.clone(), Some((at, value))).is_some() {
                return under(&key, misfit("it is there twice"));
            }
        }
        Ok(Self { members })
    }

    pub fn take(&mut self, key: &str) -> Option<&'t str> {
        self.members.get_mut(key)?.take().map(|(_, json)| json)
    }

    /// The key for a name, which is numbered if one like it has been taken.
    fn key_for(&self, name: &str) -> String {
        free_name(name, |key| self.members.get(key).is_some_and(Option::is_none))
    }

    pub fn optional<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(&'t str) -> Read<T>,
    ) -> Read<Option<T>> {
        under(key, self.take(key).map(read).transpose())
    }

    pub fn needed<T>(&mut self, key: &str, read: impl FnOnce(&'t str) -> Read<T>) -> Read<T> {
        self.optional(key, read)?.map_or_else(|| under(key, misfit("it is missing")), Ok)
    }

    pub fn inner(&mut self, key: &str) -> Read<Object<'t>> {
        self.optional(key, Object::of).map(Option::unwrap_or_default)
    }

    /// Refuses what has not been taken.
    pub fn finish(&self) -> Read<()> {
        let left = self.members.iter().filter_map(|(key, it)| Some((it.as_ref()?.0, key))).min();
        left.map_or(Ok(()), |(_, key)| under(key, misfit("the script has no such name here")))
    }
}

pub struct Reader<'a> {
    pub runner: &'a mut Runner,
    pub compiled: &'a Compiled,
    /// The type that each field had, like `Unit.hp`.
    pub fields: FxHashMap<String, String>,
    pub pause: Option<&'a PausePoint>,
    /// The tick, once it has been read.
    pub now: i64,
    /// The event that is being heard, likewise.
    pub offered: Option<Value>,
    /// The inputs and states so far, into which a path may lead.
    roots: FxHashMap<VarId, Value>,
}

/// Makes a runner that resumes ready to go on from a save, and gives the save's generator.
pub fn load(runner: &mut Runner, save: &str) -> Result<Generator, Error> {
    runner.ready()?;
    let (compiled, save) = (runner.compiled.clone(), save.trim_start_matches('\u{feff}'));
    let refused = |runner: &Runner, code, message: String, help: &str| {
        runner.error(ErrorKind::Refused, Diagnostic::error(code, message).help(help))
    };
    let opened = Object::of(save).and_then(|mut top| Ok((top.needed(FORMAT, Ok)?, top)));
    let top = match opened {
        Ok((version, top)) if version == VERSION.to_string() => top,
        Ok((version, _)) => {
            let message = format!(
                "this save has format {}, and this release reads {VERSION}",
                excerpt(version)
            );
            return Err(refused(runner, "save-version", message, "open it with a later release"));
        }
        Err(it) => {
            let why = match it.why {
                Why::Said(why) if it.path.is_empty() => why,
                _ => format!("it has no `{FORMAT}`, or has a key twice"),
            };
            let help = "a save is what `play --save` or a game's `save` wrote";
            return Err(refused(
                runner,
                "not-a-save",
                format!("this is no saved game: {why}"),
                help,
            ));
        }
    };
    let (fields, offered, roots) = Default::default();
    let mut reader =
        Reader { runner, compiled: &compiled, fields, pause: None, now: 0, offered, roots };
    let read = reader.save(top);
    runner.execution.recorder.clear();
    read.map_err(|it| {
        let why = match it.why {
            Why::Error(error) if error.kind == ErrorKind::Limit => return error,
            Why::Error(error) => error.first().message.clone(),
            Why::Said(why) => why,
        };
        let message = format!("the save does not fit this script at `{}`: {why}", it.path);
        let help = "if the script has been edited, undo that, or make the same change in the save";
        let mut error = refused(runner, "unfit-save", message, help);
        error.path = Some(it.path);
        error
    })
}

fn generator(json: &str) -> Read<Generator> {
    let digits = text(json)?;
    let is_hex = digits.len() == 64 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    let word = |at: usize| u64::from_str_radix(&digits[16 * at..][..16], 16).unwrap_or(0);
    match is_hex.then(|| [0, 1, 2, 3].map(word)) {
        // With all zeros it would give nothing else.
        Some(words) if words != [0; 4] => Ok(Generator::from_words(words)),
        _ => misfit("it must be 64 hexadecimal digits, and not all zeros"),
    }
}

fn titles<'k>(parts: &[(KeptId, &'k Kept)]) -> Vec<&'k str> {
    let title =
        |(_, kept): &(_, &'k Kept)| if let Kept::Stage(it) = kept { Some(&**it) } else { None };
    parts.iter().filter_map(title).collect()
}

impl<'a> Reader<'a> {
    fn save(&mut self, mut top: Object) -> Read<Generator> {
        let generator = top.needed("generator", generator)?;
        for (field, ty) in top.inner("fields")?.members {
            let ty = under("fields", under(&field, text(ty.map_or("", |it| it.1))))?;
            self.fields.insert(field, ty);
        }
        let titled = |json| Object::of(json).and_then(|mut it| Ok((it.needed("stage", text)?, it)));
        let stages = top.optional("stages", |json| each(json, titled))?.unwrap_or_default();
        let (saved, stages): (Vec<String>, Vec<Object>) = stages.into_iter().unzip();
        let (target, parts) = top.needed("rule", |rule| self.find_pause(rule, &saved))?;
        let mut pieces = Pieces::from_iter([(KeptId::TARGET, vec![Piece::int(target)])]);
        let mut frames = parts.split(|(_, kept)| matches!(kept, Kept::Stage(_)));
        self.frame(frames.next().unwrap_or_default(), top, &mut pieces)?;
        for (at, (parts, stage)) in frames.zip(stages).enumerate() {
            under(&format!("stages[{at}]"), self.frame(parts, stage, &mut pieces))?;
        }
        self.runner.execution.exchange.saved = Some(Arc::new(pieces));
        Ok(generator)
    }

    /// The number of the pause, and the parts that it needs.
    fn find_pause(&mut self, rule: &str, saved: &[String]) -> Read<(i64, Vec<(KeptId, &'a Kept)>)> {
        let (script, code) = (&self.compiled.script, self.compiled.executable.code());
        let resumption = &code.interface.resumption;
        if rule == "null" && saved.is_empty() && self.compiled.flavour.live {
            return Ok((Resumption::END, resumption.parts(resumption.ending)));
        }
        let (name, mut other) = (text(rule)?, None);
        for (number, pause) in
            (1..).zip(&resumption.pauses).filter(|it| script[it.1.rule].name == name)
        {
            let parts = resumption.parts(pause.last);
            if titles(&parts) == saved {
                self.pause = Some(pause);
                return Ok((number, parts));
            }
            other.get_or_insert(titles(&parts));
        }
        let name = excerpt(&name);
        misfit(match other {
            None => format!("the script has no rule `{name}` that waits for a move"),
            Some(now) => format!(
                "rule `{name}` was reached by `{}`, and now by `{}`",
                excerpt(&saved.join("`, `")),
                now.join("`, `")
            ),
        })
    }

    fn frame(
        &mut self,
        parts: &[(KeptId, &Kept)],
        mut own: Object,
        pieces: &mut Pieces,
    ) -> Read<()> {
        let [inputs, values, types] = ["inputs", "values", "types"].map(|key| own.inner(key));
        let (mut inputs, mut values, mut types) = (inputs?, values?, types?);
        let mut missing = None;
        for &(id, kept) in parts {
            let found = match kept {
                Kept::Stage(_) => None,
                Kept::Names { section, names, may_lack } => {
                    let (key, object, types) = match section {
                        Section::Stage => ("", &mut own, None),
                        Section::Inputs => ("inputs", &mut inputs, Some(&mut types)),
                        Section::Values => ("values", &mut values, Some(&mut types)),
                    };
                    let within = |read| if key.is_empty() { read } else { under(key, read) };
                    match within(self.names(names, object, types))? {
                        Ok(found) if *section == Section::Inputs => {
                            under(key, self.give_input(names, found))?;
                            None
                        }
                        Ok(found) => {
                            under(key, self.check_heard(names, &found)).map(|()| Some(found))?
                        }
                        Err(name) if *section == Section::Inputs && self.is_needed(names) => {
                            missing = missing.or(Some((key, name, "the input is missing")));
                            None
                        }
                        Err(_) if *may_lack => None,
                        Err(name) => {
                            let why = "it is missing, and cannot be worked out in mid-game";
                            missing = missing.or(Some((key, name, why)));
                            None
                        }
                    }
                }
                // What follows may rest on the missing name.
                _ if missing.is_some() => break,
                Kept::Matches { names, layout, offsets } => {
                    Some(own.needed("matches", |json| self.matches(json, names, *layout, offsets))?)
                }
                Kept::Schedule(schedule) => {
                    own.optional("after", |json| self.schedule(json, schedule))?
                }
                Kept::Events(events) => Some(self.events(&mut own, events)?),
            };
            pieces.extend(found.map(|found| (id, found)));
        }
        // A name that is left over says more: it has been renamed.
        under("inputs", inputs.finish())?;
        under("values", values.finish())?;
        match missing {
            Some(("", name, why)) => under(&name, misfit(why)),
            Some((key, name, why)) => under(key, under(&name, misfit(why))),
            None => own.finish(),
        }
    }

    fn is_needed(&self, names: &[KeptName]) -> bool {
        let script = &self.compiled.script;
        script.inputs.iter().any(|input| Some(input.var) == names[0].var && script.is_needed(input))
    }

    fn give_input(&mut self, names: &[KeptName], found: Vec<Piece>) -> Read<()> {
        let inputs = &self.compiled.script.inputs;
        let index = inputs.iter().position(|input| Some(input.var) == names[0].var);
        let (Some(index), [Piece::Value(value, ty)]) = (index, &found[..]) else { return Ok(()) };
        let words = self.import(value, ty)?;
        let home = self.compiled.executable.code().interface.inputs[index];
        self.runner.execution.machine.frame[home.range()].copy_from_slice(&words);
        self.runner.inputs.given.add(index);
        Ok(())
    }

    /// The pieces of these names, or else the first that the object lacks.
    pub fn names(
        &mut self,
        names: &[KeptName],
        object: &mut Object,
        mut types: Option<&mut Object>,
    ) -> Read<Result<Vec<Piece>, String>> {
        let (mut pieces, mut missing) = (Vec::new(), None);
        for name in names {
            let key = object.key_for(&name.name);
            let Some(json) = object.take(&key) else {
                missing.get_or_insert(key);
                continue;
            };
            let was = types.as_mut().map(|types| types.optional(&key, text)).transpose()?.flatten();
            let is_now = type_name(&self.compiled.script, name);
            if let Some(was) = was.filter(|was| *was != is_now) {
                return under(
                    &key,
                    misfit(format!("its type was {}, and is now {is_now}", excerpt(&was))),
                );
            }
            under(&key, self.name(name, json, &mut pieces))?;
        }
        Ok(missing.map_or(Ok(pieces), Err))
    }

    /// The same, from an object that must hold just these.
    pub fn all_names(&mut self, names: &[KeptName], mut object: Object) -> Read<Vec<Piece>> {
        let found = self.names(names, &mut object, None)?;
        object.finish()?;
        found.or_else(|name| under(&name, misfit("it is missing")))
    }

    fn name(&mut self, name: &KeptName, json: &str, pieces: &mut Vec<Piece>) -> Read<()> {
        let ty = name.shape.ty();
        match &name.holding {
            Holding::Value => {
                let value = self.value(json, &name.shape)?;
                match (name.var, &value) {
                    (Some(var), _) => _ = self.roots.entry(var).or_insert_with(|| value.clone()),
                    (None, Value::Int(now)) if name.name == "now" => self.now = *now,
                    _ => {}
                }
                pieces.push(Piece::Value(value, ty));
            }
            Holding::Item => {
                let (mut object, list_type) = (Object::of(json)?, Type::list(ty.clone()));
                let list = object.needed("list", |it| self.value(it, &Shape::of(&list_type)))?;
                let index = object.needed("index", |it| self.int(it))?;
                let item = object.needed("item", |it| self.value(it, &name.shape))?;
                if item_of(&list, index).is_none() {
                    return under("index", misfit("it is outside the list"));
                }
                object.finish()?;
                pieces.extend([
                    Piece::Value(list, list_type),
                    Piece::int(index),
                    Piece::Value(item, ty),
                ]);
            }
            Holding::Place(path) => {
                let mut object = Object::of(json)?;
                pieces.extend(object.needed("place", |json| self.path(path, json))?);
                object.finish()?;
            }
        }
        Ok(())
    }

    /// The keys of a path.
    fn path(&mut self, path: &Path, json: &str) -> Read<Vec<Piece>> {
        let (script, mut keys) = (&self.compiled.script, Vec::new());
        let (root, mut parts) = (&script[path.root], items(json)?.into_iter());
        let other = || misfit(format!("the script now leads to another place, in `{}`", root.name));
        let is = |part: Option<&str>, name: &str| {
            part.is_some_and(|it| text(it).is_ok_and(|it| it == name))
        };
        if !is(parts.next(), &root.name) {
            return other();
        }
        for step in &path.steps {
            match (step, key_type(step)) {
                (PathStep::Field(field), _) if !is(parts.next(), field) => return other(),
                (_, Some(ty)) => {
                    let Some(part) = parts.next() else { return other() };
                    keys.push((self.value(part, &Shape::of(ty))?, ty.clone()));
                }
                _ => {}
            }
        }
        if parts.next().is_some() {
            return other();
        }
        if path.must_exist && self.leads_nowhere(path, &keys) {
            return misfit(format!("`{}` has no such item", root.name));
        }
        Ok(keys.into_iter().map(|(key, ty)| Piece::Value(key, ty)).collect())
    }

    /// A map may lack its key, since it may have a default.
    fn leads_nowhere(&self, path: &Path, keys: &[(Value, Type)]) -> bool {
        let (types, mut keys) = (&self.compiled.script.types, keys.iter().map(|(key, _)| key));
        let (Some(mut value), mut ty) =
            (self.roots.get(&path.root), self.compiled.script[path.root].ty.clone())
        else {
            return true;
        };
        for step in &path.steps {
            let key = key_type(step).and_then(|_| keys.next());
            (value, ty) = match (step, value, &ty, key) {
                (PathStep::Present, value, _, _) if *value != Value::None => {
                    (value, ty.present().clone())
                }
                (PathStep::Field(name), Value::Record(values), _, _) => {
                    let mut fields = values.iter().zip(types.fields_of(&ty));
                    let Some((value, field)) = fields.find(|(_, it)| it.0 == *name) else {
                        return true;
                    };
                    (value, field.1)
                }
                (PathStep::Index, _, Type::List(item), Some(Value::Int(index))) => {
                    let Some(value) = item_of(value, *index) else { return true };
                    (value, Type::clone(item))
                }
                (PathStep::Key(_), Value::Map(entries), Type::Map(_, inner), Some(key)) => {
                    let Ok(at) = entries.binary_search_by(|entry| entry.0.cmp(key)) else {
                        return false;
                    };
                    (&entries[at].1, Type::clone(inner))
                }
                _ => return true,
            };
        }
        false
    }
}

fn item_of(list: &Value, index: i64) -> Option<&Value> {
    let Value::List(items) = list else { return None };
    items.get(usize::try_from(index).ok()?)
}
