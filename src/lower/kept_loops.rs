//! Where a loop that holds a pause stands: what it goes through, and how far it has come.

use super::Lowerer;
use super::kept::{Recalled, fact, path_of};
use super::place::Purpose;
use super::source::{Opened, Walked};
use super::value::Val;
use crate::check::tree::{Expr, Over, Range, Source};
use crate::plan::Usage;
use crate::source::Span;
use crate::ssa::{Block, Condition, Holding, Kept, KeptId, KeptName, Section, Value};
use crate::types::{Shape, Type};

/// What a source goes through, once that has been worked out or recalled.
#[derive(Clone)]
pub struct Head {
    first: Value,
    last: Value,
    /// With the type of its collection, which for a map that is a place is a list of the keys.
    walked: Option<(Walked, Type)>,
}

fn int(name: &str) -> KeptName {
    fact(name, Shape::of(&Type::Int))
}

impl<'s> Lowerer<'s> {
    /// A way to `empty` for a loop with no items, which refuses a save that was made inside it.
    fn way_to_empty(&mut self, empty: Block, span: Span) -> Block {
        let unfit = self.unfit(span, "the game was saved in this loop, which is now empty".into());
        let none = self.out.label();
        let current = self.out.enter(none);
        self.jump_if_resuming(unfit);
        self.out.jump(empty);
        self.out.enter(current);
        none
    }

    /// With `is_fixed`, nothing that it reads is bound anew while the loop runs.
    pub(super) fn kept_range(&mut self, range: &'s Range, is_fixed: bool, empty: Block) -> Head {
        let none = self.way_to_empty(empty, range.span);
        if is_fixed && range.ends().all(|end| self.is_steady(end)) {
            let (first, last) = self.range_ends(range, none);
            return Head { first, last, walked: None };
        }
        let Recalled { id, value } = self.recall_or(|this| {
            let ((first, last), names) =
                (this.range_ends(range, none), [int("first"), int("last")]);
            let kept =
                Kept::Names { section: Section::Stage, names: names.into(), may_lack: false };
            (kept, this.val_of(&[first, last]))
        });
        self.tell_kept(id, |_| value.clone());
        let [first, last] = [0, 1].map(|at| value.part(at, 1).first());
        self.out.jump_if_less(last, first, none);
        Head { first, last, walked: None }
    }

    pub(super) fn kept_head(&mut self, source: &'s Source, is_fixed: bool, empty: Block) -> Head {
        let expr = match &source.over {
            Over::Range(range) => return self.kept_range(range, is_fixed, empty),
            Over::Collection(expr) => expr,
            over => {
                let (first, last) = self.counted_ends(over, empty);
                return Head { first, last, walked: None };
            }
        };
        let (walked, ty) = match self.is_place(expr) {
            true => self.kept_place(source, expr),
            false => {
                let items = match is_fixed && self.is_steady(expr) {
                    true => self.expr(expr),
                    false => {
                        let name = fact("items", Shape::of(&expr.ty));
                        self.keep_value(Section::Stage, name, false, |this| this.expr(expr))
                    }
                };
                let walked = Walked { collection: items.first(), place: None, is_volatile: false };
                (walked, expr.ty.clone())
            }
        };
        let len = self.out.len(walked.collection);
        let count = self.keep_value(Section::Stage, int("count"), false, |_| len.into()).first();
        let message = "the game was saved in this loop, which now has another number of items";
        let unfit = self.unfit(expr.span, message.into());
        self.out.branch(Condition::Equal, false, &[count, len], unfit);
        let none = self.way_to_empty(empty, expr.span);
        let (first, last) = (self.out.int(0), self.last_rank(walked.collection, none));
        Head { first, last, walked: Some((walked, ty)) }
    }

    /// It is taken for a place even if no rule writes it, so that adding one leaves a save as it is.
    fn kept_place(&mut self, source: &Source, expr: &'s Expr) -> (Walked, Type) {
        let is_list = matches!(expr.ty, Type::List(_));
        let mut resolved = None;
        let Recalled { id, value } = self.recall_or(|this| {
            let place = resolved.insert(this.resolve(expr, None));
            let keys = Vec::from_iter(place.keys_mut().map(|key| *key));
            let holding = Holding::Place(path_of(place, source.stands_for_item));
            let names = vec![KeptName { holding, ..fact("in", Shape::of(&expr.ty)) }];
            let kept = Kept::Names { section: Section::Stage, names, may_lack: keys.is_empty() };
            (kept, this.val_of(&keys))
        });
        self.tell_kept(id, |_| value.clone());
        let mut place = resolved.expect("the place has been worked out");
        place.keys_mut().zip(value.values()).for_each(|(key, recalled)| *key = recalled);
        let ty = match &expr.ty {
            Type::Map(key, _) => Type::List(key.clone()),
            other => other.clone(),
        };
        let load = |this: &mut Self| {
            let at = this.locate(&place, Purpose::Read, None).at;
            let items = this.load(&at, &expr.ty);
            if ty == expr.ty { items } else { this.as_list(items, &expr.ty, expr.span) }
        };
        let items = match is_list && source.stands_for_item {
            true => load(self),
            false => self.keep_value(Section::Stage, fact("items", Shape::of(&ty)), is_list, load),
        };
        (Walked { collection: items.first(), place: Some(place), is_volatile: true }, ty)
    }

    /// Where the loop starts: at its first item, or at that of the save.
    pub(super) fn kept_start(
        &mut self,
        name: KeptName,
        head: &Head,
        span: Span,
    ) -> (KeptId, Value, Value) {
        let message =
            format!("the save's `{}` is outside what this loop now goes through", name.name);
        let Recalled { id, value } =
            self.recall_name(Section::Stage, name, false, |_| head.first.into());
        let (start, unfit) = (value.first(), self.unfit(span, message));
        self.out.jump_if_less(start, head.first, unfit);
        self.out.jump_if_less(head.last, start, unfit);
        (id, start, head.last)
    }

    /// Lowers the head of a source's loop. With `keeps_place`, a save says how far it has come.
    pub(super) fn open_head(
        &mut self,
        source: &'s Source,
        head: Head,
        usage: &Usage,
        keeps_place: bool,
    ) -> Opened {
        let ty = if head.walked.is_some() { &Type::Int } else { &self.script[source.item].ty };
        let kept =
            keeps_place.then(|| self.kept_start(fact("at", Shape::of(ty)), &head, source.span));
        let counted = self.count_from(Some(kept.map_or(head.first, |it| it.1)), head.last, usage);
        if let Some((id, ..)) = kept {
            self.tell_kept(id, |_| counted.counter.into());
        }
        let presence = match (&source.over, head.walked) {
            (Over::Collection(Expr { ty: ty @ Type::List(_), .. }), Some((walked, _))) => {
                self.bind_item(source, ty, walked, counted.counter, usage);
                None
            }
            (Over::Collection(expr), Some((walked, ty))) => {
                let entry = self.entry_at(walked.collection, &ty, counted.counter, expr.span);
                let presence = self.bind_entry(source, &expr.ty, walked.place, &entry);
                // Only an `each` looks again whether its key is there, and so takes the value.
                if let Some(presence) = presence.as_ref().filter(|_| !usage.interleaves) {
                    let gone = self.unfit(expr.span, "an item of the save has left this".into());
                    self.check_presence(presence, source, gone);
                }
                presence
            }
            _ => {
                self.bind(source.item, Val::from(counted.counter));
                None
            }
        };
        self.opened(source, counted, presence)
    }
}
