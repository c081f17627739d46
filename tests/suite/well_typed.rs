//! Holds a typed tree to what its doc comments promise, since later stages never look again.

use houserules::internals::check::tree::{
    Builtin, Effect, EffectKind, Expr, ExprKind, Match, Node, Pattern, PatternKind, Script, Step,
};
use houserules::internals::types::{Type, Value};

/// What is wrong with the tree, if anything is.
pub fn faults(script: &Script) -> Vec<String> {
    let mut roots: Vec<Node<'_>> = script.steps.iter().map(Node::Step).collect();
    roots.extend(script.functions.iter().map(|function| Node::Expr(&function.body)));
    roots.extend(script.actions.iter().flat_map(|action| &action.body).map(Node::Effect));
    roots.extend(script.params.iter().map(|param| Node::Expr(&param.value)));
    roots.extend(script.result.iter().map(|result| Node::Expr(&result.value)));
    let mut faults = Vec::new();
    for root in roots {
        root.walk(&mut |node| {
            let is_sound = match node {
                Node::Expr(expr) => {
                    !format!("{:?}", expr.ty).contains("Unknown") && is_sound(script, expr)
                }
                Node::Step(Step::Let(var, value)) => script[*var].ty == value.ty,
                Node::Step(Step::State(state)) => script[state.var].ty == state.value.ty,
                Node::Effect(effect) => effect_is_sound(script, effect),
                _ => true,
            };
            if !is_sound {
                faults.push(format!("{node:?}"));
            }
        });
    }
    faults
}

fn is_number(ty: &Type) -> bool {
    matches!(ty, Type::Int | Type::Number)
}

fn all_are<'e>(exprs: impl IntoIterator<Item = &'e Expr>, ty: &Type) -> bool {
    exprs.into_iter().all(|expr| expr.ty == *ty)
}

fn operand_suits(left: &Type, right: &Type) -> bool {
    if [left, right].contains(&&Type::Date) {
        return [left, right].iter().all(|side| matches!(side, Type::Date | Type::Int));
    }
    match left {
        Type::Int | Type::Number => is_number(right),
        Type::Text => *right == Type::Text,
        _ if left.is_tuple() => {
            left.tuple_items().map(|it| it.len()) == right.tuple_items().map(|it| it.len())
        }
        _ => matches!(right, Type::List(_) | Type::Set(_)) && left.item() == right.item(),
    }
}

fn effect_is_sound(script: &Script, effect: &Effect) -> bool {
    match &effect.kind {
        EffectKind::Write { place, operator: None, value } => place.ty == value.ty,
        EffectKind::Write { place, value, .. } => operand_suits(&place.ty, &value.ty),
        EffectKind::Let(var, value) => script[*var].ty == value.ty,
        EffectKind::Match(table) => rows_fit(script, table),
        EffectKind::Call(id, arguments) => script[*id]
            .parameters
            .iter()
            .map(|var| &script[*var].ty)
            .eq(arguments.iter().map(|given| &given.ty)),
        _ => true,
    }
}

fn is_sound(script: &Script, expr: &Expr) -> bool {
    let ty = &expr.ty;
    match (&expr.kind, ty) {
        (ExprKind::Invalid, _) => false,
        (ExprKind::Constant(Value::None), _) => ty.is_optional(),
        (ExprKind::Constant(value), _) => matches!(
            (value, ty),
            (Value::Int(_), Type::Int)
                | (Value::Number(_), Type::Number)
                | (Value::Bool(_), Type::Bool)
                | (Value::Text(_), Type::Text)
                | (Value::List(_), Type::List(_))
                | (Value::Set(_), Type::Set(_))
                | (Value::Map(_), Type::Map(..))
                | (Value::Variant(..), Type::Enum(_))
        ),
        (ExprKind::Var(var) | ExprKind::Neighbour(var, _), _) => script[*var].ty == *ty,
        (ExprKind::Items(items), Type::List(item) | Type::Set(item)) => all_are(items, item),
        (ExprKind::Comprehension(_, value), Type::List(item) | Type::Set(item)) => {
            value.ty == **item
        }
        (ExprKind::Entries(entries), Type::Map(k, v)) => {
            entries.iter().all(|(key, value)| key.ty == **k && value.ty == **v)
        }
        (ExprKind::MapComprehension(_, key, value), Type::Map(k, v)) => {
            key.ty == **k && value.ty == **v
        }
        (ExprKind::Record(given), _) => {
            given.iter().all(|(at, value)| script.types.fields_of(ty)[*at].1 == value.ty)
        }
        (ExprKind::Variant(ordinal, given), Type::Enum(id)) => {
            let fields = &script.types[*id].variants[*ordinal].fields;
            given.len() == fields.len()
                && given.iter().all(|(at, value)| fields[*at].shape.ty() == value.ty)
        }
        (ExprKind::Range(range), Type::List(item)) => all_are(range.ends(), item),
        (ExprKind::ToNumber(int), Type::Number) => int.ty == Type::Int,
        (ExprKind::ToOptional(value), Type::Optional(inner)) => value.ty == **inner,
        (ExprKind::Negate(value), Type::Int | Type::Number)
        | (ExprKind::Not(value), Type::Bool) => value.ty == *ty,
        (ExprKind::And(operands) | ExprKind::Or(operands), Type::Bool) => all_are(operands, ty),
        (ExprKind::Chain(first, links), _) => {
            let step = |left: &Type, link: &_| {
                let houserules::internals::check::tree::Link { operand, ty, .. } = link;
                operand_suits(left, &operand.ty) && (left.has_arithmetic() || left == ty)
            };
            links.iter().try_fold(&first.ty, |left, link| step(left, link).then_some(&link.ty))
                == Some(ty)
        }
        (ExprKind::Compare(_, left, right), Type::Bool) => left.ty == right.ty,
        (ExprKind::In(item, whole), Type::Bool) => {
            whole.ty.item().unwrap_or(&Type::Text) == &item.ty
        }
        (ExprKind::InRange(value, range), Type::Bool) => all_are(range.ends(), &value.ty),
        (ExprKind::Is(value, pattern), Type::Bool) => fits(script, pattern, &value.ty),
        (ExprKind::Fallback(choices), _) => choices.split_last().is_some_and(|(last, earlier)| {
            let suits = |inner: &Type| {
                inner == ty.present() || (inner, ty.present()) == (&Type::Int, &Type::Number)
            };
            last.ty == *ty
                && earlier
                    .iter()
                    .all(|choice| choice.ty.is_optional() && suits(choice.ty.present()))
        }),
        (ExprKind::If(branches, otherwise), _) => {
            otherwise.ty == *ty
                && branches
                    .iter()
                    .all(|(condition, value)| condition.ty == Type::Bool && value.ty == *ty)
        }
        (ExprKind::Match(table), _) => {
            rows_fit(script, table) && all_are(table.rows.iter().map(|row| &row.body), ty)
        }
        (ExprKind::Block(_, value) | ExprKind::Slice(value, _), _) => value.ty == *ty,
        (ExprKind::Reject(text) | ExprKind::Read(text, _), _) => text.ty == Type::Text,
        (ExprKind::Field(record, at), _) => script.types.fields_of(&record.ty)[*at].1 == *ty,
        (ExprKind::Index(whole, index), _) => match &whole.ty {
            Type::Map(key, value) => index.ty == **key && *ty == **value,
            grid if index.ty == Type::position() => grid.cell() == Some(ty),
            other => index.ty == Type::Int && other.item().unwrap_or(&Type::Text) == ty,
        },
        (ExprKind::With(record, changed), _) => {
            let fields = script.types.fields_of(ty);
            record.ty == *ty && changed.iter().all(|(at, value)| value.ty == fields[*at].1)
        }
        (ExprKind::Unpack { value, pattern, .. }, _) => {
            let names = pattern.names().into_iter().map(|var| script[var].ty.clone());
            fits(script, pattern, &value.ty) && *ty == Type::tuple(names)
        }
        (ExprKind::Present(value), _) => value.ty.present() == ty,
        (ExprKind::Catch(chain), _) => Type::optional(chain.ty.clone()) == *ty,
        (ExprKind::Call(id, arguments), _) => {
            let parameters = script[*id].parameters.iter().map(|var| &script[*var].ty);
            script[*id].returns.ty() == *ty
                && parameters.eq(arguments.iter().map(|given| &given.ty))
        }
        (ExprKind::Builtin(builtin, arguments), _) => builtin_is_sound(*builtin, arguments, ty),
        (ExprKind::Run(called), _) => script[*called].result.iter().any(|it| it.value.ty == *ty),
        (ExprKind::Now | ExprKind::End { .. }, Type::Int) | (ExprKind::Text(_), Type::Text) => true,
        _ => false,
    }
}

fn builtin_is_sound(builtin: Builtin, arguments: &[Expr], ty: &Type) -> bool {
    use Builtin::*;
    let item = arguments[0].ty.item();
    match builtin {
        Min | Max if arguments.len() > 1 => all_are(arguments, ty),
        Min | Max | First | Last | Random | Sum | Product | Any | All if arguments.len() == 1 => {
            item == Some(ty)
        }
        First | Last | Sorted | Reversed | Distinct | List | Shuffle | Keys => {
            matches!(ty, Type::List(_)) && item == ty.item()
        }
        Set | Counts => item == ty.item(),
        Count | IndexOf => item == Some(&arguments[1].ty) && *ty == Type::Int,
        Chunks | Windows | Runs | Combinations | Subsets | Permutations => {
            item.cloned().map(Type::list).as_ref() == ty.item()
        }
        Clamp => arguments[0].ty == *ty && arguments[1].ty.item() == Some(ty),
        Floor | Ceil | Round | Sqrt | Ln | Exp | Chance => arguments[0].ty == Type::Number,
        _ => true,
    }
}

fn rows_fit<Body>(script: &Script, table: &Match<Body>) -> bool {
    table.rows.iter().all(|row| {
        row.patterns.len() == table.subjects.len()
            && row
                .patterns
                .iter()
                .zip(&table.subjects)
                .all(|(pattern, subject)| fits(script, pattern, &subject.ty))
    })
}

fn fits(script: &Script, pattern: &Pattern, subject: &Type) -> bool {
    match (&pattern.kind, subject) {
        (PatternKind::Anything, _) | (PatternKind::None, Type::Optional(_)) => true,
        (PatternKind::Bind(var), _) => script[*var].ty == *subject,
        (PatternKind::Equal(value, _), _) => value.ty == *subject,
        (PatternKind::Range { low, high, .. }, _) => low.iter().chain(high).all(|end| {
            matches!((end, subject), (Value::Int(_), Type::Int) | (Value::Number(_), Type::Number))
        }),
        (PatternKind::Variant(ordinal, patterns), Type::Enum(id)) => {
            let fields = &script.types[*id].variants[*ordinal].fields;
            fields.len() == patterns.len()
                && patterns
                    .iter()
                    .zip(fields)
                    .all(|(inner, field)| fits(script, inner, &field.shape.ty()))
        }
        (PatternKind::Some(inner), Type::Optional(present)) => fits(script, inner, present),
        (PatternKind::List { items, .. }, Type::List(item)) => {
            items.iter().all(|inner| fits(script, inner, item))
        }
        (PatternKind::Tuple(parts), Type::Unnamed(items)) => {
            parts.len() == items.len()
                && parts.iter().zip(&**items).all(|(part, (_, item))| fits(script, part, item))
        }
        (PatternKind::Either(choices), _) => {
            choices.iter().all(|choice| fits(script, choice, subject))
        }
        _ => false,
    }
}
