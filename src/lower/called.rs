//! The body of a function that runs a whole script.

use super::Lowerer;
use super::names::is_crowded;
use super::value::Val;
use crate::check::tree::Called;

impl<'s> Lowerer<'s> {
    /// Its inputs are bound already, as the function's parameters.
    pub(super) fn run_called(&mut self, called: &'s Called) -> Val {
        let result = called.result.as_ref().expect("the checker refuses a callee with no result");
        (self.out.function.is_script, self.captured) = (true, None);
        // Functions are lowered after the run that calls them, which has no more use for these.
        (self.joins, self.invariants) = (Vec::new(), self.watched(&called.invariants));
        self.events.forget_queue();
        self.unobserved(|this| {
            for input in &called.inputs {
                let value = this.read(input.var);
                this.own_input(input.var, value, is_crowded(called.inputs.len()));
            }
            this.run_steps(&called.steps);
            let value = this.expr(&result.value);
            this.bind(result.var, value.clone());
            this.check_ensures(&called.ensures);
            value
        })
    }
}
