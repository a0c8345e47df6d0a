//! Slow clients and floods are shed, and the server answers others meanwhile and afterwards.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::json;
use souluo_testkit::wait_for;

use crate::support::{Server, Souluo};

const HEALTH: &str = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n";

fn open(server: &Server, sent: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&server.address).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    stream.write_all(sent.as_bytes()).unwrap();
    stream
}

/// All that arrives until the server closes the connection.
#[track_caller]
fn rest(stream: &mut TcpStream) -> String {
    let mut bytes = Vec::new();
    let end = stream.read_to_end(&mut bytes).map_err(|error| error.kind());
    assert!(matches!(end, Ok(_) | Err(ErrorKind::ConnectionReset)), "it stays open: {end:?}");
    String::from_utf8_lossy(&bytes).into_owned()
}

fn open_files(server: &Server) -> usize {
    std::fs::read_dir(format!("/proc/{}/fd", server.process.id())).unwrap().count()
}

#[test]
fn a_client_that_keeps_the_server_waiting_is_closed() {
    let souluo = Souluo::with_settings("client-timeout = 0.5");
    let server = souluo.serve(&["serve"]);
    let post = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000\r\n\r\n";
    let [mut silent, mut idle, mut stalled] = ["", HEALTH, post].map(|sent| open(&server, sent));
    // A byte now and then buys no time, in the head or in the body.
    for start in ["GET / HTTP/1.1\r\nX-Long: ", post] {
        let mut trickling = open(&server, start);
        wait_for("a trickle to be cut off", || trickling.write_all(b"a").is_err());
    }
    assert_eq!(rest(&mut silent), "");
    assert!(rest(&mut idle).ends_with("ok\n"));
    let refusal = rest(&mut stalled);
    assert!(refusal.starts_with("HTTP/1.1 408") && refusal.contains("too slowly"), "{refusal}");
}

#[test]
fn a_connection_in_use_outlasts_every_time_limit() {
    let souluo = Souluo::with_settings("client-timeout = 0.5");
    let (server, started) = (souluo.serve(&["serve"]), Instant::now());
    let mut stream = open(&server, "");
    while started.elapsed() < Duration::from_secs(2) {
        stream.write_all(HEALTH.as_bytes()).unwrap();
        assert!(stream.read(&mut [0; 1000]).unwrap() > 0);
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
fn a_client_that_does_not_read_is_closed() {
    let souluo = Souluo::with_settings("client-timeout = 0.3");
    let server = souluo.serve(&["serve"]);
    let mut deaf = open(&server, "");
    deaf.set_write_timeout(Some(Duration::from_millis(50))).unwrap();
    let requests = "GET /admin/style.css HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(100);
    wait_for("the server to give up", || {
        deaf.write(requests.as_bytes()).is_err_and(|error| error.kind() != ErrorKind::WouldBlock)
    });
    assert_eq!(server.get("/healthz").status, 200);
}

#[test]
fn at_a_cap_newcomers_get_503_until_the_longest_idle_make_room() {
    let caps =
        [("max-clients = 12", 12, "all connections"), ("max-clients = 100\ninside-networks = []", 8, "one address")];
    for (settings, cap, cause) in caps {
        let souluo = Souluo::with_settings(&format!("{settings}\nclient-timeout = 600"));
        let server = souluo.serve(&["serve"]);
        let (mut idle, mut refusal) = (Vec::new(), None);
        // Once is enough, unless the machine is so slow that the first has been idle for long when the last opens.
        wait_for("a refusal", || {
            idle.extend((0..cap).map(|_| open(&server, "GET / HT")));
            refusal.insert(server.get("/healthz")).status == 503
        });
        let refusal = refusal.unwrap();
        assert!(refusal.headers.contains("retry-after: 2"), "{}", refusal.headers);
        assert!(refusal.json()["error"].as_str().unwrap().contains(cause));
        server.logged(cause);
        wait_for("room", || server.get("/healthz").status == 200);
        assert_eq!(rest(&mut idle[0]), "");
    }
}

#[test]
fn a_flood_of_slow_work_gets_503_and_searches_go_on() {
    let html: String = (0..3000).map(|number| format!("<p>word {number}")).collect();
    let souluo = Souluo::with_rows([json!({"url": "http://a.example/", "html": html})]);
    let server = souluo.serve(&["serve"]);
    let mut flood: Vec<_> = (0..500).map(|_| open(&server, "")).collect();
    for stream in &mut flood {
        stream.write_all(b"HEAD /snapshot?url=http://a.example/ HTTP/1.0\r\n\r\n").unwrap();
    }
    assert_eq!(server.urls("word").len(), 1);
    let replies: Vec<_> = flood.iter_mut().map(rest).collect();
    let served = replies.iter().filter(|reply| reply.starts_with("HTTP/1.0 200")).count();
    let shed =
        replies.iter().filter(|reply| reply.starts_with("HTTP/1.0 503") && reply.contains("retry-after")).count();
    assert!(served > 0 && shed > 0 && served + shed == replies.len(), "{served} served, {shed} shed");
    assert_eq!(server.get("/snapshot?url=http://a.example/").status, 200);
}

#[test]
#[cfg(target_os = "linux")]
fn out_of_files_it_waits_without_spinning_and_recovers() {
    let souluo = Souluo::with_settings("client-timeout = 600");
    let server = souluo.serve(&["serve"]);
    let (pid, most) = (server.process.id(), Some(open_files(&server) as u64 + 10));
    prlimit(Pid::from_raw(pid as i32), Resource::Nofile, Rlimit { current: most, maximum: most }).unwrap();
    // In hundredths of a second.
    let cpu = || {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
        stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>()
    };
    let (before, _idle) = (cpu(), [(); 25].map(|()| open(&server, "")));
    assert_eq!(server.get("/healthz").status, 200);
    server.logged("no more files");
    assert!(cpu() - before < 30);
}
