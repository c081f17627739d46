//! The state of one check, and the order in which it goes through a script.

use rustc_hash::{FxHashMap, FxHashSet};

use super::assembly::Assembly;
use super::constant::Stuck;
use super::declarations::called::Settled;
use super::declarations::demand::Task;
use super::expressions::place::Path;
use super::expressions::variants::Undecided;
use super::index::{Index, Occurrence, Symbol};
use super::load::Loaded;
use super::names::callees::Callees;
use super::names::scope::{Body, Global};
pub use super::tree::with_stack;
use super::tree::{Expr, ExprKind, Script, Step, Var, VarId, VarKind};
use crate::source::{Diagnostic, FileId, Span};
use crate::types::{EnumId, RecordId, Shape, Type, Types, Value};

use super::Overrides;

/// The script itself, as against the files that it uses.
pub const MAIN: FileId = FileId(0);

/// A quotation in a message is cut to this many characters.
const MAX_QUOTE: usize = 48;

/// What is known of a `Var` while checking, and not kept in the tree.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// For a name bound from a path: that path.
    pub origin: Option<Path>,
    /// Whether a query binds it from a list.
    pub has_neighbours: bool,
    /// Whether it is a map `state` with a `default`.
    pub has_default: bool,
    /// Whether a pattern in a `let` or a source names it.
    pub is_unpacked: bool,
    /// For a written parameter: whether some write passes through no `state` field.
    pub needs_place: bool,
}

pub struct Checker<'a> {
    pub loaded: &'a Loaded,
    /// Each after those that it calls.
    pub scripts: &'a [Assembly<'a>],
    /// The one that is being checked.
    pub assembly: &'a Assembly<'a>,
    pub callees: Callees<'a>,
    pub settled: Settled,
    pub overrides: Overrides<'a>,
    pub cursor: Option<u32>,

    pub script: Script,
    pub index: Index,
    pub diagnostics: Vec<Diagnostic>,
    /// By `VarId`.
    pub facts: Vec<Facts>,

    pub globals: FxHashMap<&'a str, Global>,
    /// What used files declare and do not share.
    pub unshared: FxHashSet<(FileId, &'a str)>,
    pub variants: FxHashMap<&'a str, Vec<(EnumId, usize)>>,
    pub fields: FxHashMap<(RecordId, &'a str), usize>,
    pub rule_names: FxHashMap<&'a str, Span>,
    /// Names that something which did not parse may have declared.
    pub doubtful: FxHashSet<&'a str>,
    /// Whether a used file is missing, so that any name may be declared.
    pub incomplete: bool,
    /// How many names were not understood so far.
    pub unresolved: usize,

    pub body: Body<'a>,
    pub tasks: FxHashMap<Symbol, Task<'a>>,
    /// Every task, in written order.
    pub agenda: Vec<Symbol>,
    /// The tasks under way, outermost first.
    pub under_way: Vec<Symbol>,
    /// Top-level `let`s and `state`s, until their turn among the steps.
    pub early_steps: FxHashMap<VarId, Vec<Step>>,
    /// The `Var` of each, by the span of its name.
    pub top_lines: FxHashMap<Span, VarId>,
    /// While a query's condition is checked: the part of an item that each name of a pattern is.
    pub projections: FxHashMap<VarId, Expr>,
    pub param_values: FxHashMap<VarId, Result<Value, Stuck>>,
    /// Bare variants that wait to be told their enum.
    pub undecided: FxHashMap<Span, Undecided<'a>>,
    /// Types to look at again once every record is known.
    pub compound_types: Vec<(Type, Span)>,
    /// Records whose defaults, and those of all that they hold, are checked.
    pub complete_types: FxHashSet<Type>,
    /// By the type of its keys, each `VarKind::Timers`.
    pub timers: FxHashMap<Type, VarId>,
    pub unusable: FxHashSet<Span>,
    pub is_finite: bool,
    pub reported_depth: bool,
    /// The parts of large types, counted at each use.
    pub type_work: usize,
}

pub struct Findings {
    pub script: Script,
    pub index: Index,
    pub diagnostics: Vec<Diagnostic>,
    /// The names of used functions that read what their file does not share.
    pub unusable: FxHashSet<Span>,
    /// Whether nothing recurses or is too large, so that a later pass may walk it.
    pub is_finite: bool,
    pub settled: Settled,
}

impl<'a> Checker<'a> {
    pub fn new(
        loaded: &'a Loaded,
        scripts: &'a [Assembly<'a>],
        overrides: Overrides<'a>,
        cursor: Option<u32>,
    ) -> Self {
        Self {
            loaded,
            scripts,
            assembly: &scripts[0],
            callees: Callees::default(),
            settled: Settled::default(),
            overrides,
            cursor,
            script: empty_script(),
            index: Index::default(),
            diagnostics: Vec::new(),
            facts: Vec::new(),
            globals: FxHashMap::default(),
            unshared: FxHashSet::default(),
            variants: FxHashMap::default(),
            fields: FxHashMap::default(),
            rule_names: FxHashMap::default(),
            doubtful: FxHashSet::default(),
            incomplete: loaded.incomplete,
            unresolved: 0,
            body: Body::default(),
            tasks: FxHashMap::default(),
            agenda: Vec::new(),
            under_way: Vec::new(),
            early_steps: FxHashMap::default(),
            top_lines: FxHashMap::default(),
            projections: FxHashMap::default(),
            param_values: FxHashMap::default(),
            undecided: FxHashMap::default(),
            compound_types: Vec::new(),
            complete_types: FxHashSet::default(),
            timers: FxHashMap::default(),
            unusable: FxHashSet::default(),
            is_finite: true,
            reported_depth: false,
            type_work: 0,
        }
    }

    /// Checks everything but the functions whose names are at the `left_out` spans.
    pub fn run(mut self, left_out: &FxHashSet<Span>) -> Findings {
        for assembly in self.scripts {
            self.assembly = assembly;
            self.check_script(left_out);
            if let Some(alias) = &assembly.alias {
                self.set_aside(alias);
            }
        }
        self.check_measure();
        self.check_players();
        self.check_overrides();
        self.check_type_sizes();
        if self.is_finite {
            self.check_partings();
        }
        let Self { script, index, diagnostics, unusable, is_finite, settled, .. } = self;
        Findings { script, index, diagnostics, unusable, is_finite, settled }
    }

    fn check_script(&mut self, left_out: &FxHashSet<Span>) {
        self.script.is_variant = self.assembly.own().files.len() > 1;
        self.find_shared();
        for part in &self.assembly.parts {
            self.declare_part(part, left_out);
        }
        self.import_types();
        // Bodies wait for the steps, so that each `let` is checked in its turn and not from afar.
        self.demand_all(|work| !work.may_read_steps());
        self.check_steps();
        self.demand_all(|_| true);
        self.check_claims();
        self.mention_originals();
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Reports an error, and gives the expression that stands in for what has it.
    pub fn fail(&mut self, span: Span, diagnostic: Diagnostic) -> Expr {
        self.report(diagnostic);
        invalid(span)
    }

    pub fn mention(&mut self, span: Span, symbol: Symbol) {
        self.index.occurrences.push(Occurrence { span, symbol });
    }

    pub fn name_of(&self, symbol: Symbol) -> &str {
        self.index.declaration(&self.script, symbol).name
    }

    pub fn new_var(&mut self, name: &str, span: Span, kind: VarKind, shape: Shape) -> VarId {
        let id = VarId(self.script.vars.len() as u32);
        self.script.vars.push(Var {
            name: name.into(),
            span,
            doc: None,
            kind,
            ty: shape.ty(),
            shape,
        });
        self.facts.push(Facts::default());
        id
    }

    pub fn var_mut(&mut self, id: VarId) -> &mut Var {
        &mut self.script.vars[id.0 as usize]
    }

    pub fn set_shape(&mut self, id: VarId, shape: Shape) {
        let var = self.var_mut(id);
        (var.ty, var.shape) = (shape.ty(), shape);
    }

    pub fn facts(&mut self, id: VarId) -> &mut Facts {
        &mut self.facts[id.0 as usize]
    }

    pub fn read_var(&self, id: VarId, span: Span) -> Expr {
        Expr { kind: ExprKind::Var(id), ty: self.script[id].ty.clone(), span }
    }

    /// The script's own words, if they are short enough to repeat in a message.
    pub fn quote(&self, span: Span) -> &'a str {
        let text = self.loaded.sources.text(span);
        let is_short = text.chars().nth(MAX_QUOTE).is_none() && !text.contains(['\n', '\r']);
        if is_short { text } else { "..." }
    }

    /// A type as a sentence names it: "an Int", "a `[Text]`".
    pub fn a(&self, ty: &Type) -> String {
        match ty {
            Type::List(item) if **item == Type::Unknown => return "a list".into(),
            Type::Optional(inner) if **inner == Type::Unknown => return "`none`".into(),
            _ => {}
        }
        let name = self.script.types.type_name(ty);
        let initial = name.chars().find(|letter| letter.is_alphabetic()).unwrap_or('x');
        let article = if "AEIOaeio".contains(initial) { "an" } else { "a" };
        match ty {
            Type::Int | Type::Number | Type::Bool | Type::Text | Type::Date => {
                format!("{article} {name}")
            }
            Type::Unnamed(_) if ty.is_tuple() => format!("a tuple `{name}`"),
            Type::Unnamed(_) => format!("a record `{name}`"),
            _ => format!("{article} `{name}`"),
        }
    }
}

pub fn invalid(span: Span) -> Expr {
    Expr { kind: ExprKind::Invalid, ty: Type::Unknown, span }
}

/// "1 argument", "2 arguments".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "`a`, `b` and `c`", cut short if there are many.
pub fn listed<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    const MAX_LISTED: usize = 8;
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.len() > MAX_LISTED + 1 {
        let more = names.len() - MAX_LISTED;
        names.truncate(MAX_LISTED);
        names.push(format!("{more} more"));
    }
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

fn empty_script() -> Script {
    Script {
        types: Types::default(),
        field_values: Vec::new(),
        vars: Vec::new(),
        params: Vec::new(),
        inputs: Vec::new(),
        functions: Vec::new(),
        actions: Vec::new(),
        rules: Vec::new(),
        rows: Vec::new(),
        steps: Vec::new(),
        result: None,
        goal: None,
        player: None,
        view: None,
        invariants: Vec::new(),
        ensures: Vec::new(),
        sample: None,
        tests: Vec::new(),
        is_variant: false,
        called: Vec::new(),
        parts: 0,
    }
}
