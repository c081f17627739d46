//! Whole scripts of tuples, grids, dates, `with`, and functions that loop over states of their own.

use super::Writer;

const PRELUDE: &[&str] = &[
    "record Unit { top: 1.., spot: (Int, Int), state hp = top clamp 0..top }",
    "state grid: [[..999]] = start",
    "state at = (`small`, 0)",
    "state trail: [(Int, Int)] = [at]",
    "state seen = set(cells(start))",
    "state units = [Unit(5, at), Unit(9, (1, 1))]",
    "state log: [Int] = []",
    "state day = date(2024, 2, 26) + `small`",
    "state days = set([day, day + 2])",
    "action bump(n: Int) { n += 1 }",
    "table side(p: (Int, Int)) { (0, 0) => 1; (0, n) | (n, 0) => n; (1..2, _) => 2; _ => 3 }",
];

/// Each is in a function of `from: (Int, Int)`, with the states `n`, `p`, `own` and `found`.
const OWN_EFFECTS: &[&str] = &[
    "n += side(p) + (own[p] ?? `small`)",
    "p += (`small` - 1, 1)",
    "if own[p] is some(x) { own[p] = x // 2 + n % 5 }",
    "while n % 4 != 0 { n += 1; found += [(n % 3, `small`)] }",
    "each q in neighbours(p) where q in seen and q not in found { found += [q]; n += 1 }",
    "each row in own, x in row where x > n % 7 { x -= 1 }",
    "each (r, c) in found where r == c order by c desc { found -= [(r, c)]; n += r }",
    "each k in 0..2 { state inner = k clamp 0..3; inner += n; n += inner }",
    "each k in 0..2 { n += sum(c for (r, c) in trail where r == k) + len(found) }",
    "each k in 0..2 { n += sum(sum(row) for row in own); own[(0, k % 2)] += 1 }",
    "while len(found) > 2 { remove last(found) }",
    "match p { (0, c) => n -= c; _ => p = from }",
    "if n > 40 { reject \"too many\" }",
];

const HEADERS: &[&str] = &[
    "",
    "when walk(at) % 2 == 0",
    "each (r, c) in cells(grid) where (grid[(r, c)] ?? 0) > `small`",
    "each (r, c) in seen where r + c == now",
    "each (r, c) in cells(start) at r + c",
    "each (r, c) in seen, (dr, dc) in neighbours((0, 0), 8) where r + dr == c and dc == 1",
    "pick (r, c) in seen, q in seen where (r, c) + (0, 1) == q order by c desc",
    "pick (r, _) in seen, (_, c) in seen where r + c == 2",
    "pick [(r, _), (_, c)] in windows(trail, 2) where r != c",
    "pick [r, c, ..] in grid where r < c",
    "each d in days where d - day == now",
    "pick d in days, e in days where d + 1 == e order by e desc",
    "pick p in cells(start) where walk(p) % 5 == now",
];

const EFFECTS: &[&str] = &[
    "at += (1, `small` - 1)",
    "at = (at - last(trail)) + (`small`, 1)",
    "if len(trail) < 9 { trail += [at] }",
    "day += now - `small`",
    "days += [day + 1, date(day.year, 3, now + `small`)]",
    "log += [last(days).weekday, day.month, day - min(days)]",
    "last(trail) += (0, 1)",
    "first(trail) = at",
    "if grid[at] is some(_) { bump(grid[at]) }",
    "if len(seen) > 0 { grid[first(seen)] += walk(at) % 9 }",
    "if len(last(grid)) > 0 { bump(last(last(grid))) }",
    "seen -= neighbours(at)",
    "if true { let (y, x) = at; after 1 { log += [y - x] } }",
    "last(units).hp -= side(at)",
    "units[0] = last(units) with (hp: now * 3 - 4, spot: at)",
    "first(units) = first(units) with (top: 1 + `small`)",
    "while len(log) > 3 { remove first(log) }",
    "log += [walk(at), floor_log(now * 7 + 1, 2), floor_root(now ^ 3 + `small`, 3), floor_log(now / 9, 1.5)]",
];

impl Writer {
    pub(super) fn grid(&mut self) {
        let row = |it: &mut Self| {
            format!("[{}]", it.several(2, 4, |it| it.between(0, 9).to_string()).join(","))
        };
        let rows = self.several(1, 4, row);
        self.line("input start: [[0..9]]");
        self.inputs.push(format!("\"start\":[{}]", rows.join(",")));
        PRELUDE.iter().for_each(|line| self.line_of(&[line]));
        self.block("fn walk(from: (Int, Int)) -> Int", |it| {
            it.line("state n = 0; state p = from; state own = grid; state found = set([from])");
            (0..it.between(1, 4)).for_each(|_| it.line_of(OWN_EFFECTS));
            it.line("n + len(found) + sum(flatten(own))");
        });
        self.block("timeline 1..4", |it| {
            for _ in 0..it.between(1, 4) {
                let (name, header) = (it.fresh("r"), it.one_of(HEADERS));
                it.block(format!("rule {name} {header}"), |it| {
                    if header.contains("r, ") {
                        it.line("log += [r, c]");
                    }
                    (0..it.between(1, 3)).for_each(|_| it.line_of(EFFECTS));
                });
            }
        });
        self.line("result (grid, at, trail, seen, units, log, day, days)");
    }
}
