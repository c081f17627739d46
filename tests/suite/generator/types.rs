//! The types that generated scripts use, and literals and JSON of each.

use std::fmt;

use super::Writer;

pub const PRELUDE: [&str; 4] = [
    "enum Color { Red, Green = \"G\", Blue }",
    "enum Event { Hit(damage: Int), Say(word: Text, loud: Bool), Rest }",
    "record Point { x: Int, y: Int = 1 }",
    "record Unit { top: 0.., bag: [Int], state hp = top clamp 0..top, state marks = bag }",
];

const EXTREME_INTS: [i64; 10] = [
    i64::MAX,
    i64::MAX - 1,
    i64::MAX - 40,
    i64::MIN,
    i64::MIN + 2,
    i64::MAX / 2 + 1,
    i64::MIN / 2,
    1 << 32,
    3_037_000_500,
    -(1 << 31),
];

const TEXTS: [&str; 8] = ["", "a", "b", "ab", "B a", "체력", "a,b", "🎯"];

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Int,
    Number,
    Bool,
    Text,
    Color,
    Event,
    Point,
    Unit,
    List(Box<Ty>),
    Set(Box<Ty>),
    Map(Box<Ty>, Box<Ty>),
    Optional(Box<Ty>),
}

impl Ty {
    pub fn list(self) -> Ty {
        Ty::List(self.into())
    }

    pub fn optional(self) -> Ty {
        if matches!(self, Ty::Optional(_)) { self } else { Ty::Optional(self.into()) }
    }

    /// Whether it can be a set's member or a map's key.
    pub fn is_key(&self) -> bool {
        match self {
            Ty::Unit => false,
            Ty::List(inner) | Ty::Optional(inner) | Ty::Map(_, inner) => inner.is_key(),
            _ => true,
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::List(item) => write!(out, "[{item}]"),
            Ty::Set(member) => write!(out, "Set<{member}>"),
            Ty::Map(key, value) => write!(out, "Map<{key}, {value}>"),
            Ty::Optional(inner) => write!(out, "{inner}?"),
            named => write!(out, "{named:?}"),
        }
    }
}

impl Writer {
    pub(super) fn any_type(&mut self, depth: usize) -> Ty {
        if self.nested_lists {
            let row = Ty::Int.list();
            let item = self.pick(&[row.clone(), row.clone(), row.clone(), Ty::Unit, Ty::Int]);
            return match self.between(0, 7) {
                0..=3 if depth > 0 => item.list(),
                4 if depth > 0 => Ty::Map(Ty::Int.into(), item.into()),
                5 if depth > 0 => {
                    self.pick(&[item.optional(), Ty::Set(row.into()), Ty::Set(Ty::Int.into())])
                }
                _ => item,
            };
        }
        match self.between(0, if depth == 0 { 9 } else { 18 }) {
            0..=3 => Ty::Int,
            4..=9 => self.pick(&[
                Ty::Number,
                Ty::Bool,
                Ty::Text,
                Ty::Color,
                Ty::Event,
                Ty::Point,
                Ty::Unit,
            ]),
            10..=13 => self.any_type(depth - 1).list(),
            14 | 15 => Ty::Set(self.key_type(depth - 1).into()),
            16 | 17 => Ty::Map(self.key_type(depth - 1).into(), self.any_type(depth - 1).into()),
            _ => self.any_type(depth - 1).optional(),
        }
    }

    pub(super) fn key_type(&mut self, depth: usize) -> Ty {
        Some(self.any_type(depth)).filter(Ty::is_key).unwrap_or(Ty::Int)
    }

    pub(super) fn int(&mut self) -> i64 {
        match self.between(0, 19) {
            0 | 1 if self.reckless => self.pick(&EXTREME_INTS),
            0..=2 => self.between(-200, 200),
            _ => self.between(-2, 7),
        }
    }

    /// An expression with no names in it, of exactly this type wherever it stands.
    pub(super) fn literal(&mut self, ty: &Ty) -> String {
        match ty {
            Ty::Int => match self.int() {
                negative @ ..0 => format!("({negative})"),
                int => int.to_string(),
            },
            Ty::Number if self.reckless && self.one_in(6) => {
                self.pick(&["2.5e30", "4611686018427387904.0", "1e-18", "sqrt(2)"]).into()
            }
            Ty::Number => {
                self.pick(&["0.0", "0.5", "1.0", "2.25", "(-1.5)", "0.1", "(1 / 3)"]).into()
            }
            Ty::Bool => self.one_in(2).to_string(),
            Ty::Text => format!("\"{}\"", self.pick(&TEXTS)),
            Ty::Color => self.pick(&["Red", "Green", "Color.Blue"]).into(),
            Ty::Event => self.one_of(&["Hit(`small`)", "Rest", "Say(\"a\", true)"]),
            Ty::Point => self.one_of(&["Point(`small`)", "Point(`small`, `small`)"]),
            Ty::Unit => self.one_of(&["Unit(`small` + 5, [`small`, 2])"]),
            Ty::List(item) => format!("[{}]", self.several(1, 4, |it| it.literal(item)).join(", ")),
            Ty::Set(member) => format!("set({})", self.literal(&Ty::List(member.clone()))),
            Ty::Map(key, value) => {
                let entries =
                    self.several(1, 3, |it| format!("{}: {}", it.literal(key), it.literal(value)));
                format!("[{}]", entries.join(", "))
            }
            Ty::Optional(inner) => {
                format!("(if {} then {} else none)", !self.one_in(3), self.literal(inner))
            }
        }
    }

    pub(super) fn json(&mut self, ty: &Ty) -> String {
        let array = |items: Vec<String>| format!("[{}]", items.join(","));
        match ty {
            Ty::Int => self.int().to_string(),
            Ty::Number => self.pick(&["0", "2.5", "-0.125", "\"3\"", "1e3"]).into(),
            Ty::Bool | Ty::Text => self.literal(ty),
            Ty::Color => self.pick(&["\"Red\"", "\"G\"", "\"Blue\""]).into(),
            Ty::Event => self.one_of(&["\"Rest\"", r#"{"type":"Hit","damage":`small`}"#]),
            Ty::Point => self.one_of(&["[`small`,`small`]", r#"{"x":`small`}"#]),
            Ty::Unit => self.one_of(&["[`small`,[1,2]]", r#"{"top":9,"bag":[`small`]}"#]),
            Ty::List(item) => {
                let least = i64::from(!self.reckless);
                array(self.several(least, 5, |it| it.json(item)))
            }
            Ty::Set(member) => array(self.several(0, 1, |it| it.json(member))),
            Ty::Map(key, value) => {
                array(self.several(0, 1, |it| array(vec![it.json(key), it.json(value)])))
            }
            Ty::Optional(_) if self.one_in(3) => "null".into(),
            Ty::Optional(inner) => self.json(inner),
        }
    }
}
