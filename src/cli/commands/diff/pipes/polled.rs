//! The thread that asks serves all three pipes, since handing over to others costs as much as a
//! short program takes to run.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use smallvec::SmallVec;

use super::{CHUNK_BYTES, Received};

pub struct Ends {
    input: Option<ChildStdin>,
    unsent: io::Cursor<Vec<u8>>,
    /// Whether the input ends after `unsent`.
    is_last: bool,
    output: ChildStdout,
    errors: ChildStderr,
}

/// Whether any is ready in time.
fn wait(watched: &mut [PollFd], patience: Duration) -> bool {
    poll(watched, Some(&Timespec::try_from(patience).unwrap_or_default()))
        .is_ok_and(|ready| ready > 0)
}

impl Ends {
    pub fn new(input: ChildStdin, output: ChildStdout, errors: ChildStderr) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&input, true)?;
        Ok(Self { input: Some(input), unsent: Default::default(), is_last: false, output, errors })
    }

    pub fn send(&mut self, text: String, is_last: bool) {
        self.unsent.get_mut().extend(text.into_bytes());
        self.is_last |= is_last;
        self.write();
    }

    /// Writes what the pipe will take.
    fn write(&mut self) {
        let sent = self.unsent.position() as usize;
        let rest = &self.unsent.get_ref()[sent..];
        match self.input.as_mut().map(|input| input.write(rest)) {
            Some(Ok(length)) if length < rest.len() => {
                self.unsent.set_position((sent + length) as u64)
            }
            Some(Err(why))
                if matches!(why.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            written => {
                self.unsent = Default::default();
                self.input.take_if(|_| self.is_last || !matches!(written, Some(Ok(_))));
            }
        }
    }

    pub fn exchange(&mut self, patience: Duration, received: &mut [Received; 2]) -> bool {
        let input = self.input.as_ref().filter(|_| !self.unsent.get_ref().is_empty());
        let pipes = [
            (!received[0].is_closed).then(|| (self.output.as_fd(), PollFlags::IN)),
            (!received[1].is_closed).then(|| (self.errors.as_fd(), PollFlags::IN)),
            input.map(|input| (input.as_fd(), PollFlags::OUT)),
        ];
        let mut watched: SmallVec<[PollFd; 3]> =
            pipes.iter().flatten().map(|(pipe, flags)| PollFd::new(pipe, *flags)).collect();
        let has_moved = wait(&mut watched, patience);
        let mut ready = watched.iter().map(|pipe| !pipe.revents().is_empty());
        let [output, errors, input] =
            pipes.map(|pipe| pipe.is_some() && ready.next() == Some(true));
        drop(watched);
        output.then(|| read(&mut self.output, &mut received[0]));
        errors.then(|| read(&mut self.errors, &mut received[1]));
        input.then(|| self.write());
        has_moved
    }

    pub fn await_exit(&self, child: &Child, patience: Duration) {
        #[cfg(target_os = "linux")]
        if let Ok(exit) = rustix::process::pidfd_open(
            rustix::process::Pid::from_child(child),
            rustix::process::PidfdFlags::empty(),
        ) {
            wait(&mut [PollFd::new(&exit, PollFlags::IN)], patience);
            return;
        }
        _ = child;
        std::thread::sleep(patience.min(Duration::from_micros(50)));
    }
}

fn read(pipe: &mut impl Read, received: &mut Received) {
    let mut chunk = [0; CHUNK_BYTES];
    match pipe.read(&mut chunk) {
        Err(why) if why.kind() == ErrorKind::Interrupted => {}
        read => received.add(&chunk[..read.unwrap_or(0)]),
    }
}
