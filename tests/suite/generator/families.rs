//! Whole scripts: a mix of everything, a search, and the shapes that query plans look for.

use super::types::Ty;
use super::{Origin, Writer};

const EQUALITIES: &[&str] = &[
    "a + b == target",
    "a + b == target",
    "a + b == target + 1",
    "target == b + a",
    "b == target - a",
    "a - b == `small`",
    "b - a == target",
    "b == a + `small`",
    "a == b",
    "b == 2 * a",
    "2 * b + a == target",
    "a + b == goal",
    "b == a // 2",
    "b == target // a",
    "-b == a",
    "a + b + `small` == target - 1",
];

const FILTERS: &[&str] = &[
    "",
    "",
    " and a < b",
    " and a != b",
    " where a % 2 == 0",
    " where price(a) + price(b) <= coins",
    " where b > coins",
    " where 12 // (b - 3) < 9",
    " where a + 1 not in seen",
    " where chance_of(a) > 0",
];

const ORDERS: &[&str] = &[
    "",
    " order by price(a) + price(b)",
    " order by price(a) + price(b)",
    " order by b",
    " order by a desc",
    " order by price(b) desc, abs(a - b)",
    " order by (a + coins) % 3",
    " order by a * b",
    " order by max(b, a) % 3 desc",
    " order by price(a) - price(b)",
    " order by price(a) + price(b), min(a, 3)",
    " order by a / 2, \"{b}\"",
];

const SET_CHANGES: &[&str] = &[
    "seen += draw",
    "other += draw",
    "seen -= draw",
    "seen = set(draw) + other",
    "seen = seen + [x + 1 for x in draw]",
    "other = seen",
    "seen += other",
    "if len(seen) > 0 { remove first(seen) }",
    "if len(seen) > 2 { remove last(seen, 2) }",
    "put(seen, first(draw))",
    "goal += 1",
    "coins += `small`",
    "if len(seen) > 6 { seen = [] }",
];

impl Writer {
    pub(super) fn general(&mut self) {
        self.allowed.chance = true;
        self.prelude();
        self.declarations();
        if self.one_in(8) {
            self.line_of(&[
                "invariant `Bool` or `Bool`",
                "ensure `Bool`",
                "require `Bool` else \"no\"",
            ]);
        }
        self.allowed.finish = self.one_in(4);
        (0..2).for_each(|_| self.steps(2));
        self.result();
    }

    /// Collections inside collections, copied about and then written.
    pub(super) fn copies(&mut self) {
        (self.nested_lists, self.depth) = (true, 1);
        self.general();
    }

    pub(super) fn search(&mut self) {
        self.prelude();
        self.declarations();
        self.line("state score = 0");
        self.declare("score", Ty::Int, Origin::Place);
        let is_timeline = self.one_in(3);
        self.block(if is_timeline { "timeline 1..3" } else { "each turn in [1, 2, 1]" }, |it| {
            (it.allowed.now, it.allowed.stop) = (is_timeline, true);
            it.scoped(|it| {
                let query = it.query();
                it.block(format!("rule decide choose {query}"), |it| {
                    it.line_of(&["score += `Int`", "score = (score * 3 + `Int`) % 7"]);
                    it.effects(1);
                });
            });
            it.rules();
        });
        if self.one_in(3) {
            self.line_of(&["require score % 3 != `small` else \"unlucky\""]);
        }
        self.line_of(&["maximize score", "minimize score", "maximize [score % 3, `Int`]"]);
        self.result();
    }

    pub(super) fn join(&mut self) {
        let size = self.pick(&[4, 12, 12, 30, 90]);
        let offset = self.pick(&[0, 0, 0, -size / 2, 1 << 40]);
        let card = |it: &mut Self| match it.one_in(size) {
            true if it.reckless => {
                it.pick(&[i64::MAX, i64::MIN, i64::MAX - 3, i64::MIN + 1, 1 << 62])
            }
            _ => offset + it.between(0, size),
        };
        let cards = self.several(size, size + 4, |it| card(it).to_string());
        self.input("cards", Ty::Int.list(), format!("[{}]", cards.join(",")));
        let target = card(self).saturating_add(card(self));
        self.input("target", Ty::Int, target.to_string());
        self.line_of(&[
            "let dealt = set(first(cards, `small`))",
            "let dealt = set(cards[..<len(cards) // 3])",
        ]);
        self.line("fn price(card: Int) = if card in dealt then 0 else 1");
        self.line("fn chance_of(card: Int) = (card + coins) % 4");
        self.line("action put(into: Set<Int>, card: Int) { into += [card] }");
        let states = [
            "seen = dealt",
            "other = dealt",
            "coins = `small` * 4",
            "goal = target",
            "log: [Int] = []",
        ];
        states.iter().for_each(|state| self.line_of(&[&format!("state {state}")]));

        let stage = self
            .one_of(&["each draw in chunks(cards, 2)", "each draw in chunks(cards, 1 + `small`)"]);
        let is_nested = self.one_in(6);
        let write_stage = |it: &mut Self| {
            it.block(stage, |it| {
                it.line("rule reveal { seen += draw }");
                for _ in 0..it.between(0, 2) {
                    let header = format!(
                        "rule {} when sum(x % 5 for x in draw) % 4 == {}",
                        it.fresh("r"),
                        it.between(0, 3)
                    );
                    it.block(header, |it| it.line_of(SET_CHANGES));
                }
                (0..it.between(1, 2)).for_each(|_| it.join_rule());
            });
        };
        if is_nested {
            self.block("each _ in 1..2", write_stage)
        } else {
            write_stage(self)
        }
        self.line("result (seen: seen, other: other, coins: coins, log: log)");
    }

    fn join_rule(&mut self) {
        let sources = self.pick(&[
            "a in seen, b in seen",
            "a in seen, b in seen",
            "a in seen, b in seen",
            "a in seen, b in other",
            "b in seen, a in other",
            "a in draw, b in seen",
            "a in seen where a > coins, b in seen",
            "a in seen, b in cards",
            "a in dealt, b in 0..20",
        ]);
        let (name, mode) = (self.fresh("play"), self.pick(&["pick", "pick", "pick", "each"]));
        let [equality, filter, order] = [EQUALITIES, FILTERS, ORDERS].map(|it| self.one_of(it));
        let (cost, pay) = match self.one_in(2) {
            true => (" let cost = price(a) + price(b) where cost <= coins", "coins -= cost"),
            false => ("", "coins -= price(b)"),
        };
        let query = format!("{sources} where {equality}{filter}{cost}{order}");
        self.block(format!("rule {name} {mode} {query}"), |it| {
            it.line("log += [a, b]");
            it.line(pay);
            it.line_of(&[
                "seen -= [a, b]",
                "seen -= [a, b]",
                "seen -= [b]",
                "other -= [a, b]",
                "seen += [b // 2]",
            ]);
        });
        match self.between(0, 5) {
            0 => self.line(format!("else rule no_{name} when coins < 0 {{ stop }}")),
            1 => self.line(format!("else rule no_{name} {{ log += [-1] }}")),
            2 => self.line(format!("rule count_{name} {{ log += [b for {query}] }}")),
            _ => {}
        }
    }
}
