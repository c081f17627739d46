//! Warnings about how the inputs that were not given are drawn.

use super::Odds;
use crate::analysis::search::Origin;
use crate::check::tree::VarId;
use crate::engine::Program;
use crate::source::Diagnostic;

/// Like "`a`, `b`".
pub fn names(program: &Program, inputs: &[VarId]) -> String {
    let quoted = inputs.iter().map(|&var| format!("`{}`", program.script()[var].name));
    quoted.collect::<Vec<_>>().join(", ")
}

impl Odds {
    pub fn doubts(&self, program: &Program) -> Vec<Diagnostic> {
        let script = program.script();
        let open = script.inputs.iter().zip(&self.origins).filter(|it| *it.1 == Origin::OpenType);
        let open = open.map(|(input, _)| {
            let (name, span) = (&script[input.var].name, script[input.var].span);
            let message = format!(
                "the values of `{name}` cannot all be equally likely, so these odds are arbitrary"
            );
            Diagnostic::warning("arbitrary-odds", message)
                .label(span, "drawn from its type, small values most often")
                .help(format!("give `{name}=VALUE`, or write a `sample` that draws it"))
        });
        let ties = self.ties.iter().filter_map(|tie| {
            let [given, drawn] = [&tie.given, &tie.drawn].map(|vars| names(program, vars));
            let message = format!("`sample` draws {drawn} as if {given} had not been given");
            let help =
                format!("give {drawn} too, or have `sample` set {given} first and read from that");
            let doubt = Diagnostic::warning("tied-inputs", message)
                .label(script.sample.as_ref()?.span, "it sets them together")
                .note("these odds may include inputs that `sample` would never draw together");
            Some(doubt.help(help))
        });
        open.chain(ties).collect()
    }
}
