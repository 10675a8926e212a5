//! Stops the process when it is asked to, leaving no file half written.
//!
//! Every command needs the handler: process 1 of a container ignores a signal that has none.

use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use cobasket_core::Error;
use cobasket_output::remove_unfinished_files;

use crate::logging::say;

/// How long a worker waits to log its last line, in case nobody is reading its log.
const LAST_WORDS: Duration = Duration::from_millis(200);

/// Puts off any stop until the guard is dropped. For steps that are short and must be whole.
pub fn hold() -> MutexGuard<'static, ()> {
    static STOPPING: Mutex<()> = Mutex::new(());
    STOPPING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Handles signals from now on. Being stopped is how a server ends, so for it that is success.
pub fn watch(is_server: bool, is_quiet: bool) -> Result<(), Error> {
    let watching = system::on_signal(move |signal| {
        let _until_the_end = hold();
        remove_unfinished_files();
        cobasket_scale::remove_leftovers();
        if !is_quiet {
            say_if_heard(format!("stopped by {}", system::name(signal)));
        }
        if is_server { system::exit(0) } else { system::die_of(signal) }
    });
    watching.map_err(|error| Error::resources(format!("cannot handle signals: {error}")))
}

fn say_if_heard(line: String) {
    let (said, wait) = mpsc::channel::<()>();
    // If no thread can be started, the sender is dropped all the same.
    let _ = thread::Builder::new().spawn(move || {
        say(line);
        drop(said);
    });
    let _ = wait.recv_timeout(LAST_WORDS);
}

#[cfg(unix)]
mod system {
    use std::{io, mem, process, ptr, thread};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level;

    /// Unlike `process::exit`, it does not wait to flush a pipe that may be full.
    pub use low_level::exit;

    pub fn on_signal(stop: impl Fn(i32) + Send + 'static) -> io::Result<()> {
        // `nohup` works by leaving SIGHUP ignored, which a handler would undo.
        let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
        let mut signals = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up))?;
        thread::Builder::new().spawn(move || signals.forever().for_each(stop)).map(drop)
    }

    pub fn name(signal: i32) -> &'static str {
        low_level::signal_name(signal).unwrap_or("a signal")
    }

    /// A shell leaves a loop on Ctrl-C only if its command died of the signal. Process 1
    /// cannot, so it exits with the code that a shell would report.
    pub fn die_of(signal: i32) -> ! {
        if process::id() != 1 {
            let _ = low_level::emulate_default_handler(signal);
        }
        exit(128 + signal)
    }

    #[allow(unsafe_code)]
    fn is_ignored(signal: i32) -> bool {
        // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads.
        unsafe {
            let mut present: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut present) == 0
                && present.sa_sigaction == libc::SIG_IGN
        }
    }
}

#[cfg(windows)]
mod system {
    pub use std::process::exit;

    const SIGINT: i32 = 2;

    pub fn on_signal(stop: impl Fn(i32) + Send + 'static) -> Result<(), ctrlc::Error> {
        ctrlc::set_handler(move || stop(SIGINT))
    }

    pub fn name(_: i32) -> &'static str {
        "Ctrl-C"
    }

    pub fn die_of(signal: i32) -> ! {
        exit(128 + signal)
    }
}
