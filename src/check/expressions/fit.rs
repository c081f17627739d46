//! Makes an expression have the type that its place needs, with each widening written out.

use super::infer::typed;
use super::join::{agree, is_open, same_names};
use crate::check::checker::{Checker, invalid, with_stack};
use crate::check::tree::{Arithmetic, Builtin, Expr, ExprKind};
use crate::types::{Type, Value};

/// What needs the type, for the message when it is not met.
#[derive(Clone, Copy)]
pub enum Role<'r> {
    /// A name or a place.
    Name(&'r str),
    /// The function that returns the value.
    Returned(&'r str),
    /// The function, operator or keyword that takes the value.
    Taken(&'r str),
    /// A phrase such as "a condition".
    Part(&'r str),
    /// A phrase for the values that must agree, such as "the items of a list".
    Like(&'r str),
}

/// The part of an expression that does not fit, and the type that was needed there.
pub struct Misfit {
    pub found: Expr,
    pub wanted: Type,
}

type Fitted = Result<(), Box<Misfit>>;

/// Whether the parts of this value can be given other types.
pub fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Items(_)
        | ExprKind::Comprehension(..)
        | ExprKind::Entries(_)
        | ExprKind::MapComprehension(..) => true,
        _ => is_open(&expr.ty),
    }
}

/// A list or set like `collection`, but of `item`.
pub fn with_item(collection: &Type, item: &Type) -> Type {
    if matches!(collection, Type::Set(_)) {
        Type::set(item.clone())
    } else {
        Type::list(item.clone())
    }
}

fn wrap(expr: &mut Expr, ty: &Type, node: impl FnOnce(Box<Expr>) -> ExprKind) {
    let span = expr.span;
    let inner = std::mem::replace(expr, invalid(span));
    *expr = typed(node(Box::new(inner)), ty.clone(), span);
}

pub fn misfit(expr: &mut Expr, wanted: &Type) -> Fitted {
    let found = std::mem::replace(expr, invalid(expr.span));
    Err(Box::new(Misfit { found, wanted: wanted.clone() }))
}

/// The item that a built-in's collection must have, for the call to have this type.
fn item_giving(builtin: Builtin, arguments: usize, result: &Type) -> Option<&Type> {
    use Builtin::*;
    match builtin {
        Min | Max | First | Last | Random if arguments == 1 => Some(result),
        First | Last | Sorted | Reversed | Distinct | List | Set | Shuffle | Counts => {
            result.item()
        }
        Chunks | Windows | Runs | Combinations | Subsets | Permutations => result.item()?.item(),
        _ => None,
    }
}

impl Checker<'_> {
    /// Fits a value to a type, or reports why it does not fit.
    pub fn require(&mut self, expr: &mut Expr, target: &Type, role: Role<'_>) {
        if let Err(misfit) = self.fit(expr, target) {
            self.report_misfit(&misfit, target, role);
            *expr = Expr { ty: target.clone(), ..invalid(expr.span) };
        }
    }

    pub fn fit(&mut self, expr: &mut Expr, target: &Type) -> Fitted {
        if expr.ty == *target || *target == Type::Unknown {
            return Ok(());
        }
        with_stack(|| self.fit_branches(expr, target))?;
        expr.ty = target.clone();
        Ok(())
    }

    fn fit_branches(&mut self, expr: &mut Expr, target: &Type) -> Fitted {
        let open = is_open(&expr.ty);
        match &mut expr.kind {
            ExprKind::Reject(_) => Ok(()),
            ExprKind::Block(_, value) => self.fit(value, target),
            ExprKind::If(branches, otherwise) => {
                branches.iter_mut().try_for_each(|(_, value)| self.fit(value, target))?;
                self.fit(otherwise, target)
            }
            ExprKind::Match(table) => {
                table.rows.iter_mut().try_for_each(|row| self.fit(&mut row.body, target))
            }
            ExprKind::Fallback(choices) if open => {
                let Some((last, earlier)) = choices.split_last_mut() else { return Ok(()) };
                earlier
                    .iter_mut()
                    .try_for_each(|choice| self.fit(choice, &Type::optional(target.clone())))?;
                self.fit(last, target)
            }
            _ if target.is_optional() => self.fit_optional(expr, target),
            _ => self.fit_parts(expr, target),
        }
    }

    fn fit_optional(&mut self, expr: &mut Expr, target: &Type) -> Fitted {
        let (open, inner) = (is_open(&expr.ty), target.present());
        match &mut expr.kind {
            ExprKind::Constant(Value::None) => {}
            ExprKind::ToOptional(value) => self.fit(value, inner)?,
            ExprKind::Catch(chain) if open => {
                let wanted = if chain.ty.is_optional() { target } else { inner };
                self.fit(chain, wanted)?;
            }
            _ if !expr.ty.is_optional() => {
                self.fit(expr, inner)?;
                wrap(expr, target, ExprKind::ToOptional);
            }
            _ if (expr.ty.present(), inner) == (&Type::Int, &Type::Number) => {
                let none = typed(ExprKind::Constant(Value::None), target.clone(), expr.span);
                wrap(expr, target, |value| ExprKind::Fallback(vec![*value, none]));
            }
            _ => return self.fit_parts(expr, target),
        }
        Ok(())
    }

    fn fit_parts(&mut self, expr: &mut Expr, target: &Type) -> Fitted {
        let agrees = agree(&expr.ty, target);
        match (&mut expr.kind, &expr.ty, target) {
            (ExprKind::Invalid, ..) if self.undecided.contains_key(&expr.span) => {
                return self.decide(expr, target);
            }
            (ExprKind::Constant(value @ Value::Int(_)), _, Type::Number) => {
                if let Value::Int(int) = *value {
                    *value = Value::Number(int.into());
                }
            }
            (_, Type::Int, Type::Number) => wrap(expr, target, ExprKind::ToNumber),
            (ExprKind::Constant(empty), Type::List(_) | Type::Set(_) | Type::Map(..), _)
                if target.item().is_some() =>
            {
                *empty = match target {
                    Type::List(_) => Value::List(Vec::new()),
                    Type::Set(_) => Value::Set(Vec::new()),
                    _ => Value::Map(Vec::new()),
                };
            }
            (ExprKind::Items(items), Type::List(_), Type::List(item) | Type::Set(item))
            | (ExprKind::Items(items), Type::Set(_), Type::Set(item)) => {
                items.iter_mut().try_for_each(|value| self.fit(value, item))?;
            }
            (
                ExprKind::Comprehension(_, value),
                Type::List(_),
                Type::List(item) | Type::Set(item),
            )
            | (ExprKind::Comprehension(_, value), Type::Set(_), Type::Set(item)) => {
                self.fit(value, item)?
            }
            (ExprKind::Entries(entries), _, Type::Map(key_type, value_type)) => {
                for (key, value) in entries {
                    self.fit(key, key_type)?;
                    self.fit(value, value_type)?;
                }
            }
            (ExprKind::MapComprehension(_, key, value), _, Type::Map(key_type, value_type)) => {
                self.fit(key, key_type)?;
                self.fit(value, value_type)?;
            }
            (ExprKind::Record(values), Type::Unnamed(has), Type::Unnamed(wanted))
                if same_names(has, wanted) =>
            {
                values.iter_mut().try_for_each(|(at, value)| self.fit(value, &wanted[*at].1))?;
            }
            // Taking items from a list that has some twice is not the same as from a set.
            (ExprKind::Chain(first, links), Type::List(_), Type::List(item) | Type::Set(item))
                if is_literal(first)
                    && (matches!(target, Type::List(_))
                        || links.iter().all(|link| link.operator == Arithmetic::Add)) =>
            {
                self.fit(first, target)?;
                for link in links {
                    let operand = with_item(&link.operand.ty, item);
                    self.fit(&mut link.operand, &operand)?;
                    link.ty = target.clone();
                }
            }
            (ExprKind::Builtin(builtin, arguments), ..) if agrees => {
                if let Some(item) = item_giving(*builtin, arguments.len(), target) {
                    let collection = with_item(&arguments[0].ty, item);
                    self.fit(&mut arguments[0], &collection)?;
                }
            }
            _ if agrees => {}
            _ => return misfit(expr, target),
        }
        Ok(())
    }
}
