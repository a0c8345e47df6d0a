//! A mock web site on loopback that remembers every request.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

#[derive(Debug, Clone)]
pub struct Request {
    pub time: Instant,
    pub method: String,
    /// Path and query.
    pub path: String,
    pub body: Vec<u8>,
    headers: Vec<(String, String)>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(each, _)| each.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The value of a query parameter, still percent-encoded.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.path.split_once('?')?.1.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }
}

#[derive(Debug, Clone)]
pub struct Reply {
    status: u16,
    headers: Vec<(String, Vec<u8>)>,
    body: Vec<u8>,
    pause_per_byte: Duration,
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: Vec::new(), pause_per_byte: Duration::ZERO }
    }

    pub fn typed(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self::status(200).header("Content-Type", content_type).body(body)
    }

    pub fn redirect(status: u16, location: &str) -> Self {
        Self::status(status).header("Location", location)
    }

    pub fn header(mut self, name: &str, value: impl Into<Vec<u8>>) -> Self {
        self.headers.push((name.to_owned(), value.into()));
        self
    }

    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self }
    }

    pub fn trickled(self, pause_per_byte: Duration) -> Self {
        Self { pause_per_byte, ..self }
    }

    fn send(&self, stream: &mut impl Write) -> std::io::Result<()> {
        let mut message =
            format!("HTTP/1.1 {} Mock\r\nContent-Length: {}\r\n", self.status, self.body.len()).into_bytes();
        for (name, value) in &self.headers {
            message.extend([name.as_bytes(), b": ", value, b"\r\n"].concat());
        }
        message.extend(b"\r\n");
        if self.pause_per_byte.is_zero() {
            message.extend(&self.body);
            return stream.write_all(&message);
        }
        stream.write_all(&message)?;
        self.body.iter().try_for_each(|&byte| {
            std::thread::sleep(self.pause_per_byte);
            stream.write_all(&[byte])
        })
    }
}

impl From<String> for Reply {
    fn from(html: String) -> Self {
        Self::typed("text/html", html)
    }
}

impl From<&str> for Reply {
    fn from(html: &str) -> Self {
        Self::typed("text/html", html)
    }
}

type Handler = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

#[derive(Default)]
struct State {
    routes: HashMap<String, Handler>,
    log: Vec<Request>,
}

/// Each site has a loopback address of its own, so that it is a host of its own.
#[derive(Clone)]
pub struct Site {
    pub address: SocketAddr,
    /// The PEM of its self-signed certificate, if it speaks HTTPS.
    pub certificate: Option<String>,
    state: Arc<Mutex<State>>,
}

impl Site {
    pub fn start() -> Self {
        static NUMBER: AtomicU32 = AtomicU32::new(0);
        let number = NUMBER.fetch_add(1, Ordering::Relaxed);
        Self::start_at(&format!("127.3.{}.{}:0", number / 250, number % 250 + 1))
    }

    pub fn start_at(address: &str) -> Self {
        Self::listen(address, None)
    }

    pub fn start_secure() -> Self {
        let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = rustls::pki_types::PrivateKeyDer::Pkcs8(issued.signing_key.serialize_der().into());
        #[expect(deprecated, reason = "ring is the one provider that is built")]
        let config = rustls::ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(vec![issued.cert.der().clone()], key);
        Self { certificate: Some(issued.cert.pem()), ..Self::listen("127.0.0.1:0", Some(Arc::new(config.unwrap()))) }
    }

    fn listen(address: &str, tls: Option<Arc<rustls::ServerConfig>>) -> Self {
        let listener = TcpListener::bind(address).expect("a loopback address is free");
        let site = Self { address: listener.local_addr().unwrap(), certificate: None, state: Arc::default() };
        let server = site.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().filter(|stream| stream.set_nodelay(true).is_ok()) {
                let (server, tls) = (server.clone(), tls.clone());
                std::thread::spawn(move || match tls {
                    Some(tls) => {
                        server.converse(rustls::StreamOwned::new(rustls::ServerConnection::new(tls).ok()?, stream))
                    }
                    None => server.converse(stream),
                });
            }
        });
        site
    }

    /// `path` is matched with its query, then without; `*` answers for all others.
    pub fn handle<R: Into<Reply>>(&self, path: &str, handler: impl Fn(&Request) -> R + Send + Sync + 'static) -> &Self {
        self.state.lock().unwrap().routes.insert(path.to_owned(), Arc::new(move |request| handler(request).into()));
        self
    }

    pub fn serve(&self, path: &str, reply: impl Into<Reply>) -> &Self {
        let reply = reply.into();
        self.handle(path, move |_| reply.clone())
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}://{}{path}", if self.certificate.is_some() { "https" } else { "http" }, self.address)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().log.clone()
    }

    pub fn paths(&self) -> Vec<String> {
        self.state.lock().unwrap().log.iter().map(|request| request.path.clone()).collect()
    }

    pub fn count(&self, path: &str) -> usize {
        self.state.lock().unwrap().log.iter().filter(|request| request.path == path).count()
    }

    fn converse(&self, stream: impl Read + Write) -> Option<()> {
        let mut reader = BufReader::new(stream);
        loop {
            let request = read_request(&mut reader)?;
            let handler = {
                let mut state = self.state.lock().unwrap();
                state.log.push(request.clone());
                let keys = [request.path.as_str(), request.path.split('?').next()?, "*"];
                keys.into_iter().find_map(|key| state.routes.get(key).cloned())
            };
            handler.map_or(Reply::status(404), |handler| handler(&request)).send(reader.get_mut()).ok()?;
        }
    }
}

fn read_request(reader: &mut impl BufRead) -> Option<Request> {
    // A TLS handshake gets no answer but the end of the connection.
    reader.fill_buf().ok()?.first().filter(|byte| byte.is_ascii_uppercase())?;
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        reader.read_until(b'\n', &mut head).ok().filter(|&length| length > 0)?;
    }
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).ok()?;
    let headers = parsed.headers.iter().map(|each| (each.name.into(), String::from_utf8_lossy(each.value).into()));
    let mut request = Request {
        body: Vec::new(),
        time: Instant::now(),
        method: parsed.method?.into(),
        path: parsed.path?.into(),
        headers: headers.collect(),
    };
    request.body.resize(request.header("content-length").map_or(Some(0), |length| length.parse().ok())?, 0);
    reader.read_exact(&mut request.body).ok().map(|()| request)
}

/// A plain page with a heading, a paragraph and a list of links.
pub fn page(title: &str, text: &str, links: &[&str]) -> String {
    let links: String = links.iter().map(|link| format!("<li><a href=\"{link}\">more</a></li>")).collect();
    format!(
        "<!doctype html><html><head><title>{title}</title></head><body><h1>{title}</h1><p>{text}</p><ul>{links}</ul></body></html>"
    )
}
