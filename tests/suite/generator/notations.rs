//! Records with random notations, and strings in them, whole or damaged.

use super::Writer;

/// A field's type, and strings that are or nearly are one.
const FIELDS: &[(&str, &[&str])] = &[
    ("0..10", &["0", "7", "10", "10", "3", "01"]),
    ("0..9", &["0", "4", "9"]),
    ("1..", &["1", "25", "9223372036854775807", "400"]),
    ("Int", &["-3", "0", "12", "-9223372036854775808"]),
    ("-5..5", &["-5", "5", "-0"]),
    ("Number", &["1.5", "-2", "0.25", "3"]),
    ("Bool", &["true", "false"]),
    ("Text", &["a", "b c", "체력", "x1"]),
    ("Way", &["N", "NE", "E", "ne", "Ne", "n"]),
    ("Way", &["N", "NE", "E"]),
    ("Bonus", &["S", "D", "T", "d", "3x"]),
    ("Bonus", &["S", "D", "T"]),
    ("Prize?", &["", "*", "#"]),
    ("Prize?", &["", "*", "#"]),
    ("Int?", &["", "4"]),
    ("Move", &["H3", "H12", "R", "r"]),
    ("Hand", &["2(4;5)", "0()", "0", "1(7;8)", "1"]),
    ("Clock", &["9:05", "23:59", "0:7"]),
];

const SEPARATORS: &[&str] = &["", "", "", "-", ":", " ", "x", " vs ", "→", "."];

const STRAY: &[char] = &['1', '0', '9', '-', ' ', ',', 'S', 'e', '*', '?', '체', '.'];

impl Writer {
    /// Records and variants whose counts may or may not agree with their lists.
    pub(super) fn counts(&mut self) {
        let (rows, columns) =
            (self.pick(&["n", "n - 1", "2 * n"]), self.pick(&["m", "m + 1", "2"]));
        let fields = format!("n: Int, m: Int, grid: [[Int; {columns}]; {rows}]");
        self.line(format!("record Land \"{{n}} {{m}}\\n{{grid}}\" {{ {fields} }}"));
        self.line(format!("enum Plot {{ Fallow, Sown({fields}) }}"));
        let (n, m) = (self.between(0, 2), self.between(0, 2));
        self.inputs.extend([format!("\"n\":{n}"), format!("\"m\":{m}")]);
        self.line("input n: Int");
        self.line("input m: Int");
        let height = self.pick(&[rows, rows, rows, "n"]);
        let width = self.pick(&[columns, columns, columns, "r"]);
        self.line(format!("let grid = [[r * c for c in 1..({width})] for r in 1..({height})]"));
        self.line_of(&[
            "result Land(n, m, grid)",
            "result Sown(n, m, grid)",
            "result Land(n, m, grid) with (m: n)",
            "result [Land(k, m, grid).n for k in 0..2 where k == n or k == m]",
        ]);
    }

    pub(super) fn notation(&mut self) {
        self.line("enum Way { North = \"N\", NorthEast = \"NE\", East = \"E\" }");
        self.line("enum Bonus { Single = \"S\", Double = \"D\", Triple = \"T\" | \"3x\" }");
        self.line("enum Prize { Star = \"*\", Miss = \"#\" }");
        self.line("enum Move { Hit(n: 0..) = \"H{n}\", Rest = \"R\" }");
        self.line("record Clock \"{h}:{m:02}\" { h: 0..23, m: 0..59 }");
        self.line("record Hand \"{n}({cards:;})\" | \"{n}\" { n: 0.., cards: [0..; n] = [] }");
        let mut pieces: Vec<_> =
            (0..self.between(1, 4)).map(|_| (self.pick(FIELDS), self.pick(SEPARATORS))).collect();
        pieces.last_mut().into_iter().for_each(|last| last.1 = last.1.trim());
        let holes = pieces.iter().enumerate().map(|(at, (_, after))| format!("{{f{at}}}{after}"));
        self.block(format!("record Item \"{}\"", holes.collect::<String>()), |it| {
            pieces
                .iter()
                .enumerate()
                .for_each(|(at, ((ty, _), _))| it.line(format!("f{at}: {ty}")));
            it.line_of(&["extra: Int = 7", "state echo = [f0]", "state copy = f0"]);
        });

        let (ty, least, most) = self.pick(&[
            ("Item", 1, 1),
            ("[Item]", 0, 4),
            ("[Item; 3]", 3, 3),
            ("[Item; 1..2]", 1, 3),
        ]);
        let items = self.several(least, most, |it| {
            pieces
                .iter()
                .map(|((_, samples), after)| format!("{}{after}", it.pick(samples)))
                .collect()
        });
        let mut text: Vec<char> =
            items.join(self.pick(&["", "", " ", ",", ", "])).chars().collect();
        while self.one_in(3) {
            let at = self.between(0, text.len() as i64) as usize;
            let end = (at + self.between(0, 1) as usize).min(text.len());
            let stray = Some(self.pick(STRAY)).filter(|_| !self.one_in(3));
            text.splice(at..end, stray);
        }
        let text: String = text.into_iter().collect();
        self.line(format!("type Items = {ty}"));
        self.inputs.push(format!("\"given\":\"{text}\""));
        if self.one_in(3) {
            self.line("input given: Text");
            self.line_of(&["result given as Items", "result (given as Items) ?? none"]);
        } else {
            self.line("input given: Items");
            self.line("result given");
        }
    }
}
