//! Has Cranelift compile a region into memory.

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AbiParam, Function};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use super::calls::translate_gentle_helper;
use super::translate::{Source, translate};

pub fn new_module() -> Result<JITModule, String> {
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_verifier", verifies),
        // A large stack frame must not reach past the guard page.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("is_pic", "false"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    let isa = cranelift_native::builder()?
        .finish(settings::Flags::new(flags))
        .map_err(|error| error.to_string())?;
    if isa.pointer_type() != I64 {
        return Err("this machine's words are not 64 bits".into());
    }
    Ok(JITModule::new(JITBuilder::with_isa(isa, default_libcall_names())))
}

/// The function takes the frame, the link and the number of one of the entries.
pub fn compile(module: &mut JITModule, source: Source<'_>) -> Result<*const u8, String> {
    let gentle_helper = define(module, translate_gentle_helper)?;
    define(module, |function, target| {
        function.signature.params.extend([I64, I64, I32].map(AbiParam::new));
        function.signature.returns.push(AbiParam::new(I64));
        translate(source, gentle_helper, function, target);
    })
}

fn define(
    module: &mut JITModule,
    write: impl FnOnce(&mut Function, TargetFrontendConfig),
) -> Result<*const u8, String> {
    let mut context = module.make_context();
    write(&mut context.func, module.target_config());
    let id = module
        .declare_anonymous_function(&context.func.signature)
        .map_err(|error| error.to_string())?;
    module.define_function(id, &mut context).map_err(|error| format!("{error:?}"))?;
    module.finalize_definitions().map_err(|error| error.to_string())?;
    Ok(module.get_finalized_function(id))
}
