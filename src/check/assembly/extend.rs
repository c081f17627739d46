//! Makes one variant's changes to its base.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::outline::{self, Position, rules_of};
use super::{Assembly, Part, refusals};
use crate::check::load::Loaded;
use crate::source::{Diagnostic, FileId, Span};
use crate::syntax::ast::{Anchor, Broken, Decl, DeclKind, Name, Rule, Step, StepKind};

/// A declaration of the base.
#[derive(Clone, Copy)]
pub struct Inherited {
    pub keyword: &'static str,
    /// Of the name.
    pub span: Span,
    /// Of the pattern that the name is part of, or else of the name; and how many names that has.
    pub whole: Span,
    pub count: usize,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    TopLevel,
    Stage,
    /// In a file that the base uses, by its part's index.
    Used(usize),
}

/// The base's names, as they were before this variant.
#[derive(Default)]
pub struct Names {
    pub rules: FxHashMap<String, Span>,
    /// A top-level name first: several stages may each have one more.
    pub others: FxHashMap<String, Vec<Inherited>>,
}

/// A change that cannot be made.
type Refused = Box<Diagnostic>;

struct Extension<'x, 'a> {
    assembly: &'x mut Assembly<'a>,
    decls: Vec<Decl>,
    names: Names,
    /// Whether a missing name may be explained by an error that has been reported.
    is_doubtful: bool,
    /// The names of the base that are overridden or dropped so far, and where.
    changed: FxHashMap<Span, Span>,
    /// For each rule that this variant has put beside another, the name of that other.
    anchors: FxHashMap<String, String>,
}

/// The base, or what stands in for one that is missing, with the changes of `file`.
pub fn apply<'a>(
    assembly: &mut Assembly<'a>,
    loaded: &Loaded,
    base: Option<Part<'a>>,
    file: FileId,
) -> Part<'a> {
    let is_doubtful = base.is_none() || !loaded.diagnostics.is_empty();
    let (mut files, mut decls) = match base {
        Some(base) => (base.files, base.decls.into_owned()),
        None => (Vec::new(), vec![stand_in(None, Span::new(file, 0, 0))]),
    };
    decls.retain(|decl| !matches!(decl.kind, DeclKind::Test(_)));
    let is_used = |part: &Part| files.last().is_some_and(|&base| loaded.sees(base, part.files[0]));
    let names = Names::of(&decls, assembly.parts.iter().enumerate().filter(|it| is_used(it.1)));
    let (changed, anchors) = Default::default();
    let mut extension = Extension { assembly, decls, names, is_doubtful, changed, anchors };
    extension.change(&loaded[file].syntax.decls);
    files.push(file);
    Part { files, decls: Cow::Owned(extension.decls) }
}

/// Takes the place of what has an error, so that its absence causes no other.
fn stand_in(declared: Option<(&'static str, &Name)>, span: Span) -> Decl {
    let (keyword, name) = declared.map(|(keyword, name)| (keyword, name.clone())).unzip();
    Decl { kind: DeclKind::Broken(Broken { keyword, name, words: Vec::new() }), doc: None, span }
}

impl Names {
    fn of<'p, 'a: 'p>(decls: &[Decl], used: impl Iterator<Item = (usize, &'p Part<'a>)>) -> Self {
        let mut names = Self::default();
        decls.iter().for_each(|decl| names.add(decl.name(), names_of(decl), Place::TopLevel));
        for (index, part) in used {
            let shared = part.decls.iter().filter(|decl| decl.is_shared());
            shared.for_each(|decl| names.add(decl.name(), names_of(decl), Place::Used(index)));
        }
        outline::each_step(decls, &mut |at, step| {
            names.add(step.name().filter(|_| at.len() > 1), names_in(step), Place::Stage);
            names
                .rules
                .extend(rules_of(step).iter().map(|it| (it.name.text.clone(), it.name.span)));
        });
        names
    }

    fn add(&mut self, declared: Option<(&'static str, &Name)>, names: Vec<&Name>, place: Place) {
        let Some((keyword, whole)) = declared else { return };
        for name in &names {
            let inherited = Inherited {
                keyword,
                span: name.span,
                whole: whole.span,
                count: names.len(),
                place,
            };
            self.others.entry(name.text.clone()).or_default().push(inherited);
        }
    }
}

/// The values or types that it names. A `let` with a pattern has several.
fn names_of(decl: &Decl) -> Vec<&Name> {
    match &decl.kind {
        DeclKind::Step(step) => names_in(step),
        _ => Vec::from_iter(decl.name().map(|(_, name)| name)),
    }
}

fn names_in(step: &Step) -> Vec<&Name> {
    let mut names = match &step.kind {
        StepKind::Let(line) => line.names(),
        StepKind::State(line) => vec![&line.name],
        _ => Vec::new(),
    };
    names.retain(|name| name.text != "_");
    names
}

/// Whether one kind of declaration may take the place of the other.
pub fn is_alike(one: &str, other: &str) -> bool {
    const ALIKE: [&[&str]; 3] = [&["fn", "table"], &["let", "state"], &["enum", "record", "type"]];
    one == other || ALIKE.iter().any(|kinds| kinds.contains(&one) && kinds.contains(&other))
}

fn is_stage_or_rule(decl: &Decl) -> bool {
    matches!(decl.kind, DeclKind::Step(Step { kind: StepKind::Stage(_) | StepKind::Rules(_), .. }))
}

impl Extension<'_, '_> {
    fn change(&mut self, changes: &[Decl]) {
        let dropped: Vec<(Span, &Name)> = (changes.iter())
            .filter_map(|decl| match &decl.kind {
                DeclKind::Without(name) => self.rule_to_drop(name).map(|rule| (rule, name)),
                _ => None,
            })
            .collect();
        // A dropped rule's name is free, so a variant can put the rule somewhere else.
        dropped.iter().for_each(|(_, name)| _ = self.names.rules.remove(&name.text));

        for decl in changes {
            if let DeclKind::Override(new) = &decl.kind {
                let outcome = self.replace(new, &dropped);
                self.settle(outcome, new);
            }
        }
        let [mut early, mut late, mut beside, mut rest] = [const { Vec::new() }; 4];
        for decl in changes {
            let list = match &decl.kind {
                DeclKind::Extends(_) | DeclKind::Without(_) | DeclKind::Override(_) => continue,
                DeclKind::Step(step) => match (&step.kind, rules_of(step)) {
                    (_, [Rule { anchor: Some(_), .. }, ..]) => &mut beside,
                    (StepKind::Let(_) | StepKind::State(_), _) => &mut early,
                    (StepKind::Require(_), _) if late.is_empty() => &mut early,
                    _ => &mut late,
                },
                _ => &mut rest,
            };
            match self.check_is_new(decl) {
                Ok(()) => list.push(decl.clone()),
                refused => self.settle(refused, decl),
            }
        }
        let first_rule = late.iter().chain(&beside).map(|decl| decl.span).min();
        let below = early.iter().filter(|decl| first_rule.is_some_and(|rule| rule < decl.span));
        let lets = below.filter_map(Decl::name).filter(|(keyword, _)| *keyword == "let");
        self.assembly.hoisted.extend(lets.map(|(_, name)| name.span));
        self.add_steps(early, late);
        self.decls.extend(rest);
        for decl in beside {
            let outcome = self.put_beside(&decl);
            self.settle(outcome, &decl);
        }
        dropped.into_iter().for_each(|(rule, _)| self.drop_rule(rule));
    }

    fn settle(&mut self, outcome: Result<(), Refused>, decl: &Decl) {
        let Err(error) = outcome else { return };
        self.report(*error);
        let keyword = decl.name().map(|(keyword, _)| keyword);
        self.decls.extend(
            names_of(decl).into_iter().map(|it| stand_in(keyword.zip(Some(it)), decl.span)),
        );
    }

    fn report(&mut self, error: Diagnostic) {
        if !(self.is_doubtful && error.code == refusals::NOT_IN_BASE) {
            self.assembly.diagnostics.push(error);
        }
    }

    /// Notes that `name` means what is declared at `declared`.
    fn refer(&mut self, name: &Name, declared: Span) {
        self.assembly.originals.insert(name.span, self.assembly.original(declared));
    }

    /// Notes that `name` overrides or drops what is declared at `declared`, which only one may.
    fn claim(&mut self, name: &Name, declared: Span) -> Result<(), Refused> {
        self.refer(name, declared);
        match *self.changed.entry(declared).or_insert(name.span) {
            first if first == name.span => Ok(()),
            first => {
                Err(refusals::changed_twice(&format!("`{}`", name.text), name.span, first).into())
            }
        }
    }

    fn rule_to_drop(&mut self, name: &Name) -> Option<Span> {
        let outcome = match self.names.rules.get(&name.text) {
            Some(&rule) => self.claim(name, rule).map(|()| rule),
            None => Err(refusals::nothing_to_drop(name, &self.names).into()),
        };
        outcome.map_err(|error| self.report(*error)).ok()
    }

    fn find_rule(&self, fits: impl Fn(&Name) -> bool) -> Option<Position> {
        outline::find(&self.decls, |step| rules_of(step).iter().any(|rule| fits(&rule.name)))
    }

    fn drop_rule(&mut self, name: Span) {
        let Some(at) = self.find_rule(|it| it.span == name) else { return };
        let Some(chain) = outline::chain_at(&mut self.decls, &at) else { return };
        chain.retain(|rule| rule.name.span != name);
        if chain.is_empty() {
            outline::remove(&mut self.decls, &at);
        }
    }

    fn replace(&mut self, new: &Decl, dropped: &[(Span, &Name)]) -> Result<(), Refused> {
        match (&new.kind, new.name()) {
            (DeclKind::Step(Step { kind: StepKind::Rules(rules), .. }), _) => {
                let name = &rules[0].name;
                match dropped.iter().find(|(_, it)| it.text == name.text) {
                    Some(&(rule, _)) => self.claim(name, rule),
                    None => self.replace_rules(rules),
                }
            }
            (_, Some((keyword, name))) => self.replace_named(new, keyword, name),
            _ => self.replace_single(new),
        }
    }

    /// The `result`, goal, `view` or `sample`.
    fn replace_single(&mut self, new: &Decl) -> Result<(), Refused> {
        let old = self.decls.iter_mut().find(|old| old.role() == new.role());
        let old = old.ok_or_else(|| refusals::no_single(new))?;
        if old.span.file == new.span.file {
            let what = format!("the {}", new.role().unwrap_or_default());
            return Err(refusals::changed_twice(&what, new.span, old.span).into());
        }
        *old = new.clone();
        Ok(())
    }

    /// What an override of this kind and name stands for.
    fn inherited(&self, keyword: &str, name: &Name) -> Result<Inherited, Refused> {
        match self.names.others.get(&name.text).map(Vec::as_slice) {
            Some(all @ [Inherited { place: Place::Stage, .. }, _, ..]) => {
                Err(refusals::several(name, all).into())
            }
            Some(&[old, ..]) if is_alike(keyword, old.keyword) => Ok(old),
            _ => Err(refusals::nothing_to_override(keyword, name, &self.names).into()),
        }
    }

    fn replace_named(&mut self, new: &Decl, keyword: &str, name: &Name) -> Result<(), Refused> {
        let names = names_of(new);
        let olds = names.iter().map(|name| self.inherited(keyword, name));
        let olds: Vec<Inherited> = olds.collect::<Result<_, _>>()?;
        let old = *olds
            .first()
            .ok_or_else(|| refusals::nothing_to_override(keyword, name, &self.names))?;
        if old.count != names.len() || olds.iter().any(|it| it.whole != old.whole) {
            return Err(refusals::other_names(name, old).into());
        }
        names.iter().zip(olds).try_for_each(|(name, old)| self.claim(name, old.span))?;
        let is_old =
            |declared: Option<(_, &Name)>| declared.is_some_and(|it| it.1.span == old.whole);
        let decls = match old.place {
            Place::Used(part) => self.assembly.parts[part].decls.to_mut(),
            _ => &mut self.decls,
        };
        if let Some(decl) = decls.iter_mut().find(|decl| is_old(decl.name())) {
            *decl = new.clone();
        } else if let Some(at) = outline::find(decls, |step| is_old(step.name()))
            && let (Some(step), DeclKind::Step(new)) = (outline::step_at(decls, &at), &new.kind)
        {
            *step = new.clone();
        }
        Ok(())
    }

    /// An `else rule` overrides the base's next if it has that name, and is otherwise new.
    fn replace_rules(&mut self, new: &[Rule]) -> Result<(), Refused> {
        let name = &new[0].name;
        let old = self.names.rules.get(&name.text).copied();
        let old = old.ok_or_else(|| refusals::nothing_to_override("rule", name, &self.names))?;
        self.claim(name, old)?;
        let Some(at) = self.find_rule(|it| it.span == old) else { return Ok(()) };
        let mut chain = outline::chain_at(&mut self.decls, &at).cloned().unwrap_or_default();
        let start = chain.iter().position(|rule| rule.name.span == old).unwrap_or_default();
        let mut end = start + 1;
        for rule in &new[1..] {
            match chain.get(end).filter(|next| next.name.text == rule.name.text) {
                Some(next) => {
                    self.claim(&rule.name, next.name.span)?;
                    end += 1;
                }
                None => self.check_rule_is_new(rule)?,
            }
        }
        chain.splice(start..end, new.iter().cloned());
        outline::chain_at(&mut self.decls, &at).into_iter().for_each(|it| it.clone_from(&chain));
        Ok(())
    }

    fn check_rule_is_new(&self, rule: &Rule) -> Result<(), Refused> {
        match self.names.rules.get(&rule.name.text) {
            Some(&old) => Err(refusals::rule_clash(&rule.name, old).into()),
            None => Ok(()),
        }
    }

    fn check_is_new(&self, decl: &Decl) -> Result<(), Refused> {
        if let Some(role) = decl.role()
            && let Some(old) = self.decls.iter().find(|old| old.role() == Some(role))
        {
            return Err(refusals::single_clash(decl, old).into());
        }
        for name in names_of(decl) {
            if let Some(((keyword, _), old)) = decl.name().zip(self.names.others.get(&name.text)) {
                return Err(refusals::clash(keyword, name, old[0]).into());
            }
        }
        let mut rules = Vec::new();
        outline::each_step(std::slice::from_ref(decl), &mut |_, it| rules.extend(rules_of(it)));
        rules.into_iter().try_for_each(|rule| self.check_rule_is_new(rule))
    }

    /// Puts `early` before the first stage or rule, and `late` after the last.
    fn add_steps(&mut self, early: Vec<Decl>, late: Vec<Decl>) {
        let is_result = |decl: &Decl| matches!(decl.kind, DeclKind::Result(_));
        let end = self.decls.iter().position(is_result).unwrap_or(self.decls.len());
        let first = self.decls.iter().position(is_stage_or_rule).unwrap_or(end);
        let after_last = self.decls.iter().rposition(is_stage_or_rule).map_or(end, |last| last + 1);
        self.decls.splice(after_last..after_last, late);
        self.decls.splice(first..first, early);
    }

    fn put_beside(&mut self, decl: &Decl) -> Result<(), Refused> {
        let DeclKind::Step(mut step) = decl.kind.clone() else { return Ok(()) };
        let StepKind::Rules(new) = &mut step.kind else { return Ok(()) };
        let Some(Anchor { is_before, rule: other, .. }) = new[0].anchor.take() else {
            return Ok(());
        };
        let found = self.find_rule(|it| it.text == other.text);
        let mut at = found.ok_or_else(|| refusals::no_anchor(&other, &self.names))?;
        let chain = outline::chain_at(&mut self.decls, &at).map_or(&[][..], |chain| chain);
        let chain: Vec<Name> = chain.iter().map(|rule| rule.name.clone()).collect();
        chain.iter().filter(|it| it.text == other.text).for_each(|it| self.refer(&other, it.span));
        if !is_before {
            self.pass_followers(&mut at, &chain);
        }
        self.anchors.extend(new.iter().map(|rule| (rule.name.text.clone(), other.text.clone())));
        outline::insert(&mut self.decls, &at, step);
        Ok(())
    }

    /// Moves past a chain and what was put after it, so that such rules keep their written order.
    fn pass_followers(&mut self, at: &mut Position, chain: &[Name]) {
        let last = at.len() - 1;
        at[last] += 1;
        while let Some([next, ..]) = outline::chain_at(&mut self.decls, at).map(|it| &it[..]) {
            let first = self.anchors.get(&next.name.text);
            let anchors = std::iter::successors(first, |name| self.anchors.get(*name));
            // Two rules of one name, which is an error, can make a circle.
            if !anchors.take(self.anchors.len()).any(|it| chain.iter().any(|name| name.text == *it))
            {
                return;
            }
            at[last] += 1;
        }
    }
}
