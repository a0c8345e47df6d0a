//! Places where a test can make a debug build crash, fail or wait. A release build has none.
//!
//! `SOULUO_FAILPOINT` names a file, which is read anew at each place. It holds `ACTION PLACE [PASSES]`: the action is
//! taken at the places whose names start with `PLACE` (`*` for all), once this process has passed `PASSES` of them.
//!
//! | Action | Does |
//! |---|---|
//! | `crash` | Ends the process as SIGKILL does |
//! | `fail`, `fail-once` | Returns the error of a full disk: from then on, or there alone |
//! | `wait` | Stays until the file changes |
//!
//! Each action is noted on standard error, as `failpoint NAME`.

#[cfg(not(debug_assertions))]
#[inline(always)]
pub fn failpoint(_name: &str) -> crate::Result<()> {
    Ok(())
}

#[cfg(debug_assertions)]
pub fn failpoint(name: &str) -> crate::Result<()> {
    use std::sync::atomic::{AtomicU64, Ordering};

    use rustix::process::{Signal, getpid, kill_process};

    static PASSED: AtomicU64 = AtomicU64::new(0);

    let Some(path) = std::env::var_os("SOULUO_FAILPOINT") else { return Ok(()) };
    let read = || std::fs::read_to_string(&path).unwrap_or_default();
    let order = read();
    let mut words = order.split_whitespace();
    let (Some(action), Some(place)) = (words.next(), words.next()) else { return Ok(()) };
    if place != "*" && !name.starts_with(place) {
        return Ok(());
    }
    let passes = words.next().map_or(0, |number| number.parse().expect("PASSES is a number"));
    let passed = PASSED.fetch_add(1, Ordering::Relaxed);
    if passed < passes || (action == "fail-once" && passed > passes) {
        return Ok(());
    }
    eprintln!("failpoint {name}");
    match action {
        "crash" => kill_process(getpid(), Signal::KILL).expect("a process may end itself"),
        "fail" | "fail-once" => {
            return Err(souluo_store::Error::io("write", name.as_ref())(rustix::io::Errno::NOSPC.into()).into());
        }
        "wait" => {
            while read() == order {
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
        }
        _ => panic!("a failpoint has no action `{action}`"),
    }
    Ok(())
}
