//! Tables of up to three columns, tried on both sides of every edge of their rows.

use super::Writer;

/// The rows of one table give one of these, with a number for each `#`.
const ANSWERS: &[&str] = &["#", "\"t#\"", "# / 4", "(#, \"t#\")", "# > 4", "[#]"];

struct Column {
    ty: &'static str,
    /// No two overlap, and together they fit every value.
    patterns: Vec<String>,
    values: Vec<String>,
}

impl Writer {
    fn column(&mut self) -> Column {
        let listed = |ty, all: &[&str]| {
            let all = Vec::from_iter(all.iter().map(|it| it.to_string()));
            Column { ty, patterns: all.clone(), values: all }
        };
        match self.between(0, 6) {
            0 => listed("Bool", &["true", "false"]),
            1 => listed("Suit", &["Club", "Heart", "Spade", "Star"]),
            2 => listed("2..5", &["2", "3", "4", "5"]),
            _ => self.int_column(),
        }
    }

    fn int_column(&mut self) -> Column {
        let starts = [-9, 0, 1, 6, 1000, i64::MIN + 3, i64::MAX - 9000];
        let (mut low, step) = (self.pick(&starts), self.pick(&[1, 1, 3, 20, 250]));
        let (mut patterns, mut values) =
            (vec![format!("..{}", low - 1)], vec![i64::MIN + 1, low - 1]);
        for _ in 0..self.between(1, 5) {
            let high = low + self.between(step, 3 * step) - 1;
            patterns.push(if low == high { low.to_string() } else { format!("{low}..{high}") });
            values.extend([low, high]);
            low = high + 1;
        }
        patterns.push(format!("{low}.."));
        values.extend([low, i64::MAX]);
        Column { ty: "Int", patterns, values: values.iter().map(i64::to_string).collect() }
    }

    pub(super) fn chart(&mut self) {
        let columns = Vec::from_iter((0..self.pick(&[1, 2, 2, 3])).map(|_| self.column()));
        let mut rows = vec![Vec::new()];
        for column in &columns {
            let longer = |row: Vec<String>| {
                column.patterns.iter().map(move |it| [&row[..], std::slice::from_ref(it)].concat())
            };
            rows = rows.into_iter().flat_map(longer).collect();
        }
        for last in 1..self.pick(&[0, rows.len()]) {
            rows.swap(last, self.between(0, last as i64) as usize);
        }
        if self.one_in(2) {
            rows.truncate(self.between(2, 24) as usize);
            for pattern in rows.iter_mut().flatten().filter(|_| columns.len() > 1) {
                if self.one_in(9) {
                    *pattern = "_".into();
                }
            }
            rows.push(vec!["_".into(); columns.len()]);
        }
        let each = |part: &dyn Fn(&str, &Column) -> String| {
            Vec::from_iter(["a", "b", "c"].iter().zip(&columns).map(|(name, it)| part(name, it)))
        };
        let (answer, computed) = (self.pick(ANSWERS), self.pick(&[0, rows.len() - 1, 999, 999]));
        self.line("enum Suit { Club, Heart, Spade, Star }");
        let parameters = each(&|name, it| format!("{name}: {}", it.ty)).join(", ");
        self.block(format!("table chart({parameters})"), |it| {
            for (number, row) in rows.iter().enumerate() {
                let value = match number == computed {
                    true => answer.replace("\"t#\"", "\"{a}\"").replace('#', "len(\"{a}\")"),
                    false => answer.replace('#', &it.between(0, 9).to_string()),
                };
                it.line(format!("{} => {value}", row.join(", ")));
            }
        });
        let sources = each(&|name, it| format!("{name} in [{}]", it.values.join(", "))).join(", ");
        let all = format!("[chart({}) for {sources}]", each(&|name, _| name.into()).join(", "));
        if self.one_in(4) {
            self.line("timeline 1..2 { rule idle { skip } }");
        }
        self.line(format!("result {all}"));
    }
}
