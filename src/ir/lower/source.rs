//! The loop over one source of a query, and what its names stand for.

use std::rc::Rc;

use super::Lowerer;
use super::lookup::Planned;
use super::place::{Doubt, Place, Purpose};
use super::query::Search;
use super::scope::Binding;
use super::value::{Location, Val};
use crate::check::tree::{Expr, ExprKind, Node, Over, Source};
use crate::ir::builder::Label;
use crate::ir::{Op, Reg, Whereabouts, Witness};
use crate::runtime::{Cell, Operation};
use crate::types::Type;

/// A loop whose head has been lowered.
pub struct Opened {
    /// Where to go for the next item.
    pub next: Label,
    pub exit: Label,
    pub head: Label,
    pub stepper: Stepper,
    /// For a set or map that the body may change.
    pub presence: Option<Presence>,
    pub witnesses: Vec<Witness>,
}

pub enum Stepper {
    Counter {
        counter: Reg,
        last: Reg,
    },
    /// Goes back to the head, unless `only_one` holds 1.
    Cursor {
        only_one: Option<Reg>,
    },
}

/// A member or key that must still be there when its turn comes.
pub struct Presence {
    holder: Place,
    key: Val,
    /// The copy of a map's value, which is taken anew at that time.
    value: Option<Val>,
}

/// A source's collection, as its loop finds it.
struct Walked {
    handle: Reg,
    /// Set if the body may write it, and it is a path.
    place: Option<Place>,
    /// Whether the body may write what it was read from.
    is_volatile: bool,
}

impl Presence {
    pub fn copies_value(&self) -> bool {
        self.value.is_some()
    }

    pub fn registers(&mut self) -> Vec<Val> {
        let mut all = vec![self.key];
        self.holder.map_keys(&mut |key| {
            all.push(key);
            key
        });
        all
    }
}

impl<'s> Lowerer<'s> {
    /// Lowers a loop's head and binds its names. With no items it may go on at `empty`, and
    /// otherwise `fired` is cleared.
    pub(super) fn open_source(
        &mut self,
        source: &'s Source,
        plan: Planned<'s>,
        search: &Search,
        empty: Label,
        fired: Option<Reg>,
    ) -> Opened {
        let (next, exit, head) = (self.out.label(), self.out.label(), self.out.label());
        let stepper = Stepper::Cursor { only_one: None };
        let mut opened =
            Opened { next, exit, head, stepper, presence: None, witnesses: Vec::new() };
        let start = |this: &mut Self| {
            fired.into_iter().for_each(|fired| this.out.set(fired, 0));
            this.enter_loop(search.writes.clone());
        };
        match (&source.over, plan) {
            (Over::Collection(list), Planned::Index(plan)) => {
                let (handle, index) = self.open_index(&plan, &mut opened, empty, &start);
                self.bind_item(
                    source,
                    &list.ty,
                    &Walked { handle, place: None, is_volatile: false },
                    index,
                    &mut opened,
                );
            }
            (Over::Collection(collection), plan) => {
                let walked = self.walked(collection, source, search);
                let len = self.out.len(walked.handle);
                self.out.jump_if_is(len, 0, empty);
                start(self);
                if let Type::List(_) = collection.ty {
                    let (first, last) = (self.out.int(0), self.out.offset(len, -1));
                    let index = self.count_from(first, last, &mut opened);
                    self.bind_item(source, &collection.ty, &walked, index, &mut opened);
                } else {
                    let entry =
                        self.open_entries(source, collection, &walked, plan, search, &mut opened);
                    self.bind_entry(source, &collection.ty, walked, entry, &mut opened);
                }
            }
            (over, _) => {
                let (first, last) = self.counted_ends(over, empty);
                start(self);
                let counter = self.count_from(first, last, &mut opened);
                self.bind_witnessed(source.item, Val::word(counter), &mut opened);
            }
        }
        opened
    }

    pub(super) fn close_source(&mut self, opened: &Opened, source: &Source) {
        self.loops.pop();
        self.out.place(opened.next);
        let to = opened.head;
        match opened.stepper {
            Stepper::Counter { counter, last } => {
                self.emit_metered(Op::Next { counter, last, to, cost: 0 }, source.span)
            }
            Stepper::Cursor { only_one } => {
                only_one.into_iter().for_each(|flag| self.out.jump_unless_is(flag, 0, opened.exit));
                self.emit_metered(Op::Loop { to, cost: 0 }, source.span);
            }
        }
        self.out.place(opened.exit);
    }

    fn counted_ends(&mut self, over: &'s Over, empty: Label) -> (Reg, Reg) {
        let variants = match over {
            Over::Range(range) => {
                let (first, last) = self.range_ends(range, empty);
                return (first.reg, self.hold(last).reg);
            }
            Over::Enum(id) => self.script.types[*id].variants.len() as i64,
            Over::Collection(_) => 0,
        };
        if variants == 0 {
            self.out.jump(empty);
        }
        (self.out.int(0), self.out.int(variants - 1))
    }

    pub(super) fn count_from(&mut self, first: Reg, last: Reg, opened: &mut Opened) -> Reg {
        let counter = self.out.variable(first);
        self.out.place(opened.head);
        opened.stepper = Stepper::Counter { counter, last };
        counter
    }

    fn walked(&mut self, collection: &'s Expr, source: &Source, search: &Search) -> Walked {
        let may_change = !search.writes.is_empty()
            && self.is_disturbed(&self.facts.reads(collection), &search.writes);
        let place = (may_change && self.is_place(collection))
            .then(|| self.resolve_to_keep(collection, None));
        let value = match &place {
            Some(place) => {
                let at = self.locate(place, Purpose::Read, None);
                self.load(at, &collection.ty)
            }
            None => self.expr(collection),
        };
        let is_volatile = may_change && !value.fresh;
        let is_alias = source.stands_for_item && place.is_some();
        if !is_volatile || (is_alias && matches!(collection.ty, Type::List(_))) {
            return Walked { handle: value.reg, place, is_volatile };
        }
        let handle = self.duplicate(value).reg;
        let needs_snapshot = match collection.ty {
            Type::List(_) => search.interleaves || self.has_neighbours(source),
            Type::Map(..) => search.interleaves && place.is_none(),
            // A set is shared only once it is known that it will be scanned.
            _ => false,
        };
        if needs_snapshot {
            self.out.emit(Op::Share { handle });
        }
        Walked { handle, place, is_volatile }
    }

    fn has_neighbours(&self, source: &Source) -> bool {
        self.neighboured.contains(&source.item)
    }

    /// The names whose neighbours a rule or action looks at.
    pub(super) fn find_neighboured(&mut self) {
        let script = self.script;
        let effects = script.actions.iter().flat_map(|action| &action.body).map(Node::Effect);
        for top in script.steps.iter().map(Node::Step).chain(effects) {
            top.walk(&mut |node| {
                if let Node::Expr(Expr { kind: ExprKind::Neighbour(var, _), .. }) = node {
                    self.neighboured.insert(*var);
                }
            });
        }
    }

    fn bind_witnessed(&mut self, var: crate::check::tree::VarId, value: Val, opened: &mut Opened) {
        self.names.bind(var, Binding::Value(value.lent()));
        opened.witnesses.push(Witness { var, at: Whereabouts::Registers(value.words()) });
    }

    fn bind_item(
        &mut self,
        source: &Source,
        ty: &Type,
        walked: &Walked,
        index: Reg,
        opened: &mut Opened,
    ) {
        let (list, item_ty) = (walked.handle, ty.item().unwrap_or(ty));
        if let Some(key) = source.key {
            self.bind_witnessed(key, Val::word(index), opened);
        }
        let (binding, at) = match walked.place.clone().filter(|_| source.stands_for_item) {
            Some(place) => (
                Binding::Place(Rc::new(place.item(index, Doubt::None, item_ty, source.span))),
                Whereabouts::Item { list, index },
            ),
            None => {
                let at = Location::item(list, index, self.width(item_ty));
                let value = self.load(at, item_ty);
                let value = if walked.is_volatile { self.own(value).lent() } else { value };
                let binding = match self.writes_nothing || self.has_neighbours(source) {
                    true => Binding::Item { value, list, index },
                    false => Binding::Value(value),
                };
                (binding, Whereabouts::Registers(value.words()))
            }
        };
        self.names.bind(source.item, binding);
        opened.witnesses.push(Witness { var: source.item, at });
    }

    /// Loops over a set or map, and gives each member, or each key and then its value.
    fn open_entries(
        &mut self,
        source: &Source,
        collection: &Expr,
        walked: &Walked,
        plan: Planned<'s>,
        search: &Search,
        opened: &mut Opened,
    ) -> Val {
        let (ty, span, handle) = (&collection.ty, source.span, Val::word(walked.handle));
        let key_ty = ty.item().unwrap_or(ty);
        let mut cells = self.cells(key_ty);
        if let Type::Map(_, value_ty) = ty {
            cells.extend(self.cells(value_ty));
        }
        let (entry, cell) = (self.new_words(&cells).lent(), self.cell(ty));
        if matches!(cell, Cell::Map(..)) && walked.place.is_some() && search.interleaves {
            // Its keys are listed, since sharing the map would make the first write copy it.
            let keys = self.as_list(handle, ty, span).reg;
            let (first, len) = (self.out.int(0), self.out.len(keys));
            let last = self.out.offset(len, -1);
            let at = Location::item(keys, self.count_from(first, last, opened), self.width(key_ty));
            let key = self.load(at, key_ty);
            self.clear(entry);
            self.copy(entry, key);
            return entry;
        }
        let (cursor, found) = (self.out.variable_at(0), self.out.label());
        if let Planned::Lookup(probe) = plan {
            let scan = self.out.label();
            let only_one = self.out.variable_at(1);
            self.look_up_entry(&probe, handle, entry, opened.exit, scan);
            if walked.is_volatile {
                // The set is not shared, so this handle may not outlast a write.
                self.clear(handle);
            }
            self.out.jump(found);
            self.out.place_detour(scan);
            self.out.set(only_one, 0);
            opened.stepper = Stepper::Cursor { only_one: Some(only_one) };
        }
        if walked.is_volatile && search.interleaves {
            self.out.emit(Op::Share { handle: handle.reg });
        }
        self.out.place(opened.head);
        let len = self.out.len(handle.reg);
        self.out.emit(Op::JumpIfOutside { index: cursor, len, to: opened.exit });
        let site = self.site(span, crate::ir::Failure::Fault, Vec::new());
        self.apply_into(entry, entry_at(cell), &[handle, Val::word(cursor)], site);
        self.out.increment(cursor);
        self.out.place(found);
        entry
    }

    fn bind_entry(
        &mut self,
        source: &Source,
        ty: &Type,
        walked: Walked,
        entry: Val,
        opened: &mut Opened,
    ) {
        let key = entry.part(0, self.width(ty.item().unwrap_or(ty)));
        let mut copied = None;
        if let (Type::Map(_, value_ty), Some(key_var)) = (ty, source.key) {
            self.bind_witnessed(key_var, key, opened);
            let value = entry.part(key.width, entry.width - key.width);
            match walked.place.clone().filter(|_| source.stands_for_item) {
                Some(map) => {
                    let place = map.value_of(key, source.span, value_ty, source.span);
                    self.names.bind(source.item, Binding::Place(Rc::new(place)));
                }
                None => {
                    if walked.is_volatile {
                        self.own(value);
                    }
                    self.names.bind(source.item, Binding::Value(value));
                    copied = Some(value);
                }
            }
        } else {
            self.bind_witnessed(source.item, key, opened);
        }
        let stays = matches!(ty, Type::Map(..)) && copied.is_none();
        opened.presence =
            walked.place.filter(|_| !stays).map(|holder| Presence { holder, key, value: copied });
    }

    /// Goes on at `gone` if the member or key has left.
    pub(super) fn check_presence(&mut self, presence: &Presence, source: &Source, gone: Label) {
        let at = self.locate(&presence.holder, Purpose::Read, Some(gone));
        let holder = self.load(at, &presence.holder.ty).reg;
        let Some(copy) = presence.value else {
            let is_there = self.has(holder, presence.key, source.span);
            return self.out.jump_if_is(is_there, 0, gone);
        };
        let base = self.find(holder, presence.key, source.span);
        self.out.jump_if_is(base, 0, gone);
        self.scatter(Location::Heap { base, item: None, offset: 0 }, &[copy]);
        self.own(copy);
    }
}

/// The operation that gives a table's entry of some rank.
pub(super) fn entry_at(cell: Cell) -> Operation {
    match cell {
        Cell::Set(crate::runtime::Layouts::INT) => Operation::IntAt,
        _ => Operation::EntryAt(cell),
    }
}
