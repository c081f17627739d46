//! Keeps types finite and small enough for every later pass, and `state` fields out of keys.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::checker::{Checker, with_stack};
use crate::source::{Diagnostic, Span};
use crate::syntax::MAX_NESTING;
use crate::types::{Date, EnumId, RecordId, Type, Types, Value};

/// A value is flat in registers. An enum is counted as if its variants shared no words.
const MAX_WIDTH: usize = 4096;

/// Later passes recurse on a type. Each level of nesting may also be optional.
const MAX_DEPTH: usize = 2 * MAX_NESTING + 8;

/// Parts may be shared, so a few lines can make a type whose name would fill memory.
const MAX_PARTS: usize = 8192;

/// The same, with every record and enum written out.
const MAX_EXPANDED_PARTS: usize = 1 << 18;

/// Each use of a type costs time and memory by its parts. Those of a type this small are not counted.
const FREE_PARTS: usize = 64;

/// For the whole script: well under a second's work.
const MAX_TYPE_WORK: usize = 2_000_000;

#[derive(Clone, Copy, Default)]
struct Size {
    width: usize,
    depth: usize,
    parts: usize,
    /// A record in it that has a `state` field.
    stateful: Option<RecordId>,
}

#[derive(Default)]
struct Survey {
    /// Records and enums; none while one is being measured.
    named: FxHashMap<Type, Option<Size>>,
    reported: FxHashSet<Type>,
    level: usize,
}

/// Counts a type's parts off `budget`. False once that or the depth runs out.
fn fits(ty: &Type, depth: usize, budget: &mut usize, is_compound: &mut bool) -> bool {
    if *budget == 0 || depth > MAX_DEPTH {
        return false;
    }
    *budget -= 1;
    *is_compound |= match ty {
        Type::Set(key) | Type::Map(key, _) => !matches!(**key, Type::Int | Type::Text),
        Type::Unnamed(_) => true,
        _ => false,
    };
    let mut inner = |ty| fits(ty, depth + 1, budget, is_compound);
    match ty {
        Type::List(item) | Type::Set(item) | Type::Optional(item) => inner(item),
        Type::Map(key, value) => inner(key) && inner(value),
        Type::Unnamed(fields) => fields.iter().all(|(_, ty)| inner(ty)),
        _ => true,
    }
}

impl Checker<'_> {
    /// Whether a type that is made at `span` is small enough. If not, that is reported.
    pub fn measure(&mut self, ty: &Type, span: Span) -> bool {
        let (mut budget, mut is_compound) = (MAX_PARTS, false);
        if !fits(ty, 0, &mut budget, &mut is_compound) {
            self.report_size(span, "this type has too many parts, or they nest too deeply".into());
            return false;
        }
        if is_compound {
            self.compound_types.push((ty.clone(), span));
        }
        true
    }

    /// Counts a use of a type towards what the script may cost.
    pub fn charge(&mut self, ty: &Type, span: Span) {
        let mut left = MAX_PARTS;
        fits(ty, 0, &mut left, &mut false);
        self.type_work += (MAX_PARTS - left).saturating_sub(FREE_PARTS);
        if self.type_work > MAX_TYPE_WORK {
            self.report_size(span, "types with this many parts are used too often".into());
        }
    }

    /// Whether checking has given up on expressions and types. That is reported.
    pub fn is_exhausted(&mut self) -> bool {
        let is_exhausted = self.type_work > MAX_TYPE_WORK;
        self.unresolved += usize::from(is_exhausted);
        is_exhausted
    }

    /// The types that a value of this type holds directly.
    pub fn parts_of(&self, ty: &Type) -> Vec<Type> {
        self.placed_parts(ty, Span::default()).into_iter().map(|(ty, _)| ty).collect()
    }

    fn placed_parts(&self, ty: &Type, span: Span) -> Vec<(Type, Span)> {
        let placed = |field: &crate::types::Field| (field.shape.ty(), field.span);
        match ty {
            Type::List(item) | Type::Set(item) | Type::Optional(item) => {
                vec![((**item).clone(), span)]
            }
            Type::Map(key, value) => vec![((**key).clone(), span), ((**value).clone(), span)],
            Type::Unnamed(fields) => fields.iter().map(|(_, ty)| (ty.clone(), span)).collect(),
            Type::Record(id) => self.script.types[*id].fields.iter().map(placed).collect(),
            Type::Enum(id) => self.script.types[*id]
                .variants
                .iter()
                .flat_map(|variant| &variant.fields)
                .map(placed)
                .collect(),
            _ => Vec::new(),
        }
    }

    pub fn check_type_sizes(&mut self) {
        let types = &self.script.types;
        let records = (0..)
            .map(RecordId)
            .zip(&types.records)
            .map(|(id, record)| (Type::Record(id), record.span));
        let enums =
            (0..).map(EnumId).zip(&types.enums).map(|(id, named)| (Type::Enum(id), named.span));
        let mut all: Vec<(Type, Span)> = records.chain(enums).collect();
        all.append(&mut self.compound_types);
        let (mut survey, mut seen) = (Survey::default(), FxHashSet::default());
        for (ty, span) in all {
            if seen.insert(ty.clone()) {
                self.size(&ty, span, &mut survey);
            }
        }
    }

    fn size(&mut self, ty: &Type, span: Span, survey: &mut Survey) -> Size {
        let is_named = matches!(ty, Type::Record(_) | Type::Enum(_));
        match is_named.then(|| survey.named.get(ty)).flatten() {
            Some(Some(size)) => return *size,
            Some(None) => {
                self.report_recursive(ty, span, survey);
                return Size::default();
            }
            None if survey.level > MAX_DEPTH => {
                return Size { depth: MAX_DEPTH, ..Size::default() };
            }
            None if is_named => drop(survey.named.insert(ty.clone(), None)),
            None => {}
        }
        survey.level += 1;
        let parts = self.placed_parts(ty, span);
        let sizes: Vec<Size> = with_stack(|| {
            parts.iter().map(|(part, span)| self.size(part, *span, survey)).collect()
        });
        survey.level -= 1;

        let inner_width: usize = sizes.iter().map(|size| size.width).sum();
        let mut size = Size {
            width: match ty {
                Type::Number => 2,
                Type::Record(_) | Type::Unnamed(_) => inner_width,
                Type::Enum(_) | Type::Optional(_) => inner_width + 1,
                _ => 1,
            },
            depth: 1 + sizes.iter().map(|size| size.depth).max().unwrap_or(0),
            parts: 1 + sizes.iter().map(|size| size.parts).sum::<usize>(),
            stateful: match ty {
                Type::Record(id) if self.script.types[*id].has_state() => Some(*id),
                _ => sizes.iter().find_map(|size| size.stateful),
            },
        };
        if let (Type::Set(key) | Type::Map(key, _), Some(record)) =
            (ty, sizes.first().and_then(|key| key.stateful))
            && survey.reported.insert(Type::Set(key.clone()))
        {
            self.report_stateful_key(ty, record, span);
        }
        if size.width > MAX_WIDTH || size.depth > MAX_DEPTH || size.parts > MAX_EXPANDED_PARTS {
            let problem = match size.width > MAX_WIDTH {
                true => format!("a value of this type takes more than {MAX_WIDTH} words"),
                false => "this type has too many parts, or they nest too deeply".into(),
            };
            self.report_size(span, problem);
            size = Size::default();
        }
        if is_named {
            survey.named.insert(ty.clone(), Some(size));
        }
        size
    }

    fn report_size(&mut self, span: Span, problem: String) {
        self.is_finite = false;
        if !self.diagnostics.iter().any(|earlier| earlier.code == "type-too-large") {
            self.report(
                Diagnostic::error("type-too-large", problem)
                    .label(span, "")
                    .help("keep parts that repeat in a list, and nest less"),
            );
        }
    }

    fn report_recursive(&mut self, ty: &Type, span: Span, survey: &mut Survey) {
        self.is_finite = false;
        if survey.reported.insert(ty.clone()) {
            let name = self.script.types.type_name(ty);
            self.report(
                Diagnostic::error("recursive-type", format!("`{name}` holds itself"))
                    .label(span, format!("this field leads back to `{name}`"))
                    .help("keep the values in one list, and let a field hold an index into it"),
            );
        }
    }

    fn report_stateful_key(&mut self, collection: &Type, record: RecordId, span: Span) {
        let role =
            if matches!(collection, Type::Set(_)) { "a set's member" } else { "a map's key" };
        let record = &self.script.types[record];
        let field = record
            .fields
            .iter()
            .find(|field| field.is_state)
            .map_or(record.span, |field| field.span);
        let error =
            Diagnostic::error("state-in-key", format!("`{}` cannot be {role}", record.name))
                .label(span, "")
                .label(field, "this `state` field could change while it is one")
                .help("keep the records in a list, or use a name or an index as the key");
        self.report(error);
    }
}

/// Some value of a type. For one that holds itself or is too large, which has its error, it is cut short.
pub fn stand_in(types: &Types, ty: &Type) -> Value {
    fn build(types: &Types, ty: &Type, depth: usize, left: &mut usize) -> Value {
        *left = left.saturating_sub(1);
        let is_cut = depth > MAX_DEPTH || *left == 0;
        let mut all = |parts: Vec<Type>| -> Vec<Value> {
            with_stack(|| parts.iter().map(|part| build(types, part, depth + 1, left)).collect())
        };
        match ty {
            _ if is_cut => Value::None,
            Type::Int => Value::Int(0),
            Type::Number => Value::Number(0.into()),
            Type::Bool => Value::Bool(false),
            Type::Text => Value::Text(String::new()),
            Type::Date => Value::Date(Date::from_word(0)),
            Type::List(_) => Value::List(Vec::new()),
            Type::Set(_) => Value::Set(Vec::new()),
            Type::Map(..) => Value::Map(Vec::new()),
            Type::Optional(_) | Type::Unknown => Value::None,
            Type::Record(_) | Type::Unnamed(_) => Value::Record(all(types.parts_of(ty))),
            Type::Enum(id) => {
                let fields = types[*id].variants.iter().take(1).flat_map(|first| &first.fields);
                Value::Variant(0, all(fields.map(|field| field.shape.ty()).collect()))
            }
        }
    }
    build(types, ty, 0, &mut { MAX_EXPANDED_PARTS })
}
