//! Finds the lists whose order cannot matter, and the shuffles of which only the top is read.
//!
//! Whoever walks every draw keeps the former sorted, and draws the latter one item at a time, so
//! that far more runs are in the same state.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Extents;
use crate::check::tree::{Arithmetic, Builtin, Clause, Effect, EffectKind, Expr, ExprKind};
use crate::check::tree::{FunctionId, Mode, Node, Over, Query, Script, Step, Summaries, VarId};
use crate::check::tree::{VarKind, Vars, with_stack};
use crate::types::Type;

/// The first items of a list, as `first`, an index or a slice reads them.
#[derive(Clone, Copy)]
pub struct Top<'s> {
    pub list: &'s Expr,
    /// A count, or with `is_index` the last index. Without one it is the first item.
    pub end: Option<&'s Expr>,
    pub is_index: bool,
}

impl<'s> Top<'s> {
    pub fn of(expr: &'s Expr) -> Option<Self> {
        let (list, end, is_index) = match &expr.kind {
            ExprKind::Builtin(Builtin::First, arguments) => {
                (&arguments[0], arguments.get(1), false)
            }
            ExprKind::Index(_, index)
                if index.ty != Type::Int || matches!(index.kind, ExprKind::End { .. }) =>
            {
                return None;
            }
            ExprKind::Index(list, index) => (&**list, Some(&**index), true),
            ExprKind::Slice(list, range) => {
                (&**list, Some(range.high.as_deref()?), !range.excludes_high)
            }
            _ => return None,
        };
        matches!(list.ty, Type::List(_)).then_some(Self { list, end, is_index })
    }
}

#[derive(Default)]
pub struct Orders<'s> {
    /// The expressions and writes that may give their items in any order, by address.
    unordered: FxHashSet<usize>,
    /// The names of shuffles that are drawn as they are read.
    decks: Vars,
    /// The shuffles that are drawn in part or not at all, each with what is read of it at once.
    unshuffled: FxHashMap<usize, Option<(&'s Expr, Top<'s>)>>,
    /// The decks of which nothing but one hand is read, in any order.
    hands: Vars,
}

fn address<T>(node: &T) -> usize {
    std::ptr::from_ref(node).addr()
}

impl<'s> Orders<'s> {
    pub fn new(script: &'s Script) -> Self {
        let mut survey = Survey {
            script,
            summaries: Summaries::new(script),
            extents: Extents::new(script),
            keeps_draws: script.has_choices(),
            may_deal: true,
            is_drawing: false,
            readings: Vec::new(),
            lists: Vec::new(),
            writes: Vec::new(),
            shuffles: Vec::new(),
            tops: Vec::new(),
            spoiled: Vars::default(),
            looked_into: Vars::default(),
        };
        let bodies = script.functions.iter().map(|function| address(&function.body));
        let functions: FxHashMap<usize, FunctionId> = bodies.zip((0..).map(FunctionId)).collect();
        for root in script.roots() {
            (survey.may_deal, survey.is_drawing) = (true, survey.draws(root));
            match root {
                Node::Expr(body) if let Some(&id) = functions.get(&address(body)) => {
                    survey.may_deal = false;
                    survey.expr(body, Use::As(Holder::Function(id)))
                }
                _ => survey.node(root),
            }
        }
        survey.conclude()
    }

    pub fn is_unordered(&self, list: &Expr) -> bool {
        self.unordered.contains(&address(list))
    }

    pub fn sorts_after(&self, write: &Effect) -> bool {
        self.unordered.contains(&address(write))
    }

    pub fn is_deck(&self, var: VarId) -> bool {
        self.decks.contains(&var)
    }

    pub fn is_hand(&self, var: VarId) -> bool {
        self.hands.contains(&var)
    }

    /// If a shuffle is not to be drawn whole, the expression that reads its top at once, if any.
    pub fn unshuffled(&self, shuffle: &Expr) -> Option<Option<(&'s Expr, Top<'s>)>> {
        self.unshuffled.get(&address(shuffle)).copied()
    }
}

/// Something whose order may turn out to matter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    /// All that is read through this name.
    Name(VarId),
    /// What the name is given, which also matters if only its top is read.
    Given(VarId),
    Function(FunctionId),
}

/// What is made of a list.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Ordered,
    Unordered,
    As(Holder),
}

struct Survey<'s> {
    script: &'s Script,
    summaries: Summaries<'s>,
    extents: Extents<'s>,
    /// A walk of a script with `choose` must make the very draws that a run does.
    keeps_draws: bool,
    /// Whether names stand for themselves here, and not for copies.
    may_deal: bool,
    /// Whether the innermost rule or loop draws or chooses, and so is slower than a sort.
    is_drawing: bool,
    readings: Vec<(Holder, Use)>,
    lists: Vec<(&'s Expr, Use)>,
    writes: Vec<(&'s Effect, VarId)>,
    shuffles: Vec<(&'s Expr, Use)>,
    tops: Vec<(&'s Expr, Top<'s>, Use)>,
    /// The names that cannot be decks.
    spoiled: Vars,
    /// The names of which more than the length is read.
    looked_into: Vars,
}

fn name_of(expr: &Expr) -> Option<VarId> {
    if let ExprKind::Var(var) = expr.kind { Some(var) } else { None }
}

fn is_shuffle(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Builtin(Builtin::Shuffle, _))
}

impl<'s> Survey<'s> {
    fn draws(&self, node: Node) -> bool {
        self.summaries.of([node]).draws()
    }

    /// Numbers that compare as equal may differ, so no order of them is the only one.
    fn is_sortable(&self, ty: &Type) -> bool {
        matches!(ty, Type::List(item) if !self.script.types.holds_number(item))
    }

    fn inside(&mut self, node: Node<'s>) {
        node.children(&mut |child| self.node(child));
    }

    /// Whatever is not known to leave order aside is taken to read it.
    fn node(&mut self, node: Node<'s>) {
        let outer = (self.may_deal, self.is_drawing);
        with_stack(|| match node {
            Node::Expr(expr) => self.expr(expr, Use::Ordered),
            Node::Step(Step::Let(var, value)) => self.given(*var, value),
            Node::Step(Step::State(state)) if matches!(state.value.ty, Type::List(_)) => {
                self.given(state.var, &state.value)
            }
            Node::Rule(rule) => {
                self.is_drawing = matches!(rule.query, Some((Mode::Choose, _))) || self.draws(node);
                self.may_deal &= rule.trigger().is_none();
                self.inside(node)
            }
            Node::Effect(effect) => self.effect(effect),
            _ => self.inside(node),
        });
        (self.may_deal, self.is_drawing) = outer;
    }

    fn given(&mut self, var: VarId, value: &'s Expr) {
        let holder = if is_shuffle(value) { Holder::Name(var) } else { Holder::Given(var) };
        self.expr(value, Use::As(holder));
    }

    fn effect(&mut self, effect: &'s Effect) {
        let state = |place: &Expr| {
            let is_list = matches!(place.ty, Type::List(_));
            name_of(place).filter(|&var| is_list && self.script[var].kind == VarKind::State)
        };
        match &effect.kind {
            EffectKind::Let(var, value) => self.given(*var, value),
            EffectKind::Write { place, operator, value } if let Some(var) = state(place) => {
                match operator {
                    None => self.given(var, value),
                    Some(Arithmetic::Add) => self.expr(value, Use::As(Holder::Given(var))),
                    Some(_) => self.expr(value, Use::Unordered),
                }
                self.spoiled.extend((operator.is_some() || !self.may_deal).then_some(var));
                if self.is_drawing && *operator != Some(Arithmetic::Subtract) {
                    self.writes.push((effect, var));
                }
            }
            EffectKind::RemoveEnd { place, last: false, count }
                if let Some(var) = state(place)
                    && self.may_deal
                    && !count.iter().any(|count| self.draws(Node::Expr(count))) =>
            {
                self.tops.push((
                    place,
                    Top { list: place, end: None, is_index: false },
                    Use::Ordered,
                ));
                self.readings.push((Holder::Given(var), Use::Ordered));
                count.iter().for_each(|count| self.expr(count, Use::Ordered));
            }
            EffectKind::If(..) | EffectKind::Match(_) => self.inside(Node::Effect(effect)),
            kind => {
                self.is_drawing = self.draws(Node::Effect(effect));
                self.may_deal &= !matches!(kind, EffectKind::After(..));
                self.inside(Node::Effect(effect))
            }
        }
    }

    fn expr(&mut self, expr: &'s Expr, usage: Use) {
        let usage = match &expr.ty {
            Type::List(_) if !self.is_sortable(&expr.ty) => Use::Ordered,
            _ => usage,
        };
        with_stack(|| match &expr.kind {
            _ if let Some(top) = self.top(expr) => {
                self.tops.push((expr, top, usage));
                match (name_of(top.list), &top.list.kind) {
                    (Some(var), _) => self.readings.push((Holder::Given(var), Use::Ordered)),
                    (_, ExprKind::Builtin(_, items)) => self.expr(&items[0], Use::Unordered),
                    _ => {}
                }
                Node::Expr(expr).children(&mut |child| match child {
                    Node::Expr(list) if std::ptr::eq(list, top.list) => {}
                    _ => self.node(child),
                });
            }
            ExprKind::Var(var) => {
                self.readings.push((Holder::Name(*var), usage));
                self.looked_into.insert(*var);
            }
            ExprKind::Builtin(Builtin::Len, list) if name_of(&list[0]).is_some() => {}
            ExprKind::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, expr, usage),
            ExprKind::In(member, list) => {
                self.expr(member, Use::Ordered);
                self.expr(list, Use::Unordered);
            }
            ExprKind::Call(id, arguments) => {
                self.readings.push((Holder::Function(*id), usage));
                for (&var, argument) in self.script[*id].parameters.iter().zip(arguments) {
                    self.expr(argument, Use::As(Holder::Given(var)));
                }
            }
            _ if !matches!(expr.ty, Type::List(_)) => self.inside(Node::Expr(expr)),
            ExprKind::Chain(first, links) => {
                self.expr(first, usage);
                for link in links {
                    let adds = link.operator == Arithmetic::Add;
                    self.expr(&link.operand, if adds { usage } else { Use::Unordered });
                }
            }
            ExprKind::If(branches, otherwise) => {
                for (condition, value) in branches {
                    self.expr(condition, Use::Ordered);
                    self.expr(value, usage);
                }
                self.expr(otherwise, usage);
            }
            ExprKind::Comprehension(query, item) => {
                self.lists.push((expr, usage));
                self.comprehension(query, item, usage);
            }
            _ => self.inside(Node::Expr(expr)),
        });
    }

    /// The top of what may be a shuffle, if that could be drawn here.
    fn top(&self, expr: &'s Expr) -> Option<Top<'s>> {
        let top =
            Top::of(expr).filter(|top| !self.keeps_draws && self.is_sortable(&top.list.ty))?;
        let may_deal = is_shuffle(top.list) || (self.may_deal && name_of(top.list).is_some());
        (may_deal && !top.end.is_some_and(|end| self.draws(Node::Expr(end)))).then_some(top)
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &'s [Expr], call: &'s Expr, usage: Use) {
        use Builtin::*;
        let subject = match (builtin, arguments) {
            (Sorted | Set | Counts | Count | Len | Any | All, _) | (Min | Max, [_]) => {
                Use::Unordered
            }
            (Sum, [items]) if self.extents.sum_commutes(items) => Use::Unordered,
            (Random | Shuffle, _) if !self.keeps_draws => Use::Unordered,
            (Reversed | Distinct | List, _) => usage,
            _ => Use::Ordered,
        };
        if builtin == Shuffle && !self.keeps_draws {
            self.shuffles.push((call, usage));
        }
        for (at, argument) in arguments.iter().enumerate() {
            self.expr(argument, if at == 0 { subject } else { Use::Ordered });
        }
    }

    /// Its sources may be read in any order if its list may, and nothing in it can fail or draw.
    fn comprehension(&mut self, query: &'s Query, item: &'s Expr, usage: Use) {
        let is_total = |expr| self.extents.is_total(expr);
        let commutes = |(at, clause): (usize, &'s Clause)| match clause {
            Clause::Source(source) => {
                let is_total = matches!(&source.over, Over::Collection(items) if is_total(items));
                source.key.is_none() && (at == 0 || is_total)
            }
            Clause::Where(value) | Clause::Let(_, value) => is_total(value),
            Clause::At(_) => false,
        };
        let commutes = query.order.is_empty()
            && is_total(item)
            && query.clauses.iter().enumerate().all(commutes);
        let is_source = |expr: &Expr| {
            let mut lists = query.sources().map(|source| &source.over);
            lists.any(|over| matches!(over, Over::Collection(list) if std::ptr::eq(list, expr)))
        };
        Node::Query(query).children(&mut |child| match child {
            Node::Expr(list) if commutes && is_source(list) => self.expr(list, usage),
            _ => self.node(child),
        });
        self.expr(item, Use::Ordered);
    }

    /// The holders whose order matters.
    fn ordered(&self) -> FxHashSet<Holder> {
        let mut passed_on = FxHashMap::<Use, Vec<Holder>>::default();
        self.readings
            .iter()
            .for_each(|&(holder, usage)| passed_on.entry(usage).or_default().push(holder));
        let shuffled: Vars = (self.shuffles.iter())
            .filter_map(
                |(_, usage)| if let Use::As(Holder::Name(var)) = usage { Some(*var) } else { None },
            )
            .collect();
        let mut waiting = passed_on.remove(&Use::Ordered).unwrap_or_default();
        let topped = self.tops.iter().filter_map(|(_, top, _)| name_of(top.list));
        let no_decks = topped.filter(|var| !shuffled.contains(var) || self.spoiled.contains(var));
        waiting.extend(no_decks.map(Holder::Name));
        let mut ordered = FxHashSet::default();
        while let Some(holder) = waiting.pop() {
            if ordered.insert(holder) {
                waiting.extend(passed_on.remove(&Use::As(holder)).unwrap_or_default());
                waiting.extend(if let Holder::Name(var) = holder {
                    Some(Holder::Given(var))
                } else {
                    None
                });
            }
        }
        ordered
    }

    fn conclude(self) -> Orders<'s> {
        let (ordered, mut orders) = (self.ordered(), Orders::default());
        let is_free = |usage: Use| match usage {
            Use::As(holder) => !ordered.contains(&holder),
            _ => usage == Use::Unordered,
        };
        let lists = self.lists.iter().filter(|(_, usage)| is_free(*usage));
        orders.unordered.extend(lists.map(|(list, _)| address(*list)));
        // A search without `expected` has few draws, and a sort would keep its logs from being cut.
        let sorts = self.script.goal.as_ref().is_none_or(|goal| goal.expected);
        let writes = self.writes.iter().filter(|&&(_, var)| {
            let is_read = self.looked_into.contains(&var) && self.is_sortable(&self.script[var].ty);
            sorts && is_read && is_free(Use::As(Holder::Given(var)))
        });
        orders.unordered.extend(writes.map(|(write, _)| address(*write)));
        let shuffles = self.shuffles.iter().filter(|(_, usage)| is_free(*usage));
        orders.unshuffled.extend(shuffles.map(|(shuffle, _)| (address(*shuffle), None)));

        let mut readers = FxHashMap::<VarId, usize>::default();
        for &(expr, top, usage) in &self.tops {
            let is_fixed = |end: &Expr| match end.kind {
                ExprKind::Var(var) => {
                    matches!(self.script[var].kind, VarKind::Param | VarKind::Input)
                }
                _ => matches!(end.kind, ExprKind::Constant(_)),
            };
            let is_hand = is_free(usage) && matches!(expr.kind, ExprKind::Builtin(..));
            orders.unordered.extend(is_hand.then(|| address(expr)));
            match name_of(top.list) {
                None => _ = orders.unshuffled.insert(address(top.list), Some((expr, top))),
                Some(var) if !ordered.contains(&Holder::Name(var)) => {
                    orders.decks.insert(var);
                    orders.hands.extend((is_hand && top.end.is_some_and(is_fixed)).then_some(var));
                    *readers.entry(var).or_default() += 1;
                }
                Some(_) => {}
            }
        }
        orders.hands.retain(|var| readers[var] == 1);
        orders
    }
}
