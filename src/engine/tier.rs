//! Which tier runs the code: the interpreter, or machine code once compiling would have paid.
//!
//! A runner compiles for no longer than it has interpreted, so the limits bound both.

use super::Engine;
use crate::vm::{Executable, Machine, Stop, interpret};

#[cfg(feature = "jit")]
pub use compiling::Tiers;
#[cfg(not(feature = "jit"))]
pub use interpreting::Tiers;

/// What `Engine::Jit` may spend on compiling before it has run at all: about a second, in steps.
const ADVANCE: i64 = 1_000_000_000;

pub struct Tier {
    /// The steps that a runner has interpreted and not yet spent on compiling, if it may compile.
    credit: Option<i64>,
}

impl Tier {
    pub fn new(engine: Engine) -> Self {
        let credit = match engine {
            Engine::Jit => Some(ADVANCE),
            Engine::Auto => Some(0),
            Engine::Plain | Engine::Vm => None,
        };
        Self { credit }
    }

    #[inline(always)]
    pub fn run(&mut self, tiers: &Tiers, executable: &Executable, machine: &mut Machine) -> Stop {
        let compiled =
            self.credit.as_mut().and_then(|credit| tiers.run_compiled(executable, machine, credit));
        compiled.unwrap_or_else(|| self.interpret(executable, machine))
    }

    #[inline(never)]
    fn interpret(&mut self, executable: &Executable, machine: &mut Machine) -> Stop {
        let steps = machine.steps_left();
        let stop = interpret(executable, machine);
        // Only loops are metered, so a little is counted for the code between them.
        self.credit =
            self.credit.map(|credit| credit.saturating_add(steps - machine.steps_left() + 30));
        stop
    }
}

#[cfg(feature = "jit")]
mod compiling {
    use std::sync::OnceLock;

    use crate::jit::Native;
    use crate::ssa::Flavour;
    use crate::vm::{Executable, Machine, Stop};

    /// Less credit than this pays for no machine code, so none is looked for.
    const LEAST_CREDIT: i64 = 500_000;

    /// A program's machine code, which its runners share.
    pub struct Tiers {
        native: OnceLock<Native>,
        checks_memory: bool,
    }

    impl Tiers {
        pub fn new(flavour: Flavour) -> Self {
            Self { native: OnceLock::new(), checks_memory: flavour.checks_memory }
        }

        #[inline(always)]
        pub(super) fn run_compiled(
            &self,
            executable: &Executable,
            machine: &mut Machine,
            credit: &mut i64,
        ) -> Option<Stop> {
            let native = match self.native.get() {
                Some(native) => native,
                None if *credit < LEAST_CREDIT => return None,
                None => self.native.get_or_init(|| Native::new(executable, self.checks_memory)),
            };
            native.run(executable, machine, credit)
        }

        /// Why every program stays interpreted, if it does.
        pub fn obstacle() -> Option<String> {
            Native::obstacle()
        }
    }
}

#[cfg(not(feature = "jit"))]
mod interpreting {
    use crate::ssa::Flavour;
    use crate::vm::{Executable, Machine, Stop};

    pub struct Tiers(());

    impl Tiers {
        pub fn new(_: Flavour) -> Self {
            Self(())
        }

        pub(super) fn run_compiled(
            &self,
            _: &Executable,
            _: &mut Machine,
            _: &mut i64,
        ) -> Option<Stop> {
            None
        }

        pub fn obstacle() -> Option<String> {
            Some("this build has no compiler".into())
        }
    }
}
