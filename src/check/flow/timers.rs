//! Warns of a `cancel` or `ticks_left` whose key no `after` block can have.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Report, roots};
use crate::check::tree::{Builtin, Effect, EffectKind, Expr, ExprKind, Node, Script};
use crate::source::Diagnostic;
use crate::types::{Type, Value};

pub(super) fn check(script: &Script, report: &mut Report) {
    let (mut named, mut sought) = (FxHashMap::<&Type, FxHashSet<_>>::default(), Vec::new());
    for root in roots(script) {
        root.walk(&mut |node| match node {
            Node::Effect(Effect { kind: EffectKind::After(_, Some(timer), _), .. }) => {
                named.entry(&timer.key.ty).or_default().insert(literal(&timer.key));
            }
            Node::Effect(Effect { kind: EffectKind::Cancel(timer), .. }) => sought.push(&timer.key),
            Node::Expr(Expr { kind: ExprKind::Builtin(Builtin::TicksLeft, arguments), .. }) => {
                sought.extend(arguments.first());
            }
            _ => {}
        });
    }
    for key in sought {
        let quote = report.quote(key.span);
        let label = match (named.get(&key.ty), literal(key)) {
            (None, _) => format!("no name is of the type `{}`", script.types.type_name(&key.ty)),
            (Some(names), own @ Some(_)) if !names.contains(&own) && !names.contains(&None) => {
                "this finds nothing".into()
            }
            _ => continue,
        };
        report.add(
            Diagnostic::warning("unknown-timer", format!("no `after` block is named `{quote}`"))
                .label(key.span, label)
                .help(format!("start one with `after N named {quote} {{ … }}`")),
        );
    }
}

fn literal(key: &Expr) -> Option<&Value> {
    if let ExprKind::Constant(value) = &key.kind { Some(value) } else { None }
}
