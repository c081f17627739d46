//! From the typed tree to SSA form. It writes out the plain reading, or the plan that `plan` has
//! chosen, and leaves inlining, constants and ownership to the passes.

mod access;
mod after;
mod aggregate;
mod arithmetic;
mod bounds;
mod builder;
mod builtin;
mod call;
mod called;
mod chance;
mod choice;
mod collection;
mod condition;
mod counts;
mod effect;
mod events;
mod expr;
mod grid;
mod index;
mod join;
mod kept;
mod kept_loops;
mod kept_queues;
mod multiset;
mod names;
mod pattern;
mod place;
mod query;
mod record;
mod requests;
mod routines;
mod rule;
mod sequence;
mod shared_handlers;
mod site;
mod source;
mod stage;
mod steadiness;
mod timers;
mod trail;
mod value;
mod why;
mod write;

use rustc_hash::FxHashMap;

use crate::check::tree::{Claim, Script, Summary, VarId, Vars, with_stack};
use crate::plan::{Orders, PlanNote, Scope};
use crate::runtime::Word;
use crate::source::Span;
use crate::ssa::{Block, Flavour, Function, Module, Value};
use crate::types::{self, Type};

pub fn lower(script: &Script, flavour: Flavour) -> Module {
    let scope = Scope::new(script);
    let has_asks = script.has_asks();
    // A list from a save or a host is in no particular order.
    let is_merged = flavour.aim.is_some() && !flavour.plain && !flavour.resumes && !has_asks;
    let mut lowerer = Lowerer {
        script,
        flavour,
        module: Module::new(script, flavour),
        literals: FxHashMap::default(),
        callees: call::Callees::default(),
        invariants: Vec::new(),
        neighboured: Vars::default(),
        orders: if is_merged { Orders::new(script) } else { Orders::default() },
        drawn: FxHashMap::default(),
        out: builder::Builder::new(Function::default()),
        events: events::Events::new(script, &scope.summaries.cascades),
        scope,
        preheaders: Vec::new(),
        now: None,
        captured: None,
        circumstances: site::Circumstances::default(),
        fallback: None,
        is_observed: false,
        in_block: false,
        stages: Vec::new(),
        finish: Block::ENTRY,
        firing: None,
        timeline: None,
        joins: Vec::new(),
        has_menus: flavour.lists_moves || script.goal.is_none() || has_asks,
        resuming: None,
        blocks_of_rule: 0,
    };
    with_stack(|| lowerer.routines());
    lowerer.module
}

struct Lowerer<'s> {
    script: &'s Script,
    flavour: Flavour,
    module: Module,
    literals: FxHashMap<(types::Value, Type), Vec<Word>>,
    callees: call::Callees<'s>,
    /// The invariants that are checked, and what each reads.
    invariants: Vec<(&'s Claim, Summary)>,
    /// The names whose neighbours a rule or action looks at.
    neighboured: Vars,
    orders: Orders<'s>,
    /// For each deck, how many of its items have been drawn.
    drawn: FxHashMap<VarId, value::Home>,
    has_menus: bool,

    // The rest is about the point that has been reached in the function at hand.
    out: builder::Builder,
    scope: Scope<'s, names::Binding>,
    /// For each of the scope's loops, the block before it.
    preheaders: Vec<Block>,
    now: Option<Value>,
    /// In a `fn`, the mark before which the names are not its own.
    captured: Option<usize>,
    circumstances: site::Circumstances,
    /// Set while a plan works ahead of the plain reading.
    fallback: Option<Block>,
    /// Whether what happens here belongs in a trace.
    is_observed: bool,
    /// Whether this is a function's block, whose writes a trace leaves out.
    in_block: bool,
    stages: Vec<stage::Stage>,
    /// Where `finish` goes.
    finish: Block,
    firing: Option<rule::Firing>,
    timeline: Option<after::Timeline>,
    /// How many `after` blocks the rule at hand has had.
    blocks_of_rule: usize,
    events: events::Events,
    joins: Vec<join::KeptJoin>,
    /// In the main routine of a program that resumes.
    resuming: Option<kept::Resuming<'s>>,
}

impl Lowerer<'_> {
    /// Lowers work that the plain reading might not do: if it fails, the run goes on at `fallback`.
    fn speculate<T>(&mut self, fallback: Block, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.fallback.replace(fallback);
        let done = self.unobserved(work);
        self.fallback = outer;
        done
    }

    /// Lowers work that a trace leaves out: a plan's, a check's, or a second look at a value.
    fn unobserved<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.is_observed);
        let done = self.scoped(work);
        self.is_observed = outer;
        done
    }

    fn now(&self) -> Value {
        self.now.expect("the checker allows `now` only inside a timeline")
    }

    fn note_plan(&mut self, span: Span, subject: String, plan: &'static str, reason: &str) {
        self.module.notes.push(PlanNote { span, subject, plan, reason: reason.into() });
    }
}
