//! A new, empty cluster on the servers that `bench/with_services.py` starts and names in `SOULUO_TEST_*` variables.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

pub struct Cluster {
    name: String,
    /// `SOULUO_CATALOG`, `SOULUO_ARCHIVE` and `SOULUO_INDEX`, with their values.
    pub variables: Vec<(String, String)>,
}

fn server(part: &str) -> String {
    std::env::var(format!("SOULUO_TEST_{part}"))
        .expect("this test needs servers: run it through bench/with_services.py")
}

fn sql(database: &str, statement: &str) -> String {
    let output = Command::new("psql").args(["-XAtc", statement, &format!("{}/{database}", server("CATALOG"))]).output();
    let output = output.expect("psql is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

impl Cluster {
    pub fn new() -> Self {
        static NUMBER: AtomicU32 = AtomicU32::new(0);
        let name = format!("test{}x{}x", std::process::id(), NUMBER.fetch_add(1, Ordering::Relaxed));
        sql("postgres", &format!("CREATE DATABASE {name}"));
        let variable = |part| (format!("SOULUO_{part}"), format!("{}/{name}", server(part)));
        Self { variables: ["CATALOG", "ARCHIVE", "INDEX"].map(variable).into(), name }
    }

    pub fn sql(&self, statement: &str) -> String {
        sql(&self.name, statement)
    }

    pub fn delete_index(&self) {
        let mut node = std::net::TcpStream::connect(server("INDEX").trim_start_matches("http://")).unwrap();
        write!(node, "DELETE /{}-* HTTP/1.0\r\n\r\n", self.name).unwrap();
        node.read_exact(&mut [0; 12]).unwrap();
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.delete_index();
        sql("postgres", &format!("DROP DATABASE {} WITH (FORCE)", self.name));
    }
}
