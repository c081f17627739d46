//! Rules that set one another off, and `after` blocks with names.

use super::Writer;

const DECLARATIONS: &[&str] = &[
    "enum Note { Ping, Sum(total: Int, parts: [Int]), Half(share: Number) }",
    "state log = 0",
    "state fuel = 0",
    "state piles = [3, 1, 4]",
    "state bag: Set<Int> = [1, 2, 5]",
    "state words: [Text] = []",
    "action note(n: Int) { log = (log * 31 + n) % 1000003 }",
    "action pass_on(event: Event) { if fuel > 0 { fuel -= 1; emit event } }",
];

/// In each, `@` is an Int that is in scope.
const EVENTS: &[&str] = &[
    "Hit(@ % 5)",
    "Hit(@ % 5)",
    "Rest",
    "Say(\"w{@ % 3}\", @ % 2 == 0)",
    "Ping",
    "Sum(@, piles)",
    "Half(@ / 2)",
    "if @ % 2 == 0 then Rest else Hit(1)",
];

/// Each with an Int that its names give.
const TRIGGERS: &[(&str, &str)] = &[
    ("Hit(d)", "d"),
    ("Hit(d)", "d"),
    ("Hit(0 | 2)", "7"),
    ("Rest", "8"),
    ("Rest | Hit(1..)", "9"),
    ("Say(word, true)", "len(word)"),
    ("Ping", "10"),
    ("Sum(total, parts)", "(total + sum(parts))"),
    ("Ping | Half(_)", "11"),
    ("Half(share)", "floor(share * 3)"),
];

const EFFECTS: &[&str] = &[
    "note(@)",
    "note(@ + len(bag))",
    "piles[@ % 3] = (piles[0] + 1) % 9",
    "bag += [@ % 7]",
    "bag -= [@ % 7]",
    "if len(words) < 9 { words += [\"{@}\"] }",
];

const KEYS: &[&str] =
    &["Red", "Green", "@ % 3", "\"k{@ % 2}\"", "[@ % 2, 1]", "Hit(@ % 2)", "(Blue, @ % 2)"];

const TIMED_EFFECTS: &[&str] = &[
    "after `period` named KEY { `steady` }",
    "after `period` named KEY { `steady` }",
    "after `small` named KEY { `steady`; emit Rest }",
    "after `amount` named KEY { cancel KEY }",
    "after `period` { `steady` }",
    "cancel KEY",
    "`counter` += ticks_left(KEY) ?? 0",
    "if (ticks_left(KEY) ?? -1) < `period` { `steady` }",
    "emit Hit(`rate`)",
    "emit Hit(now); emit Rest",
];

/// Where a rule stands.
#[derive(Clone, Copy)]
struct Spot {
    depth: usize,
    in_timeline: bool,
    /// A rule directly in a timeline, or outside it, can hear an `after` block.
    may_listen: bool,
}

impl Writer {
    pub(super) fn cascades(&mut self) {
        self.prelude();
        DECLARATIONS.iter().for_each(|line| self.line(line));
        let chooses = self.one_in(6);
        self.allowed.chance = !chooses;
        self.allowed.finish = self.one_in(4);
        if chooses {
            self.line("state choices = 0");
            self.line("rule decide on Hit(d) when choices < 3 choose k in 1..2 { choices += 1; note(k * d); pass_on(Rest) }");
            self.line("maximize log % 11");
        }
        if self.one_in(4) {
            self.line_of(&["invariant log % 97 != `small`", "invariant len(bag) < 7"]);
        }
        let spot = Spot { depth: 0, in_timeline: false, may_listen: true };
        self.listening_steps(spot, "log");
        self.line("result (log: log, fuel: fuel, piles: piles, bag: bag, words: words)");
    }

    fn listening_steps(&mut self, spot: Spot, int: &str) {
        let count = if spot.depth == 0 { self.between(4, 6) } else { self.between(1, 3) };
        let listens = spot.may_listen && (spot.depth == 0 || self.one_in(2));
        for _ in 0..count {
            match self.between(0, 9) {
                0..=3 if listens => self.handlers(spot, int),
                4 | 5 if spot.depth < 2 => self.listening_stage(spot, int),
                6 if spot.depth > 0 => {
                    let name = self.fresh("v");
                    self.line(format!("let {name} = log % 5"));
                    self.emitter(spot, &name);
                }
                _ => self.emitter(spot, int),
            }
        }
    }

    fn listening_stage(&mut self, spot: Spot, int: &str) {
        let name = self.fresh("x");
        let inner = Spot { depth: spot.depth + 1, may_listen: !spot.in_timeline, ..spot };
        match self.between(0, 3) {
            0 | 1 if !spot.in_timeline => self.block("timeline 1..4", |it| {
                it.listening_steps(Spot { in_timeline: true, ..inner }, "now");
            }),
            2 => {
                let turns = format!("rule go_{name} when turns % 3 < 2 {{ turns += 1 }}");
                self.block("each _ in 1..1", |it| {
                    it.line(format!("state {name} = 0"));
                    it.block("repeat", |it| {
                        it.line(
                            turns.replace("turns", &name)
                                + &format!(" else rule end_{name} {{ stop }}"),
                        );
                        it.listening_steps(inner, int);
                    });
                });
            }
            _ => {
                let source = self.pick(&["piles", "bag", "1..2"]);
                self.block(format!("each {name} in {source}"), |it| {
                    it.listening_steps(inner, &name)
                });
            }
        }
    }

    /// Perhaps a `when` and a query, with an Int that is then in scope.
    fn conditions(&mut self, int: &str) -> (String, String) {
        let (name, when) = (self.fresh("q"), self.one_of(&["", "", " when log % 3 != `small`"]));
        let query = self.pick(&[
            "",
            "",
            " each $ in piles where $ > 1",
            " each $ in bag",
            " each $ in 1..2, _ in piles where $ + log % 2 > 1",
            " each $ in piles order by $ desc",
            " pick $ in piles where $ % 2 == log % 2",
            " pick $ in bag, other in bag where $ + other == 7",
        ]);
        let int = if query.is_empty() { int.into() } else { format!("({int} + {name})") };
        (when + &query.replace('$', &name), int)
    }

    fn emitter(&mut self, spot: Spot, int: &str) {
        let (name, (conditions, int)) = (self.fresh("r"), self.conditions(int));
        self.block(format!("rule {name}{conditions}"), |it| {
            it.line_of(&["fuel = `small`"]);
            it.answer(spot, &int);
            let event = it.pick(EVENTS).replace('@', &int);
            it.line(format!("emit {event}"));
            if it.one_in(2) {
                it.line(format!("pass_on(Hit({int} % 3))"));
            }
            if spot.depth > 0 && it.one_in(6) {
                let jump =
                    if conditions.contains("each") { "stop" } else { it.pick(&["skip", "stop"]) };
                it.line(format!("if log % 4 == 0 {{ {jump} }}"));
            }
        });
    }

    fn handlers(&mut self, spot: Spot, outer: &str) {
        let mut keyword = "rule";
        while keyword == "rule" || self.one_in(3) {
            let (pattern, int) = self.pick(TRIGGERS);
            let (conditions, int) = self.conditions(&format!("({int} + {outer})"));
            let header = format!("{keyword} {} on {pattern}{conditions}", self.fresh("h"));
            self.block(header, |it| {
                it.line(format!("note({int})"));
                it.answer(spot, &int);
            });
            keyword = "else rule";
        }
    }

    fn answer(&mut self, spot: Spot, int: &str) {
        let (event, key, effect) = (self.pick(EVENTS), self.pick(KEYS), self.pick(EFFECTS));
        let emit = format!("if fuel > 0 {{ fuel -= 1; emit {event} }}");
        let line = match self.between(0, 11) {
            0..=2 => emit,
            3 => "pass_on(Hit(@ % 4))".into(),
            4 if self.allowed.chance => "note(random(1..3))".into(),
            5 if self.allowed.finish => "if log % 13 == 0 { finish }".into(),
            6 if spot.in_timeline => format!("after @ % 3 named {key} {{ {effect}; {emit} }}"),
            7 if spot.in_timeline => format!("after 1 {{ {emit}; if log % 9 == 0 {{ stop }} }}"),
            8 if spot.in_timeline => format!("note(ticks_left({key}) ?? 9); cancel {key}"),
            _ => effect.into(),
        };
        self.line(line.replace('@', int));
    }

    /// Timers and events in a timeline that is long enough to be skipped through.
    pub(super) fn timers(&mut self) {
        self.counters();
        self.line_of(&["rule hurt on Hit(d) { `counter` += d % `period` }"]);
        self.line_of(&[
            "rule rest on Rest { `steady` }",
            "rule rest on Rest when `condition` { after `period` named Blue { `steady` } }",
            "rule rest on Rest { after `period` named Blue { emit Rest } }",
        ]);
        let (header, keys) = (self.timeline_header(), [(); 2].map(|()| self.pick(KEYS)));
        self.block(header, |it| {
            for _ in 0..it.between(1, 4) {
                let timing = it.one_of(&["", " every `period`", " at `tick`", " when `condition`"]);
                let header = format!("rule {}{timing}", it.fresh("r"));
                it.block(header, |it| {
                    for _ in 0..it.between(1, 2) {
                        let key = it.pick(&keys).replace('@', it.pick(&["now", "a", "1", "1"]));
                        let effect = it.one_of(TIMED_EFFECTS);
                        it.line(effect.replace("KEY", &key));
                    }
                });
            }
        });
        self.result();
    }
}
