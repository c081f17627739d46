//! The errors for writes that would disturb a bound name, an argument or a clamp.

use super::Report;
use super::writes::{Change, Site};
use crate::source::{Diagnostic, Span};
use crate::types::Field;

impl Change {
    fn verb(self) -> &'static str {
        match self {
            Change::Replace => "replaces",
            Change::Grow => "adds to",
            Change::Subtract | Change::Remove => "takes items out of",
        }
    }
}

impl Report<'_> {
    fn start(&self, code: &'static str, message: String, site: Site, label: &str) -> Diagnostic {
        let error = Diagnostic::error(code, message).label(site.effect, label);
        let error =
            site.emit.into_iter().fold(error, |error, emit| error.label(emit, "this sets it off"));
        site.call.into_iter().fold(error, |error, call| error.label(call, "through this call"))
    }

    fn doing(&self, site: Site) -> String {
        format!("this {} `{}`", site.change.verb(), self.quote(site.place))
    }

    pub(super) fn item_of_resized(&mut self, name: &str, source: Span, write: Site, resize: Site) {
        let collection = self.quote(source);
        let how = if resize.change == Change::Replace { "replaced" } else { "resized" };
        let message = format!("an item of `{collection}` is written where it can also be {how}");
        let mut error = self
            .start("item-of-resized", message, write, "this writes an item")
            .label(resize.effect, self.doing(resize))
            .label(source, format!("so `{name}` is only a copy of an item of this"))
            .help("write the items in one rule, and add or remove them in another");
        if let Some(call) = resize.call.filter(|&call| Some(call) != write.call) {
            error = error.label(call, format!("it is {how} through this call"));
        }
        if let Some(emit) = resize.emit.filter(|&emit| Some(emit) != write.emit) {
            error = error.label(emit, format!("it is {how} by a rule that this sets off"));
        }
        self.add(error);
    }

    pub(super) fn removed_in_each(&mut self, source: Span, site: Site) {
        let list = self.quote(source);
        let (message, help) = if site.change == Change::Remove {
            (
                format!("`remove` may not take items out of `{list}` inside an `each` over it"),
                format!("write `{} -= [item]`, or `pick` for one item", self.quote(site.place)),
            )
        } else {
            (
                format!("items may not leave `{list}` inside an `each` with several sources"),
                "use `pick` inside `repeat { … }`, which looks afresh each time, or a set".into(),
            )
        };
        let error = self.start("removed-in-each", message, site, "the later items would move up");
        self.add(error.label(source, "this loop has fixed which items it visits").help(help));
    }

    pub(super) fn argument_disturbed(&mut self, action: &str, argument: Span, site: Site) {
        let place = self.quote(argument);
        let message =
            format!("`{action}` writes `{place}`, but also {} what holds it", site.change.verb());
        self.add(
            Diagnostic::error("argument-disturbed", message)
                .label(argument, "the action's parameter stands for this")
                .label(site.effect, self.doing(site))
                .help("move that effect out of the action, to before or after the call"),
        );
    }

    pub(super) fn clamp_end_written(&mut self, field: &str, clamp: Span, site: Site) {
        let message = format!("`{field}` sets a clamp, so it cannot be written by itself");
        let error = self.start("clamp-end-written", message, site, "this would move the clamp");
        let error = error.label(clamp, "its ends are worked out once, when the record is made");
        self.add(error.help("replace the whole record, or use `clamp(x, low..high)` in the rules"));
    }

    pub(super) fn count_written(&mut self, count: &str, list: &Field, site: Site) {
        let message =
            format!("`{count}` gives a length of `{}`, so neither can change by itself", list.name);
        let error = self.start("count-written", message, site, "after this they might not agree");
        let help = format!(
            "replace the whole record, as `with` does; or keep a copy of `{}` in a `state`",
            list.name
        );
        self.add(error.label(list.span, "its length is declared here").help(help));
    }

    pub(super) fn after_writes_local(&mut self, name: &str, declared: Span, site: Site) {
        let message = format!("an `after` block cannot write `{name}`, which lasts only one pass");
        let error = self.start("after-writes-local", message, site, "this runs when it is gone");
        let error = error.label(declared, "it is declared inside the timeline");
        self.add(error.help(format!("declare `{name}` above the timeline")));
    }

    pub(super) fn after_item_moves(&mut self, write: Site, resize: Site) {
        let place = self.quote(write.place);
        let message =
            format!("`{place}` may have moved or gone by the time this `after` block runs");
        let error = self.start("after-item-moves", message, write, "this is written later");
        self.add(error.label(resize.effect, format!("and meanwhile {}", self.doing(resize))).help(
            "keep a key or name in a `let`, and look the item up again inside the `after` block",
        ));
    }
}
