//! From a name to its declaration, and to its other uses in every script that may have some.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use houserules::editor::{Checked, FileId, Occurrence, SourceFile, Span, Symbol, VarKind};
use houserules::sheets::Format;
use lsp_types::{DocumentHighlight, Location, Range};

use super::positions;
use super::requests::Cursor;

const SCRIPT: FileId = FileId(0);

/// Ranges of bytes in one file, in order.
type Places = BTreeSet<(u32, u32)>;

/// The places of one declaration's name.
#[derive(Default)]
pub struct Uses {
    /// By the file's name: its text, and the bytes of each place.
    pub files: BTreeMap<String, (Arc<SourceFile>, Places)>,
    /// The scripts whose checks found them.
    pub scripts: BTreeSet<String>,
}

pub fn name_at<'w>(cursor: Cursor<'w>) -> Option<(&'w Checked, Occurrence)> {
    let checked = cursor.document.checked(cursor.workspace);
    Some((checked, checked.index.at(SCRIPT, cursor.offset)?))
}

pub fn declared_at(checked: &Checked, symbol: Symbol) -> Option<Span> {
    checked.index.declaration(checked.tree()?, symbol).span
}

pub fn definition(cursor: Cursor<'_>) -> Option<Location> {
    let checked = cursor.document.checked(cursor.workspace);
    let is_here = |path: &Span| path.file == SCRIPT && path.range().contains(&cursor.offset);
    let span = match checked.index.links.iter().find(|(path, _)| is_here(path)) {
        Some(&(_, used)) => Span::new(used, 0, 0),
        None => {
            let found = name_at(cursor)?.1;
            let declared = declared_at(checked, found.symbol)?;
            // From an `override`, on to what it overrides.
            let originals = checked.index.originals.iter();
            let mut overridden = originals.filter(|it| it.0 == declared && declared == found.span);
            overridden.next().map_or(declared, |it| it.1)
        }
    };
    cursor.workspace.location(&checked.sources, span)
}

pub fn highlights(cursor: Cursor<'_>) -> Option<Vec<DocumentHighlight>> {
    let (checked, found) = name_at(cursor)?;
    let same = checked
        .index
        .occurrences
        .iter()
        .filter(|other| other.symbol == found.symbol && other.span.file == SCRIPT);
    Some(
        same.map(|other| DocumentHighlight {
            range: positions::range(&cursor.document.file, other.span),
            kind: None,
        })
        .collect(),
    )
}

pub fn references(cursor: Cursor<'_>, with_declaration: bool) -> Option<Vec<Location>> {
    let (checked, found) = name_at(cursor)?;
    let declaration = declared_at(checked, found.symbol)
        .and_then(|span| cursor.workspace.location(&checked.sources, span));
    let mut locations = Vec::new();
    for (name, (file, places)) in uses(cursor, checked, found.symbol).files {
        let uri = cursor.workspace.uri_of(&name)?;
        locations
            .extend(places.iter().map(|&place| Location::new(uri.clone(), range_of(&file, place))));
    }
    locations.retain(|location| with_declaration || Some(location) != declaration.as_ref());
    Some(locations)
}

pub fn range_of(file: &SourceFile, (start, end): (u32, u32)) -> Range {
    positions::range(file, Span { start, end, file: SCRIPT })
}

/// One script's `override` can tie together what are two declarations in others, so the search
/// goes on from every place that it finds.
pub fn uses(cursor: Cursor<'_>, checked: &Checked, symbol: Symbol) -> Uses {
    let mut uses = Uses::default();
    uses.add(checked, symbol);
    let Some(declared) = declared_at(checked, symbol) else { return uses };
    let is_private = match (symbol, checked.tree()) {
        (Symbol::Var(var), Some(script)) => {
            !matches!(script[var].kind, VarKind::Param | VarKind::Parameter { .. } | VarKind::Input)
        }
        _ => matches!(symbol, Symbol::Rule(_) | Symbol::Action(_)),
    };
    let overlay = &cursor.workspace.overlay;
    let may_name_it =
        |text: String| text.contains("extends") || !is_private && text.contains("use");
    let mut scripts = cursor.workspace.scripts_around(&checked.sources.file(declared.file).name);
    let read = checked.sources.files().map(|(_, file)| file.name.clone());
    scripts.extend(read.filter(|name| Format::of(name) == Format::Text));
    scripts.sort();
    scripts.dedup();
    scripts.retain(|name| *name != cursor.document.file.name);
    let is_read = |name: &str| checked.sources.files().any(|(_, file)| file.name == name);
    scripts.retain(|name| is_read(name) || overlay.read(name).is_ok_and(may_name_it));
    let others: Vec<Checked> = scripts.iter().filter_map(|name| overlay.check(name)).collect();
    let mut added = HashSet::new();
    loop {
        let before = added.len();
        for (index, other) in others.iter().chain([checked]).enumerate() {
            for found in &other.index.occurrences {
                if uses.holds(other, found.span) && added.insert((index, found.symbol)) {
                    uses.add(other, found.symbol);
                }
            }
        }
        if added.len() == before {
            return uses;
        }
    }
}

impl Uses {
    fn holds(&self, checked: &Checked, span: Span) -> bool {
        let file = self.files.get(&checked.sources.file(span.file).name);
        file.is_some_and(|(_, places)| places.contains(&(span.start, span.end)))
    }

    fn add(&mut self, checked: &Checked, symbol: Symbol) {
        self.scripts.insert(checked.sources.file(SCRIPT).name.clone());
        for found in checked.index.occurrences.iter().filter(|found| found.symbol == symbol) {
            let file = checked.sources.file(found.span.file);
            let (_, places) = self
                .files
                .entry(file.name.clone())
                .or_insert_with(|| (file.clone(), BTreeSet::new()));
            places.insert((found.span.start, found.span.end));
        }
    }
}
