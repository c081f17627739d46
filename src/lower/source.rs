//! The loop over one source of a query, and what its names stand for.

use std::rc::Rc;

use super::Lowerer;
use super::builder::Counted;
use super::kept::{fact, path_of};
use super::names::Binding;
use super::place::{Doubt, Place, Purpose};
use super::value::Val;
use crate::check::tree::{Clause, Expr, ExprKind, Node, Over, Source, VarId};
use crate::plan::{Planned, Probe, Usage};
use crate::runtime::Operation;
use crate::source::Span;
use crate::ssa::{Block, Holding, KeptName, Value};
use crate::types::{Shape, Type};

/// A loop whose head has been lowered.
pub struct Opened {
    pub counted: Counted,
    /// Where to go for the next item.
    pub next: Block,
    /// For a set or map that the body may change.
    pub presence: Option<Presence>,
    pub witnesses: Vec<VarId>,
}

/// A member or key that must still be there when its turn comes.
pub struct Presence {
    holder: Place,
    key: Val,
    /// Whether the source's item is a copy of a map's value, which is taken anew at that time.
    copies_value: bool,
}

impl Presence {
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.key.values_mut().chain(self.holder.keys_mut())
    }

    /// Describes those values, for the source whose item has this name.
    pub fn kept_names(&self, item: &str) -> [KeptName; 2] {
        let (ty, holding) = (&self.holder.ty, Holding::Place(path_of(&self.holder, false)));
        [
            fact(&format!("{item} (key)"), Shape::of(ty.item().unwrap_or(ty))),
            KeptName { holding, ..fact(&format!("{item} (from)"), Shape::of(ty)) },
        ]
    }
}

/// A source's collection, as its loop finds it.
#[derive(Clone)]
pub struct Walked {
    pub collection: Value,
    /// Set if the body may write it, and it is a path.
    pub place: Option<Place>,
    /// Whether the body may write what it was read from.
    pub is_volatile: bool,
}

impl<'s> Lowerer<'s> {
    /// `earlier` are the query's clauses before the source, and `clauses` its own.
    pub(super) fn plan_source(
        &mut self,
        source: &'s Source,
        earlier: &'s [Clause],
        clauses: &'s [Clause],
        usage: &Usage,
    ) -> Planned<'s> {
        if self.flavour.plain || self.fallback.is_some() {
            return Planned::Scan("no plan is wanted");
        }
        let planned = self.scope.plan_source(source, earlier, clauses, usage, self.flavour.trace);
        let (plan, reason) = planned.description();
        self.note_plan(
            source.span,
            format!("source `{}`", self.script[source.item].name),
            plan,
            reason,
        );
        planned
    }

    /// Lowers a loop's head and binds its names. With no items it goes on at `empty`.
    pub(super) fn open_source(
        &mut self,
        source: &'s Source,
        plan: Planned<'s>,
        usage: &Usage,
        empty: Block,
    ) -> Opened {
        let (counted, presence) = match (&source.over, plan) {
            (Over::Collection(list), Planned::Index(plan)) => {
                let (counted, collection, index) = self.open_index(&plan, usage, empty);
                self.bind_item(
                    source,
                    &list.ty,
                    Walked { collection, place: None, is_volatile: false },
                    index,
                    usage,
                );
                (counted, None)
            }
            (Over::Collection(expr), plan) => {
                let walked = self.walked(expr, usage);
                let last = self.last_rank(walked.collection, empty);
                if let Type::List(_) = expr.ty {
                    let counted = self.count_from(None, last, usage);
                    self.bind_item(source, &expr.ty, walked, counted.counter, usage);
                    (counted, None)
                } else {
                    let (counted, entry) = match plan {
                        Planned::Lookup(probe) => {
                            self.open_lookup(&probe, &expr.ty, walked.collection, usage, empty)
                        }
                        _ => self.open_entries(expr, &walked, last, usage),
                    };
                    (counted, self.bind_entry(source, &expr.ty, walked.place, &entry))
                }
            }
            (over, _) => {
                let (first, last) = self.counted_ends(over, empty);
                let counted = self.count_from(Some(first), last, usage);
                self.bind(source.item, counted.counter.into());
                (counted, None)
            }
        };
        self.opened(source, counted, presence)
    }

    pub(super) fn opened(
        &mut self,
        source: &Source,
        counted: Counted,
        presence: Option<Presence>,
    ) -> Opened {
        let is_map = matches!(&source.over, Over::Collection(Expr { ty: Type::Map(..), .. }));
        // A map's entry goes by its key, whose names are declared before its value's.
        let witnesses =
            source.names.iter().copied().filter(|&var| !is_map || var < source.item).collect();
        Opened { counted, next: self.out.label(), presence, witnesses }
    }

    pub(super) fn counted_ends(&mut self, over: &'s Over, empty: Block) -> (Value, Value) {
        let variants = match over {
            Over::Range(range) => return self.range_ends(range, empty),
            Over::Enum(id) => self.script.types[*id].variants.len() as i64,
            Over::Collection(_) => 0,
        };
        if variants == 0 {
            self.out.jump(empty);
        }
        (self.out.int(0), self.out.int(variants - 1))
    }

    /// Without a first value, it starts at 0.
    pub(super) fn count_from(
        &mut self,
        first: Option<Value>,
        last: Value,
        usage: &Usage,
    ) -> Counted {
        self.enter_loop(usage.writes.clone());
        let first = first.unwrap_or_else(|| self.out.int(0));
        self.out.count(first, last)
    }

    fn walked(&mut self, expr: &'s Expr, usage: &Usage) -> Walked {
        let is_volatile = !usage.writes.is_empty()
            && self.scope.is_disturbed(&self.scope.summaries.expr(expr), &usage.writes);
        let place = (is_volatile && self.is_place(expr)).then(|| self.resolve(expr, None));
        let collection = match &place {
            Some(place) => {
                let at = self.locate(place, Purpose::Read, None).at;
                self.load(&at, &expr.ty)
            }
            None => self.expr(expr),
        };
        Walked { collection: collection.first(), place, is_volatile }
    }

    /// The names whose neighbours a rule or action looks at.
    pub(super) fn find_neighboured(&mut self) {
        let script = self.script;
        let effects = script.actions.iter().flat_map(|action| &action.body).map(Node::Effect);
        for top in script.all_steps().map(Node::Step).chain(effects) {
            top.walk(&mut |node| {
                if let Node::Expr(Expr { kind: ExprKind::Neighbour(var, _), .. }) = node {
                    self.neighboured.insert(*var);
                }
            });
        }
    }

    pub(super) fn bind_item(
        &mut self,
        source: &Source,
        ty: &Type,
        walked: Walked,
        index: Value,
        usage: &Usage,
    ) {
        let (list, item_ty) = (walked.collection, ty.item().unwrap_or(ty));
        source.key.into_iter().for_each(|key| self.bind(key, index.into()));
        let binding = match walked.place.filter(|_| source.stands_for_item) {
            Some(place) => {
                Binding::Place(Rc::new(place.item(index, Doubt::None, item_ty, source.span)))
            }
            None => {
                // Once the loop has ended, holding on to the list would make the first write copy it.
                let at = self.item_at(list.into(), index, source.span);
                let copy =
                    (walked.is_volatile && !usage.interleaves).then(|| self.load(&at, item_ty));
                Binding::Item { list, index, copy }
            }
        };
        self.scope.bind(source.item, binding);
    }

    /// A member, or a key and then its value.
    pub(super) fn entry_at(&mut self, table: Value, ty: &Type, rank: Value, span: Span) -> Val {
        let at = self.item_at(table.into(), rank, span);
        let key = self.load(&at, ty.item().unwrap_or(ty));
        let Type::Map(_, value_ty) = ty else { return key };
        Val::joined([&key, &self.load(&at.part(key.width(), 0), value_ty)])
    }

    /// A map that the body writes gives only its keys.
    fn open_entries(
        &mut self,
        expr: &Expr,
        walked: &Walked,
        last: Value,
        usage: &Usage,
    ) -> (Counted, Val) {
        let (mut collection, mut ty) = (walked.collection, expr.ty.clone());
        if let (Type::Map(key, _), Some(_), true) = (&expr.ty, &walked.place, usage.interleaves) {
            // Its keys are listed, since holding on to the map would make the first write copy it.
            (collection, ty) =
                (self.as_list(collection.into(), &ty, expr.span).first(), Type::List(key.clone()));
        }
        let counted = self.count_from(None, last, usage);
        (counted, self.entry_at(collection, &ty, counted.counter, expr.span))
    }

    /// Loops over the one entry that can match, or over all of them if working that out fails.
    fn open_lookup(
        &mut self,
        probe: &Probe<'s>,
        ty: &Type,
        table: Value,
        usage: &Usage,
        empty: Block,
    ) -> (Counted, Val) {
        let (span, [scan, ready, found]) =
            (probe.unknown.value.span, [(); 3].map(|()| self.out.label()));
        // Unless it is scanned, the table is let go of, so that the body can write it in place.
        let none = self.zeros(ty);
        let (scanned, last) = (self.variable(&none), self.flag(0));
        if probe.has_sum() {
            let all_small = self.apply(
                Operation::AllSmall(self.cell_of(table)),
                &[&table.into()],
                &Type::Bool,
                span,
            );
            self.out.jump_if_is(all_small.first(), 0, scan);
        }
        let key = self.speculate(scan, |this| this.solve(probe));
        let only = match ty {
            Type::Map(_, value_ty) => {
                let at = self.value_at(table, &key, empty, span);
                Val::joined([&key, &self.load(&at, value_ty)])
            }
            _ => {
                let is_there = self.has(table, &key, span);
                self.out.jump_if_is(is_there, 0, empty);
                key
            }
        };
        let (entry, is_narrowed) = (self.variable(&only), self.flag(1));
        self.out.jump(ready);
        self.out.place(scan);
        let (cells, last_rank) = (self.cells_of(&only), self.last_rank(table, empty));
        self.clear_in(self.out.block(), entry, &cells);
        self.set(is_narrowed, 0);
        self.assign(scanned, &table.into());
        self.assign(last, &last_rank.into());
        self.out.place(ready);
        let [scanned, last, only] = [scanned, last, entry].map(|home| self.get(home));
        let counted = self.count_from(None, last.first(), usage);
        let entry = self.variable(&only);
        self.jump_if_holds(is_narrowed, 1, found);
        let each = self.entry_at(scanned.first(), ty, counted.counter, span);
        self.assign(entry, &each);
        self.out.place(found);
        (counted, self.get(entry))
    }

    pub(super) fn bind_entry(
        &mut self,
        source: &Source,
        ty: &Type,
        place: Option<Place>,
        entry: &Val,
    ) -> Option<Presence> {
        let key = entry.part(0, self.width(ty.item().unwrap_or(ty)));
        let (Type::Map(_, value_ty), Some(key_var)) = (ty, source.key) else {
            self.bind(source.item, key.clone());
            return place.map(|holder| Presence { holder, key, copies_value: false });
        };
        self.bind(key_var, key.clone());
        if let Some(map) = place.clone().filter(|_| source.stands_for_item) {
            self.scope.bind(
                source.item,
                Binding::Place(Rc::new(map.value_of(key, source.span, value_ty, source.span))),
            );
            return None;
        }
        // Where there is only a key, the value is still to be taken.
        let value = if entry.width() > key.width() {
            entry.part(key.width(), entry.width() - key.width())
        } else {
            self.zeros(value_ty)
        };
        self.bind(source.item, value);
        place.map(|holder| Presence { holder, key, copies_value: true })
    }

    /// Goes on at `gone` if the member or key has left.
    pub(super) fn check_presence(&mut self, presence: &Presence, source: &Source, gone: Block) {
        let at = self.locate(&presence.holder, Purpose::Read, Some(gone)).at;
        let holder = self.load(&at, &presence.holder.ty).first();
        if presence.copies_value {
            let at = self.value_at(holder, &presence.key, gone, source.span);
            let value = self.load(&at, &self.script[source.item].ty);
            return self.bind(source.item, value);
        }
        let is_there = self.has(holder, &presence.key, source.span);
        self.out.jump_if_is(is_there, 0, gone);
    }
}
