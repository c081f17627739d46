//! The waiting events and `after` blocks of a save.

use super::Lowerer;
use super::after::Waiting;
use super::names::Binding;
use super::value::{Home, Val};
use crate::check::tree::{Arithmetic, Cascade, RuleId, VarId, VarKind};
use crate::runtime::Cell;
use crate::source::Span;
use crate::ssa::{
    Block, Condition, DelayedBlock, Exit, Interval, Kept, KeptEvents, KeptId, KeptSchedule, Kind,
    Trace,
};

/// How a resumed run comes into a cascade.
pub struct CascadeEntry {
    pub block: Block,
    /// The rule whose firing set it off, or for an `after` block the phase of its tick.
    pub origin: Result<RuleId, Home>,
}

/// A schedule's part of the save, which is described once all its blocks are known.
pub struct ReservedSchedule {
    id: KeptId,
    teller: [Block; 2],
}

impl Lowerer<'_> {
    pub(super) fn cascade_can_pause(&self, cascade: &Cascade) -> bool {
        let cascades = &self.scope.summaries.cascades;
        self.resuming.is_some() && cascade.handlers.keys().any(|&id| cascades[id].rule.pauses())
    }

    /// Lets a resumed run in, with its queue filled.
    pub(super) fn enter_cascade(&mut self, entry: &CascadeEntry) -> KeptId {
        let title = match entry.origin {
            Ok(rule) => format!("events of {}", self.script[rule].name),
            Err(_) => {
                self.resuming().delayed_cascades += 1;
                match self.resuming().delayed_cascades {
                    1 => "events of an after block".into(),
                    nth => format!("events of an after block in timeline {nth}"),
                }
            }
        };
        self.keep_stage(title);
        let (queue, merged) = (self.queue(), self.out.label());
        let mut enums = Vec::new();
        for (&id, (first, offsets)) in &queue.enums {
            let cells = self.cells(&crate::types::Type::Enum(id));
            let kinds = cells[1..].iter().filter_map(|&cell| Kind::of(cell)).zip(offsets);
            let words = kinds.flat_map(|(kind, &at)| at..at + kind.width());
            enums.push((id, *first, [0].into_iter().chain(words).collect()));
        }
        let (layout, is_delayed) = (queue.layout, entry.origin.is_err());
        let id = self.add_kept(Kept::Events(KeptEvents {
            layout,
            enums,
            ways_out: Vec::new(),
            is_delayed,
        }));
        self.out.end(Exit::jump(merged, Vec::new()), entry.block);
        let cells = [&[Cell::Int; 2][..], &queue.cells, &[Cell::List(layout)]].concat();
        let (words, width) = (self.recall(id, &cells).payload(), queue.cells.len() as u32);
        self.assign(queue.way_out, &words.part(0, 1));
        entry.origin.err().into_iter().for_each(|phase| self.assign(phase, &words.part(1, 1)));
        self.assign(queue.front, &words.part(2, width));
        self.assign(queue.rest, &words.part(2 + width, 1));
        self.set(queue.next, 0);
        self.out.place(merged);
        id
    }

    pub(super) fn tell_events(&mut self, id: KeptId, entry: &CascadeEntry, offered: &Val) {
        let queue = self.queue();
        self.tell_kept(id, |this| {
            let phase = entry.origin.err().map(|it| this.get(it)).unwrap_or_else(|| this.int(0));
            let [way_out, front, rest, next] =
                [queue.way_out, queue.front, queue.rest, queue.next].map(|home| this.get(home));
            Val::joined([&way_out, &phase, offered, &front, &rest, &next])
        });
    }

    /// Names the blocks at which the firing that started a cascade may go on.
    pub(super) fn name_ways_out(&mut self, id: Option<KeptId>, targets: &[Block]) {
        let name = |&target: &Block| match self.stages.last() {
            _ if target == self.finish => ("finish", i64::from(target.0)),
            Some(stage) if target == stage.next => ("skip", target.0.into()),
            _ => ("stop", target.0.into()),
        };
        let ways_out = targets.iter().map(name).collect();
        if let Some(id) = id
            && let (Kept::Events(events), _) = &mut self.resumption().kept[id.0 as usize]
        {
            events.ways_out = ways_out;
        }
    }

    /// A trace that begins at a pause in an `on` rule has not seen the waiting events emitted.
    pub(super) fn trace_waiting_events(&mut self, span: Span) {
        if !self.flavour.live {
            return;
        }
        let queue = self.queue();
        let [front, rest, next] =
            [queue.front, queue.rest, queue.next].map(|it| self.get(it).first());
        let is_there = self.out.test(Condition::Within(Interval::point(0)), false, &[front]);
        let len = self.out.len(rest);
        let left = self.on_ints(Arithmetic::Subtract, len, next, span);
        let count = self.on_ints(Arithmetic::Add, left, is_there, span);
        self.trace(span, |shown| Trace::Waiting(shown.word(count)));
    }

    pub(super) fn reserve_schedule(&mut self) -> ReservedSchedule {
        ReservedSchedule {
            id: self.add_kept(Kept::Stage(String::new())),
            teller: self.reserve_teller(),
        }
    }

    /// Describes the schedule, and here fills it for a resumed run.
    pub(super) fn recall_schedule(
        &mut self,
        ReservedSchedule { id, teller }: ReservedSchedule,
        queue: &Waiting,
        scheduled: Home,
        blocks: Vec<DelayedBlock>,
    ) {
        let vars = (0..).map(VarId).zip(&self.script.vars);
        let timers = Vec::from_iter(vars.filter(|it| it.1.kind == VarKind::Timers).map(|it| it.0));
        let (mut homes, mut cells) =
            (vec![queue.home, scheduled], vec![Cell::List(queue.layout), Cell::Int]);
        for &table in &timers {
            let Binding::Place(place) = self.scope.of(table) else { continue };
            homes.push(place.home);
            cells.push(self.cell(&self.script[table].ty));
        }
        self.resumption().kept[id.0 as usize].0 =
            Kept::Schedule(KeptSchedule { layout: queue.layout, timers, blocks });
        let words = self.recall(id, &cells).payload();
        (0..).zip(&homes).for_each(|(at, &home)| self.assign(home, &words.part(at, 1)));
        self.fill_teller(teller, id, |this| {
            let mut words = Vec::from_iter(homes.iter().map(|&home| this.get(home)));
            words[1] = this.now().into();
            Val::joined(&words)
        });
    }
}
