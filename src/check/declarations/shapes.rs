//! Types as they are written, with their bounds worked out.

use std::sync::Arc;

use crate::check::checker::{Checker, counted, with_stack};
use crate::check::expressions::fit::Role;
use crate::check::index::Symbol;
use crate::check::tree::{Expr, ExprKind};
use crate::number::Number;
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Name, TypeKind};
use crate::types::{Bounds, Shape, Type, Value};

impl<'a> Checker<'a> {
    pub fn shape(&mut self, ty: &'a ast::Type) -> Shape {
        self.measured(ty, |this| this.unmeasured_shape(ty))
    }

    /// The shape that `work_out` gives a type, unless that is too large.
    pub(super) fn measured(
        &mut self,
        ty: &ast::Type,
        work_out: impl FnOnce(&mut Self) -> Shape,
    ) -> Shape {
        if self.is_exhausted() {
            return Shape::Unknown;
        }
        let shape = work_out(self);
        let bare = shape.ty();
        self.charge(&bare, ty.span);
        if self.measure(&bare, ty.span) { shape } else { Shape::Unknown }
    }

    pub(super) fn unmeasured_shape(&mut self, ty: &'a ast::Type) -> Shape {
        with_stack(|| match &ty.kind {
            TypeKind::Named { name, arguments } => self.named_shape(name, arguments, ty.span),
            TypeKind::Bounded(range) => self.bounded_shape(range),
            TypeKind::List { item, length } => {
                let item = self.unmeasured_shape(item);
                let length = length.as_ref().and_then(|length| self.length_bounds(length));
                Shape::List(Arc::new(item), length.unwrap_or(Bounds::ANY))
            }
            TypeKind::Optional(inner) => match self.unmeasured_shape(inner) {
                shape @ (Shape::Optional(_) | Shape::Unknown) => shape,
                shape => Shape::Optional(Arc::new(shape)),
            },
            TypeKind::Tuple(items) => {
                Shape::tuple(items.iter().map(|item| self.unmeasured_shape(item)))
            }
            TypeKind::Record(fields) => {
                self.check_distinct(fields.iter().map(|field| &field.name));
                let fields = fields
                    .iter()
                    .map(|field| (field.name.text.clone(), self.unmeasured_shape(&field.ty)));
                Shape::Unnamed(fields.collect())
            }
        })
    }

    pub fn check_distinct(&mut self, names: impl Iterator<Item = &'a Name>) {
        let mut seen = rustc_hash::FxHashMap::default();
        for name in names {
            if let Some(earlier) = seen.insert(&name.text, name.span) {
                self.report_duplicate(name, earlier, false);
            }
        }
    }

    /// The type that a declared name stands for, if it stands for one.
    pub fn declared_type(&mut self, name: &Name) -> Option<Shape> {
        let Some(symbol) = self.global(&name.text)?.symbol else { return Some(Shape::Unknown) };
        let shape = match symbol {
            Symbol::Record(id) => Shape::Record(id),
            Symbol::Enum(id) => Shape::Enum(id),
            Symbol::Alias(at) if self.demand(symbol, name.span) => {
                self.index.aliases[at].shape.clone()
            }
            Symbol::Alias(_) => Shape::Unknown,
            _ => return None,
        };
        self.mention(name.span, symbol);
        Some(shape)
    }

    fn named_shape(&mut self, name: &'a Name, arguments: &'a [ast::Type], span: Span) -> Shape {
        let inner: Vec<Arc<Shape>> =
            arguments.iter().map(|ty| Arc::new(self.unmeasured_shape(ty))).collect();
        let argument =
            |at: usize| inner.get(at).cloned().unwrap_or_else(|| Arc::new(Shape::Unknown));
        let (shape, wanted, form) = if let Some(shape) = self.declared_type(name) {
            (shape, 0, name.text.as_str())
        } else {
            let (word, shape, wanted, form) = match name.text.as_str() {
                "Int" => ("Int", Shape::Int(Bounds::ANY), 0, "Int"),
                "Number" => ("Number", Shape::Number(Bounds::ANY), 0, "Number"),
                "Bool" => ("Bool", Shape::Bool, 0, "Bool"),
                "Text" => ("Text", Shape::Text, 0, "Text"),
                "Date" => ("Date", Shape::Date, 0, "Date"),
                "Set" => ("Set", Shape::Set(argument(0)), 1, "Set<Int>"),
                "Map" => ("Map", Shape::Map(argument(0), argument(1)), 2, "Map<Text, Int>"),
                _ => {
                    self.not_a_type(name);
                    return Shape::Unknown;
                }
            };
            self.mention(name.span, Symbol::Word(word));
            (shape, wanted, form)
        };
        if arguments.len() != wanted && shape != Shape::Unknown {
            let message = format!("`{}` takes {} in `<>`", name.text, counted(wanted, "type"));
            self.report(
                Diagnostic::error("type-arguments", message)
                    .label(span, format!("this has {}", arguments.len()))
                    .help(format!("write it like `{form}`")),
            );
        }
        shape
    }

    fn not_a_type(&mut self, name: &Name) {
        let Some(global) = self.global(&name.text) else { return self.unknown_type(name) };
        self.report(
            Diagnostic::error("not-a-type", format!("`{}` is not a type", name.text))
                .label(name.span, "a type is needed here")
                .label(global.span, "declared here")
                .help("write a type such as `Int`, or bounds such as `0..10`"),
        );
    }

    fn bounded_shape(&mut self, range: &'a ast::Range) -> Shape {
        let written = self.numeric_range(range, &mut []);
        let ends = [&written.0.low, &written.0.high].map(|end| end.as_deref());
        let literal = ends.iter().flatten().all(|end| matches!(end.kind, ExprKind::Constant(_)));
        let values = ends.map(|end| end.map(|end| self.bound(end)));
        if values.contains(&Some(None)) {
            return Shape::of(&written.1);
        }
        let [low, high] = values.map(Option::flatten);
        let excludes_high = range.exclusive;
        if low.is_some() && high.is_some() && (low > high || (low == high && excludes_high)) {
            self.report(
                Diagnostic::warning("empty-bounds", "no number is within these bounds")
                    .label(range.span, "")
                    .help("write the lower end first"),
            );
        }
        match written.1 {
            Type::Int => Shape::Int(Bounds {
                low: low.and_then(int),
                high: high.and_then(int),
                excludes_high,
                literal,
            }),
            Type::Number => Shape::Number(Bounds {
                low: low.and_then(number),
                high: high.and_then(number),
                excludes_high,
                literal,
            }),
            _ => Shape::Unknown,
        }
    }

    pub(super) fn length_bounds(&mut self, length: &'a ast::Expr) -> Option<Bounds<i64>> {
        let mut literal = true;
        let mut end = |end: &'a ast::Expr| {
            let end: Expr = self.expect(end, &Type::Int, Role::Part("a list's length"));
            literal &= matches!(end.kind, ExprKind::Constant(_));
            self.bound(&end).and_then(int)
        };
        let (low, high, excludes_high) = match &length.kind {
            ast::ExprKind::Range(range) => (
                range.start.as_ref().map(&mut end),
                range.end.as_ref().map(&mut end),
                range.exclusive,
            ),
            _ => {
                let exactly = Some(end(length));
                (exactly, exactly, false)
            }
        };
        if low == Some(None) || high == Some(None) {
            return None;
        }
        let bounds = Bounds { low: low.flatten(), high: high.flatten(), excludes_high, literal };
        let (least, greatest) = bounds.ends();
        if greatest < least.max(0) {
            self.report(
                Diagnostic::error("impossible-length", "no list has this length")
                    .label(
                        length.span,
                        format!(
                            "this is {}",
                            if low == high && !excludes_high {
                                least.to_string()
                            } else {
                                bounds.to_string()
                            }
                        ),
                    )
                    .help("write a length of 0 or more, and a range with its lower end first"),
            );
            return None;
        }
        Some(bounds)
    }

    pub(super) fn bound(&mut self, end: &Expr) -> Option<Value> {
        self.constant(
            end,
            "a bound",
            "to hold an input to it write a `require`, and for a state a `clamp`",
        )
    }
}

fn int(value: Value) -> Option<i64> {
    if let Value::Int(int) = value { Some(int) } else { None }
}

fn number(value: Value) -> Option<Number> {
    if let Value::Number(number) = value { Some(number) } else { None }
}
