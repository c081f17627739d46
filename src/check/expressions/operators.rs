//! Arithmetic, comparison and `in`.

use super::chain::can_miss;
use super::fit::{Role, is_literal, with_item};
use super::infer::{typed, unbracketed};
use super::join::{is_open, join};
use super::tuples::item_by_item;
use crate::check::checker::{Checker, invalid};
use crate::check::tree::{Arithmetic, Comparison, Expr, ExprKind, Link};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, ArithmeticOp, CompareOp};
use crate::types::{Type, Value};

pub fn arithmetic(op: ArithmeticOp) -> Arithmetic {
    match op {
        ArithmeticOp::Add => Arithmetic::Add,
        ArithmeticOp::Subtract => Arithmetic::Subtract,
        ArithmeticOp::Multiply => Arithmetic::Multiply,
        ArithmeticOp::Divide => Arithmetic::Divide,
        ArithmeticOp::FloorDivide => Arithmetic::FloorDivide,
        ArithmeticOp::Remainder => Arithmetic::Remainder,
    }
}

fn symbol(operator: Arithmetic) -> &'static str {
    match operator {
        Arithmetic::Add => "+",
        Arithmetic::Subtract => "-",
        Arithmetic::Multiply => "*",
        Arithmetic::Divide => "/",
        Arithmetic::FloorDivide => "//",
        Arithmetic::Remainder => "%",
        Arithmetic::Power => "^",
    }
}

impl<'a> Checker<'a> {
    pub fn negation(&mut self, operand: &'a ast::Expr, span: Span) -> Expr {
        if let ast::ExprKind::Number(digits) = &operand.kind {
            return self.number(&format!("-{digits}"), span);
        }
        let operand = self.numeric(operand, Role::Taken("-"));
        let ty = operand.ty.clone();
        typed(ExprKind::Negate(Box::new(operand)), ty, span)
    }

    /// An Int or a Number, as it comes.
    pub fn numeric(&mut self, expr: &'a ast::Expr, role: Role<'_>) -> Expr {
        let mut value = self.value(expr);
        if !matches!(value.ty, Type::Int | Type::Number | Type::Unknown) {
            self.require(&mut value, &Type::Number, role);
            value.ty = Type::Unknown;
        }
        value
    }

    pub fn power(&mut self, base: &'a ast::Expr, exponent: &'a ast::Expr, span: Span) -> Expr {
        let base = self.value(base);
        let mut operand = self.infer(exponent);
        let ty = self.link(&base.ty, base.span, Arithmetic::Power, span, &mut operand);
        let link = Link { operator: Arithmetic::Power, operand, ty: ty.clone() };
        typed(ExprKind::Chain(Box::new(base), vec![link]), ty, span)
    }

    pub fn arithmetic(
        &mut self,
        first: &'a ast::Expr,
        rest: &'a [ast::Operation],
        span: Span,
    ) -> Expr {
        let mut first = self.infer(first);
        let blank = |operation: &ast::Operation, operand| Link {
            operator: arithmetic(operation.op),
            operand,
            ty: Type::Unknown,
        };
        let mut links: Vec<Link> =
            rest.iter().map(|operation| blank(operation, self.infer(&operation.operand))).collect();
        let before = self.diagnostics.len();
        if is_literal(&first) {
            self.widen_first(&mut first, &links);
        }
        let (mut ty, mut so_far) = (first.ty.clone(), first.span);
        for (link, operation) in links.iter_mut().zip(rest) {
            ty = self.link(&ty, so_far, link.operator, operation.op_span, &mut link.operand);
            link.ty = ty.clone();
            so_far = so_far.to(link.operand.span);
        }
        if ty == Type::Unknown && is_open(&first.ty) {
            if self.diagnostics.len() == before {
                let operands = links.iter().map(|link| &link.operand);
                self.settle(&std::iter::once(&first).chain(operands).collect::<Vec<_>>(), None);
            }
            first = invalid(first.span);
        }
        typed(ExprKind::Chain(Box::new(first), links), ty, span)
    }

    /// Lets a literal that starts a chain take its type from the other operands.
    fn widen_first(&mut self, first: &mut Expr, links: &[Link]) {
        let others = links.iter().map(|link| &link.operand.ty);
        let ty = match &first.ty {
            Type::List(item) => {
                let items = others.filter(|ty| !matches!(ty, Type::Map(..))).filter_map(Type::item);
                let item =
                    items.fold((**item).clone(), |item, other| join(&item, other).unwrap_or(item));
                let is_empty = matches!(first.kind, ExprKind::Constant(_));
                with_item(if is_empty { &links[0].operand.ty } else { &first.ty }, &item)
            }
            Type::Unknown if self.opening(&[first]).is_some() => links[0].operand.ty.clone(),
            _ => return,
        };
        self.require(first, &ty, Role::Like("the two sides"));
    }

    /// Types one step of a chain or of a write such as `+=`, and gives the type of its outcome.
    pub fn link(
        &mut self,
        left: &Type,
        left_span: Span,
        operator: Arithmetic,
        at: Span,
        right: &mut Expr,
    ) -> Type {
        use Arithmetic::{Add, Divide, FloorDivide, Subtract};
        if right.ty == Type::Unknown && self.opening(&[right]).is_some() {
            self.require(right, left, Role::Taken(symbol(operator)));
        }
        match (left, operator, &right.ty) {
            (Type::Unknown, ..) => Type::Unknown,
            (Type::Int | Type::Number, _, Type::Int | Type::Number | Type::Unknown) => {
                match operator {
                    Divide => Type::Number,
                    FloorDivide => Type::Int,
                    _ if *left == Type::Number => Type::Number,
                    _ => right.ty.clone(),
                }
            }
            (Type::Date, Add | Subtract, Type::Int) | (Type::Int, Add, Type::Date) => Type::Date,
            (Type::Date, Subtract, Type::Date) => Type::Int,
            (Type::Date, Add | Subtract, Type::Unknown) => Type::Unknown,
            (_, Add | Subtract, _) if let Some(outcome) = item_by_item(left, &right.ty) => outcome,
            (Type::Text, Add, _) => {
                self.require(right, &Type::Text, Role::Part("what is added to a Text"));
                Type::Text
            }
            (Type::List(item) | Type::Set(item), Add | Subtract, _)
            | (Type::Map(item, _), Subtract, _) => {
                let role = if operator == Add { "what is added" } else { "what is taken away" };
                let wanted = with_item(&right.ty, item);
                self.require(right, &wanted, Role::Part(role));
                left.clone()
            }
            _ => {
                self.report_operands(left, left_span, operator, at, right);
                Type::Unknown
            }
        }
    }

    fn report_operands(
        &mut self,
        left: &Type,
        left_span: Span,
        operator: Arithmetic,
        at: Span,
        right: &Expr,
    ) {
        let (a, b) = (self.a(left), self.a(&right.ty));
        let message = match right.ty {
            Type::Unknown => format!("`{}` does not work on {a}", symbol(operator)),
            _ => format!("`{}` does not work on {a} and {b}", symbol(operator)),
        };
        let is_left = !matches!(left, Type::Int | Type::Number);
        let (culprit, span) = if is_left { (left, left_span) } else { (&right.ty, right.span) };
        let text = self.quote(span);
        let help = match (culprit, operator) {
            (Type::Optional(_), _) if self.quote(at).ends_with('=') && is_left => {
                format!(
                    "say what `none` counts as: `{text} = ({text} ?? 0) {} ...`",
                    symbol(operator)
                )
            }
            (Type::Optional(_), _) => format!("say what `none` counts as, as in `({text} ?? 0)`"),
            (Type::Map(..), Arithmetic::Add) => {
                "maps have no `+`; write one key with `m[k] = v` or `m[k] += v`".into()
            }
            (Type::List(_), Arithmetic::Multiply) => {
                "repeat an item with `[x for _ in 1..n]`, or scale each with `[x * n for x in xs]`"
                    .into()
            }
            (Type::Set(_), _) if is_left => {
                "for the members of both, write `[x for x in a where x in b]`".into()
            }
            (Type::List(_) | Type::Set(_), _) => {
                format!("make a number of it, as in `sum({text})` or `len({text})`")
            }
            (Type::Text, Arithmetic::Add) => {
                "join a number to a text with a hole, as in `\"{n} points\"`".into()
            }
            (Type::Text, Arithmetic::Multiply) if *left == Type::Int || right.ty == Type::Int => {
                let times = self.quote(if is_left { right.span } else { left_span });
                let repeated = format!("repeat it with `join([{text} for _ in 1..{times}], \"\")`");
                match text.starts_with('"') {
                    true => repeated,
                    false => format!("read a number from it with `{text} as Int`, or {repeated}"),
                }
            }
            (Type::Text, _) => format!("read a number from it with `{text} as Int`"),
            (Type::Date, _) => {
                "add or take away a whole number of days, or take one date from another".into()
            }
            (Type::Bool, _) => format!("write `(if {text} then 1 else 0)`"),
            (Type::Enum(_), _) => {
                format!("write `ordinal({text})`, or give the variants values in a `table`")
            }
            _ if culprit.is_tuple() => "`+` and `-` take two tuples of numbers with as many items; for anything else, name the items with `let (a, b) = ...`".into(),
_ => "work on one of its fields".into(),
        };
        let label = format!("this is {}", self.a(culprit));
        self.report(Diagnostic::error("bad-operands", message).label(span, label).help(help));
    }

    pub fn comparison(
        &mut self,
        left: &'a ast::Expr,
        op: CompareOp,
        at: Span,
        right: &'a ast::Expr,
        span: Span,
    ) -> Expr {
        let (mut left, mut right) = (self.infer(left), self.infer(right));
        let comparison = match op {
            CompareOp::Equal => Comparison::Equal,
            CompareOp::NotEqual => Comparison::NotEqual,
            CompareOp::Less => Comparison::Less,
            CompareOp::LessOrEqual => Comparison::LessOrEqual,
            CompareOp::Greater => Comparison::Greater,
            CompareOp::GreaterOrEqual => Comparison::GreaterOrEqual,
        };
        let optional = [&left, &right].into_iter().find(|side| side.ty.is_optional());
        if let Some(side) =
            optional.filter(|_| !matches!(op, CompareOp::Equal | CompareOp::NotEqual))
        {
            let text = self.quote(side.span);
            self.report(
                Diagnostic::error(
                    "optional-order",
                    format!("`{}` refuses a value that may be `none`", op.symbol()),
                )
                .label(side.span, format!("this is {}", self.a(&side.ty)))
                .help(format!(
                    "write `({text} ?? 0)`, or `{text} is some(x) and x {} ...`",
                    op.symbol()
                )),
            );
            return Expr { ty: Type::Bool, ..invalid(span) };
        }
        if optional.is_some() {
            self.warn_if_never_none(&left, &right, at);
        }
        if left.ty != right.ty || is_open(&left.ty) {
            self.unify(
                &mut [&mut left, &mut right],
                &format!("the two sides of `{}`", op.symbol()),
            );
            self.settle(&[&left, &right], None);
        }
        typed(ExprKind::Compare(comparison, Box::new(left), Box::new(right)), Type::Bool, span)
    }

    fn warn_if_never_none(&mut self, left: &Expr, right: &Expr, at: Span) {
        let other = match (&left.kind, &right.kind) {
            (ExprKind::Constant(Value::None), _) => right,
            (_, ExprKind::Constant(Value::None)) => left,
            _ => return,
        };
        if !other.ty.is_optional() && other.ty != Type::Unknown {
            let help = match can_miss(other) {
                true => format!(
                    "a lookup that finds nothing fails the run; write `{} is none`",
                    self.quote(other.span)
                ),
                false => "leave the comparison out, or declare the value with a `?`".into(),
            };
            self.report(
                Diagnostic::warning("never-none", format!("{} is never `none`", self.a(&other.ty)))
                    .label(other.span.to(at), "")
                    .help(help),
            );
        }
    }

    pub fn membership(
        &mut self,
        item: &'a ast::Expr,
        collection: &'a ast::Expr,
        span: Span,
    ) -> Expr {
        if let ast::ExprKind::Range(range) = &unbracketed(collection).kind {
            let mut item = self.numeric(item, Role::Part("what is looked for in a range"));
            let (range, _) = self.numeric_range(range, &mut [&mut item]);
            return typed(ExprKind::InRange(Box::new(item), range), Type::Bool, span);
        }
        let (mut item, mut collection) = (self.infer(item), self.infer(collection));
        match &collection.ty {
            Type::Text => {
                self.require(&mut item, &Type::Text, Role::Part("what is looked for in a Text"))
            }
            Type::List(_) | Type::Set(_) | Type::Map(..) => {
                self.match_item(&mut collection, &mut item)
            }
            Type::Unknown => self.settle(&[&collection], None),
            other => {
                let message = format!(
                    "`in` looks in a list, set, map, range or text, not in {}",
                    self.a(other)
                );
                let help = match other {
                    Type::Optional(_) => format!("write `({} ?? [])`", self.quote(collection.span)),
                    _ => "compare one value with `==`".into(),
                };
                self.report(
                    Diagnostic::error("not-a-collection", message)
                        .label(collection.span, "")
                        .help(help),
                );
            }
        }
        typed(ExprKind::In(Box::new(item), Box::new(collection)), Type::Bool, span)
    }

    /// Gives a value and the items or keys of the collection that it is looked for in one type.
    pub fn match_item(&mut self, collection: &mut Expr, item: &mut Expr) {
        let Some(mut ty) = collection.ty.item().cloned() else { return };
        if is_literal(collection)
            && let Some(joined) = join(&ty, &item.ty)
        {
            let widened = match &collection.ty {
                Type::Map(_, value) => Type::map(joined.clone(), (**value).clone()),
                other => with_item(other, &joined),
            };
            self.require(
                collection,
                &widened,
                Role::Like("a value and the items that it is compared with"),
            );
            ty = joined;
        }
        self.require(item, &ty, Role::Part("what is looked for here"));
        self.settle(&[collection, item], None);
    }
}
