//! Lends a test a name on the OpenSearch server that `SOULUO_TEST_INDEX` names.

use std::process::{Child, Command, Stdio};

pub struct TestIndex {
    /// As `SOULUO_INDEX` takes it.
    pub url: String,
    janitor: Child,
}

impl TestIndex {
    /// `None` if no server is named.
    pub fn fresh() -> Option<Self> {
        let server = std::env::var("SOULUO_TEST_INDEX").ok().filter(|server| !server.is_empty())?;
        let url = format!("{}/souluo-test-{:016x}", server.trim_end_matches('/'), fastrand::u64(..));
        // It waits for the end of its input, and so also clears up after a static, or a process that is killed.
        let script = r#"read _; curl --silent --noproxy '*' --max-time 60 --request DELETE "$0-v*""#;
        let janitor = Command::new("sh").args(["-c", script, &url]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn();
        Some(Self { url, janitor: janitor.expect("there is a shell") })
    }
}

impl Drop for TestIndex {
    fn drop(&mut self) {
        let _ = self.janitor.wait();
    }
}
