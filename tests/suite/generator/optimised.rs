//! Whole scripts in the shapes that the optimiser changes most: joins on any key, tables, bounded
//! indexes, fractions and kept values.

use super::Writer;
use super::types::Ty;

/// How a member is made of an Int `x`, and what may pair and order two members `a` and `b`.
const MEMBERS: &[(&str, &[&str], &[&str])] = &[
    (
        "\"k{x % 13}\"",
        &["a == b", "len(a) == len(b) and a < b", "a + \"1\" == b", "upper(a) == upper(b)"],
        &["", " order by b desc", " order by a + b", " order by len(a), b desc"],
    ),
    (
        "(suit: x % 3, rank: x % 7)",
        &["a.rank == b.rank and a != b", "a.rank + b.rank == 6", "a == b", "a.suit == b.rank - 1"],
        &["", " order by a.suit + b.suit desc", " order by b", " order by a.rank / (b.suit + 1)"],
    ),
    ("x / 4", &["a + b == 3", "a == b", "floor(a) == ceil(b)"], &["", " order by a * b desc"]),
    (
        "[x % 2, x % 5]",
        &["a == b", "sum(a) == b[1]", "reversed(a) == b"],
        &["", " order by b, a desc"],
    ),
];

const FRACTIONS: &[&str] = &[
    "total += x / 100",
    "total -= x * 0.125 + 1 / 3",
    "total = total * (x % 5 + 1) / 3",
    "total = total / (x % 7 - 8) + 0.5",
    "log += [round(total), floor(x / 6), ceil(-x / 4), round(-x / 2)]",
    "if total > x / 3 { total = total - floor(total) }",
    "shares[x / 2] += 1",
    "shares[total] += 1",
    "if total == x * 0.5 or x / 4 in shares { log += [x] }",
    "total += random(0..x % 4) / 8 + (if chance(0.3) then 1 else 0)",
    "total = round(total + x / 7, x % 4) - floor(total, 1) + ceil(x / 8, 2)",
    "total = sqrt(abs(total + x)) * (x % 3 - 1) - total / (sqrt(x % 2) + 0.5) + total * total * 0",
    "let far = total * 1.0e150 * exp(x); total = (far * far + 1) / (far * far + 2) - ln(x + 3)",
    "log += [floor(total // 0.7), floor((x / 6 - 1.5) ^ (x % 9 - 3) * 1000)]",
];

const CELLS: &[&str] = &[
    "grid[x % 4] += price(x)",
    "grid[x % `small`] = grid[(x + 1) % 4] + 1",
    "log += [price(x % 9), at(grid, x % 4), at(grid, abs(x) // 9)]",
    "if x in 0..<len(grid) { log += [grid[x]] }",
    "if x < len(grid) { grid[x] -= 1 }",
    "level = x % 7",
    "level += 1; log += [grid[level]]",
    "log += [sum(sorted(xs)[..1]) + max(grid), 100 // level]",
    "let before = grid; grid[0] += x; log += [before[0]]",
];

impl Writer {
    fn numbers(&mut self) {
        let items = self.several(0, 24, |it| it.between(-3, 30).to_string());
        self.input("xs", Ty::Int.list(), format!("[{}]", items.join(",")));
    }

    pub(super) fn keyed_join(&mut self) {
        let (member, equalities, orders) = self.pick(MEMBERS);
        self.numbers();
        self.line(format!("fn member(x: Int) = {member}"));
        self.line("state left = set([member(x) for x in first(xs, 3)])");
        self.line("state right = set([member(2 * x) for x in last(xs, 2)])");
        self.line("state log = \"\"");
        self.block("each x in xs", |it| {
            it.line("rule deal { left += [member(x)] }");
            it.line_of(&[
                "rule more when x % 2 == 0 { right += [member(x + 1), member(x // 2)] }",
                "rule swap when x % 5 == 0 { right = left }",
                "rule drop when x % 3 == 0 { left -= [member(x - 1)]; right += [member(x)] }",
            ]);
            let (other, equality, order) =
                (it.pick(&["left", "right"]), it.pick(equalities), it.pick(orders));
            it.block(
                format!("rule pair pick a in left, b in {other} where {equality}{order}"),
                |it| {
                    it.line("log += \"{a} {b};\"");
                    it.line_of(&["left -= [a, b]", "left -= [a]; right -= [b]", "right -= [b]"]);
                },
            );
        });
        self.line("result (log: log, left: left, right: right)");
    }

    pub(super) fn arithmetic(&mut self) {
        self.numbers();
        self.block("table price(n: Int)", |it| {
            let (mut key, is_plain) = (it.between(-4, 2), it.one_in(2));
            for _ in 0..it.between(2, 12) {
                let end = key + it.pick(&[0, 0, 0, 2]);
                let pattern = if end == key { key.to_string() } else { format!("{key}..{end}") };
                let value =
                    it.one_of(if is_plain { &["`small`"] } else { &["`small`", "n * `small`"] });
                it.line(format!("{pattern} => {value}"));
                key = end + it.pick(&[1, 1, 1, 2, 40]);
            }
            it.line("_ => -1");
        });
        self.line("fn at(cells: [-9999..9999], i: 0..3) = cells[i]");
        self.line("state grid: [-9999..9999] = [1, 2, 3, 4]");
        self.line_of(&["state level: 0..9 = 1", "state level = 1 clamp 0..3"]);
        self.line("state total = 0.0");
        self.line("state shares: Map<Number, Int> = [] default 0");
        self.line("state log: [Int] = []");
        self.block("each x in xs", |it| {
            for _ in 0..it.between(2, 5) {
                let (header, effects) =
                    (format!("rule {}", it.fresh("r")), it.pick(&[FRACTIONS, CELLS]));
                it.block(header, |it| it.line_of(effects));
            }
        });
        self.line("result (grid: grid, total: total, shares: shares, log: log)");
    }
}
