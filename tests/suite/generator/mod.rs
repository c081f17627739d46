//! Seeded random scripts that are well typed, with inputs for them.
//!
//! Scripts are written from templates. In a template, whatever stands between backticks is a hole:
//! a type, to be filled with an expression of that type, or a word that `Writer::hole` knows. Each
//! statement takes one line, so that a script shrinks by lines.

mod cascades;
mod charts;
mod exprs;
mod families;
mod grids;
mod notations;
mod optimised;
pub mod pauses;
mod steps;
mod timelines;
mod types;
pub mod variants;

use houserules::internals::number::Generator;

use types::Ty;

#[derive(Clone, Debug)]
pub struct Case {
    pub seed: u64,
    pub script: String,
    /// One JSON object.
    pub input: String,
}

pub fn case(seed: u64) -> Case {
    let mut writer = Writer::new(seed);
    match seed % 10 {
        0 if !seed.is_multiple_of(30) => writer.cascades(),
        5 if seed % 30 != 5 => writer.timers(),
        0 => writer.general(),
        2 if writer.one_in(2) => writer.grid(),
        1 | 2 => writer.copies(),
        3..=5 => writer.long_timeline(),
        6 => writer.events(),
        7 if writer.one_in(3) => writer.keyed_join(),
        7 => writer.join(),
        8 if writer.one_in(3) => writer.chart(),
        8 if writer.one_in(2) => writer.arithmetic(),
        8 if writer.one_in(4) => writer.counts(),
        8 => writer.notation(),
        _ if writer.one_in(2) => writer.search(),
        _ => writer.general(),
    }
    Case {
        seed,
        script: writer.lines.join("\n") + "\n",
        input: format!("{{{}}}", writer.inputs.join(",")),
    }
}

#[derive(Clone)]
struct Name {
    text: String,
    ty: Ty,
    origin: Origin,
    /// Bound from a list without `order by`.
    has_neighbours: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Copy,
    /// Only its `state` fields can be written.
    Input,
    Place,
    /// A `state` map whose missing keys have a value.
    DefaultMap,
}

#[derive(Clone)]
struct Callable {
    name: String,
    /// Each with whether it is written.
    parameters: Vec<(Ty, bool)>,
    /// An action has none.
    returns: Option<Ty>,
    needs_timeline: bool,
}

/// What may stand in the place that is being written.
#[derive(Clone, Copy, Default)]
struct Allowed {
    now: bool,
    skip: bool,
    stop: bool,
    finish: bool,
    chance: bool,
}

struct Writer {
    random: Generator,
    lines: Vec<String>,
    inputs: Vec<String>,
    scope: Vec<Name>,
    callables: Vec<Callable>,
    allowed: Allowed,
    names_made: usize,
    indent: usize,
    /// Whether to use Ints near the limits and lookups with no fallback, which end many runs early.
    reckless: bool,
    /// Whether to keep to a few types of nested lists, so that values often pass between names.
    nested_lists: bool,
    /// How many more levels an expression may nest.
    depth: usize,
    /// The size of the large constants in a long timeline.
    horizon: i64,
}

impl Writer {
    fn new(seed: u64) -> Self {
        let mut random = Generator::new(seed);
        Self {
            reckless: random.up_to(3) == 0,
            random,
            lines: Vec::new(),
            inputs: Vec::new(),
            scope: Vec::new(),
            callables: Vec::new(),
            allowed: Allowed::default(),
            names_made: 0,
            indent: 0,
            nested_lists: false,
            depth: 2,
            horizon: 10,
        }
    }

    fn between(&mut self, low: i64, high: i64) -> i64 {
        low + self.random.up_to((high - low) as u64) as i64
    }

    fn one_in(&mut self, odds: i64) -> bool {
        self.between(1, odds) == 1
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.pick_any(choices).expect("something to pick from")
    }

    fn pick_any<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        let last = choices.len().checked_sub(1)?;
        Some(choices[self.random.up_to(last as u64) as usize].clone())
    }

    fn several(
        &mut self,
        least: i64,
        most: i64,
        mut make: impl FnMut(&mut Self) -> String,
    ) -> Vec<String> {
        (0..self.between(least, most)).map(|_| make(self)).collect()
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names_made += 1;
        format!("{stem}{}", self.names_made)
    }

    fn declare(&mut self, text: &str, ty: Ty, origin: Origin) {
        self.scope.push(Name { text: text.into(), ty, origin, has_neighbours: false });
    }

    /// Afterwards the names that `write` declares are gone, and what is allowed is as it was.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let before = (self.scope.len(), self.allowed);
        let written = write(self);
        self.scope.truncate(before.0);
        self.allowed = before.1;
        written
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.lines.push(format!("{}{}", "  ".repeat(self.indent), text.as_ref()));
    }

    /// Writes one of the templates as a line.
    fn line_of(&mut self, templates: &[&str]) {
        let text = self.one_of(templates);
        self.line(text);
    }

    fn block(&mut self, header: impl AsRef<str>, body: impl FnOnce(&mut Self)) {
        self.line(format!("{} {{", header.as_ref()));
        self.indent += 1;
        self.scoped(body);
        self.indent -= 1;
        self.line("}");
    }

    fn input(&mut self, name: &str, ty: Ty, json: String) {
        self.line(format!("input {name}: {ty}"));
        self.inputs.push(format!("\"{name}\":{json}"));
        self.declare(name, ty, Origin::Input);
    }

    /// Every name in scope, so that a wrong value cannot hide.
    fn result(&mut self) {
        let fields: Vec<_> =
            self.scope.iter().map(|name| format!("  {0}: {0},", name.text)).collect();
        self.line("result (");
        self.lines.extend(fields);
        self.line("  notes: notes,");
        self.line(")");
    }
}
