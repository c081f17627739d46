//! A host's map: an object if its first key is a string, and otherwise an array of pairs.

use serde::ser::{Serialize, SerializeMap};

use super::arrays::Array;
use super::objects::Object;
use super::{Goal, Took};
use crate::data::reading::Reading;
use crate::data::{Read, Refusal};

pub struct Entries<'r, 'a> {
    reading: &'r mut Reading<'a>,
    state: State<'a>,
    /// That of the member whose value comes next.
    key: String,
}

enum State<'a> {
    Empty(Goal, Option<usize>),
    Object(Object<'a>),
    /// With the pair whose value comes next.
    Pairs(Array<'a>, Option<Array<'a>>),
}

impl<'r, 'a> Entries<'r, 'a> {
    pub(super) fn new(reading: &'r mut Reading<'a>, goal: Goal, count: Option<usize>) -> Self {
        Self { reading, state: State::Empty(goal, count), key: String::new() }
    }
}

impl SerializeMap for Entries<'_, '_> {
    type Ok = Took;
    type Error = Box<Refusal>;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Read {
        let reading = &mut *self.reading;
        match self.state {
            State::Empty(goal, count) => {
                self.state = match reading.host(Goal::Text, key) {
                    Ok(_) => State::Object(Object::open(reading, goal)?),
                    Err(_) => State::Pairs(Array::open(reading, goal, count)?, None),
                };
            }
            State::Object(_) => _ = reading.host(Goal::Text, key)?,
            State::Pairs(..) => {}
        }
        let State::Pairs(pairs, pair) = &mut self.state else {
            std::mem::swap(&mut self.key, &mut reading.scratch.host.text);
            return Ok(());
        };
        let Some(slot) = pairs.next(reading)? else { return Ok(()) };
        let opened = Array::open(reading, Goal::Value(slot), Some(2));
        match opened.and_then(|opened| pair.insert(opened).item(reading, key)) {
            Ok(()) => Ok(()),
            Err(why) => pairs.keep(reading, Err(why)),
        }
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Read {
        let reading = &mut *self.reading;
        match &mut self.state {
            State::Object(object) => object.member(reading, &self.key, value),
            State::Pairs(pairs, pair) => {
                let Some(mut pair) = pair.take() else { return Ok(()) };
                let read = pair.item(reading, value).and_then(|()| pair.close(reading));
                pairs.keep(reading, read.map(|()| true))
            }
            State::Empty(..) => Ok(()),
        }
    }

    fn end(self) -> Read<Took> {
        match self.state {
            State::Empty(goal, _) => Object::open(self.reading, goal)?.close(self.reading),
            State::Object(object) => object.close(self.reading),
            State::Pairs(pairs, _) => pairs.close(self.reading).map(|()| Took::Value),
        }
    }
}
