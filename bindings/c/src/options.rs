//! A call's options, which come as a JSON object.

use std::collections::BTreeMap;
use std::ffi::c_char;

use houserules::Json;
use serde_json::value::RawValue;

use crate::boundary::{Failure, optional_text};

pub struct Options<'a>(BTreeMap<String, &'a RawValue>);

fn bad(message: String) -> Failure {
    Failure::Usage("bad-option", message)
}

impl Options<'_> {
    pub unsafe fn read(json: *const c_char, known: &[&str]) -> Result<Self, Failure> {
        let Some(json) = unsafe { optional_text(json, "options") }? else {
            return Ok(Self(BTreeMap::new()));
        };
        let options: BTreeMap<String, _> = serde_json::from_str(json)
            .map_err(|error| bad(format!("`options` is not a JSON object: {error}")))?;
        if let Some(key) = options.keys().find(|key| !known.contains(&key.as_str())) {
            let message = format!("`{key}` is not an option here; those are {}", known.join(", "));
            return Err(Failure::Usage("unknown-option", message));
        }
        Ok(Self(options))
    }

    fn get<T>(
        &self,
        key: &str,
        wanted: &str,
        read: impl FnOnce(&str) -> serde_json::Result<T>,
    ) -> Result<Option<T>, Failure> {
        let given = self.0.get(key).map(|json| read(json.get())).transpose();
        given.map_err(|_| bad(format!("`{key}` must be {wanted}")))
    }

    pub fn whole(&self, key: &str) -> Result<Option<u64>, Failure> {
        self.get(key, "a whole number from 0 to 2^64 - 1", |json| serde_json::from_str(json))
    }

    pub fn text(&self, key: &str) -> Result<Option<String>, Failure> {
        self.get(key, "a string", |json| serde_json::from_str(json))
    }

    pub fn texts(&self, key: &str) -> Result<Option<BTreeMap<String, String>>, Failure> {
        self.get(key, "an object of strings", |json| serde_json::from_str(json))
    }

    pub fn json(&self, key: &str) -> Option<Json> {
        self.0.get(key).map(|json| Json(json.get().into()))
    }
}
