//! What a part of a script reads and writes, looking through calls.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::tree::{
    ActionId, Builtin, Clause, EffectKind, Expr, ExprKind, FunctionId, Link, Node, Over,
    PatternKind, Script, VarId, VarKind,
};
use crate::types::{RecordId, Type};

pub type Vars = FxHashSet<VarId>;

#[derive(Clone, Debug, Default)]
pub struct Reads {
    /// The names that it reads and does not declare itself.
    pub vars: Vars,
    pub now: bool,
    pub chance: bool,
    /// Whether one of its queries has an equality, and so may be planned.
    pub has_equality: bool,
    /// Its nodes, with every call written out.
    pub size: usize,
}

impl Reads {
    fn absorb(&mut self, other: &Reads) {
        self.vars.extend(&other.vars);
        self.now |= other.now;
        self.chance |= other.chance;
        self.has_equality |= other.has_equality;
        self.size = self.size.saturating_add(other.size);
    }
}

pub struct Facts<'s> {
    pub(super) script: &'s Script,
    functions: Vec<OnceCell<Reads>>,
    records: Vec<OnceCell<Reads>>,
    actions: Vec<OnceCell<Vars>>,
    scheduling: Vec<OnceCell<bool>>,
    /// For a name bound from a path, the name at which the path starts.
    origins: FxHashMap<VarId, VarId>,
}

/// The name at which a path starts.
pub fn root_of(mut path: &Expr) -> Option<VarId> {
    loop {
        match &path.kind {
            ExprKind::Var(var) | ExprKind::Neighbour(var, _) => return Some(*var),
            ExprKind::Field(inner, _) | ExprKind::Index(inner, _) | ExprKind::Present(inner) => {
                path = inner;
            }
            _ => return None,
        }
    }
}

/// Whether two paths are sure to name one place. A key that calls a function is not compared.
pub fn is_same_path(a: &Expr, b: &Expr) -> bool {
    match (&a.kind, &b.kind) {
        (ExprKind::Now, ExprKind::Now) => true,
        (ExprKind::Var(a), ExprKind::Var(b)) => a == b,
        (ExprKind::Constant(x), ExprKind::Constant(y)) => x == y && a.ty == b.ty,
        (ExprKind::Field(a, i), ExprKind::Field(b, j)) => i == j && is_same_path(a, b),
        (ExprKind::Index(a, i), ExprKind::Index(b, j)) => is_same_path(a, b) && is_same_path(i, j),
        (ExprKind::Chain(a, these), ExprKind::Chain(b, those)) => {
            let is_same = |(a, b): (&Link, &Link)| {
                a.operator == b.operator && is_same_path(&a.operand, &b.operand)
            };
            these.len() == those.len() && is_same_path(a, b) && these.iter().zip(those).all(is_same)
        }
        (ExprKind::Builtin(Builtin::Random | Builtin::Chance | Builtin::Shuffle, _), _) => false,
        (ExprKind::Builtin(f, these), ExprKind::Builtin(g, those)) => {
            f == g
                && these.len() == those.len()
                && these.iter().zip(those).all(|(a, b)| is_same_path(a, b))
        }
        _ => false,
    }
}

/// Passes that follow calls go as deep as the script's nesting times the depth of its calls.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, work)
}

impl<'s> Facts<'s> {
    pub fn new(script: &'s Script) -> Self {
        let mut origins = FxHashMap::default();
        let effects = script.actions.iter().flat_map(|action| &action.body).map(Node::Effect);
        for top in script.steps.iter().map(Node::Step).chain(effects) {
            top.walk(&mut |node| {
                let Node::Query(query) = node else { return };
                for clause in &query.clauses {
                    if let Clause::Source(source) = clause
                        && let Over::Collection(collection) = &source.over
                    {
                        origins.extend(root_of(collection).map(|root| (source.item, root)));
                    }
                }
            });
        }
        Self {
            script,
            functions: vec![OnceCell::new(); script.functions.len()],
            records: vec![OnceCell::new(); script.types.records.len()],
            actions: vec![OnceCell::new(); script.actions.len()],
            scheduling: vec![OnceCell::new(); script.actions.len()],
            origins,
        }
    }

    /// A name, and then each name at which the path that it was bound from starts.
    pub fn lineage(&self, var: VarId) -> impl Iterator<Item = VarId> {
        std::iter::successors(Some(var), |var| self.origins.get(var).copied())
    }

    pub fn reads(&self, expr: &Expr) -> Reads {
        self.reads_of([Node::Expr(expr)], &[])
    }

    /// What these parts read, leaving out `own` names.
    pub fn reads_of<'n>(&self, nodes: impl IntoIterator<Item = Node<'n>>, own: &[VarId]) -> Reads {
        let mut reads = Reads::default();
        let mut declared = own.to_vec();
        for top in nodes {
            top.walk(&mut |node| self.note(node, &mut reads, &mut declared));
        }
        for var in &declared {
            reads.vars.remove(var);
        }
        reads
    }

    fn note(&self, node: Node<'_>, reads: &mut Reads, declared: &mut Vec<VarId>) {
        reads.size = reads.size.saturating_add(1);
        match node {
            Node::Query(query) => {
                reads.has_equality |=
                    super::filters(&query.clauses).iter().any(|it| it.sides().is_some());
                for clause in &query.clauses {
                    match clause {
                        Clause::Source(source) => {
                            declared.extend(source.key.iter().chain([&source.item]))
                        }
                        Clause::Let(var, _) => declared.push(*var),
                        Clause::At(_) => reads.now = true,
                        Clause::Where(_) => {}
                    }
                }
            }
            Node::Pattern(pattern) => {
                if let PatternKind::Bind(var) = pattern.kind {
                    declared.push(var);
                }
            }
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Var(var) | ExprKind::Neighbour(var, _) => {
                    reads.vars.insert(*var);
                }
                ExprKind::Now => reads.now = true,
                ExprKind::Block(lets, _) => declared.extend(lets.iter().map(|(var, _)| var)),
                ExprKind::Call(function, _) => reads.absorb(self.function(*function)),
                ExprKind::Builtin(Builtin::Random | Builtin::Chance | Builtin::Shuffle, _) => {
                    reads.chance = true;
                }
                ExprKind::Record(_) => {
                    if let Type::Record(id) = expr.ty {
                        reads.absorb(self.record(id));
                    }
                }
                _ => {}
            },
            Node::Step(_) | Node::Rule(_) | Node::Effect(_) => {}
        }
    }

    pub fn function(&self, id: FunctionId) -> &Reads {
        self.functions[id.0 as usize].get_or_init(|| {
            let function = &self.script[id];
            with_stack(|| self.reads_of([Node::Expr(&function.body)], &function.parameters))
        })
    }

    /// What a record's defaults, first values and clamps read.
    pub fn record(&self, id: RecordId) -> &Reads {
        self.records[id.0 as usize].get_or_init(|| {
            let fields = &self.script.field_values[id.0 as usize];
            let own: Vec<VarId> = fields.iter().map(|field| field.var).collect();
            let parts = fields.iter().flat_map(|field| {
                field.value.iter().chain(field.clamp.iter().flat_map(|clamp| clamp.ends()))
            });
            with_stack(|| self.reads_of(parts.map(Node::Expr), &own))
        })
    }

    /// The names that these parts write through, each with its lineage.
    pub fn writes<'n>(&self, nodes: impl IntoIterator<Item = Node<'n>>) -> Vars {
        self.targets(nodes).into_iter().flat_map(|target| self.lineage(target)).collect()
    }

    /// The names at which the places start that these parts write.
    pub fn targets<'n>(&self, nodes: impl IntoIterator<Item = Node<'n>>) -> Vars {
        let mut written = Vars::default();
        for top in nodes {
            top.walk(&mut |node| {
                let Node::Effect(effect) = node else { return };
                let mut places = Vec::new();
                match &effect.kind {
                    EffectKind::Write { place, .. }
                    | EffectKind::Remove { place, .. }
                    | EffectKind::RemoveEnd { place, .. } => places.push(place),
                    EffectKind::Call(action, arguments) => {
                        written.extend(self.action(*action));
                        let pairs = self.script[*action].parameters.iter().zip(arguments);
                        let is_written = |var: VarId| {
                            self.script[var].kind == VarKind::Parameter { written: true }
                        };
                        places.extend(
                            pairs.filter(|(var, _)| is_written(**var)).map(|(_, place)| place),
                        );
                    }
                    _ => {}
                }
                written.extend(places.into_iter().filter_map(root_of));
            });
        }
        written
    }

    /// Whether these parts have an `after` block.
    pub fn schedules<'n>(&self, nodes: impl IntoIterator<Item = Node<'n>>) -> bool {
        let mut found = false;
        for top in nodes {
            top.walk(&mut |node| {
                let Node::Effect(effect) = node else { return };
                found |= match effect.kind {
                    EffectKind::After(..) => true,
                    EffectKind::Call(id, _) => *self.scheduling[id.0 as usize].get_or_init(|| {
                        with_stack(|| self.schedules(self.script[id].body.iter().map(Node::Effect)))
                    }),
                    _ => false,
                };
            });
        }
        found
    }

    /// The states and inputs that an action writes by their own names.
    fn action(&self, id: ActionId) -> &Vars {
        self.actions[id.0 as usize].get_or_init(|| {
            let mut written =
                with_stack(|| self.writes(self.script[id].body.iter().map(Node::Effect)));
            written.retain(|var| matches!(self.script[*var].kind, VarKind::State | VarKind::Input));
            written
        })
    }
}
