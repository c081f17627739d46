//! A script's declarations, stages and rules, as a tree.

use houserules::editor::ast::{Decl, DeclKind, Member, Step, StepKind};
use houserules::editor::{SourceFile, Span};
use lsp_types::{DocumentSymbol, Location, SymbolInformation, SymbolKind as Kind, Uri};

use super::positions;
use super::workspace::{Document, Workspace};

/// A stage is named by its header, cut to this many characters.
const MAX_HEADER: usize = 60;

struct Outline<'f>(&'f SourceFile);

pub fn of(workspace: &Workspace, document: &Document) -> Vec<DocumentSymbol> {
    let file = &document.file;
    let syntax = &document.checked(workspace).syntax;
    syntax.decls.iter().flat_map(|decl| Outline(file).declaration(decl)).collect()
}

/// The tree as a list, in which each entry names the one that holds it.
pub fn flatten(
    tree: Vec<DocumentSymbol>,
    uri: &Uri,
    holder: Option<&str>,
) -> Vec<SymbolInformation> {
    let mut list = Vec::new();
    for symbol in tree {
        #[allow(deprecated, reason = "the struct cannot be built without naming `deprecated`")]
        list.push(SymbolInformation {
            name: symbol.name.clone(),
            kind: symbol.kind,
            tags: None,
            deprecated: None,
            location: Location::new(uri.clone(), symbol.range),
            container_name: holder.map(str::to_owned),
        });
        list.extend(flatten(symbol.children.unwrap_or_default(), uri, Some(&symbol.name)));
    }
    list
}

impl Outline<'_> {
    /// An entry that is called what is written at `name`.
    fn entry(
        &self,
        what: &str,
        kind: Kind,
        name: Span,
        whole: Span,
        children: Vec<DocumentSymbol>,
    ) -> DocumentSymbol {
        let words = self.0.text[name.range()].split_whitespace().collect::<Vec<_>>().join(" ");
        #[allow(deprecated, reason = "the struct cannot be built without naming `deprecated`")]
        DocumentSymbol {
            name: words.chars().take(MAX_HEADER).collect(),
            detail: (!what.is_empty()).then(|| what.into()),
            kind,
            tags: None,
            deprecated: None,
            range: positions::range(self.0, whole.to(name)),
            selection_range: positions::range(self.0, name),
            children: (!children.is_empty()).then_some(children),
        }
    }

    fn leaf(&self, what: &str, kind: Kind, name: Span, whole: Span) -> DocumentSymbol {
        self.entry(what, kind, name, whole, Vec::new())
    }

    fn declaration(&self, decl: &Decl) -> Vec<DocumentSymbol> {
        let leaf = |what, kind, name| self.leaf(what, kind, name, decl.span);
        let keyword = |word: &str| Span { end: decl.span.start + word.len() as u32, ..decl.span };
        vec![match &decl.kind {
            DeclKind::Step(step) => return self.step(step),
            DeclKind::Override(new) => return self.declaration(new),
            DeclKind::UseAs(_, name) => leaf("script", Kind::FUNCTION, name.span),
            DeclKind::Type(alias) => leaf("type", Kind::STRUCT, alias.name.span),
            DeclKind::Param(param) => leaf("param", Kind::CONSTANT, param.name.span),
            DeclKind::Input(input) => leaf("input", Kind::VARIABLE, input.name.span),
            DeclKind::Table(table) => leaf("table", Kind::FUNCTION, table.name.span),
            DeclKind::Fn(function) => leaf("fn", Kind::FUNCTION, function.name.span),
            DeclKind::Action(action) => leaf("action", Kind::METHOD, action.name.span),
            DeclKind::Test(test) => leaf("test", Kind::BOOLEAN, test.name.span),
            DeclKind::Result(_) => leaf("", Kind::VARIABLE, keyword("result")),
            DeclKind::View(_) => leaf("", Kind::FUNCTION, keyword("view")),
            DeclKind::Sample(_) => leaf("", Kind::FUNCTION, keyword("sample")),
            DeclKind::Enum(named) => {
                let variants = named.variants.iter().map(|variant| {
                    self.leaf("", Kind::ENUM_MEMBER, variant.name.span, variant.span)
                });
                self.entry("enum", Kind::ENUM, named.name.span, decl.span, variants.collect())
            }
            DeclKind::Record(record) => {
                let fields = record.members.iter().map(|member| match member {
                    Member::Field(field) => self.leaf("", Kind::FIELD, field.name.span, field.span),
                    Member::State(state) => {
                        self.leaf("state", Kind::FIELD, state.name.span, state.span)
                    }
                });
                self.entry("record", Kind::STRUCT, record.name.span, decl.span, fields.collect())
            }
            _ => return Vec::new(),
        }]
    }

    fn step(&self, step: &Step) -> Vec<DocumentSymbol> {
        match &step.kind {
            StepKind::Let(line) => {
                let names = line.names().into_iter().filter(|name| name.text != "_");
                names.map(|name| self.leaf("let", Kind::VARIABLE, name.span, step.span)).collect()
            }
            StepKind::State(line) => {
                vec![self.leaf("state", Kind::VARIABLE, line.name.span, step.span)]
            }
            StepKind::Stage(stage) => {
                let inside = stage.steps.iter().flat_map(|step| self.step(step)).collect();
                vec![self.entry("", Kind::NAMESPACE, stage.header, step.span, inside)]
            }
            StepKind::Rules(rules) => rules
                .iter()
                .map(|rule| self.leaf("rule", Kind::EVENT, rule.name.span, rule.span))
                .collect(),
            _ => Vec::new(),
        }
    }
}
