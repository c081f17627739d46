//! Gathers every top-level name before anything is checked, so that order does not matter.

use rustc_hash::FxHashSet;

use super::scope::Global;
use crate::check::assembly::Part;
use crate::check::checker::{Checker, invalid};
use crate::check::declarations::demand::{Task, Work};
use crate::check::index::{Alias, Symbol};
use crate::check::tree::{self, ActionId, FieldValue, FunctionId, VarId, VarKind};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, DeclKind, Member, Name, StepKind};
use crate::types::{self, EnumId, RecordId, Shape};

impl<'a> Checker<'a> {
    pub fn declare_part(&mut self, part: &'a Part<'a>, left_out: &FxHashSet<Span>) {
        let is_used = !std::ptr::eq(part, self.assembly.own());
        for decl in part.decls.iter() {
            match unshared_names(decl, left_out) {
                Some(names) if is_used => {
                    for name in names {
                        self.unshared.extend(part.files.iter().map(|&file| (file, &*name.text)))
                    }
                }
                _ => self.declare(decl),
            }
        }
    }

    fn declare(&mut self, decl: &'a ast::Decl) {
        if self.declare_shared(decl) {
            return;
        }
        let doc = &decl.doc;
        match &decl.kind {
            DeclKind::Type(alias) => {
                let (name, span) = (alias.name.text.clone(), alias.name.span);
                let symbol = Symbol::Alias(self.index.aliases.len());
                self.index.aliases.push(Alias {
                    name,
                    span,
                    doc: doc.clone(),
                    shape: Shape::Unknown,
                });
                self.add_global(&alias.name, symbol, 0);
                self.add_task(symbol, alias.name.span, Work::Alias(alias));
            }
            DeclKind::Enum(definition) => self.declare_enum(definition, doc),
            DeclKind::Record(definition) => self.declare_record(definition, doc),
            DeclKind::Param(param) => {
                let var = self.declare_var(&param.name, doc, VarKind::Param, 0, Work::Param(param));
                self.var_mut(var).name = self.setting_name(&param.name);
            }
            DeclKind::Input(input) => {
                let work = Work::Input(input, self.script.inputs.len());
                let var = self.declare_var(&input.name, doc, VarKind::Input, 0, work);
                self.script.inputs.push(tree::Input { var, default: None });
            }
            DeclKind::UseAs(path, name) => self.declare_called(path, name, doc),
            DeclKind::Table(table) => self.declare_function(&table.name, doc, Work::Table(table)),
            DeclKind::Fn(function) => {
                self.declare_function(&function.name, doc, Work::Fn(function))
            }
            DeclKind::Action(action) => {
                let symbol = Symbol::Action(ActionId(self.script.actions.len() as u32));
                self.script.actions.push(tree::Action {
                    name: action.name.text.clone(),
                    span: action.name.span,
                    doc: doc.clone(),
                    parameters: Vec::new(),
                    body: Vec::new(),
                });
                self.add_global(&action.name, symbol, 0);
                self.add_task(symbol, action.name.span, Work::Action(action));
            }
            DeclKind::Step(ast::Step { kind: StepKind::Let(line), span }) => {
                self.declare_let(line, span.end)
            }
            DeclKind::Step(ast::Step { kind: StepKind::State(line), span }) => {
                self.declare_var(
                    &line.name,
                    &line.doc,
                    VarKind::State,
                    span.end,
                    Work::State(line),
                );
            }
            // With no base, which is reported, any name may be meant to be the base's.
            DeclKind::Override(_) | DeclKind::Without(_) => self.incomplete = true,
            DeclKind::Broken(broken) => self.declare_broken(broken),
            _ => {}
        }
    }

    fn declare_broken(&mut self, broken: &'a ast::Broken) {
        self.incomplete |= matches!(broken.keyword, Some("use" | "extends"));
        if let Some(name) = &broken.name
            && broken.keyword != Some("rule")
        {
            let global = Global { symbol: None, span: name.span, from: u32::MAX };
            self.globals.entry(&name.text).or_insert(global);
        }
        if matches!(broken.keyword, None | Some("enum")) || broken.name.is_none() {
            self.doubtful.extend(broken.words.iter().map(String::as_str));
        }
    }

    pub fn add_global(&mut self, name: &'a Name, symbol: Symbol, from: u32) {
        if name.text == "_" {
            return;
        }
        self.mention(name.span, symbol);
        match self.globals.get(name.text.as_str()) {
            Some(&Global { symbol: Some(_), span, .. }) => self.report_duplicate(name, span, false),
            _ => drop(
                self.globals
                    .insert(&name.text, Global { symbol: Some(symbol), span: name.span, from }),
            ),
        }
    }

    fn add_task(&mut self, symbol: Symbol, name: Span, work: Work<'a>) {
        self.tasks.insert(symbol, Task::new(name, work));
        self.agenda.push(symbol);
    }

    fn declare_var(
        &mut self,
        name: &'a Name,
        doc: &ast::Doc,
        kind: VarKind,
        from: u32,
        work: Work<'a>,
    ) -> VarId {
        let var = self.new_var(&name.text, name.span, kind, Shape::Unknown);
        self.var_mut(var).doc = doc.clone();
        if matches!(kind, VarKind::Let | VarKind::State) {
            self.top_lines.insert(name.span, var);
        }
        self.add_global(name, Symbol::Var(var), from);
        self.add_task(Symbol::Var(var), name.span, work);
        var
    }

    fn declare_let(&mut self, line: &'a ast::Let, from: u32) {
        let Some(pattern) = &line.pattern else {
            self.declare_var(&line.name, &line.doc, VarKind::Let, from, Work::Let(line));
            return;
        };
        let whole = self.new_var(&line.name.text, line.name.span, VarKind::Let, Shape::Unknown);
        self.top_lines.insert(line.name.span, whole);
        self.add_task(Symbol::Var(whole), line.name.span, Work::Let(line));
        for name in pattern.names() {
            self.declare_var(name, &line.doc, VarKind::Let, from, Work::PartOf(whole));
        }
    }

    fn declare_function(&mut self, name: &'a Name, doc: &ast::Doc, work: Work<'a>) {
        let symbol = Symbol::Function(FunctionId(self.script.functions.len() as u32));
        self.script.functions.push(tree::Function {
            name: name.text.clone(),
            span: name.span,
            doc: doc.clone(),
            is_table: matches!(work, Work::Table(_)),
            parameters: Vec::new(),
            returns: Shape::Unknown,
            body: invalid(name.span),
        });
        self.add_global(name, symbol, 0);
        self.add_task(symbol, name.span, work);
    }

    fn declare_enum(&mut self, definition: &'a ast::Enum, doc: &ast::Doc) {
        let id = EnumId(self.script.types.enums.len() as u32);
        let mut variants: Vec<types::Variant> = Vec::new();
        for (ordinal, variant) in definition.variants.iter().enumerate() {
            let name = &variant.name;
            let namesakes = self.variants.entry(&name.text).or_default();
            match namesakes.last() {
                Some(&(owner, earlier)) if owner == id => {
                    self.report_duplicate(name, variants[earlier].span, false)
                }
                _ => namesakes.push((id, ordinal)),
            }
            self.mention(name.span, Symbol::Variant(id, ordinal));
            variants.push(types::Variant {
                name: name.text.clone(),
                span: name.span,
                doc: variant.doc.clone(),
                fields: variant
                    .fields
                    .iter()
                    .map(|field| blank_field(&field.name, &field.doc))
                    .collect(),
                spellings: Vec::new(),
            });
        }
        let name = &definition.name;
        if variants.is_empty() {
            self.report(
                Diagnostic::error(
                    "empty-enum",
                    format!("`{}` has no variants, so it has no values", name.text),
                )
                .label(name.span, "")
                .help(format!("list them, as in `enum {} {{ First, Second }}`", name.text)),
            );
        }
        let (text, span) = (name.text.clone(), name.span);
        self.script.types.enums.push(types::Enum { name: text, span, doc: doc.clone(), variants });
        self.add_global(name, Symbol::Enum(id), 0);
        self.add_task(Symbol::Enum(id), span, Work::Enum(definition));
    }

    fn declare_record(&mut self, definition: &'a ast::Record, doc: &ast::Doc) {
        let id = RecordId(self.script.types.records.len() as u32);
        let (mut fields, mut values) = (Vec::<types::Field>::new(), Vec::new());
        for (position, member) in definition.members.iter().enumerate() {
            let (name, field) = match member {
                Member::Field(field) => {
                    let has_default = field.default.is_some();
                    (
                        &field.name,
                        types::Field { has_default, ..blank_field(&field.name, &field.doc) },
                    )
                }
                Member::State(state) => (
                    &state.name,
                    types::Field { is_state: true, ..blank_field(&state.name, &state.doc) },
                ),
            };
            let first = *self.fields.entry((id, &name.text)).or_insert(position);
            if first != position {
                self.report_duplicate(name, fields[first].span, false);
            }
            fields.push(field);
            let var = self.new_var(&name.text, name.span, VarKind::Field, Shape::Unknown);
            values.push(FieldValue { var, value: None, clamp: None });
            self.mention(name.span, Symbol::Field(id, position));
            self.add_task(Symbol::Field(id, position), name.span, Work::Member(member));
        }
        let name = &definition.name;
        let (text, span, doc) = (name.text.clone(), name.span, doc.clone());
        self.script.types.records.push(types::Record {
            name: text,
            span,
            doc,
            fields,
            notations: Vec::new(),
        });
        self.script.field_values.push(values);
        self.add_global(name, Symbol::Record(id), 0);
        self.add_task(Symbol::Record(id), span, Work::Record(definition));
    }
}

fn blank_field(name: &Name, doc: &ast::Doc) -> types::Field {
    types::Field {
        name: name.text.clone(),
        span: name.span,
        doc: doc.clone(),
        shape: Shape::Unknown,
        counts: Vec::new(),
        is_state: false,
        has_default: false,
        default_is_none: None,
    }
}

/// The names that a declaration has, if `use` does not pass it on.
fn unshared_names<'a>(decl: &'a ast::Decl, left_out: &FxHashSet<Span>) -> Option<Vec<&'a Name>> {
    match &decl.kind {
        DeclKind::Step(ast::Step { kind: StepKind::Let(line), .. }) => Some(line.names()),
        DeclKind::Input(ast::Input { name, .. })
        | DeclKind::Action(ast::Action { name, .. })
        | DeclKind::Step(ast::Step { kind: StepKind::State(ast::State { name, .. }), .. }) => {
            Some(vec![name])
        }
        DeclKind::Fn(ast::Function { name, .. }) | DeclKind::Table(ast::Table { name, .. }) => {
            left_out.contains(&name.span).then(|| vec![name])
        }
        _ => None,
    }
}
