//! Sends a request to whichever node answers, and tries again for a while if none does.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::time::{Duration, Instant};

use bytes::Bytes;
use reqwest::{Certificate, Method};
use serde_json::Value;
use tokio::runtime::Runtime;

use super::settings::Address;
use super::trouble::{Trouble, Verdict};
use crate::{Error, RemoteSettings, Result};

const CONNECT_WITHIN: Duration = Duration::from_secs(1);
/// A node that did not answer is avoided for this long. The cluster takes less to drop one that hangs.
const SHUNNED_FOR: Duration = Duration::from_secs(60);
/// A query that takes longer may be waiting for a node that hangs.
const FIRST_ANSWER: Duration = Duration::from_secs(3);
const ROLL_CALL_ANSWER: Duration = Duration::from_secs(1);
/// So soon after an outage, a query tries each node once and does not wait. Queries would else pile up.
const OUTAGE_LINGERS: Duration = Duration::from_secs(2);
pub const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Patience {
    /// How long one node has to answer.
    answer: Duration,
    /// After this, no further round of the nodes is begun.
    retries: Duration,
}

impl Patience {
    pub const QUERY: Self = Self::seconds(8, 2);
    /// Outlasts the election of a cluster manager, and of a new primary shard.
    pub const WRITE: Self = Self::seconds(60, 10);
    pub const MERGE: Self = Self::seconds(24 * 3600, 10);

    const fn seconds(answer: u64, retries: u64) -> Self {
        Self { answer: Duration::from_secs(answer), retries: Duration::from_secs(retries) }
    }
}

struct Node {
    address: Address,
    failed: Mutex<Option<Instant>>,
}

pub struct Client {
    http: reqwest::Client,
    nodes: Vec<Node>,
    turn: AtomicUsize,
    outage: Mutex<Option<Instant>>,
    /// When the last roll call ended, and the ids of those who answered, if some did not.
    roll: Mutex<Option<(Instant, Vec<String>)>>,
}

/// One try at one node.
pub struct Attempt<'a> {
    http: &'a reqwest::Client,
    address: &'a Address,
    timeout: Duration,
    /// For reads, if some nodes are to be avoided.
    pub preference: Option<String>,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Requests run on threads of their own, so that any thread may wait for one, even another runtime's.
fn runtime() -> std::io::Result<&'static Runtime> {
    static RUNTIME: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    let threads = || std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(4));
    let build = || {
        tokio::runtime::Builder::new_multi_thread()
            .worker_threads(threads())
            .thread_name("opensearch")
            .enable_all()
            .build()
    };
    RUNTIME.get_or_init(build).as_ref().map_err(|error| error.kind().into())
}

impl Client {
    pub fn new(addresses: Vec<Address>, settings: &RemoteSettings) -> Result<Self> {
        // Fails only if a provider is installed already.
        #[expect(deprecated, reason = "ring is the one provider that is built")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).no_proxy().http1_only();
        let builder = if addresses.iter().any(Address::is_secure) {
            builder.tls_certs_merge(authorities(settings)?)
        } else {
            builder.tls_certs_only([])
        };
        let http = builder.connect_timeout(CONNECT_WITHIN).build();
        Ok(Self {
            http: http.map_err(|error| Error::Settings(Trouble::of_connection(&error).text))?,
            nodes: addresses.into_iter().map(|address| Node { address, failed: Mutex::default() }).collect(),
            turn: AtomicUsize::new(0),
            outage: Mutex::default(),
            roll: Mutex::default(),
        })
    }

    pub fn addresses(&self) -> Vec<&str> {
        self.nodes.iter().map(|node| node.address.base.as_str()).collect()
    }

    pub fn call(&self, patience: Patience, method: Method, path: &str, body: Option<&Value>) -> Result<Value> {
        self.persist(patience, |attempt| attempt.call(method.clone(), path, body))
    }

    /// Repeats `work`, which must do no harm if it is done twice, on one node after another.
    pub fn persist<T>(
        &self,
        patience: Patience,
        mut work: impl FnMut(&Attempt) -> std::result::Result<T, Trouble>,
    ) -> Result<T> {
        let is_recent = |time: &Mutex<Option<Instant>>, span| lock(time).is_some_and(|time| time.elapsed() < span);
        let is_hopeless = patience == Patience::QUERY && is_recent(&self.outage, OUTAGE_LINGERS);
        let (started, mut pause, mut troubles) = (Instant::now(), FIRST_PAUSE, BTreeMap::new());
        loop {
            let mut nodes: Vec<_> = self.nodes.iter().collect();
            nodes.rotate_left(self.turn.fetch_add(1, Ordering::Relaxed) % self.nodes.len());
            // However many nodes hang, two of them use up the time.
            while !nodes.is_empty() && started.elapsed() < 2 * patience.answer {
                nodes.sort_by_cached_key(|node| is_recent(&node.failed, SHUNNED_FOR));
                let (node, asked) = (nodes.remove(0), Instant::now());
                let is_hasty = patience == Patience::QUERY && troubles.is_empty() && !nodes.is_empty();
                let timeout = if is_hasty { FIRST_ANSWER } else { patience.answer };
                let outcome =
                    work(&Attempt { http: &self.http, address: &node.address, timeout, preference: self.preference() });
                let verdict = outcome.as_ref().err().map(|trouble| trouble.verdict);
                *lock(&node.failed) = matches!(verdict, Some(Verdict::Down | Verdict::Untrusted)).then(Instant::now);
                match outcome {
                    Ok(value) => {
                        *lock(&self.outage) = None;
                        return Ok(value);
                    }
                    Err(Trouble { verdict: Verdict::Refused, text, .. }) => {
                        return Err(Error::Refused(format!("{}: {text}", node.address.base)));
                    }
                    Err(trouble) => drop(troubles.insert(&node.address.base, trouble)),
                }
                if asked.elapsed() >= FIRST_ANSWER && self.nodes.len() > 1 {
                    self.call_roll();
                    nodes.extend(is_hasty.then_some(node));
                }
            }
            let told = || troubles.iter().map(|(node, each)| format!("{node}: {}", each.text)).collect::<Vec<_>>();
            if troubles.values().all(|trouble| trouble.verdict == Verdict::Untrusted) {
                return Err(Error::Settings(told().join("; ")));
            }
            if is_hopeless || started.elapsed() + pause > patience.retries {
                *lock(&self.outage) = Some(Instant::now());
                return Err(Error::Outage(told().join("; ")));
            }
            pause = wait(pause);
        }
    }

    /// Finds the nodes that hang. The others would go on asking them for their shards, and so seem to hang too.
    fn call_roll(&self) {
        let mut roll = lock(&self.roll);
        if roll.as_ref().is_some_and(|(ended, _)| ended.elapsed() < FIRST_ANSWER) {
            return;
        }
        let id_of = |node: &Node| {
            let attempt =
                Attempt { http: &self.http, address: &node.address, timeout: ROLL_CALL_ANSWER, preference: None };
            let reply = attempt.call(Method::GET, "_nodes/_local/process", None);
            *lock(&node.failed) =
                reply.as_ref().is_err_and(|trouble| trouble.verdict == Verdict::Down).then(Instant::now);
            reply.ok()?["nodes"].as_object()?.keys().next().cloned()
        };
        let ids: Vec<_> = std::thread::scope(|scope| {
            let calls: Vec<_> = self.nodes.iter().map(|node| scope.spawn(move || id_of(node))).collect();
            calls.into_iter().filter_map(|call| call.join().ok()?).collect()
        });
        *roll = Some((Instant::now(), if ids.len() < self.nodes.len() { ids } else { Vec::new() }));
    }

    fn preference(&self) -> Option<String> {
        let roll = lock(&self.roll);
        let (_, ids) = roll.as_ref().filter(|(ended, ids)| ended.elapsed() < SHUNNED_FOR && !ids.is_empty())?;
        Some(format!("_prefer_nodes:{}", ids.join(",")))
    }
}

/// Returns the next pause. Chance keeps the workers that were turned away together from coming back together.
pub fn wait(pause: Duration) -> Duration {
    std::thread::sleep(pause.mul_f32(0.75 + fastrand::f32() / 2.0));
    LONGEST_PAUSE.min(2 * pause)
}

/// Those beside the system's: Mozilla's, which a small container may lack, and the operator's.
fn authorities(settings: &RemoteSettings) -> Result<Vec<Certificate>> {
    let bundled = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().filter_map(|root| Certificate::from_der(root).ok());
    let Some(path) = &settings.extra_ca else { return Ok(bundled.collect()) };
    let failure = |what: &dyn std::fmt::Display| Error::Settings(format!("`index-ca` {}: {what}", path.display()));
    let pem = std::fs::read(path).map_err(|error| failure(&error))?;
    let extra = Certificate::from_pem_bundle(pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&pem)).ok();
    let extra = extra.filter(|extra| !extra.is_empty()).ok_or_else(|| failure(&"it holds no PEM certificate"))?;
    Ok(bundled.chain(extra).collect())
}

impl Attempt<'_> {
    pub fn call(&self, method: Method, path: &str, body: Option<&Value>) -> std::result::Result<Value, Trouble> {
        self.send(method, path, body.map(|body| ("application/json", body.to_string().into())))
    }

    pub fn post_lines(&self, path: &str, lines: Bytes) -> std::result::Result<Value, Trouble> {
        self.send(Method::POST, path, Some(("application/x-ndjson", lines)))
    }

    fn send(&self, method: Method, path: &str, body: Option<(&str, Bytes)>) -> std::result::Result<Value, Trouble> {
        let mut request = self.http.request(method, format!("{}/{path}", self.address.base));
        if let Some((user, password)) = &self.address.login {
            request = request.basic_auth(user, Some(password));
        }
        if let Some((kind, body)) = body {
            request = request.header(reqwest::header::CONTENT_TYPE, kind).body(body);
        }
        let request = request.timeout(self.timeout);
        let exchange = async {
            let response = request.send().await?;
            Ok((response.status().as_u16(), response.bytes().await?))
        };
        let failure = |error: &dyn std::error::Error| Trouble::new(Verdict::Down, error.to_string());
        let (sender, outcome) = mpsc::channel();
        runtime().map_err(|error| failure(&error))?.spawn(async move { sender.send(exchange.await).ok() });
        let outcome = outcome.recv().map_err(|error| failure(&error))?;
        let (status, body) = outcome.map_err(|error| Trouble::of_connection(&error))?;
        let reply: Value = serde_json::from_slice(&body).unwrap_or_default();
        match status {
            200..300 if reply.is_object() => Ok(reply),
            200..300 => Err(Trouble::unreadable()),
            404 if reply["found"] == false => Ok(reply),
            _ => Err(Trouble::of_reply(status, &reply)),
        }
    }
}
