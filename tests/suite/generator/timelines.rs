//! Timelines long and regular enough to be skipped through, with things that go off in mid-stretch.

use super::types::Ty;
use super::{Origin, Writer};

/// Every counter is an Int that the rules may write.
const COUNTERS: &[&str] = &[
    "a",
    "a",
    "a",
    "b",
    "b",
    "c",
    "c",
    "hp",
    "hp",
    "spot.x",
    "hero.hp",
    "piles[0]",
    "piles[1]",
    "bank[Red]",
];

const CONDITIONS: &[&str] = &[
    "`counter` `compare` `amount`",
    "`counter` >= `amount`",
    "`counter` == `period`",
    "`counter` `compare` `counter`",
    "`counter` + `counter` > 2 * now",
    "`counter` % `period` == `small`",
    "`counter` // `period` `compare` `period`",
    "now `compare` `tick`",
    "now in `tick`..`tick`",
    "now % `period` < `period`",
    "now - `counter` >= `period`",
    "now >= due",
    "abs(`counter` - `amount`) < `period`",
    "min(`counter`, `counter`) > `amount`",
    "heat `compare` `amount`",
    "armed",
    "[3, 1, 4, 1][now % 4] > `small`",
    "(match `counter`, now % 3 { ..0, 0 => 1; 1, _ => 4; 2..4, 1 => 2; _, _ => 3 }) > `small`",
    "not armed and `counter` > `amount`",
    "phase == Green",
    "tier(`counter`) == `small`",
    "`counter` in marks",
    "any(pile > `amount` for pile in piles)",
    "now * now > `amount`",
];

const STEADY_EFFECTS: &[&str] = &[
    "`counter` += `rate`",
    "`counter` += `rate`",
    "`counter` += 1",
    "`counter` -= `rate`",
    "`counter` = `small`",
    "`counter` = now",
    "`counter` = `counter` + `rate`",
    "`counter` += tier(`counter`)",
    "`counter` = min(`counter` + `rate`, `amount`)",
    "a = (a + `rate`) % `period`",
    "c = max(0, c - `rate`)",
    "b = clamp(b + `rate`, 0..`period`)",
    "b = 3 * now - `counter`",
    "heat += `rate` / 4",
    "heat -= 0.1",
    "bank[phase] += `rate`",
    "each pile in piles { pile += `rate` }",
    "gain(`counter`, `rate`)",
];

const OTHER_EFFECTS: &[&str] = &[
    "`counter` += `counter`",
    "`counter` += now",
    "`counter` -= `amount`",
    "`counter` *= 2",
    "`counter` //= 2",
    "`counter` = -`counter`",
    "`counter` += `amount` // (`counter` - `period`)",
    "`counter` += floor(heat)",
    "`counter` = `counter` // `period`",
    "`counter` += random(1..2)",
    "piles[now % 3] += 1",
    "piles[a // `period` % 3] += 1",
    "heat /= 2",
    "heat = sqrt(abs(heat))",
    "armed = not armed",
    "armed = `condition`",
    "phase = if phase == Red then Green else if phase == Green then Blue else Red",
    "due = now + `period`",
    "due += `period`",
    "spot = Point(spot.y, spot.x + 1)",
    "if len(log) < 30 { log += [now] }",
    "if len(marks) < 30 { marks += [`counter` + `period`] }",
    "label = \"{`counter`}\"",
    "if `condition` { `steady` } else { `steady` }",
    "after `period` { `steady` }",
    "after `small` { `steady` }",
    "after `tick` { `steady` }",
    "each was in [`counter`] { after `period` { `counter` += was % 5 } }",
    "if `condition` { skip }",
    "if `condition` { c = now; stop }",
    "if `condition` { after `period` { stop } }",
];

impl Writer {
    pub(super) fn timeline_hole(&mut self, hole: &str) -> String {
        let horizon = self.horizon;
        match hole {
            "counter" => self.pick(COUNTERS).into(),
            "condition" => self.one_of(CONDITIONS),
            "steady" => self.one_of(STEADY_EFFECTS),
            "tick" => self.between(0, horizon).to_string(),
            "amount" => {
                let most = self.pick(&[20, horizon / 3, horizon * 3]);
                self.between(0, most).to_string()
            }
            "period" => {
                let most = self.pick(&[3, 10, 60, horizon / 4 + 1]);
                self.between(1, most).to_string()
            }
            // Such a rate overflows somewhere inside the timeline.
            "rate" if self.reckless && self.one_in(4) => {
                (i64::MAX / self.between(2, horizon * 2)).to_string()
            }
            "rate" => self.between(1, 9).to_string(),
            _ => panic!("no template has a hole called {hole}"),
        }
    }

    pub(super) fn counters(&mut self) {
        self.horizon = self.pick(&[60, 500, 4_000, 10_000, 10_000, 10_000, 25_000, 100_000]);
        self.prelude();
        self.line_of(&[
            "table tier(n: Int) { ..0 => 0; 1..`period` => 1; ..`amount` => 2; _ => 3 }",
        ]);
        self.line("let notes = 0");
        self.line("action gain(total: Int, by: Int) { total += by }");
        let bounded =
            if self.reckless { "state b: -`amount`..`amount` = 0" } else { "state b = 1" };
        for templates in [
            &["state a = 0", "state a = `amount`"][..],
            &["state b = 0", "state b = 0 clamp 0..", bounded],
            &["state c = `small`", "state c = 0 clamp -`amount`..`amount`"],
            &["state hp = `amount` clamp ..`amount`", "state hp = `amount` clamp 0..`amount`"],
            &["state spot = Point(0)"],
            &["state hero = Unit(`amount`, [])"],
            &["state piles = [0, `amount`, 5]"],
            &["state bank: Map<Color, Int> = [] default `small`"],
            &["state heat = 0.5", "state heat = 0.0 clamp -1..`amount`"],
            &["state armed = false"],
            &["state phase = Red"],
            &["state due = `tick`"],
            &["state marks: Set<Int> = [`amount`, `amount`]"],
            &["state log: [Int] = []"],
            &["state label = \"\""],
        ] {
            self.line_of(templates);
            let declared =
                self.lines[self.lines.len() - 1].split([' ', ':']).nth(1).map(String::from);
            self.declare(&declared.expect("a name after `state`"), Ty::Int, Origin::Copy);
        }
        if self.one_in(5) {
            self.line_of(&[
                "invariant `counter` != `amount`",
                "invariant `counter` <= `counter` + `amount`",
            ]);
        }
    }

    pub(super) fn timeline_header(&mut self) -> String {
        let horizon = self.horizon;
        match self.between(0, 11) {
            0 => format!("timeline -{}..<{horizon}", horizon / 3),
            1 if self.reckless => format!("timeline {}..{}", i64::MAX - horizon, i64::MAX),
            2 if self.reckless => format!("timeline {}..", i64::MAX - horizon),
            _ => format!("timeline {}..{horizon}", self.between(0, 1)),
        }
    }

    fn timed_rules(&mut self, mut keyword: &'static str) {
        loop {
            let timing = self.one_of(&[
                "",
                "",
                "",
                " every `period`",
                " every `period`",
                " at `tick`",
                " at due",
            ]);
            let when = self.one_of(&["", " when `condition`"]);
            let header = format!("{keyword} {}{timing}{when}", self.fresh("r"));
            let is_rare = !timing.is_empty() || !when.is_empty();
            self.block(header, |it| {
                for _ in 0..it.between(1, 3) {
                    let is_steady = !it.one_in(if is_rare { 3 } else { 15 });
                    it.line_of(if is_steady { STEADY_EFFECTS } else { OTHER_EFFECTS });
                }
            });
            keyword = "else rule";
            if !is_rare || !self.one_in(4) {
                break;
            }
        }
    }

    /// Something that fills up and then starts again, as a cast or a cooldown does.
    fn cycle(&mut self) {
        let (name, counter) = (self.fresh("r"), self.pick(COUNTERS));
        self.line_of(&[
            &format!("rule fill_{name} {{ {counter} += 1 }}"),
            &format!("rule fill_{name} {{ {counter} += `rate` }}"),
        ]);
        let test = self.one_of(&["== `period`", ">= `period`"]);
        self.block(format!("rule empty_{name} when {counter} {test}"), |it| {
            it.line_of(&[&format!("{counter} = 0"), &format!("{counter} -= `period`")]);
            it.line_of(STEADY_EFFECTS);
        });
    }

    pub(super) fn long_timeline(&mut self) {
        self.counters();
        let header = self.timeline_header();
        self.block(header, |it| {
            for _ in 0..it.between(1, 4) {
                match it.between(0, 19) {
                    0..=4 => it.cycle(),
                    5 => it.block("each _ in 1..2", |it| it.timed_rules("rule")),
                    6 if it.reckless => {
                        it.line_of(&["require `counter` != `amount` else \"at {now}\""])
                    }
                    _ => it.timed_rules("rule"),
                }
            }
        });
        self.result();
    }

    pub(super) fn events(&mut self) {
        self.counters();
        self.line("record Blow { time: Int, size: Int, state next = time }");
        self.line("input blows: [Blow]");
        let mut times: Vec<i64> =
            (0..self.between(0, 12)).map(|_| self.between(-2, self.horizon + 2)).collect();
        times.extend(self.pick_any(&times));
        if self.one_in(2) {
            times.sort_unstable();
        }
        let blows: Vec<_> = times.iter().map(|time| format!("[{time},{}]", self.int())).collect();
        self.inputs.push(format!("\"blows\":[{}]", blows.join(",")));
        self.line("state queue = blows");
        self.line("state alarms = set(blow.time for blow in blows)");
        ["blows", "queue", "alarms"]
            .iter()
            .for_each(|name| self.declare(name, Ty::Int, Origin::Copy));
        let header = self.timeline_header();
        self.block(header, |it| {
            for _ in 0..it.between(1, 2) {
                it.event_rule();
                let keyword = it.pick(&["else rule", "rule"]);
                it.timed_rules(keyword);
            }
            if it.one_in(2) {
                it.cycle();
            }
        });
        self.result();
    }

    fn event_rule(&mut self) {
        let query = self.one_of(&[
            "blow in blows at blow.time",
            "blow in blows at blow.time",
            "blow in blows at blow.next",
            "blow in queue at blow.time",
            "blow in queue where blow.next == now",
            "blow in blows at blow.time + blow.size",
            "blow in blows at blow.time + c",
            "blow in blows where blow.size != 0 at blow.time // blow.size",
            "blow in blows at blow.time // (blow.size + 2)",
            "blow in blows at blow.time where `condition`",
            "blow in blows where `condition` at blow.time",
            "blow in blows at blow.time order by blow.size desc",
            "blow in blows, k in 0..2 at blow.time + k * `period`",
            "alarm in alarms at alarm let blow = Blow(alarm, 1)",
            "i, blow in blows where now == blow.time and i > 0",
        ]);
        let mut effects = vec![
            "hp -= blow.size",
            "a = 0",
            "`steady`",
            "alarms += [now + `period`]",
            "alarms -= [blow.time + 1, max(alarms) ?? 0]",
            "if len(queue) < 30 { queue += [Blow(now + `small` * `period`, 1)] }",
            "queue -= [blow]",
            "after blow.size % 50 { `steady` }",
        ];
        if query.contains("in blows") {
            effects.extend([
                "blow.next += `period`",
                "blow.next += `period`",
                "blows[0].next = now + `small`",
            ]);
        }
        let header =
            format!("rule {} {} {query}", self.fresh("hit"), self.pick(&["each", "each", "pick"]));
        self.block(header, |it| {
            it.line("if len(log) < 60 { log += [now, blow.size] }");
            (0..it.between(0, 2)).for_each(|_| it.line_of(&effects));
        });
    }
}
