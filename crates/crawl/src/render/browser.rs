//! A Chromium process, spoken to in the DevTools protocol over a pipe.
//!
//! A pipe opens no port for others to use, and Chromium exits when it closes: even a killed crawler leaves no browser.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-crash-reporter",
    "--disable-extensions",
    "--disable-sync",
    "--mute-audio",
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-old-space-size=512",
    // Whatever is not intercepted, such as a WebSocket, meets a proxy that does not exist.
    "--proxy-server=http://proxy.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];
/// Chromium reads its pipe from descriptor 3 and writes to 4. The shell puts our pipes there, then becomes Chromium.
const HAND_OVER_PIPES: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
const START_TIMEOUT: Duration = Duration::from_secs(30);
const EXIT_TIMEOUT: Duration = Duration::from_secs(3);
/// A page's DOM at the size limit, with every character escaped.
const LONGEST_MESSAGE: u64 = 256 << 20;

type Reply = Box<dyn FnOnce(Value) + Send>;

/// Who waits for what. Emptied when the browser has gone, which ends every wait.
#[derive(Default)]
struct Listeners {
    replies: HashMap<u64, Reply>,
    sessions: HashMap<String, UnboundedSender<Value>>,
    has_ended: bool,
}

pub struct Browser {
    process: Mutex<Child>,
    /// Written by a thread of its own, since a full pipe blocks.
    outbox: Mutex<Option<mpsc::Sender<Vec<u8>>>>,
    listeners: Arc<Mutex<Listeners>>,
    calls: AtomicU64,
    log: std::fs::File,
    _profile: tempfile::TempDir,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Browser {
    pub fn launch(program: &Path) -> Result<Self, String> {
        Self::spawn(program).map_err(|error| error.to_string())
    }

    fn spawn(program: &Path) -> std::io::Result<Self> {
        use std::os::unix::fs::MetadataExt;
        use std::os::unix::process::CommandExt;
        let (profile, log) = (tempfile::Builder::new().prefix("souluo-chromium-").tempdir()?, tempfile::tempfile()?);
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", HAND_OVER_PIPES])
            .arg(program)
            .args(FLAGS)
            .arg(format!("--user-data-dir={}", profile.path().display()));
        // Chromium refuses to sandbox itself as root.
        command.args((profile.path().metadata()?.uid() == 0).then_some("--no-sandbox"));
        // In a group of its own, Ctrl-C reaches the crawler alone, which then ends the browser in order.
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.try_clone()?).process_group(0).spawn()?;
        let (mut input, output) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        let (outbox, messages) = mpsc::channel::<Vec<u8>>();
        std::thread::spawn(move || messages.iter().try_for_each(|message| input.write_all(&message)));
        let listeners = Arc::<Mutex<Listeners>>::default();
        let shared = Arc::clone(&listeners);
        std::thread::spawn(move || listen(BufReader::new(output), &shared));
        Ok(Self {
            process: process.into(),
            outbox: Some(outbox).into(),
            listeners,
            calls: AtomicU64::new(1),
            log,
            _profile: profile,
        })
    }

    pub fn wait_until_ready(&self) -> Result<(), String> {
        let (sender, reply) = mpsc::channel();
        self.send(None, "Browser.getVersion", json!({}), Box::new(move |version| drop(sender.send(version))));
        reply.recv_timeout(START_TIMEOUT).map(drop).map_err(|_| {
            let (mut log, mut text) = (&self.log, String::new());
            let _ = log.rewind().and_then(|()| log.take(1 << 16).read_to_string(&mut text));
            text.lines().last().unwrap_or("it does not answer").to_owned()
        })
    }

    pub fn is_alive(&self) -> bool {
        !lock(&self.listeners).has_ended
    }

    /// `None` if the call fails or the browser has gone.
    pub async fn call(&self, session: Option<&str>, method: &str, parameters: Value) -> Option<Value> {
        let (sender, reply) = tokio::sync::oneshot::channel();
        self.send(session, method, parameters, Box::new(move |value| drop(sender.send(value))));
        reply.await.ok()?.get_mut("result").map(Value::take)
    }

    /// A call whose answer is of no use.
    pub fn tell(&self, session: Option<&str>, method: &str, parameters: Value) {
        self.send(session, method, parameters, Box::new(drop));
    }

    /// The events of one tab, until the receiver is dropped.
    pub fn events(&self, session: &str) -> UnboundedReceiver<Value> {
        let (sender, events) = unbounded_channel();
        let mut listeners = lock(&self.listeners);
        listeners.sessions.retain(|_, sender| !sender.is_closed());
        listeners.sessions.insert(session.to_owned(), sender);
        events
    }

    fn send(&self, session: Option<&str>, method: &str, parameters: Value, reply: Reply) {
        let id = self.calls.fetch_add(1, Ordering::Relaxed);
        let mut message = json!({"id": id, "method": method});
        message["params"] = parameters;
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        let mut listeners = lock(&self.listeners);
        if let Some(outbox) = lock(&self.outbox).as_ref().filter(|_| !listeners.has_ended) {
            listeners.replies.insert(id, reply);
            let _ = outbox.send(format!("{message}\0").into_bytes());
        }
    }

    pub fn close(&self) {
        lock(&self.outbox).take();
        let (mut process, deadline) = (lock(&self.process), Instant::now() + EXIT_TIMEOUT);
        while matches!(process.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        // Both fail only if it has exited already.
        let _ = (process.kill(), process.wait());
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.close();
    }
}

fn listen(mut output: impl BufRead, listeners: &Mutex<Listeners>) {
    let mut bytes = Vec::new();
    while output.by_ref().take(LONGEST_MESSAGE).read_until(0, &mut bytes).is_ok() && bytes.pop() == Some(0) {
        if let Ok(message) = serde_json::from_slice::<Value>(&bytes) {
            let mut listeners = lock(listeners);
            if let Some(reply) = message["id"].as_u64().and_then(|id| listeners.replies.remove(&id)) {
                reply(message);
            } else if let Some(session) =
                message["sessionId"].as_str().and_then(|session| listeners.sessions.get(session))
            {
                let _ = session.send(message);
            }
        }
        bytes.clear();
    }
    *lock(listeners) = Listeners { has_ended: true, ..Listeners::default() };
}
