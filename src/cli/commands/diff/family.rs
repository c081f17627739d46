//! Programs and all that they start, which end together.

pub use system::Family;

#[cfg(unix)]
mod system {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group};

    use crate::cli::shell;

    /// The leader's input closes when this process ends, in whatever way. So its group is ended
    /// even after a signal that cannot be handled.
    const LEADER: &str = "trap '' HUP INT TERM TTIN TTOU; read line; kill -s KILL 0";

    /// A process group.
    pub struct Family {
        leader: Child,
    }

    impl Family {
        pub fn new() -> io::Result<Self> {
            let mut leader = shell::command(LEADER);
            leader.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null());
            Ok(Self { leader: leader.spawn()? })
        }

        pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
            command.process_group(self.leader.id().cast_signed()).spawn()
        }

        /// Ends `member`, and all that it started.
        pub fn end(&self, member: &mut Child) {
            self.kill();
            // It may have left the group.
            _ = member.kill();
        }

        fn kill(&self) {
            _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
        }
    }

    impl Drop for Family {
        fn drop(&mut self) {
            self.kill();
            _ = self.leader.wait();
        }
    }
}

#[cfg(windows)]
mod system {
    use std::io;
    use std::process::{Child, Command};

    /// Windows knows who started whom, and sends Ctrl-C to all that share the console.
    pub struct Family;

    impl Family {
        pub fn new() -> io::Result<Self> {
            Ok(Self)
        }

        pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
            command.spawn()
        }

        /// Ends `member`, and all that it started.
        pub fn end(&self, member: &mut Child) {
            _ = Command::new("taskkill")
                .args(["/F", "/T", "/PID", &member.id().to_string()])
                .output();
            _ = member.kill();
        }
    }
}
