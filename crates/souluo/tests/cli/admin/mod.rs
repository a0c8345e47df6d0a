//! The console and the admin API.

mod gate;
mod lab;
mod limits;
mod pages;
mod sites;

use serde_json::Value;
use souluo_testkit::wait_for;

use crate::support::{Response, Server, Souluo, escaped};

const FORM: &str = "Content-Type: application/x-www-form-urlencoded";

/// A server, and the token of its operator.
struct Operator {
    server: Server,
    token: String,
}

/// An operator who has signed in, and reads English.
struct Browser<'a> {
    server: &'a Server,
    cookie: String,
    csrf: String,
}

fn between<'a>(text: &'a str, start: &str, end: char) -> &'a str {
    text.split_once(start).unwrap_or_else(|| panic!("no {start} in {text}")).1.split(end).next().unwrap()
}

impl Operator {
    fn of(souluo: &Souluo, arguments: &[&str]) -> Self {
        let server = souluo.serve(arguments);
        Self { server, token: std::fs::read_to_string(souluo.path("data/admin.token")).unwrap().trim().to_owned() }
    }

    fn attempt(&self, method: &str, path: &str, body: &str) -> Response {
        self.server.request(
            method,
            &format!("/api/v1/admin{path}"),
            &[&format!("Authorization: Bearer {}", self.token)],
            body,
        )
    }

    #[track_caller]
    fn succeed(&self, method: &str, path: &str, body: &str) -> Value {
        let response = self.attempt(method, path, body);
        assert_eq!(response.status, 200, "{path}: {}", response.body);
        response.json()
    }

    #[track_caller]
    fn get(&self, path: &str) -> Value {
        self.succeed("GET", path, "")
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        self.succeed("POST", path, &body.to_string())
    }

    #[track_caller]
    fn is_refused(&self, path: &str, body: Value, status: u16, hint: &str) {
        let response = self.attempt("POST", path, &body.to_string());
        assert!(response.status == status && response.body.contains(hint), "{}: {}", response.status, response.body);
    }

    fn page(&self, url: &str) -> Value {
        self.get(&format!("/page?url={}", escaped(url)))
    }

    #[track_caller]
    fn wait_for_pages(&self, pages: u64) {
        wait_for("the crawl", || {
            Some(self.get("/crawl")).is_some_and(|crawl| crawl["pages"] == pages && crawl["state"] == "idle")
        });
    }

    fn sign_in(&self) -> Browser<'_> {
        let entry = self.server.request("POST", "/admin/login", &[FORM], &format!("token={}", self.token));
        let cookie = format!("Cookie: {}", between(&entry.headers, "set-cookie: ", ';'));
        let home = self.server.request("GET", "/admin", &[&cookie], "");
        Browser { server: &self.server, csrf: between(&home.body, "name=\"csrf\" value=\"", '"').to_owned(), cookie }
    }
}

impl Browser<'_> {
    fn get(&self, path: &str) -> Response {
        self.server.request("GET", &format!("/admin{path}"), &[&self.cookie, "Accept-Language: en"], "")
    }

    /// The screen that follows.
    fn send(&self, path: &str, fields: &[(&str, &str)]) -> Response {
        let form = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(fields)
            .append_pair("csrf", &self.csrf)
            .finish();
        let response =
            self.server.request("POST", &format!("/admin{path}"), &[&self.cookie, FORM, "Accept-Language: en"], &form);
        if response.status == 303 { self.get(between(&response.headers, "location: /admin", '\r')) } else { response }
    }
}
