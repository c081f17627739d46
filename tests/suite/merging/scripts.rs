//! Random scripts in which many lines come to the same place with different totals and logs.

use houserules::internals::number::Generator;

const STATES: &str = r#"
state at = 0
state total = START
state other = 0
state share = 0.0
state capped = 0 clamp ..7
state bounded: ..14 = 0
state count = 0
state log: [Int] = []
state notes: [Text] = []
state story = ""
state uses: Map<Int, Int> = [] default 0
state grid = [[0, 0], [0, 0]]
state purse = (gold: 0, gems: 0)
state hand = set([1, 2, 5, 6])
"#;

const STARTS: &[&str] =
    &["0", "0", "0", "0", "-3", "4e18", "9223372036854775790", "-9223372036854775795"];

/// Each may read `x`, which has just been chosen or drawn, and `i`, the number of the round.
const EFFECTS: &[&str] = &[
    "at = (at + x) % 3",
    "at = x % 2",
    "total += x",
    "total += x * at",
    "total += (x * i + at) % 4",
    "total -= 2 * x",
    "total = x + total + 1",
    "if at == 1 { total += 3 }",
    "if x == 2 { total += other }",
    "if x == 3 { total = 0 }",
    "if x == 1 and at == 0 { total *= 2 }",
    "total = total * 2 + x",
    "total = x - total",
    "total += x * 1e18",
    "total += (x - 2) * 4e18",
    "if total > 6 { at = 0 }",
    "if total > 6 { log += [total] }",
    "each _ in 1..x { total += other }",
    "other += x % 2",
    "other -= total",
    "other += (3 - x) * 13e17",
    "other = max(other, total)",
    "share += x / 3",
    "share -= 0.1 * x",
    "share += sqrt(x + i)",
    "share += 1 / (1000003 * (x + 3 * i) + 1)",
    "share = share / 2 + x",
    "share += total",
    "capped += x",
    "bounded += x",
    "count += 1",
    "if x > 1 { count += 1 }",
    "if count > 3 { reject \"too many: {count}\" }",
    "if x == 3 and at == 2 { reject \"no\" }",
    "other += 6 // (count - 3)",
    "log += [x]",
    "if x != 2 { log += [total, len(log) + 1] }",
    "if len(log) > 2 { total += 1 }",
    "total += log[1] ?? 0",
    "if x == 2 and len(log) > 0 { log[0] += i }",
    "if x > 1 { notes += [\"{x} at {total}\"] }",
    "story += \"{x}\"",
    "uses[x] += 1",
    "uses[at] += x * 2e18",
    "total += uses[1]",
    "grid[at % 2][x % 2] += 1",
    "total += grid[1][0]",
    "purse.gold += x; purse.gems -= 1",
    "hand += [x + at]",
    "hand -= [x]",
    "if x == 3 and i == 3 { finish }",
];

const RULES: &[&str] = &[
    "rule pair pick a in hand, b in hand where a + b == 7 { hand -= [a]; total += b }",
    "rule bonus each e in extras where e.place == at { total += e.worth }",
    "rule tax when at == 2 { total -= 1 }",
];

/// Each may read every state.
const VALUES: &[&str] = &[
    "total",
    "total",
    "total",
    "-total",
    "total + 2 * other",
    "total - at",
    "total * at",
    "total // 4",
    "total / 8",
    "total % 3",
    "total + share",
    "share",
    "round(share)",
    "capped",
    "bounded - count",
    "(a: total, b: -count)",
    "(a: at == 1, b: share, c: total)",
    "[total, other]",
    "if at == 0 then total else 0",
    "max(total, 5)",
    "len(log)",
    "len(notes) - total",
    "sum(log)",
    "last(log) ?? 0",
    "purse",
    "purse.gold + purse.gems",
    "uses[2]",
    "grid",
    "len(hand)",
    "\"{total} by {log}\"",
    "(total: total, notes: notes, story: story, uses: uses)",
];

const CHOICES: &[&str] = &[
    "x in 1..3",
    "x in 1..3",
    "x in [3, 1, 2] where x != at",
    "x in 1..3 order by (x + at) % 3",
    "x in hand where x <= 3",
];

pub struct Scripts(Generator);

impl Scripts {
    pub fn new(seed: u64) -> Self {
        Self(Generator::new(seed))
    }

    fn one(&mut self, of: &[&'static str]) -> &'static str {
        of[self.0.up_to(of.len() as u64 - 1) as usize]
    }

    fn effects(&mut self) -> String {
        // The first few are plain moves and additions, which make states meet.
        let mut effects = vec![self.one(&EFFECTS[..7])];
        effects.extend((0..=self.0.up_to(3)).map(|_| self.one(EFFECTS)));
        effects.join("\n    ")
    }

    fn around(&mut self, rules: &str) -> String {
        let states = STATES.replace("START", self.one(STARTS));
        let extras = "let extras = [(place: n % 3, worth: n) for n in 1..5]";
        let stage = self.one(&[
            "each i in 1..4 {",
            "each i in set([4, 3, 2, 1]) {",
            "timeline 1..4 {\n  let i = now",
        ]);
        let extra = if self.0.up_to(2) == 0 { self.one(RULES) } else { "" };
        format!("{extras}{states}{stage}\n  {rules}\n  {extra}\n}}\n")
    }

    pub fn with_choices(&mut self) -> String {
        let rule =
            format!("rule move choose {} {{\n    {}\n  }}", self.one(CHOICES), self.effects());
        let (steps, direction) = (self.around(&rule), self.one(&["maximize", "minimize"]));
        let (goal, result) = (self.one(VALUES), self.one(VALUES));
        let result = self
            .one(&["(shown: RESULT, log: log, story: story)", "RESULT"])
            .replace("RESULT", result);
        let late = self.one(&[
            "",
            "rule last choose x in 0..1 { total += x * (at - 1) }\n",
            "let luck = random(0..3)\nrule last choose x in 0..1 { total += x * (luck - at) }\n",
        ]);
        format!("let first_luck = random(1..6)\n{steps}{late}{direction} {goal}\nresult {result}\n")
    }

    /// Each draw has few effects, and leaves the rest of the state alone.
    pub fn with_draws_apart(&mut self) -> String {
        let mut rule =
            |name| format!("rule {name} {{ let x = random(1..3); {} }}", self.one(EFFECTS));
        let rules = [rule("first"), rule("second")].join("\n  ");
        let steps = self.around(&rules).replace("1..4 {", "1..3 {").replace("[4, 3,", "[3,");
        format!("{steps}result ({}, {})\n", self.one(VALUES), self.one(VALUES))
    }

    pub fn with_draws(&mut self) -> String {
        let rule = format!("let x = random(1..3)\n  rule move {{\n    {}\n  }}", self.effects());
        format!("{}result {}\n", self.around(&rule), self.one(VALUES))
    }
}
