//! Runs the binary on a fresh data folder, and talks to its server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};

use serde_json::Value;
use souluo_testkit::{Prose, Site, page};

use crate::services::Cluster;

pub struct Souluo {
    scratch: tempfile::TempDir,
    cluster: Option<Arc<Cluster>>,
    /// Of two with one name, the later counts.
    pub variables: Vec<(String, String)>,
}

pub struct Outcome {
    pub code: Option<i32>,
    pub output: String,
    pub log: String,
}

impl Souluo {
    /// With `SOULUO_TEST_CLUSTER` set, the same tests run on a cluster.
    pub fn new() -> Self {
        if std::env::var_os("SOULUO_TEST_CLUSTER").is_some() { Self::in_cluster() } else { Self::embedded() }
    }

    /// For a test of the data folder's own files.
    pub fn embedded() -> Self {
        Self { scratch: tempfile::tempdir().unwrap(), cluster: None, variables: Vec::new() }
    }

    pub fn in_cluster() -> Self {
        Self::joining(Cluster::new().into())
    }

    /// Another machine of the same cluster.
    pub fn colleague(&self) -> Self {
        Self::joining(self.cluster.clone().unwrap())
    }

    fn joining(cluster: Arc<Cluster>) -> Self {
        Self { variables: cluster.variables.clone(), cluster: Some(cluster), ..Self::embedded() }
    }

    pub fn cluster(&self) -> &Cluster {
        self.cluster.as_ref().unwrap()
    }

    /// A data folder that has crawled the site from its root.
    pub fn crawled(site: &Site, options: &[&str]) -> Self {
        let souluo = Self::new();
        souluo.run(&[&["crawl", &site.url("/")], options].concat());
        souluo
    }

    pub fn with_settings(settings: &str) -> Self {
        let souluo = Self::new();
        souluo.write("data/souluo.toml", settings);
        souluo
    }

    pub fn with_rows(rows: impl IntoIterator<Item = Value>) -> Self {
        let souluo = Self::new();
        souluo.import(rows);
        souluo
    }

    pub fn import(&self, rows: impl IntoIterator<Item = Value>) {
        self.write("rows.jsonl", rows.into_iter().map(|row| format!("{row}\n")).collect::<String>());
        self.run(&["import", "rows.jsonl"]);
    }

    /// Commands run in the scratch folder, and the data folder is its `data`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// The oldest first.
    pub fn archive_files(&self) -> Vec<PathBuf> {
        let files = self.path("data/archive").read_dir().unwrap().map(|file| file.unwrap().path());
        let mut files: Vec<_> = files.filter(|path| path.extension().is_some_and(|ending| ending == "gz")).collect();
        files.sort();
        files
    }

    /// Sets what the commands do at their failpoints, from now on.
    pub fn failpoint(&self, order: &str) {
        self.write("failpoint.new", order);
        std::fs::rename(self.path("failpoint.new"), self.path("failpoint")).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_souluo"));
        command.args(arguments).env("SOULUO_DATA", "data").current_dir(self.scratch.path());
        command.env("SOULUO_FAILPOINT", "failpoint");
        // A test must never reach the cluster that its developer works with.
        command.env_remove("SOULUO_CATALOG").env_remove("SOULUO_ARCHIVE").env_remove("SOULUO_INDEX");
        command.envs(self.variables.iter().cloned());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn attempt(&self, arguments: &[&str]) -> Outcome {
        Running(self.command(arguments).spawn().unwrap()).wait()
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Outcome {
        let outcome = self.attempt(arguments);
        assert_eq!(outcome.code, Some(0), "{arguments:?}: {}", outcome.log);
        outcome
    }

    /// Asserts that the command exits with `code`, and that its message holds each of `hints`.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str], code: i32, hints: &[&str]) {
        let outcome = self.attempt(arguments);
        assert!(
            outcome.code == Some(code) && hints.iter().all(|hint| outcome.log.contains(hint)),
            "{:?}: {}",
            outcome.code,
            outcome.log
        );
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[arguments, &["--json"]].concat()).output).unwrap()
    }

    pub fn inspect(&self, url: &str) -> Value {
        self.json(&["inspect", url])
    }

    /// The status, and the reason's code if there is one: `gone not-found`.
    pub fn state(&self, url: &str) -> String {
        let page = self.inspect(url);
        ["status", "reason_code"].iter().filter_map(|key| page[key].as_str()).collect::<Vec<_>>().join(" ")
    }

    pub fn urls(&self, query: &str) -> Vec<String> {
        urls_of(&self.json(&["search", query, "--limit", "100"]))
    }

    pub fn pages(&self) -> u64 {
        self.json(&["stats"])["pages"].as_u64().unwrap()
    }

    pub fn spawn(&self, arguments: &[&str]) -> Running {
        Running(self.command(arguments).spawn().unwrap())
    }

    pub fn spawn_with(&self, arguments: &[&str], (variable, value): (&str, &std::path::Path)) -> Running {
        Running(self.command(arguments).env(variable, value).spawn().unwrap())
    }

    /// Runs `serve` or `start` on a free port.
    pub fn serve(&self, arguments: &[&str]) -> Server {
        let mut process = self.spawn(&[arguments, &["--listen", "127.0.0.1:0"]].concat());
        let mut log = BufReader::new(process.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let address = log.find_map(|line| Some(line.strip_prefix("Search at http://")?.split('/').next()?.to_owned()));
        let (heard, lines) = mpsc::channel();
        std::thread::spawn(move || {
            for line in log {
                eprintln!("{line}");
                let _ = heard.send(line);
            }
        });
        Server { address: address.expect("the server starts"), process, log: Mutex::new(lines) }
    }
}

pub fn urls_of(results: &Value) -> Vec<String> {
    results["hits"].as_array().unwrap().iter().map(|hit| hit["url"].as_str().unwrap().to_owned()).collect()
}

/// Dropping it kills the process.
pub struct Running(Child);

impl Running {
    /// Reads standard error up to the end of the next line that holds `text`, and returns that much.
    #[track_caller]
    pub fn logged(&mut self, text: &str) -> String {
        let (errors, mut log, mut byte) = (self.0.stderr.as_mut().unwrap(), Vec::new(), [0]);
        while !(log.ends_with(b"\n") && String::from_utf8_lossy(&log).contains(text)) {
            assert!(errors.read(&mut byte).unwrap() > 0, "no `{text}` in: {}", String::from_utf8_lossy(&log));
            log.extend(byte);
        }
        String::from_utf8(log).unwrap()
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    /// Its code is `None` unless it had ended by then.
    pub fn kill_after(mut self, delay: std::time::Duration) -> Outcome {
        std::thread::sleep(delay);
        self.0.kill().unwrap();
        self.wait()
    }

    pub fn signal(&self, name: &str) {
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.0.id())]).status().unwrap().success());
    }

    /// Reads standard error up to the next line that holds `words`, and returns it.
    pub fn await_log(&mut self, words: &str) -> String {
        let mut lines = BufReader::with_capacity(1, self.0.stderr.as_mut().unwrap()).lines().map_while(Result::ok);
        lines.find(|line| line.contains(words)).expect("the process says so before it ends")
    }

    pub fn interrupt(self) -> Outcome {
        self.signal("INT");
        self.wait()
    }

    pub fn wait(mut self) -> Outcome {
        fn text(stream: Option<impl Read>) -> String {
            let mut bytes = Vec::new();
            stream.map(|mut stream| stream.read_to_end(&mut bytes).unwrap());
            String::from_utf8_lossy(&bytes).into_owned()
        }
        let errors = self.0.stderr.take();
        let log = std::thread::spawn(|| text(errors));
        Outcome { output: text(self.0.stdout.take()), log: log.join().unwrap(), code: self.0.wait().unwrap().code() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

pub struct Server {
    pub address: String,
    pub process: Running,
    log: Mutex<mpsc::Receiver<String>>,
}

pub struct Response {
    pub status: u16,
    /// In lower case.
    pub headers: String,
    pub body: String,
}

impl Response {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {}", self.body))
    }
}

impl Server {
    /// Waits for the next line of the log that holds `text`.
    #[track_caller]
    pub fn logged(&self, text: &str) -> String {
        let log = self.log.lock().unwrap();
        let mut lines = std::iter::from_fn(|| log.recv_timeout(std::time::Duration::from_secs(60)).ok());
        lines.find(|line| line.contains(text)).unwrap_or_else(|| panic!("the log lacks {text}"))
    }

    /// `headers` are whole lines.
    pub fn request(&self, method: &str, path: &str, headers: &[&str], body: &str) -> Response {
        let headers: String = headers.iter().map(|line| format!("{line}\r\n")).collect();
        let head = format!(
            "{method} {path} HTTP/1.0\r\nHost: {}\r\nContent-Length: {}\r\n{headers}\r\n",
            self.address,
            body.len()
        );
        self.exchange(&(head + body))
    }

    /// Sends exactly this, and reads until the server closes the connection.
    pub fn exchange(&self, request: &str) -> Response {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        Response { status: head[9..12].parse().unwrap(), headers: head.to_lowercase(), body: body.to_owned() }
    }

    pub fn get(&self, path: &str) -> Response {
        self.request("GET", path, &[], "")
    }

    pub fn urls(&self, query: &str) -> Vec<String> {
        urls_of(&self.get(&format!("/api/v1/search?q={}", escaped(query))).json())
    }
}

pub fn escaped(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// A page of its own text for each path.
pub fn any_page(request: &souluo_testkit::Request) -> String {
    let seed = request.path.bytes().fold(0u64, |seed, byte| seed.wrapping_mul(131).wrapping_add(byte.into()));
    page("内容", &Prose::new(seed).chinese(4), &[])
}

/// A site whose pages `/`, `/1`, `/2` … form a tree, with the word that is on each page alone.
pub fn tree_site(pages: usize, seed: u64) -> (Site, Vec<String>) {
    let (site, mut prose) = (Site::start(), Prose::new(seed));
    let words: Vec<_> = (0..pages).map(|_| prose.marker()).collect();
    for (number, word) in words.iter().enumerate() {
        let children: Vec<_> = (3 * number + 1..pages.min(3 * number + 4)).map(tree_path).collect();
        let children: Vec<_> = children.iter().map(String::as_str).collect();
        site.serve(
            &tree_path(number),
            page(&format!("第{number}页"), &format!("{} {word}", prose.chinese(4)), &children),
        );
    }
    (site, words)
}

pub fn tree_path(number: usize) -> String {
    if number == 0 { "/".to_owned() } else { format!("/{number}") }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
