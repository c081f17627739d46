//! Python's values, copied out so that the engine can use them without the GIL.

use std::fmt;

use houserules::Json;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, Serialize, Serializer};

/// Deeper than any input that can be read. It also ends a value that holds itself.
const MAX_DEPTH: usize = 512;

pub enum Native {
    /// No input at all, which `_rules.py` writes as `...`.
    Nothing,
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// A `Decimal`, or an `int` past 64 bits.
    Digits(Json),
    Text(String),
    List(Vec<Native>),
    Map(Vec<(Native, Native)>),
    /// Why a value has no meaning to a script. It fails only its own run.
    Unreadable(String),
}

impl Native {
    pub fn from_python(value: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = value.py();
        if value.is(py.Ellipsis()) {
            return Ok(Self::Nothing);
        }
        match Self::copy(value, 0) {
            Err(error)
                if error.is_instance_of::<PyTypeError>(py)
                    || error.is_instance_of::<PyValueError>(py) =>
            {
                Ok(Self::Unreadable(error.value(py).to_string()))
            }
            copied => copied,
        }
    }

    /// Only the exact built-in types are taken as they are: a named tuple, for one, goes by name.
    fn copy(value: &Bound<'_, PyAny>, depth: usize) -> PyResult<Self> {
        if depth > MAX_DEPTH {
            return Err(PyValueError::new_err(format!(
                "the value is nested more than {MAX_DEPTH} deep"
            )));
        }
        let inner = |value: Bound<'_, PyAny>| Self::copy(&value, depth + 1);
        let digits = || Ok::<_, PyErr>(Self::Digits(Json(value.str()?.extract()?)));
        Ok(if value.is_exact_instance_of::<PyInt>() {
            value.extract().map(Self::Int).or_else(|_| digits())?
        } else if value.is_exact_instance_of::<PyString>() {
            Self::Text(value.extract()?)
        } else if let Ok(list) = value.cast_exact::<PyList>() {
            Self::List(list.iter().map(inner).collect::<PyResult<_>>()?)
        } else if let Ok(tuple) = value.cast_exact::<PyTuple>() {
            Self::List(tuple.iter().map(inner).collect::<PyResult<_>>()?)
        } else if let Ok(dict) = value.cast_exact::<PyDict>() {
            let entries = dict.iter().map(|(key, value)| Ok((inner(key)?, inner(value)?)));
            Self::Map(entries.collect::<PyResult<_>>()?)
        } else if let Ok(float) = value.cast_exact::<PyFloat>() {
            Self::Float(float.value())
        } else if let Ok(truth) = value.cast_exact::<PyBool>() {
            Self::Bool(truth.is_true())
        } else if value.is_none() {
            Self::None
        } else {
            let plain = value.py().import("houserules._values")?.call_method1("plain", (value,))?;
            if plain.is(value) { digits()? } else { inner(plain)? }
        })
    }
}

impl<'py> IntoPyObject<'py> for Native {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self {
            Self::Bool(truth) => truth.into_bound_py_any(py),
            Self::Int(whole) => whole.into_bound_py_any(py),
            Self::Float(number) => number.into_bound_py_any(py),
            Self::Text(text) => text.into_bound_py_any(py),
            Self::List(items) => Ok(PyList::new(py, items)?.into_any()),
            Self::Map(entries) => {
                let dict = PyDict::new(py);
                entries.into_iter().try_for_each(|(key, value)| dict.set_item(key, value))?;
                Ok(dict.into_any())
            }
            Self::None | Self::Nothing | Self::Digits(_) | Self::Unreadable(_) => {
                Ok(py.None().into_bound(py))
            }
        }
    }
}

impl Serialize for Native {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Nothing => out.serialize_unit(),
            Self::None => out.serialize_none(),
            Self::Bool(truth) => out.serialize_bool(*truth),
            Self::Int(whole) => out.serialize_i64(*whole),
            Self::Float(number) => out.serialize_f64(*number),
            Self::Digits(digits) => digits.serialize(out),
            Self::Text(text) => out.serialize_str(text),
            Self::List(items) => out.collect_seq(items),
            Self::Map(entries) => out.collect_map(entries.iter().map(|(key, value)| (key, value))),
            Self::Unreadable(why) => Err(ser::Error::custom(why)),
        }
    }
}

impl<'de> Deserialize<'de> for Native {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Builder)
    }
}

struct Builder;

impl<'de> Visitor<'de> for Builder {
    type Value = Native;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Native, E> {
        Ok(Native::None)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Native, E> {
        Ok(Native::Bool(truth))
    }

    fn visit_i64<E>(self, whole: i64) -> Result<Native, E> {
        Ok(Native::Int(whole))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Native, E> {
        Ok(Native::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Native, E> {
        Ok(Native::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Native, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Native::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Native, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Native::Map)
    }
}
