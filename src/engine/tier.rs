//! Which tier runs the code: the interpreter, or machine code once compiling would have paid.

use super::Engine;
use crate::vm::{Executable, Machine, Stop, interpret};

#[cfg(feature = "jit")]
pub use compiling::Tiers;
#[cfg(not(feature = "jit"))]
pub use interpreting::Tiers;

/// How much a runner has interpreted, and whether it has turned to machine code.
pub struct Tier {
    /// The steps still to be interpreted before compiling.
    until_compiling: i64,
}

/// Compiling one instruction takes about as long as interpreting this many.
const COMPILING_COST: i64 = 8_000;

impl Tier {
    pub fn new(engine: Engine, executable: &Executable) -> Self {
        let until_compiling = match engine {
            Engine::Jit => 0,
            Engine::Auto => COMPILING_COST * (executable.code().ops.len() as i64 + 100),
            Engine::Plain | Engine::Vm => i64::MAX,
        };
        Self { until_compiling }
    }

    #[inline(always)]
    pub fn run(&mut self, tiers: &Tiers, executable: &Executable, machine: &mut Machine) -> Stop {
        let is_due = self.until_compiling <= 0 && machine.pc != executable.code().setup;
        if is_due && let Some(stop) = tiers.run_compiled(executable, machine) {
            return stop;
        }
        self.interpret(executable, machine)
    }

    #[inline(never)]
    fn interpret(&mut self, executable: &Executable, machine: &mut Machine) -> Stop {
        let steps = machine.steps_left();
        let stop = interpret(executable, machine);
        // Only loops are metered, so a little is counted for the code between them.
        self.until_compiling =
            self.until_compiling.saturating_sub(steps - machine.steps_left() + 30);
        stop
    }
}

#[cfg(feature = "jit")]
mod compiling {
    use std::sync::OnceLock;

    use crate::jit::Native;
    use crate::vm::{Executable, Machine, Stop};

    /// A program's machine code, compiled by the first runner that wants it.
    #[derive(Default)]
    pub struct Tiers(OnceLock<Result<Native, String>>);

    impl Tiers {
        #[inline]
        fn native(&self, executable: &Executable) -> &Result<Native, String> {
            self.0.get_or_init(|| Native::new(executable))
        }

        #[inline(always)]
        pub(super) fn run_compiled(
            &self,
            executable: &Executable,
            machine: &mut Machine,
        ) -> Option<Stop> {
            self.native(executable).as_ref().ok()?.run(executable, machine)
        }

        /// Compiles all of it now. The error says why the program stays interpreted.
        pub fn compile(&self, executable: &Executable) -> Result<(), String> {
            self.native(executable).as_ref().map_err(String::clone)?.compile_all(executable)
        }
    }
}

#[cfg(not(feature = "jit"))]
mod interpreting {
    use crate::vm::{Executable, Machine, Stop};

    #[derive(Default)]
    pub struct Tiers(());

    impl Tiers {
        pub(super) fn run_compiled(&self, _: &Executable, _: &mut Machine) -> Option<Stop> {
            None
        }

        pub fn compile(&self, _: &Executable) -> Result<(), String> {
            Err("this build has no compiler".into())
        }
    }
}
