//! Declarations, stages, rules and effects of every kind.

use super::exprs::Path;
use super::types::{PRELUDE, Ty};
use super::{Allowed, Callable, Origin, Writer};

impl Writer {
    pub(super) fn prelude(&mut self) {
        PRELUDE.iter().for_each(|line| self.line(line));
    }

    pub(super) fn declarations(&mut self) {
        self.line("state notes: [Text] = []");
        for _ in 0..self.between(0, 2) {
            let (name, ty) = (self.fresh("i"), self.any_type(2));
            let json = self.json(&ty);
            self.input(&name, ty, json);
        }
        (0..self.between(2, 5)).for_each(|_| self.state());
        (0..self.between(0, 2)).for_each(|_| self.function());
        (0..self.between(0, 2)).for_each(|_| self.action());
    }

    fn state(&mut self) {
        let (name, ty) = (self.fresh("s"), self.any_type(2));
        let mut text = format!("state {name}: {ty} = {}", self.expr(&ty));
        let mut origin = Origin::Place;
        match &ty {
            Ty::Int | Ty::Number if self.one_in(3) => {
                text += &self.one_of(&[" clamp 0..9", " clamp ..`small`", " clamp -`small`.."]);
            }
            Ty::Int if self.one_in(6) => text = format!("state {name}: -50..50 = 1"),
            Ty::List(item) if self.one_in(8) => {
                text = format!("state {name}: [{item}; 1..9] = {}", self.literal(&ty));
            }
            Ty::Map(_, value) if !self.one_in(3) => {
                text += &format!(" default {}", self.literal(value));
                origin = Origin::DefaultMap;
            }
            _ => {}
        }
        self.line(text);
        self.declare(&name, ty, origin);
    }

    /// Declares parameters, and gives their list with each one's name.
    fn parameters(&mut self, parameters: &[(Ty, bool)]) -> (String, Vec<String>) {
        let names: Vec<_> = parameters.iter().map(|_| self.fresh("p")).collect();
        let list = names.iter().zip(parameters).map(|(name, (ty, written))| {
            self.declare(name, ty.clone(), if *written { Origin::Place } else { Origin::Copy });
            format!("{name}: {ty}")
        });
        (list.collect::<Vec<_>>().join(", "), names)
    }

    fn function(&mut self) {
        let (name, letters) = (self.fresh("f"), self.letters(&Ty::Int));
        let returns = if self.one_in(2) { Ty::Int } else { letters.k };
        let is_table = self.one_in(3);
        let second = if is_table { Ty::Event } else { letters.u };
        let parameters = vec![(Ty::Int, false), (second, false)];
        self.scoped(|it| {
            let (list, _) = it.parameters(&parameters);
            let keyword = if is_table { "table" } else { "fn" };
            let arrow = if is_table { String::new() } else { format!(" -> {returns}") };
            it.block(format!("{keyword} {name}({list}){arrow}"), |it| {
                if is_table {
                    for row in [
                        "0 | 1, Rest",
                        "..3, Hit(2..)",
                        "_, Say(_, true)",
                        "_, Hit(d) if d > 1",
                        "_, _",
                    ] {
                        let value = it.expr(&returns);
                        it.line(format!("{row} => {value}"));
                    }
                } else {
                    let lines = [it.let_line(), it.expr(&returns)];
                    lines.iter().for_each(|line| it.line(line));
                }
            });
        });
        self.callables.push(Callable {
            name,
            parameters,
            returns: Some(returns),
            needs_timeline: false,
        });
    }

    fn action(&mut self) {
        let (name, needs_timeline) = (self.fresh("act"), self.one_in(4));
        let mut parameters = Vec::new();
        for _ in 0..self.between(1, 3) {
            let place = self.path(|name| name.origin == Origin::Place);
            parameters
                .push(place.map_or((Ty::Int, false), |place| (place.name.ty, !self.one_in(3))));
        }
        self.scoped(|it| {
            it.allowed =
                Allowed { now: needs_timeline, chance: it.allowed.chance, ..Allowed::default() };
            let (list, _) = it.parameters(&parameters);
            let own = it.scope[it.scope.len() - parameters.len()..].to_vec();
            it.block(format!("action {name}({list})"), |it| {
                it.effects(1);
                for name in own.into_iter().filter(|name| name.origin == Origin::Place) {
                    it.write(Path { name, may_miss: false });
                }
            });
        });
        self.callables.push(Callable { name, parameters, returns: None, needs_timeline });
    }

    pub(super) fn steps(&mut self, nesting: usize) {
        for _ in 0..self.between(1, 3) {
            match self.between(0, if nesting == 0 { 6 } else { 11 }) {
                0 if self.indent > 0 => self.state(),
                1 if self.indent > 0 => {
                    let line = self.let_line();
                    self.line(line);
                }
                0..=6 => self.rules(),
                7 | 8 => self.scoped(|it| {
                    let query = it.query();
                    it.stage(&format!("each {query}"), nesting);
                }),
                9 => self.repeat(nesting),
                _ if self.allowed.now => self.rules(),
                _ => self.scoped(|it| {
                    let header = it.one_of(&[
                        "timeline 1..6",
                        "timeline -`small`..<5",
                        "timeline 0..(`Int` % 9)",
                    ]);
                    it.allowed.now = true;
                    it.stage(&header, nesting);
                }),
            }
        }
    }

    fn stage(&mut self, header: &str, nesting: usize) {
        self.block(header, |it| {
            (it.allowed.skip, it.allowed.stop) = (true, true);
            it.steps(nesting - 1);
        });
    }

    fn repeat(&mut self, nesting: usize) {
        if self.indent == 0 && self.allowed.finish {
            return self.rules();
        }
        let passes = self.fresh("passes");
        self.line(format!("state {passes} = 0"));
        self.block("repeat", |it| {
            (it.allowed.skip, it.allowed.stop) = (true, true);
            it.line(format!("rule count_{passes} when {passes} < 3 {{ {passes} += 1 }} else rule end_{passes} {{ stop }}"));
            it.steps(nesting - 1);
        });
    }

    pub(super) fn rules(&mut self) {
        self.rule("rule");
        while self.one_in(4) {
            self.rule("else rule");
        }
    }

    fn rule(&mut self, keyword: &str) {
        self.scoped(|it| {
            let mut header = format!("{keyword} {}", it.fresh("r"));
            if it.allowed.now && it.one_in(2) {
                header += &it.one_of(&[" at `small`", " at `Int`", " every `divisor`"]);
            }
            match it.between(0, 7) {
                0 | 1 => header += &it.one_of(&[" when `Bool`"]),
                2 => header += &format!(" when {}", it.binding_test()),
                _ => {}
            }
            match it.between(0, 3) {
                0 | 1 => {
                    header += &format!(" each {}", it.query());
                    it.allowed.skip = false;
                }
                2 => header += &format!(" pick {}", it.query()),
                _ => {}
            }
            it.block(header, |it| it.effects(2));
        });
    }

    pub(super) fn effects(&mut self, nesting: usize) {
        (0..self.between(1, 3)).for_each(|_| self.effect(nesting));
        // What the latest names hold now shows whether a write reached what should be a copy.
        if self.one_in(2) {
            let latest = self.scope.iter().rev().take(3).map(|name| format!("{{{}}}", name.text));
            self.line(format!(
                "if len(notes) < 30 {{ notes += [\"{}\"] }}",
                latest.collect::<String>()
            ));
        }
    }

    fn effect(&mut self, nesting: usize) {
        match self.between(0, if nesting == 0 { 12 } else { 19 }) {
            0 => {
                let line = self.let_line();
                self.line(line);
            }
            1 if self.allowed.chance => {
                let (name, draw) = (
                    self.fresh("d"),
                    self.pick(&[
                        "random(1..6)",
                        "random([4, 0, 9])",
                        "first(shuffle(1..4))",
                        "if chance(0.3) then 5 else 0",
                    ]),
                );
                self.line(format!("let {name} = {draw}"));
                self.declare(&name, Ty::Int, Origin::Copy);
            }
            2..=4 if let Some(call) = self.call(None) => self.line(call),
            5 => self.jump(),
            13 => self.scoped(|it| {
                let header = format!("if {}", it.binding_test());
                it.block(header, |it| it.effects(nesting - 1));
            }),
            16 if self.one_in(2) => {
                let item = self.letters(&Ty::Int).u;
                let header = format!("match {}", self.expr(&item.clone().list()));
                self.block(header, |it| {
                    let name = it.fresh("m");
                    it.scoped(|it| {
                        it.declare(&name, item, Origin::Copy);
                        it.block(format!("[{name}, ..] if {name} == {name} =>"), |it| {
                            it.effects(nesting - 1)
                        });
                    });
                    it.block("_ =>", |it| it.effect(0));
                });
            }
            14 => {
                let header = self.one_of(&["if `Bool`"]);
                self.block(header, |it| it.effects(nesting - 1));
                if self.one_in(2) {
                    self.block("else", |it| it.effects(nesting - 1));
                }
            }
            15 => self.scoped(|it| {
                (it.allowed.skip, it.allowed.stop) = (false, false);
                let query = it.query();
                it.block(format!("each {query}"), |it| it.effects(nesting - 1));
            }),
            16 => {
                let header = self.one_of(&["match `Int`"]);
                self.block(header, |it| {
                    ["0 | 2 =>", "..3 =>", "_ =>"]
                        .iter()
                        .for_each(|row| it.block(row, |it| it.effect(0)));
                });
            }
            17..=19 if self.allowed.now => {
                let header = self.one_of(&["after `small`", "after `Int` % 3"]);
                self.block(header, |it| {
                    it.allowed.skip = false;
                    it.effects(nesting - 1);
                });
            }
            _ => {
                let is_place = |origin| matches!(origin, Origin::Place | Origin::DefaultMap);
                if let Some(path) = self.path(|name| is_place(name.origin)) {
                    self.write(path);
                }
            }
        }
    }

    fn jump(&mut self) {
        let Allowed { skip, stop, finish, .. } = self.allowed;
        let jumps =
            [("skip", skip), ("stop", stop), ("finish", finish), ("reject \"no\"", self.reckless)];
        let (jump, is_allowed) = self.pick(&jumps);
        if is_allowed {
            self.line_of(&[&format!("if `Bool` {{ {jump} }}")]);
        }
    }

    fn write(&mut self, Path { name, may_miss }: Path) {
        let mut letters = self.letters(&name.ty);
        let mut ty = &name.ty;
        if self.one_in(4) {
            ty = &Ty::Bool;
        } else if let Ty::List(inner) | Ty::Set(inner) | Ty::Map(_, inner) = ty {
            letters.t = (**inner).clone();
        }
        let templates: &[&str] = match ty {
            Ty::Int => &[
                "@ += `Int`",
                "@ += `Int`",
                "@ -= `Int`",
                "@ *= `Int`",
                "@ //= `divisor`",
                "@ %= `divisor`",
            ],
            Ty::Number => {
                &["@ += `Number`", "@ -= `Int`", "@ *= `Number`", "@ /= `divisor`", "@ = `Int`"]
            }
            Ty::Text => &["@ += `Text`"],
            Ty::List(_) => &[
                "@ += [`T`]",
                "@ += [`T`]",
                "@ += `[T]`",
                "@ -= `[T]`",
                "@ -= first(@, 1)",
                "@ = @ + [`T`]",
                "if len(@) > 1 { remove @[`Int` % 2] }",
                "if len(@) > 1 { remove first(@) }",
                "if len(@) > 3 { remove last(@, `small`) }",
            ],
            Ty::Set(_) => &[
                "@ += [`T`]",
                "@ += `{T}`",
                "@ -= [`T`, `T`]",
                "@ -= `{T}`",
                "if len(@) > 0 { remove last(@) }",
            ],
            Ty::Map(key, _) => {
                letters.k = (**key).clone();
                &[
                    "@[`K`] = `T`",
                    "@[`K`] = `T`",
                    "@ -= [`K`]",
                    "if len(@) > 0 { remove @[first(keys(@))] }",
                ]
            }
            Ty::Optional(inner) if **inner == Ty::Point => {
                &["@?.x += `Int`", "@ = none", "@ = `Point`"]
            }
            _ => &["@ = `T`"],
        };
        let template = self.pick(templates);
        let effect = self.fill(template, &letters).replace('@', &name.text);
        if may_miss && !(self.reckless && self.one_in(3)) {
            self.line(format!("if {} is some(_) {{ {effect} }}", name.text));
        } else {
            self.line(effect);
        }
    }
}
