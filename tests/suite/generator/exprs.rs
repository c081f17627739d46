//! Templates, and the expressions and queries that fill them.

use super::types::Ty;
use super::{Name, Origin, Writer};

/// For any type `T`. `U` is another type, the same throughout one template.
const ANY: &[&str] = &[
    "(if `Bool` then `T` else `T`)",
    "(if `Bool` then `T` else if `Bool` then `T` else `T`)",
    "(`[T]`[`Int`] ?? `T`)",
    "(first(`[T]`) ?? `T`)",
    "(last(`[T]`) ?? `T`)",
    "(`T?` ?? `T?` ?? `T`)",
    "(`[[T]]`[`small`][`small`] ?? `T`)",
    "(([`K`: `T`, `K`: `T`])[`K`] ?? `T`)",
    "(a: `U`, b: `T`).b",
    "(match `Color` { Red => `T`; Green | Blue => `T` })",
    "(match `Int`, `Bool` { 0, _ => `T`; 1..3, true => `T`; _, _ if `Bool` => `T`; _, _ => `T` })",
    "(match `[U]` { [] => `T`; [_] => `T`; [_, _, ..] => `T` })",
];

const INT: &[&str] = &[
    "(`Int` + `Int`)",
    "(`Int` - `Int`)",
    "(`Int` + `Int` - `Int` + `Int`)",
    "(`Int` * `Int`)",
    "(`Int` // `divisor`)",
    "(`Int` % `divisor`)",
    "(`Int` ^ `small`)",
    "(-`Int`)",
    "abs(`Int`)",
    "sign(`Number`)",
    "min(`Int`, `Int`)",
    "max(`Int`, `Int`, `Int`)",
    "clamp(`Int`, -`small`..`small`)",
    "gcd(`Int`, `Int`)",
    "floor(`Number`)",
    "ceil(`Number`)",
    "round(`Number`)",
    "(`Number` // `divisor`)",
    "len(`[U]`)",
    "len(`{K}`)",
    "len(`Text`)",
    "sum(`[Int]`)",
    "sum(`{Int}`)",
    "sum(`for Int`)",
    "product(`[Int]`)",
    "(max(`for Int`) ?? `Int`)",
    "(min(`{Int}`) ?? `Int`)",
    "(first(`for Int`) ?? `Int`)",
    "(last(`{Int}`) ?? `Int`)",
    "count(`[U]`, `U`)",
    "(index_of(`[U]`, `U`) ?? `Int`)",
    "ordinal(`Color`)",
    "`Point`.y",
    "`Unit`.hp",
    "(`Point?`?.x ?? `Int`)",
];

const NUMBER: &[&str] = &[
    "(`Number` + `Number`)",
    "(`Int` - `Number`)",
    "(`Number` * `Int`)",
    "(`Int` / `divisor`)",
    "(`Number` / `divisor`)",
    "(`Number` % `divisor`)",
    "(`Number` ^ `small`)",
    "(-`Number`)",
    "(if `Bool` then `Int` else `Number`)",
    "max(`Number`, `Int`)",
    "sqrt(abs(`Number`))",
    "round(`Number`, `small`)",
    "clamp(`Number`, 0..2.5)",
    "sum(`[Number]`)",
];

const BOOL: &[&str] = &[
    "(`Int` `compare` `Int`)",
    "(`Int` `compare` `Int`)",
    "(`Int` % `divisor` == `small`)",
    "(`Number` `compare` `Int`)",
    "(`Text` `compare` `Text`)",
    "(`[U]` `compare` `[U]`)",
    "(`U` == `U`)",
    "(`U` != `U`)",
    "(`Bool` and `Bool`)",
    "(`Bool` or `Bool` and `Bool`)",
    "(not `Bool`)",
    "(`U` in `[U]`)",
    "(`K` not in `{K}`)",
    "(`K` in `K:U`)",
    "(`Int` in `Int`..<`Int`)",
    "(`Text` in `Text`)",
    "starts_with(`Text`, `Text`)",
    "any(`for Bool`)",
    "all(`for Bool`)",
    "(`U?` is none)",
    "(`[Int]`[`small`] is 0..2 | 5)",
    "(`Event` is Hit(1..) | Say(\"a\", _))",
];

const TEXT: &[&str] = &[
    "(`Text` + `Text`)",
    "\"{`Int`:03}/{`Number`:.2}\"",
    "\"{`U`}{`Text`:>3}\"",
    "upper(`Text`)",
    "trim(`Text`)",
    "replace(`Text`, \"a\", `Text`)",
    "join(`[Int]`, `Text`)",
    "join(lines(`Text` + \" \\r\\n\" + `Text`), \"/\")",
    "join(blocks(`Text` + \"\\n \\n\" + `Text` + \"\\ra\"), \"/\")",
    "join(split(`Text`, \",\"), \"-\")",
    "`Text`[`Int`..`Int`]",
    "(last(chars(`Text`)) ?? `Text`)",
];

/// From here on `T` is the item, member, value or present type, and `K` a map's key.
const LIST: &[&str] = &[
    "[`T`, `T`]",
    "[`for T`]",
    "[`for T`]",
    "(`[T]` + `[T]`)",
    "(`[T]` + [`T`])",
    "(`[T]` - `[T]`)",
    "`[T]`[`Int`..]",
    "`[T]`[`small`..<`Int`]",
    "sorted(`[T]`)",
    "reversed(`[T]`)",
    "distinct(`[T]`)",
    "first(`[T]`, `small`)",
    "last(`[T]`, `small`)",
    "flatten(`[[T]]`)",
    "flatten(reversed(chunks(`[T]`, 2)))",
    "flatten(windows(`[T]`, 2))",
    "(max(runs(`[T]`)) ?? `[T]`)",
    "(last(combinations(first(`[T]`, 4), 2)) ?? `[T]`)",
    "values(`K:T`)",
];

const SET: &[&str] = &[
    "set(`[T]`)",
    "set(`for T`)",
    "(`{T}` + `[T]`)",
    "(`{T}` + `{T}`)",
    "(`{T}` - `[T]`)",
    "(`{T}` - `{T}`)",
    "set(keys(counts(`[T]`)))",
];

const MAP: &[&str] = &["[`K`: `T`, `K`: `T`]", "(`K:T` - `[K]`)", "(`K:T` - `{K}`)"];

/// The types that the letters in a template stand for.
#[derive(Clone)]
pub(super) struct Letters {
    pub t: Ty,
    pub u: Ty,
    pub k: Ty,
}

impl Letters {
    fn ty(&self, hole: &str) -> Option<Ty> {
        let inside =
            |open: char, close: char| self.ty(hole.strip_prefix(open)?.strip_suffix(close)?);
        let named =
            [Ty::Int, Ty::Number, Ty::Bool, Ty::Text, Ty::Color, Ty::Event, Ty::Point, Ty::Unit];
        match hole {
            "T" => Some(self.t.clone()),
            "U" => Some(self.u.clone()),
            "K" => Some(self.k.clone()),
            _ if hole.starts_with('[') => inside('[', ']').map(Ty::list),
            _ if hole.starts_with('{') => inside('{', '}').map(|it| Ty::Set(it.into())),
            _ if hole.ends_with('?') => self.ty(&hole[..hole.len() - 1]).map(Ty::optional),
            _ => match hole.split_once(':') {
                Some((key, value)) => Some(Ty::Map(self.ty(key)?.into(), self.ty(value)?.into())),
                None => named.into_iter().find(|ty| ty.to_string() == hole),
            },
        }
    }
}

/// A way into a name in scope.
#[derive(Clone)]
pub(super) struct Path {
    pub name: Name,
    /// It holds a lookup, which may find nothing.
    pub may_miss: bool,
}

impl Writer {
    pub(super) fn letters(&mut self, t: &Ty) -> Letters {
        let in_scope = self.pick_any(&self.scope.clone()).map(|name| match name.ty {
            Ty::List(item) | Ty::Set(item) | Ty::Map(item, _) => *item,
            other => other,
        });
        let u = in_scope.filter(|_| !self.one_in(4)).unwrap_or_else(|| self.any_type(0));
        let k = if u.is_key() && !matches!(u, Ty::Optional(_)) { u.clone() } else { Ty::Int };
        Letters { t: t.clone(), u, k }
    }

    pub(super) fn one_of(&mut self, templates: &[&str]) -> String {
        let (template, letters) = (self.pick(templates), self.letters(&Ty::Int));
        self.fill(template, &letters)
    }

    pub(super) fn fill(&mut self, template: &str, letters: &Letters) -> String {
        let pieces = template.split('`').enumerate();
        pieces
            .map(|(at, piece)| if at % 2 == 0 { piece.into() } else { self.hole(piece, letters) })
            .collect()
    }

    fn hole(&mut self, hole: &str, letters: &Letters) -> String {
        if let Some(item) = hole.strip_prefix("for ").and_then(|item| letters.ty(item)) {
            return self.scoped(|it| {
                let query = it.query();
                format!("{} for {query}", it.expr(&item))
            });
        }
        match hole {
            "small" => self.between(0, 3).to_string(),
            "divisor" if self.reckless && self.one_in(2) => self.expr(&Ty::Int),
            "divisor" => self.pick(&["1", "2", "3", "4", "7", "8", "(-1)", "(-3)"]).into(),
            "compare" => self.pick(&["==", "!=", "<", "<=", ">", ">="]).into(),
            _ => match letters.ty(hole) {
                Some(ty) => self.expr(&ty),
                None => self.timeline_hole(hole),
            },
        }
    }

    pub(super) fn expr(&mut self, ty: &Ty) -> String {
        if self.depth == 0 || self.one_in(3) {
            return self.leaf(ty);
        }
        self.depth -= 1;
        let text = self.scoped(|it| it.compound(ty));
        self.depth += 1;
        text
    }

    fn compound(&mut self, ty: &Ty) -> String {
        if self.one_in(4)
            && let Some(call) = self.call(Some(ty))
        {
            return call;
        }
        if self.one_in(12) {
            return self.test_and_bind(ty);
        }
        let mut letters = self.letters(ty);
        let templates: &[&str] = match ty {
            _ if self.one_in(5) => ANY,
            Ty::Int => INT,
            Ty::Number => NUMBER,
            Ty::Bool => BOOL,
            Ty::Text => TEXT,
            Ty::Color => ANY,
            Ty::Event => &["Hit(`Int`)", "Say(loud: `Bool`, word: `Text`)"],
            Ty::Point => &["Point(`Int`)", "Point(y: `Int`, x: `Int`)"],
            Ty::Unit => &["Unit(`Int` % 20, `[Int]`)"],
            Ty::List(inner) | Ty::Set(inner) | Ty::Optional(inner) | Ty::Map(_, inner) => {
                letters.t = (**inner).clone();
                match ty {
                    Ty::List(_) => LIST,
                    Ty::Set(_) => SET,
                    Ty::Map(key, _) => {
                        letters.k = (**key).clone();
                        MAP
                    }
                    _ => &["(if `Bool` then `T` else none)", "(`[T]`[`Int`] ?? `T?`)"],
                }
            }
        };
        let template = self.pick(templates);
        self.fill(template, &letters)
    }

    fn test_and_bind(&mut self, ty: &Ty) -> String {
        let otherwise = self.expr(ty);
        let name = self.fresh("m");
        let subject =
            self.one_of(&["`Int?` is some(@)", "`Event` is Hit(@)", "`[Int]` is [_, @, ..]"]);
        self.declare(&name, Ty::Int, Origin::Copy);
        format!(
            "(if {} and {name} != 2 then {} else {otherwise})",
            subject.replace('@', &name),
            self.expr(ty)
        )
    }

    /// A condition that leaves a name in scope.
    pub(super) fn binding_test(&mut self) -> String {
        let (name, mut letters) = (self.fresh("m"), self.letters(&Ty::Int));
        if let Ty::Optional(inner) = letters.u {
            letters.u = *inner;
        }
        let template = self.pick(&["`U?` is some(@)", "`[U]`[0] is some(@)", "`[U]` is [@, ..]"]);
        let test = self.fill(template, &letters).replace('@', &name);
        self.declare(&name, letters.u, Origin::Copy);
        format!("{test} and {name} == {name}")
    }

    fn leaf(&mut self, ty: &Ty) -> String {
        if *ty == Ty::Int && self.allowed.now && self.one_in(5) {
            return "now".into();
        }
        match self.path(|name| name.ty == *ty).filter(|_| !self.one_in(5)) {
            Some(path) if path.may_miss && !(self.reckless && self.one_in(4)) => {
                format!("({} ?? {})", path.name.text, self.literal(ty))
            }
            Some(path) => path.name.text,
            None => self.literal(ty),
        }
    }

    /// A path that suits, if a few tries find one. Recent names are the likeliest.
    pub(super) fn path(&mut self, suits: impl Fn(&Name) -> bool) -> Option<Path> {
        for _ in 0..8 {
            let recent = if self.one_in(2) { self.scope.len().saturating_sub(3) } else { 0 };
            let name = self.pick_any(&self.scope.clone()[recent..])?;
            let mut path = Path { name, may_miss: false };
            if path.name.has_neighbours && self.one_in(6) {
                path.name.text =
                    format!("{}({})", self.pick(&["previous", "next"]), path.name.text);
                path.may_miss = true;
            }
            let mut found = Vec::new();
            loop {
                found.extend(suits(&path.name).then(|| path.clone()));
                let Some(deeper) = self.step_into(path) else { break };
                path = deeper;
            }
            if !found.is_empty() {
                return self.pick_any(&found);
            }
        }
        None
    }

    fn step_into(&mut self, Path { name, may_miss }: Path) -> Option<Path> {
        let has_default = name.origin == Origin::DefaultMap;
        let mut origin = if has_default { Origin::Place } else { name.origin };
        let (step, ty, looks_up) = match name.ty {
            Ty::Point => (self.pick(&[".x", ".y"]).into(), Ty::Int, false),
            Ty::Unit => {
                let (field, ty) = self.pick(&[
                    (".hp", Ty::Int),
                    (".marks", Ty::Int.list()),
                    (".bag", Ty::Int.list()),
                ]);
                if origin == Origin::Input && field != ".bag" {
                    origin = Origin::Place;
                }
                (field.into(), ty, false)
            }
            Ty::List(item) if self.one_in(2) => ("[0]".into(), *item, true),
            Ty::List(item) => (format!("[{} % 2]", self.plain(&Ty::Int)), *item, true),
            Ty::Map(key, value) => (format!("[{}]", self.plain(&key)), *value, !has_default),
            _ => return None,
        };
        let name = Name { text: name.text + &step, ty, origin, has_neighbours: false };
        Some(Path { name, may_miss: may_miss || looks_up })
    }

    /// A name or a literal.
    fn plain(&mut self, ty: &Ty) -> String {
        let names: Vec<_> =
            self.scope.iter().filter(|it| it.ty == *ty).map(|it| it.text.clone()).collect();
        self.pick_any(&names).filter(|_| !self.one_in(3)).unwrap_or_else(|| self.literal(ty))
    }

    /// A call of a function that gives this type, or for None of an action.
    pub(super) fn call(&mut self, returns: Option<&Ty>) -> Option<String> {
        let fitting = self.callables.iter().filter(|it| it.returns.as_ref() == returns);
        let fitting: Vec<_> =
            fitting.filter(|it| self.allowed.now || !it.needs_timeline).cloned().collect();
        let callable = self.pick_any(&fitting)?;
        let arguments = callable.parameters.iter().map(|(ty, written)| match written {
            true => {
                self.path(|it| it.ty == *ty && it.origin == Origin::Place).map(|it| it.name.text)
            }
            false => Some(self.expr(ty)),
        });
        Some(format!("{}({})", callable.name, arguments.collect::<Option<Vec<_>>>()?.join(", ")))
    }

    /// Leaves the query's names in scope.
    pub(super) fn query(&mut self) -> String {
        let is_ordered = self.one_in(5);
        let mut text = self.source(is_ordered);
        let mut sources = 1;
        for _ in 0..self.between(0, 3) {
            text += &match self.between(0, 4) {
                0 | 1 if sources < 2 => {
                    sources += 1;
                    format!(", {}", self.source(is_ordered))
                }
                2 => format!(" {}", self.let_line()),
                3 if self.one_in(3) => format!(" where {}", self.binding_test()),
                _ => format!(" where {}", self.expr(&Ty::Bool)),
            };
        }
        if is_ordered {
            text += &self.one_of(&[
                " order by `Int`",
                " order by `Int` desc",
                " order by `Bool`, `[U]` desc",
            ]);
        }
        text
    }

    pub(super) fn let_line(&mut self) -> String {
        let (name, ty) = (self.fresh("v"), self.letters(&Ty::Int).u);
        let ty = if self.one_in(3) { ty.list() } else { ty };
        let text = format!("let {name} = {}", self.expr(&ty));
        self.declare(&name, ty, Origin::Copy);
        text
    }

    fn source(&mut self, is_ordered: bool) -> String {
        let (key, item) = (self.fresh("k"), self.fresh("x"));
        let is_collection = |name: &Name| matches!(name.ty, Ty::List(_) | Ty::Set(_) | Ty::Map(..));
        let path = self.path(is_collection).filter(|path| !path.may_miss || self.one_in(4));
        let Name { text, ty, origin, .. } = match (path, self.between(0, 7)) {
            (Some(path), 3..) => path.name,
            (_, 0) => {
                self.declare(&item, Ty::Color, Origin::Copy);
                return format!("{item} in Color");
            }
            (_, 1) => {
                let ty = self.any_type(0).list();
                Name { text: self.expr(&ty), ty, origin: Origin::Copy, has_neighbours: false }
            }
            _ => {
                let range = self.one_of(&["1..`small`", "`small`..<4", "0..(`Int` % 4)"]);
                self.declare(&item, Ty::Int, Origin::Copy);
                return format!("{item} in {range}");
            }
        };
        let origin = if origin == Origin::DefaultMap { Origin::Place } else { origin };
        let has_neighbours = matches!(ty, Ty::List(_)) && !is_ordered;
        let (key_type, ty, origin) = match ty {
            Ty::List(item) => (self.one_in(3).then_some(Ty::Int), *item, origin),
            Ty::Map(key, value) => (Some(*key), *value, origin),
            Ty::Set(member) => (None, *member, Origin::Copy),
            other => panic!("{other} is no collection"),
        };
        let names = if key_type.is_some() { format!("{key}, {item}") } else { item.clone() };
        key_type.into_iter().for_each(|ty| self.declare(&key, ty, Origin::Copy));
        self.scope.push(Name { text: item, ty, origin, has_neighbours });
        format!("{names} in {text}")
    }
}
