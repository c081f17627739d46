//! The types of the built-in functions.

use super::fit::{Role, with_item};
use super::infer::{typed, unbracketed};
use super::join::{filled, is_open};
use super::ranges::as_range;
use crate::check::builtins::{BuiltinInfo, Meaning};
use crate::check::checker::{Checker, counted, invalid};
use crate::check::tree::{Builtin, Expr, ExprKind};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast;
use crate::types::Type;

const COLLECTION: &str = "a list, set or range";

fn item_of(collection: &Expr) -> Type {
    collection.ty.item().cloned().unwrap_or(Type::Unknown)
}

impl<'a> Checker<'a> {
    pub fn builtin_call(&mut self, info: &'static BuiltinInfo, call: &'a ast::Call) -> Expr {
        if let Some(error) = misuse(info, call) {
            self.report(error);
            return self.abandon(call);
        }
        let written: smallvec::SmallVec<[&ast::Expr; 3]> =
            call.arguments.iter().map(|argument| &argument.value).collect();
        match info.meaning {
            Meaning::Neighbour(offset) => self.neighbour(info, offset, written[0], call.span),
            Meaning::Function(Builtin::TicksLeft) => self.ticks_left(written[0], call.span),
            Meaning::Function(builtin) => {
                let (arguments, ty) = self.builtin(builtin, info, &written);
                self.built(ExprKind::Builtin(builtin, arguments), ty, call.span)
            }
        }
    }

    fn builtin(
        &mut self,
        builtin: Builtin,
        info: &BuiltinInfo,
        written: &[&'a ast::Expr],
    ) -> (Vec<Expr>, Type) {
        use Builtin::*;
        use Type::{Bool, Int, Number, Text};
        let role = Role::Taken(info.name);
        let mut fixed = |types: &[Type], ty: Type| {
            (
                written
                    .iter()
                    .zip(types)
                    .map(|(argument, ty)| self.expect(argument, ty, role))
                    .collect(),
                ty,
            )
        };
        match builtin {
            Floor | Ceil | Round => {
                fixed(&[Number, Int], if written.len() == 1 { Int } else { Number })
            }
            Sqrt | Ln | Exp => fixed(&[Number], Number),
            Gcd => fixed(&[Int, Int], Int),
            Date => fixed(&[Int, Int, Int], Type::Date),
            FloorLog => fixed(&[Number, Number], Int),
            FloorRoot => fixed(&[Number, Int], Int),
            Neighbours => fixed(&[Type::position(), Int], Type::list(Type::position())),
            Cells => {
                let mut grid = self.value(written[0]);
                if grid.ty.cell().is_none() && !is_open(&grid.ty) {
                    let message = format!(
                        "`cells` takes a list of lists or of texts, but this is {}",
                        self.a(&grid.ty)
                    );
                    let error = Diagnostic::error("type-mismatch", message).label(grid.span, "");
                    grid = self.fail(
                        grid.span,
                        error.help(
                            "for a list's indexes, write `i, x in xs`; for a map's keys, `keys(m)`",
                        ),
                    );
                }
                (vec![grid], Type::list(Type::position()))
            }
            Chance => fixed(&[Number], Bool),
            Chars | Split | Lines | Blocks => fixed(&[Text, Text], Type::list(Text)),
            Upper | Lower | Trim | Replace => fixed(&[Text, Text, Text], Text),
            StartsWith | EndsWith => fixed(&[Text, Text], Bool),
            Abs | Sign => {
                let number = self.numeric(written[0], role);
                let ty = if builtin == Sign { Int } else { number.ty.clone() };
                (vec![number], ty)
            }
            Min | Max if written.len() > 1 => self.extreme(info, written),
            Clamp => self.clamp_call(written[0], written[1]),
            Ordinal => {
                let mut variant = self.value(written[0]);
                if !matches!(variant.ty, Type::Enum(_)) {
                    self.refuse_argument(info, &mut variant, "a variant of an enum");
                }
                (vec![variant], Int)
            }
            Keys | Values => {
                let mut map = self.value(written[0]);
                let ty = match &map.ty {
                    Type::Map(key, value) => {
                        Type::List(if builtin == Keys { key } else { value }.clone())
                    }
                    _ => self.refuse_argument(info, &mut map, "a map"),
                };
                (vec![map], ty)
            }
            _ => self.on_collection(builtin, info, written),
        }
    }

    fn on_collection(
        &mut self,
        builtin: Builtin,
        info: &BuiltinInfo,
        written: &[&'a ast::Expr],
    ) -> (Vec<Expr>, Type) {
        use Builtin::*;
        let role = Role::Taken(info.name);
        let reported = self.diagnostics.len();
        let mut collection = self.collection(info, builtin, written[0]);
        let refusal = (reported..self.diagnostics.len()).next_back().filter(|&last| {
            let error = &self.diagnostics[last];
            error.code == "type-mismatch" && error.span() == Some(written[0].span)
        });
        let mut second = written.get(1).map(|second| self.infer(second));
        if let Some(second) = &mut second {
            if let (Some(refusal), Type::List(_) | Type::Set(_)) = (refusal, &second.ty) {
                let (list, other) = (self.quote(second.span), self.quote(written[0].span));
                let help = format!("the list comes first: `{}({list}, {other})`", info.name);
                self.diagnostics[refusal].help = Some(help.into());
                *second = invalid(second.span);
            }
            match builtin {
                Count | IndexOf => {}
                Join => self.require(second, &Type::Text, role),
                _ => self.require(second, &Type::Int, role),
            }
        }
        let item = item_of(&collection);
        let ty = match builtin {
            _ if collection.ty == Type::Unknown && matches!(builtin, Sum | Product | Flatten) => {
                Type::Unknown
            }
            Len => {
                self.fill(&mut collection, &Type::Int);
                Type::Int
            }
            Join => {
                self.fill(&mut collection, &Type::Text);
                Type::Text
            }
            Sum | Product => {
                self.fill(&mut collection, &Type::Int);
                match item_of(&collection) {
                    number @ (Type::Int | Type::Number | Type::Unknown) => number,
                    _ => self.refuse_argument(info, &mut collection, "numbers"),
                }
            }
            Any | All => {
                self.fill(&mut collection, &Type::Bool);
                if !matches!(item_of(&collection), Type::Bool | Type::Unknown) {
                    self.refuse_argument(info, &mut collection, "Bools");
                }
                Type::Bool
            }
            Count | IndexOf => {
                if let Some(wanted) = &mut second {
                    self.match_item(&mut collection, wanted);
                }
                Type::Int
            }
            Flatten => self.flattened(info, &mut collection),
            Random if let Type::Map(_, weight) = &collection.ty => match **weight {
                Type::Int | Type::Number | Type::Unknown => item,
                _ => self.refuse_argument(
                    info,
                    &mut collection,
                    "a map to numbers, which are the weights",
                ),
            },
            Min | Max | Random => item,
            First | Last if second.is_none() => item,
            Counts => Type::map(item, Type::Int),
            Set => Type::set(item),
            Chunks | Windows | Runs | Combinations | Subsets | Permutations => {
                Type::list(Type::list(item))
            }
            _ => Type::list(item),
        };
        (std::iter::once(collection).chain(second).collect(), ty)
    }

    /// The collection that a built-in works on.
    fn collection(&mut self, info: &BuiltinInfo, builtin: Builtin, written: &'a ast::Expr) -> Expr {
        if let Some(range) = as_range(written) {
            let range =
                self.range_of(range, &Type::Int, Role::Part("the end of a range to count through"));
            if range.low.is_none() || range.high.is_none() {
                let error = Diagnostic::error("open-range", format!("`{}` needs a range with both ends", info.name))
                    .label(range.span, "this has no end")
                    .help("write both, as in `1..6`; an end touches its `..`, or the `..` has a space on both sides");
                return self.fail(range.span, error);
            }
            return typed(ExprKind::Range(range), Type::list(Type::Int), written.span);
        }
        let mut collection = self.infer(written);
        match (&collection.ty, builtin) {
            (Type::List(_) | Type::Set(_), _) | (Type::Map(..) | Type::Text, Builtin::Len) => {}
            (Type::Map(..), Builtin::Random) | (Type::Unknown, _) => {
                self.settle(&[&collection], None);
                self.forget_if_open(&mut collection);
            }
            (_, Builtin::Len) => {
                drop(self.refuse_argument(info, &mut collection, "a list, set, map, range or text"))
            }
            (_, Builtin::Min | Builtin::Max) => {
                self.refuse_argument(
                    info,
                    &mut collection,
                    "several values, or one list, set or range",
                );
            }
            _ => drop(self.refuse_argument(info, &mut collection, COLLECTION)),
        }
        collection
    }

    /// Gives an empty collection an item type, where the outcome is the same for any.
    fn fill(&mut self, collection: &mut Expr, filler: &Type) {
        match self.opening(&[collection]).map(|open| matches!(open.kind, ExprKind::Invalid)) {
            Some(false) => {
                let ty = filled(&collection.ty, filler);
                self.require(collection, &ty, Role::Part("this"));
            }
            Some(true) => self.settle(&[collection], None),
            None => {}
        }
    }

    fn flattened(&mut self, info: &BuiltinInfo, collection: &mut Expr) -> Type {
        self.settle(&[collection], None);
        self.forget_if_open(collection);
        match item_of(collection) {
            Type::List(item) | Type::Set(item) => Type::List(item),
            Type::Unknown => Type::Unknown,
            _ => self.refuse_argument(info, collection, "lists or sets in a list"),
        }
    }

    fn extreme(&mut self, info: &BuiltinInfo, written: &[&'a ast::Expr]) -> (Vec<Expr>, Type) {
        let mut values: Vec<Expr> = written.iter().map(|value| self.infer(value)).collect();
        let optional = values.iter().find(|value| value.ty.is_optional()).map(|value| value.span);
        let mut ty = values[0].ty.clone();
        if is_open(&ty) || values.iter().any(|value| value.ty != ty) {
            ty = self.unify(
                &mut values.iter_mut().collect::<Vec<_>>(),
                &format!("the arguments of `{}`", info.name),
            );
        }
        if self.opening(&values.iter().collect::<Vec<_>>()).is_some() {
            self.settle(&values.iter().collect::<Vec<_>>(), None);
            values.iter_mut().for_each(|value| *value = invalid(value.span));
        }
        if let Some(value) = optional.filter(|_| info.meaning == Meaning::Function(Builtin::Min)) {
            self.report(
                Diagnostic::warning(
                    "least-is-none",
                    "`none` is less than any value, so `min` gives it",
                )
                .label(value, "while this is `none`, so is the outcome")
                .help(format!("to pass it over, write `min({} ?? x, x)`", self.quote(value))),
            );
        }
        (values, ty)
    }

    fn clamp_call(&mut self, value: &'a ast::Expr, range: &'a ast::Expr) -> (Vec<Expr>, Type) {
        let mut value = self.numeric(value, Role::Taken("clamp"));
        let Some(written) = self.want_range(range, "`clamp`", "clamp(x, 0..10)") else {
            return (vec![value, invalid(range.span)], Type::Unknown);
        };
        let (ends, ty) = self.numeric_range(written, &mut [&mut value]);
        self.check_clamp_end(&ends, &ty);
        (vec![value, typed(ExprKind::Range(ends), with_item(&Type::Unknown, &ty), range.span)], ty)
    }

    fn neighbour(
        &mut self,
        info: &BuiltinInfo,
        offset: i64,
        written: &'a ast::Expr,
        span: Span,
    ) -> Expr {
        let item = self.infer(unbracketed(written));
        match item.kind {
            ExprKind::Var(var) if self.facts(var).has_neighbours => {
                typed(ExprKind::Neighbour(var, offset), item.ty, span)
            }
            // `first([])` has no type either, but that has not been told.
            _ if item.ty == Type::Unknown
                && !self.undecided.contains_key(&item.span)
                && self.diagnostics.iter().any(Diagnostic::is_error) =>
            {
                invalid(span)
            }
            _ => {
                let message =
                    format!("`{}` needs a name that a query binds from a list", info.name);
                let error = Diagnostic::error("no-neighbours", message)
                    .label(item.span, "this has no neighbours");
                self.fail(
                    span,
                    error.help(format!(
                        "bind the index too, with `i, x in xs`, and write `xs[i {} 1]`",
                        if offset < 0 { '-' } else { '+' }
                    )),
                )
            }
        }
    }

    /// Reports an argument that is not what a built-in takes, and drops it.
    fn refuse_argument(&mut self, info: &BuiltinInfo, argument: &mut Expr, wanted: &str) -> Type {
        let (name, text) = (info.name, self.quote(argument.span));
        let help = match (&argument.ty, argument.ty.item()) {
            (Type::Unknown, _) => return Type::Unknown,
            (Type::Optional(_), _) => format!("say what `none` should give, as in `{text} ?? ...`"),
            (Type::Map(..), _) if wanted.contains("list") => {
                format!("write `keys({text})` or `values({text})`")
            }
            (Type::Text, _) if wanted.contains("list") => format!("write `chars({text})`"),
            (Type::Int, _) if name == "random" => {
                format!("write a range, as in `random(1..{text})`")
            }
            (_, Some(Type::Bool)) if name == "sum" => {
                "count with `count(xs, true)`, or `sum(1 for x in xs where ...)`".into()
            }
            (_, Some(Type::Optional(_))) => {
                "say what `none` counts as, with `??` on each item".into()
            }
            (_, Some(_)) if matches!(name, "sum" | "product" | "any" | "all") => {
                format!("say what to take from each item: `{name}(... for x in xs)`")
            }
            _ => format!("call it as `{}`", info.signatures.join("` or `")),
        };
        let message = format!("`{name}` takes {wanted}, but this is {}", self.a(&argument.ty));
        *argument = self.fail(
            argument.span,
            Diagnostic::error("type-mismatch", message).label(argument.span, "").help(help),
        );
        Type::Unknown
    }
}

/// What is wrong with the number or the names of a call's arguments.
fn misuse(info: &BuiltinInfo, call: &ast::Call) -> Option<Diagnostic> {
    let (name, given) = (info.name, call.arguments.len());
    let usage = || format!("call it as `{}`", info.signatures.join("` or `"));
    if let Some(label) = call.arguments.iter().find_map(|argument| argument.name.as_ref()) {
        let help = match label.text.as_str() {
            "key" | "by" | "reverse" => {
                "sort in a query: `[x for x in xs order by x.score desc]`".into()
            }
            "default" => format!("write `{name}(xs) ?? ...`"),
            _ => usage(),
        };
        let message = format!("`{name}` takes its arguments in order, without names");
        return Some(
            Diagnostic::error("unknown-parameter", message).label(label.span, "").help(help),
        );
    }
    if info.arity.contains(&given) {
        return None;
    }
    let wanted = match (*info.arity.start(), *info.arity.end()) {
        (least, usize::MAX) => format!("at least {}", counted(least, "argument")),
        (least, most) if least == most => counted(least, "argument"),
        (least, most) => format!("{least} or {most} arguments"),
    };
    let help = match (name, given) {
        ("count", 1) => {
            "`len(...)` counts all the items, and `count(xs, x)` those that equal `x`".into()
        }
        ("clamp", 3) => "the ends are a range: `clamp(x, low..high)`".into(),
        ("random", 2) => "the ends are a range: `random(low..high)`".into(),
        _ => usage(),
    };
    let message = format!("`{name}` takes {wanted}, but this gives {given}");
    Some(Diagnostic::error("argument-count", message).label(call.span, "").help(help))
}
