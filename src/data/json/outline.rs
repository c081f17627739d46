//! One level of a JSON value, for tools that compare JSON or take it apart without a type.

use super::scan::Scanner;
use crate::data::Refusal;

/// The parts stay text, so a number keeps every digit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outline<'t> {
    Object(Vec<(String, &'t str)>),
    Array(Vec<&'t str>),
    Text(String),
    Number(&'t str),
    /// `true`, `false` or `null`.
    Word(&'t str),
}

impl<'t> Outline<'t> {
    /// Fails unless the whole text is one JSON value.
    pub fn of(text: &'t str) -> Result<Self, Box<Refusal>> {
        let mut json = Scanner::new(text);
        let outline = match json.peek() {
            b'{' => {
                let (mut members, mut more) = (Vec::new(), json.open(b'}'));
                while more {
                    let key = json.key()?;
                    members.push((json.unescaped(&key).into_owned(), &text[json.skip_value()?]));
                    more = json.next(b'}')?;
                }
                Self::Object(members)
            }
            b'[' => {
                let (mut items, mut more) = (Vec::new(), json.open(b']'));
                while more {
                    items.push(&text[json.skip_value()?]);
                    more = json.next(b']')?;
                }
                Self::Array(items)
            }
            b'"' => {
                let string = json.string()?;
                Self::Text(json.unescaped(&string).into_owned())
            }
            b'-' | b'0'..=b'9' => Self::Number(json.number()?),
            _ => Self::Word(&text[json.skip_value()?]),
        };
        json.finish()?;
        Ok(outline)
    }
}
