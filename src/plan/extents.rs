//! The least and greatest Int that an expression, or an item of it, can be. It reads only the typed
//! tree, so every engine finds the same.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::cannot_fail;
use crate::check::tree::{Arithmetic, Builtin, EffectKind, Expr, ExprKind, FunctionId, Node};
use crate::check::tree::{
    Claim, Over, Range, Script, Step, Summaries, VarId, VarKind, root_of, with_stack,
};
use crate::types::{Shape, Type, Value};

/// Both ends are included. One that is beyond the Ints says that working it out may overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub low: i128,
    pub high: i128,
}

impl Extent {
    const ANY: Self = Self { low: i64::MIN as i128, high: i64::MAX as i128 };
    const NONE: Self = Self { low: Self::ANY.high, high: Self::ANY.low };

    fn point(value: i64) -> Self {
        Self { low: value.into(), high: value.into() }
    }

    fn or(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn and(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    fn fits(self) -> bool {
        self.and(Self::ANY) == self
    }

    fn of_shape(shape: &Shape) -> Self {
        match shape {
            Shape::Int(bounds) => {
                Self { low: bounds.ends().0.into(), high: bounds.ends().1.into() }
            }
            Shape::List(item, _) | Shape::Set(item) => Self::of_shape(item),
            _ => Self::ANY,
        }
    }

    fn of_value(value: &Value) -> Self {
        match value {
            Value::Int(int) => Self::point(*int),
            Value::List(items) | Value::Set(items) => union(items.iter().map(Self::of_value)),
            _ => Self::ANY,
        }
    }

    /// There is none if it may fail in another way than by overflowing.
    fn combined(self, operator: Arithmetic, other: Self) -> Option<Self> {
        let corners = |apply: fn(i128, i128) -> i128| {
            let pairs = [self.low, self.high].map(|a| [other.low, other.high].map(|b| apply(a, b)));
            union(pairs.as_flattened().iter().map(|&end| Self { low: end, high: end }))
        };
        match operator {
            Arithmetic::Add => Some(corners(|a, b| a + b)),
            Arithmetic::Subtract => Some(corners(|a, b| a - b)),
            Arithmetic::Multiply => Some(corners(|a, b| a * b)),
            Arithmetic::FloorDivide if other.low > 0 && other.high > 0 => {
                Some(corners(i128::div_euclid))
            }
            Arithmetic::Remainder if other.low > 0 => Some(Self { low: 0, high: other.high - 1 }),
            _ => None,
        }
    }
}

fn union(extents: impl IntoIterator<Item = Extent>) -> Extent {
    extents.into_iter().fold(Extent::NONE, Extent::or)
}

#[derive(Clone, Copy)]
enum Definition<'s> {
    Value(&'s Expr),
    Range(&'s Range),
    Unknown,
}

pub struct Extents<'s> {
    script: &'s Script,
    definitions: FxHashMap<VarId, Vec<Definition<'s>>>,
    vars: RefCell<FxHashMap<VarId, Extent>>,
    functions: RefCell<FxHashMap<FunctionId, (Extent, bool)>>,
}

impl<'s> Extents<'s> {
    pub fn new(script: &'s Script) -> Self {
        let (summaries, mut definitions) =
            (Summaries::new(script), FxHashMap::<_, Vec<_>>::default());
        let mut define = |var, definition| definitions.entry(var).or_default().push(definition);
        let params = script.params.iter().map(|param| (param.var, &param.value));
        let result = script.result.iter().map(|result| (result.var, &result.value));
        params.chain(result).for_each(|(var, value)| define(var, Definition::Value(value)));
        // A function's parameters are defined by its calls, so none of those may be missed.
        let claims = script.called.iter().flat_map(|it| it.invariants.iter().chain(&it.ensures));
        let asides = script.asides().chain(claims.flat_map(Claim::exprs)).map(Node::Expr);
        for root in script.roots().chain(asides) {
            root.walk(&mut |node| note_definitions(node, &summaries, &mut define));
        }
        Self { script, definitions, vars: RefCell::default(), functions: RefCell::default() }
    }

    /// The worst and best that a goal can be, if it is one word and both are known.
    pub fn of_goal(&self, goal: &Expr) -> Option<(i64, i64)> {
        match goal.ty {
            Type::Bool => Some((0, 1)),
            Type::Enum(id) if self.script.types[id].is_plain() => {
                Some((0, self.script.types[id].variants.len() as i64 - 1))
            }
            Type::Int => {
                let Extent { low, high } = self.of(goal);
                (Extent::ANY.low < low && high < Extent::ANY.high)
                    .then_some((low as i64, high as i64))
            }
            _ => None,
        }
    }

    /// Whether the sum of these Ints is the same, or overflows alike, in any order.
    pub fn sum_commutes(&self, items: &Expr) -> bool {
        let Extent { low, high } = self.of(items);
        let is_small = low.abs().max(high.abs()) < 1 << 24;
        items.ty.item() == Some(&Type::Int) && (low >= 0 || high <= 0 || is_small)
    }

    /// Whether it always has a value, and draws nothing.
    pub fn is_total(&self, expr: &Expr) -> bool {
        let all = |parts: &[Expr]| parts.iter().all(|part| self.is_total(part));
        with_stack(|| match &expr.kind {
            ExprKind::Not(inner) | ExprKind::Field(inner, _) => self.is_total(inner),
            ExprKind::And(parts) | ExprKind::Or(parts) => all(parts),
            ExprKind::Compare(_, left, right) | ExprKind::In(left, right) => {
                self.is_total(left) && self.is_total(right)
            }
            ExprKind::If(branches, otherwise) => {
                let mut parts = branches.iter().flat_map(|(condition, value)| [condition, value]);
                parts.all(|part| self.is_total(part)) && self.is_total(otherwise)
            }
            ExprKind::Match(table) => {
                let parts = table.rows.iter().flat_map(|row| row.guard.iter().chain([&row.body]));
                table.subjects.iter().chain(parts).all(|part| self.is_total(part))
            }
            ExprKind::Chain(first, links) => {
                self.is_total(first)
                    && links.iter().all(|link| self.is_total(&link.operand))
                    && self.of_chain(expr).is_some_and(|(_, fits)| fits)
            }
            ExprKind::Builtin(Builtin::Min | Builtin::Max, parts) if parts.len() > 1 => all(parts),
            ExprKind::Builtin(Builtin::Count, parts) => all(parts),
            ExprKind::Call(id, arguments) => {
                let parameters = self.script[*id].parameters.iter();
                let fits = |(&var, argument): (&VarId, &Expr)| {
                    self.is_within(argument, &self.script[var].shape)
                };
                all(arguments) && parameters.zip(arguments).all(fits) && self.of_function(*id).1
            }
            _ => cannot_fail(expr),
        })
    }

    fn is_within(&self, value: &Expr, shape: &Shape) -> bool {
        let extent = self.of(value);
        !shape.has_bounds()
            || (value.ty == Type::Int && extent.and(Extent::of_shape(shape)) == extent)
    }

    fn of(&self, expr: &Expr) -> Extent {
        let all = |parts: &[Expr]| union(parts.iter().map(|part| self.of(part)));
        let extent = with_stack(|| match &expr.kind {
            ExprKind::Constant(value) => Extent::of_value(value),
            ExprKind::Var(var) => self.of_var(*var),
            ExprKind::Items(items) => all(items),
            ExprKind::Range(range) => self.of_range(range),
            ExprKind::Comprehension(_, inner) | ExprKind::Slice(inner, _) => self.of(inner),
            ExprKind::Index(list, _) if matches!(list.ty, Type::List(_)) => self.of(list),
            ExprKind::Negate(inner) => {
                let Extent { low, high } = self.of(inner);
                Extent { low: -high, high: -low }
            }
            ExprKind::Chain(first, links) if expr.ty != Type::Int => {
                union(links.iter().map(|link| self.of(&link.operand))).or(self.of(first))
            }
            ExprKind::Chain(..) => self.of_chain(expr).map_or(Extent::ANY, |(extent, _)| extent),
            ExprKind::If(branches, otherwise) => {
                union(branches.iter().map(|(_, value)| self.of(value))).or(self.of(otherwise))
            }
            ExprKind::Match(table) => union(table.rows.iter().map(|row| self.of(&row.body))),
            ExprKind::Call(id, _) => self.of_function(*id).0,
            ExprKind::Builtin(Builtin::Sign, _) => Extent { low: -1, high: 1 },
            ExprKind::Builtin(Builtin::Len | Builtin::Count | Builtin::Ordinal, _) => {
                Extent { low: 0, ..Extent::ANY }
            }
            ExprKind::Builtin(Builtin::Min | Builtin::Max, parts) => all(parts),
            ExprKind::Builtin(builtin, parts) if gives_its_items(*builtin) => self.of(&parts[0]),
            _ => Extent::ANY,
        });
        extent.and(Extent::ANY)
    }

    /// With whether no step of it can overflow.
    fn of_chain(&self, chain: &Expr) -> Option<(Extent, bool)> {
        let ExprKind::Chain(first, links) = &chain.kind else { return None };
        links.iter().try_fold((self.of(first), true), |(so_far, fits), link| {
            let next = so_far.combined(link.operator, self.of(&link.operand))?;
            (link.ty == Type::Int && link.operand.ty != Type::Date)
                .then_some((next.and(Extent::ANY), fits && next.fits()))
        })
    }

    fn of_range(&self, range: &Range) -> Extent {
        let end = |end: &Option<Box<Expr>>| end.as_ref().map_or(Extent::ANY, |end| self.of(end));
        Extent { low: end(&range.low).low, high: end(&range.high).high }
    }

    fn of_var(&self, var: VarId) -> Extent {
        if let Some(&known) = self.vars.borrow().get(&var) {
            return known;
        }
        // This much holds for a name that is defined by itself.
        let declared = Extent::of_shape(&self.script[var].shape);
        self.vars.borrow_mut().insert(var, declared);
        let of = |definition: &Definition| match definition {
            Definition::Value(value) => self.of(value),
            Definition::Range(range) => self.of_range(range),
            Definition::Unknown => Extent::ANY,
        };
        let is_given =
            matches!(self.script[var].kind, VarKind::Input | VarKind::Parameter { written: true });
        let definitions = self.definitions.get(&var).filter(|_| !is_given);
        let extent = definitions.map_or(declared, |all| union(all.iter().map(of)).and(declared));
        self.vars.borrow_mut().insert(var, extent);
        extent
    }

    /// With whether its body is total.
    fn of_function(&self, id: FunctionId) -> (Extent, bool) {
        if let Some(&known) = self.functions.borrow().get(&id) {
            return known;
        }
        let (body, returns) = (&self.script[id].body, &self.script[id].returns);
        let is_total = self.is_total(body) && self.is_within(body, returns);
        let found = (self.of(body).and(Extent::of_shape(returns)), is_total);
        self.functions.borrow_mut().insert(id, found);
        found
    }
}

fn gives_its_items(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(builtin, Random | Shuffle | Sorted | Reversed | Distinct | First | Last | List | Set)
}

fn note_definitions<'s>(
    node: Node<'s>,
    summaries: &Summaries,
    define: &mut impl FnMut(VarId, Definition<'s>),
) {
    match node {
        Node::Step(Step::Let(var, value)) => define(*var, Definition::Value(value)),
        Node::Step(Step::State(state)) if state.clamp.is_none() => {
            define(state.var, Definition::Value(&state.value))
        }
        Node::Step(Step::State(state)) => define(state.var, Definition::Unknown),
        Node::Expr(Expr { kind: ExprKind::Call(id, arguments), .. }) => {
            let parameters = summaries.script[*id].parameters.iter();
            parameters.zip(arguments).for_each(|(&var, it)| define(var, Definition::Value(it)))
        }
        Node::Query(query) => query.sources().for_each(|source| match &source.over {
            Over::Collection(items) if matches!(items.ty, Type::List(_) | Type::Set(_)) => {
                define(source.item, Definition::Value(items))
            }
            Over::Range(range) => define(source.item, Definition::Range(range)),
            _ => define(source.item, Definition::Unknown),
        }),
        Node::Effect(effect) => match &effect.kind {
            EffectKind::Let(var, value) => define(*var, Definition::Value(value)),
            EffectKind::Write {
                place: Expr { kind: ExprKind::Var(var), ty, .. },
                operator,
                value,
            } if summaries.script[*var].kind == VarKind::State
                && (operator.is_none() || ty.item().is_some()) =>
            {
                define(*var, Definition::Value(value))
            }
            EffectKind::Write { .. } => summaries
                .written(&summaries.of([node]))
                .into_iter()
                .for_each(|var| define(var, Definition::Unknown)),
            EffectKind::Call(action, arguments) => {
                let parameters = summaries.script[*action].parameters.iter().zip(arguments);
                let written = parameters
                    .filter(|(var, _)| {
                        summaries.script[**var].kind == VarKind::Parameter { written: true }
                    })
                    .filter_map(|(_, place)| root_of(place));
                written
                    .flat_map(|root| summaries.lineage(root))
                    .for_each(|var| define(var, Definition::Unknown))
            }
            _ => {}
        },
        _ => {}
    }
}
