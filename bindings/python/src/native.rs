//! Python's values, copied out so that the engine can use them without the GIL.

use std::fmt;

use houserules::{Exactly, Json};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyRecursionError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, Serialize, Serializer};

/// Deeper than any input that can be read. It also ends a value that holds itself.
const MAX_DEPTH: usize = 512;

pub enum Native {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// A `Decimal`, or an `int` past 64 bits.
    Digits(Json),
    Text(String),
    List(Vec<Native>),
    Map(Vec<(Native, Native)>),
    /// Why a value has no meaning to a script. It fails only a run that reads it.
    Unreadable(String),
}

/// The arguments of one run.
pub enum Input {
    /// Inputs by name or in order, or a lone one, as `run_many` takes them.
    Case(Native),
    /// The value of the only input.
    Exactly(Native),
    Nothing,
}

impl Input {
    /// `given` is `(is_exact, value)`, or `None`.
    pub fn from_python(given: Given<'_>, plain: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(match given {
            Some((true, value)) => Self::Exactly(Native::from_python(&value, plain)?),
            Some((false, value)) => Self::Case(Native::from_python(&value, plain)?),
            None => Self::Nothing,
        })
    }
}

pub type Given<'py> = Option<(bool, Bound<'py, PyAny>)>;

impl Serialize for Input {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Case(value) => value.serialize(out),
            Self::Exactly(value) => Exactly(value).serialize(out),
            Self::Nothing => out.serialize_unit(),
        }
    }
}

impl Native {
    /// `plain` takes any other value a step nearer to the built-in types.
    pub fn from_python(value: &Bound<'_, PyAny>, plain: &Bound<'_, PyAny>) -> PyResult<Self> {
        match Self::copy_or_note(value, plain, 0) {
            Err(error) if error.is_instance_of::<PyRecursionError>(value.py()) => {
                Ok(Self::Unreadable(error.value(value.py()).to_string()))
            }
            copied => copied,
        }
    }

    fn copy_or_note(
        value: &Bound<'_, PyAny>,
        plain: &Bound<'_, PyAny>,
        depth: usize,
    ) -> PyResult<Self> {
        let py = value.py();
        match Self::copy(value, plain, depth) {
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
    fn copy(value: &Bound<'_, PyAny>, plain: &Bound<'_, PyAny>, depth: usize) -> PyResult<Self> {
        if depth > MAX_DEPTH {
            return Err(PyRecursionError::new_err(format!(
                "the value is nested more than {MAX_DEPTH} deep"
            )));
        }
        let inner = |value: Bound<'_, PyAny>| Self::copy(&value, plain, depth + 1);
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
            let member = |value| Self::copy_or_note(&value, plain, depth + 1);
            let entries = dict.iter().map(|(key, value)| Ok((inner(key)?, member(value)?)));
            Self::Map(entries.collect::<PyResult<_>>()?)
        } else if let Ok(float) = value.cast_exact::<PyFloat>() {
            Self::Float(float.value())
        } else if let Ok(truth) = value.cast_exact::<PyBool>() {
            Self::Bool(truth.is_true())
        } else if value.is_none() {
            Self::None
        } else {
            let nearer = plain.call1((value,))?;
            if nearer.is(value) { digits()? } else { inner(nearer)? }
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
            Self::Map(entries) => map(py, entries),
            Self::Digits(Json(digits)) => py.import("decimal")?.call_method1("Decimal", (digits,)),
            Self::None | Self::Unreadable(_) => Ok(py.None().into_bound(py)),
        }
    }
}

/// A dict, or a list of pairs where a dict would lose an entry, as when two keys are one float.
fn map(py: Python<'_>, entries: Vec<(Native, Native)>) -> PyResult<Bound<'_, PyAny>> {
    let pair =
        |(key, value): (Native, Native)| Ok([key.into_pyobject(py)?, value.into_pyobject(py)?]);
    let pairs = entries.into_iter().map(pair).collect::<PyResult<Vec<_>>>()?;
    let dict = PyDict::new(py);
    let are_keys = pairs.iter().all(|[key, value]| dict.set_item(key, value).is_ok());
    if are_keys && dict.len() == pairs.len() {
        return Ok(dict.into_any());
    }
    pairs.into_bound_py_any(py)
}

impl Serialize for Native {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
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
