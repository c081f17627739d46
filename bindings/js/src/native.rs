//! Values as JavaScript has them.

use std::fmt;

use houserules::Json;
use js_sys::{Array, Object};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Serialize, Serializer};
use wasm_bindgen::JsValue;

/// `Number.MAX_SAFE_INTEGER`.
const MAX_SAFE: u64 = (1 << 53) - 1;

pub fn integer(whole: i64) -> JsValue {
    if whole.unsigned_abs() <= MAX_SAFE { (whole as f64).into() } else { whole.into() }
}

pub fn array(items: impl IntoIterator<Item = JsValue>) -> JsValue {
    items.into_iter().collect::<Array>().into()
}

/// Made from entries, since assigning to a key such as `__proto__` would not add it.
pub fn object<K: AsRef<str>>(members: impl IntoIterator<Item = (K, JsValue)>) -> JsValue {
    let entry = |(key, value): (K, JsValue)| Array::of2(&key.as_ref().into(), &value).into();
    Object::from_entries(&array(members.into_iter().map(entry))).map_or(JsValue::NULL, Into::into)
}

/// One of many inputs: JSON, or nothing.
pub struct Input(Option<Json>);

impl From<String> for Input {
    fn from(json: String) -> Self {
        Self((!json.is_empty()).then_some(Json(json)))
    }
}

impl From<Option<String>> for Input {
    fn from(json: Option<String>) -> Self {
        Self(json.map(Json))
    }
}

impl Serialize for Input {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Some(json) => json.serialize(serializer),
            None => serializer.serialize_unit(),
        }
    }
}

pub struct Native(pub JsValue);

impl<'de> Deserialize<'de> for Native {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Builder).map(Native)
    }
}

struct Builder;

impl<'de> Visitor<'de> for Builder {
    type Value = JsValue;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<JsValue, E> {
        Ok(JsValue::NULL)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<JsValue, E> {
        Ok(truth.into())
    }

    fn visit_i64<E>(self, whole: i64) -> Result<JsValue, E> {
        Ok(integer(whole))
    }

    fn visit_u64<E>(self, whole: u64) -> Result<JsValue, E> {
        Ok(i64::try_from(whole).map_or_else(|_| whole.into(), integer))
    }

    fn visit_f64<E>(self, number: f64) -> Result<JsValue, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<JsValue, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<JsValue, A::Error> {
        let list = Array::new();
        while let Some(Native(item)) = items.next_element()? {
            list.push(&item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<JsValue, A::Error> {
        let mut members = Vec::new();
        while let Some((key, Native(value))) = entries.next_entry::<String, _>()? {
            members.push((key, value));
        }
        Ok(object(members))
    }
}
