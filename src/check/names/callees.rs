//! The names that pass between a script and those that it calls.
//!
//! Each script has names of its own. Where two hold one declaration, through a file that both use
//! or extend, it is checked once and shared, unless an override makes it mean something else.

use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::Global;
use crate::check::assembly::Assembly;
use crate::check::checker::Checker;
use crate::check::index::{Occurrence, Symbol};
use crate::check::tree::{CalledId, VarId, VarKind};
use crate::source::{Diagnostic, FileId, Span};
use crate::syntax::ast::{Decl, DeclKind, Name};
use crate::types::{EnumId, Type};

/// A script that has been checked, for others to call.
pub struct Callee<'a> {
    file: FileId,
    alias: &'a str,
    globals: FxHashMap<&'a str, Global>,
    /// The name of a rule that makes a choice.
    pub chooser: Option<Span>,
}

/// A declaration as one script has checked it.
struct Instance {
    name: Span,
    symbol: Symbol,
    /// The top-level declarations that its text names.
    needs: Vec<Symbol>,
}

#[derive(Default)]
pub struct Callees<'a> {
    /// By `CalledId`.
    scripts: Vec<Callee<'a>>,
    instances: Vec<Instance>,

    // The rest is about the script that is being checked.
    /// By name, its declarations that an earlier script has checked.
    shared: FxHashMap<Span, Symbol>,
    /// By a type's name, the files that call a script which has it.
    importers: FxHashMap<Span, Vec<FileId>>,
    /// How many occurrences belong to earlier scripts.
    mentions: usize,
}

impl<'a> Callees<'a> {
    pub fn of(&self, file: FileId) -> Option<(CalledId, &Callee<'a>)> {
        (0..).map(CalledId).zip(&self.scripts).find(|(_, callee)| callee.file == file)
    }

    pub fn importers(&self, name: Span) -> impl Iterator<Item = FileId> {
        self.importers.get(&name).into_iter().flatten().copied()
    }

    fn types_of(&self, file: FileId) -> Vec<(&'a str, Global)> {
        let is_type = |it: &Global| {
            matches!(it.symbol, Some(Symbol::Record(_) | Symbol::Enum(_) | Symbol::Alias(_)) | None)
        };
        let globals = self.of(file).into_iter().flat_map(|(_, callee)| &callee.globals);
        let mut types = Vec::from_iter(globals.filter(|it| is_type(it.1)).map(|it| (*it.0, *it.1)));
        types.sort_by_key(|(_, global)| global.span);
        types
    }
}

impl<'a> Checker<'a> {
    /// Forgets the names of the script that has been checked, but for what its callers need.
    pub fn close_names(&mut self, alias: &'a str, chooser: Option<Span>) {
        let mut mentions = self.index.occurrences[self.callees.mentions..].to_vec();
        mentions.sort_by_key(|found| found.span);
        for decl in self.assembly.decls().filter(|decl| decl.is_shared()) {
            let instance = self.instance(decl, &mentions);
            self.callees.instances.extend(instance);
        }
        let (file, globals) = (self.assembly.file, take(&mut self.globals));
        self.callees.scripts.push(Callee { file, alias, globals, chooser });
        self.callees.mentions = self.index.occurrences.len();
        self.callees.importers.clear();
        (self.unshared, self.variants, self.rule_names) = Default::default();
    }

    fn instance(&self, decl: &Decl, mentions: &[Occurrence]) -> Option<Instance> {
        let name = decl.name().filter(|it| !self.callees.shared.contains_key(&it.1.span))?.1;
        let symbol = self.globals.get(&*name.text).filter(|it| it.span == name.span)?.symbol?;
        let is_inside = |span: Span| span.file == decl.span.file && decl.span.to(span) == decl.span;
        let first = mentions.partition_point(|found| found.span < Span { end: 0, ..decl.span });
        let inside = mentions[first..].iter().take_while(|found| is_inside(found.span));
        let needs = inside.filter_map(|found| match found.symbol {
            Symbol::Field(id, _) => Some(Symbol::Record(id)),
            Symbol::Variant(id, _) | Symbol::VariantField(id, ..) => Some(Symbol::Enum(id)),
            Symbol::Var(var) if matches!(self.script[var].kind, VarKind::Parameter { .. }) => None,
            Symbol::Var(var) if is_inside(self.script[var].span) => None,
            Symbol::Member(_) | Symbol::Builtin(_) | Symbol::Word(_) => None,
            other => Some(other),
        });
        Some(Instance { name: name.span, symbol, needs: needs.collect() })
    }

    /// Finds the declarations of this script that mean just what they did in an earlier one.
    pub fn find_shared(&mut self) {
        let (assembly, callees) = (self.assembly, &self.callees);
        if callees.instances.is_empty() {
            return;
        }
        let names: FxHashSet<Span> =
            assembly.decls().filter_map(|it| Some(it.name()?.1.span)).collect();
        let types = assembly.calls(self.loaded).flat_map(|(file, _)| callees.types_of(file));
        let imported: Vec<Symbol> = types.filter_map(|(_, global)| global.symbol).collect();
        let mut shared =
            Vec::from_iter(callees.instances.iter().filter(|it| names.contains(&it.name)));
        loop {
            let at_hand = shared.iter().map(|it| it.symbol).chain(imported.iter().copied());
            let (at_hand, before): (FxHashSet<Symbol>, _) = (at_hand.collect(), shared.len());
            shared.retain(|it| it.needs.iter().all(|need| at_hand.contains(need)));
            if shared.len() == before {
                break;
            }
        }
        self.callees.shared = shared.into_iter().map(|it| (it.name, it.symbol)).collect();
    }

    /// Whether an earlier script has checked this declaration, so that only its name was to add.
    pub fn declare_shared(&mut self, decl: &'a Decl) -> bool {
        let Some((_, name)) = decl.name() else { return false };
        let Some(&symbol) = self.callees.shared.get(&name.span) else { return false };
        self.add_global(name, symbol, 0);
        self.add_variants(symbol);
        true
    }

    fn add_variants(&mut self, symbol: Symbol) {
        let Symbol::Enum(id) = symbol else { return };
        let written = |id: EnumId| {
            let decls = self.scripts.iter().flat_map(Assembly::decls);
            let mut enums = decls.filter_map(|decl| match &decl.kind {
                DeclKind::Enum(definition) => Some(definition),
                _ => None,
            });
            enums.find(|it| it.name.span == self.script.types[id].span)
        };
        for (ordinal, variant) in written(id).into_iter().flat_map(|it| &it.variants).enumerate() {
            self.variants.entry(&variant.name.text).or_default().push((id, ordinal));
        }
    }

    /// Makes the types of each script that this one calls visible where it is called.
    pub fn import_types(&mut self) {
        for (file, alias) in self.assembly.calls(self.loaded) {
            for (name, theirs) in self.callees.types_of(file) {
                match self.globals.get(name) {
                    None => {
                        self.globals.insert(name, theirs);
                        theirs.symbol.into_iter().for_each(|symbol| self.add_variants(symbol));
                    }
                    Some(ours) if ours.symbol.zip(theirs.symbol).is_some_and(|(a, b)| a != b) => {
                        self.report(two_types(name, alias, ours.span, theirs.span));
                        self.unresolved += 1;
                    }
                    Some(_) => {}
                }
                let importers = self.callees.importers.entry(theirs.span).or_default();
                importers.push(self.assembly.original(alias.span).file);
            }
        }
    }

    /// Whether an unknown name is one that a called script keeps to itself; that is reported.
    pub fn is_kept_by_callee(&mut self, name: &Name) -> bool {
        let mut callees = self.assembly.calls(self.loaded).filter_map(|it| self.callees.of(it.0));
        let owner = callees.find(|(_, callee)| callee.globals.contains_key(&*name.text));
        let Some(alias) = owner.map(|(_, callee)| callee.alias) else { return false };
        self.report(
            Diagnostic::error("not-shared", format!("`{alias}` does not share `{}`", name.text))
                .label(name.span, "")
                .help("`use … as` gives only the script's types; a plain `use` of its file gives its params, tables and fns too"),
        );
        true
    }

    /// What a param is set by: its name, or `duel.name` if another script has a different one.
    pub fn setting_name(&self, name: &Name) -> String {
        let Some(alias) = &self.assembly.alias else { return name.text.clone() };
        let namesakes = |script: &'a Assembly| {
            let params = script.decls().filter_map(Decl::name).filter(|it| it.0 == "param");
            params.filter(|(_, it)| it.text == name.text).map(|(_, it)| it.span)
        };
        let is_callers =
            self.scripts.last().into_iter().flat_map(namesakes).any(|it| it == name.span);
        match is_callers || self.scripts.iter().flat_map(namesakes).all(|it| it == name.span) {
            true => name.text.clone(),
            false => format!("{alias}.{}", name.text),
        }
    }

    /// A value that is given for a param was read as the first of that name, so it must be alike.
    pub fn can_be_set(&mut self, var: VarId, ty: &Type) -> bool {
        let (script, param) = (&self.script, &self.script[var]);
        let mut earlier = script.params.iter().map(|it| &script[it.var]);
        let Some(other) = earlier.find(|it| it.name == param.name && it.ty != *ty) else {
            return true;
        };
        let message = format!(
            "`{}` is {} in one script and {} in another",
            param.name,
            self.a(&other.ty),
            self.a(ty)
        );
        let error =
            Diagnostic::error("type-mismatch", message).label(param.span, "so it cannot be set");
        self.report(error.help("declare its type"));
        false
    }
}

fn two_types(name: &str, alias: &Name, ours: Span, theirs: Span) -> Diagnostic {
    let message = format!("`{}` has a type `{name}`, and so there are two", alias.text);
    let error = Diagnostic::error("duplicate-name", message).label(alias.span, "");
    match ours == theirs {
        true => error
            .label(ours, "an override changes what this means in one of the scripts")
            .help("override rules in place of what this type reads, or compare the scripts with `diff`"),
        false => error
            .label(theirs, "this is its own")
            .label(ours, "and this is the other")
            .help("give one another name, or declare it once, in a file that both use"),
    }
}
