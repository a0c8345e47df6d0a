//! Parses binary documents in child processes, so that a bad file costs one page and not the engine.
//!
//! A child is this same program. It is reused from file to file, and ends itself when a file takes too long.

use std::io::{self, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, setrlimit};
use souluo_extract::Conversion;

const ROLE_VARIABLE: &str = "SOULUO_DOCUMENT_PARSER";
const MOST_TIME: Duration = Duration::from_secs(60);
const MOST_MEMORY: u64 = 1536 << 20;
const EXIT_TOO_SLOW: i32 = 3;
/// Parsers leak and fragment, so a child is replaced after this many files.
const FILES_PER_CHILD: usize = 200;

/// Without it, a child would be a second run of whatever program this is.
static CAN_BE_CHILD: AtomicBool = AtomicBool::new(false);
static IDLE: Mutex<Vec<Parser>> = Mutex::new(Vec::new());

/// Call this first in `main`. In a child started to parse documents it does that, and never returns.
pub fn run_as_document_parser_if_asked() {
    CAN_BE_CHILD.store(true, Ordering::Relaxed);
    if std::env::var_os(ROLE_VARIABLE).is_some() {
        std::process::exit(i32::from(serve().is_err()));
    }
}

fn serve() -> io::Result<()> {
    for (resource, most) in [(Resource::Data, MOST_MEMORY), (Resource::Core, 0), (Resource::Fsize, 0)] {
        // It fails only where a lower limit holds already.
        let _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
    }
    let (is_busy, changes) = mpsc::channel();
    std::thread::spawn(move || {
        if overruns(&changes, MOST_TIME) {
            std::process::exit(EXIT_TOO_SLOW);
        }
    });
    while let Ok(file) = receive(&mut io::stdin().lock(), souluo_extract::MAX_DOCUMENT_BYTES) {
        let _ = is_busy.send(true);
        let outcome = souluo_documents::convert(file);
        let _ = is_busy.send(false);
        send(&mut io::stdout().lock(), &serde_json::to_vec(&outcome)?)?;
    }
    Ok(())
}

/// Watches the start and end of each file. Returns true once one takes longer than `limit`, or false after the last.
fn overruns(changes: &mpsc::Receiver<bool>, limit: Duration) -> bool {
    changes.iter().any(|_| changes.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout))
}

fn send(output: &mut impl Write, message: &[u8]) -> io::Result<()> {
    output
        .write_all(&(message.len() as u64).to_le_bytes())
        .and_then(|()| output.write_all(message))
        .and_then(|()| output.flush())
}

fn receive(input: &mut impl Read, most_bytes: usize) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    input.read_exact(&mut length)?;
    let length = usize::try_from(u64::from_le_bytes(length)).ok().filter(|&length| length <= most_bytes);
    let mut message = vec![0; length.ok_or(io::ErrorKind::InvalidData)?];
    input.read_exact(&mut message).map(|()| message)
}

struct Parser {
    child: Child,
    output: BufReader<ChildStdout>,
    files: usize,
}

impl Parser {
    fn start() -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        if !CAN_BE_CHILD.load(Ordering::Relaxed) {
            return Err(io::Error::other("this program does not call `run_as_document_parser_if_asked`"));
        }
        // On Linux this is the running program even after an upgrade has replaced its file.
        let own = Some(std::path::PathBuf::from("/proc/self/exe")).filter(|own| own.exists());
        let mut command = Command::new(own.map_or_else(std::env::current_exe, Ok)?);
        // The allocator's usual reservation would use up the limit on memory by itself.
        command.env_clear().env(ROLE_VARIABLE, "1").env("MIMALLOC_ARENA_RESERVE", "64MiB");
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0).spawn()?;
        Ok(Self { output: BufReader::new(child.stdout.take().expect("it is piped")), child, files: 0 })
    }

    fn convert(&mut self, file: &[u8]) -> io::Result<Conversion> {
        self.files += 1;
        send(self.child.stdin.as_mut().expect("it is piped"), file)?;
        Ok(serde_json::from_slice(&receive(&mut self.output, 8 * souluo_documents::MAX_TEXT_BYTES)?)?)
    }

    fn end(&mut self) -> Option<i32> {
        let _ = self.child.kill();
        self.child.wait().ok()?.code()
    }
}

impl Drop for Parser {
    fn drop(&mut self) {
        self.end();
    }
}

pub fn convert(file: &[u8]) -> Conversion {
    let idle = || IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    let reused = std::iter::from_fn(|| idle().pop())
        .find_map(|mut parser| matches!(parser.child.try_wait(), Ok(None)).then_some(parser));
    let mut parser = match reused.map_or_else(Parser::start, Ok) {
        Ok(parser) => parser,
        Err(error) => return Some(Err(format!("no process could be started to parse it: {error}"))),
    };
    match parser.convert(file) {
        Ok(outcome) => {
            idle().extend((parser.files < FILES_PER_CHILD).then_some(parser));
            outcome
        }
        Err(_) if parser.end() == Some(EXIT_TOO_SLOW) => {
            Some(Err(format!("parsing it takes over {} s", MOST_TIME.as_secs())))
        }
        Err(_) => Some(Err(format!("parsing it fails, or takes over {} MB of memory", MOST_MEMORY >> 20))),
    }
}

/// Ends the children that wait for work. Each can hold much memory, and starting one takes a millisecond.
pub fn release_parsers() {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner).clear();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_that_does_not_end_overruns() {
        let limit = Duration::from_millis(5);
        let (is_busy, changes) = mpsc::channel();
        [true, false, true].into_iter().for_each(|state| is_busy.send(state).unwrap());
        assert!(overruns(&changes, limit));

        [true, false].into_iter().for_each(|state| is_busy.send(state).unwrap());
        let watch = std::thread::spawn(move || overruns(&changes, limit));
        std::thread::sleep(4 * limit);
        drop(is_busy);
        assert!(!watch.join().unwrap(), "waiting for work is no overrun");
    }
}
