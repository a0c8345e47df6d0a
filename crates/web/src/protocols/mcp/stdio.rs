//! MCP on a pair of streams, a message a line.

use std::io::{self, BufRead, Read, Write};

use serde_json::Value;
use souluo_engine::Library;
use souluo_search::Clearance;

use super::{Fault, INVALID_REQUEST, Responder};
use crate::routes::MAX_BODY_BYTES;

/// Answers until `input` ends. `log` hears of trouble with the data folder, through which the old index serves on.
pub fn serve_mcp(
    library: &Library,
    sees_private: bool,
    mut input: impl BufRead,
    mut output: impl Write,
    log: impl Fn(&str),
) -> io::Result<()> {
    let clearance = if sees_private { Clearance::Token } else { Clearance::Inside };
    let responder = Responder { library, clearance, admit: &|_| Ok(()) };
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(MAX_BODY_BYTES as u64).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let reply = if line.len() == MAX_BODY_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            let fault = Fault::new(INVALID_REQUEST, format!("a message has at most {} MB", MAX_BODY_BYTES >> 20));
            Some(fault.reply_to(&Value::Null))
        } else if line.trim_ascii().is_empty() {
            None
        } else {
            // An assistant keeps this process for days, while a crawler goes on.
            library.refresh().unwrap_or_else(|error| log(&format!("warning: {error}")));
            responder.reply(&line)
        };
        if let Some(reply) = reply {
            output.write_all(format!("{reply}\n").as_bytes())?;
            output.flush()?;
        }
    }
}
