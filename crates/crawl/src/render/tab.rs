//! Loads one page in a fresh tab, answers the tab's requests, and reads the page when it has settled.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use souluo_extract::{MAX_PAGE_BYTES, decoded_body};
use souluo_model::{Capture, Cause, PageUrl};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};

use super::browser::Browser;
use super::resources::Resources;
use crate::Network;

/// A loaded page has settled when it has asked for nothing for this long; a page that is still empty gets longer.
const QUIET: Duration = Duration::from_millis(150);
const QUIET_WHILE_EMPTY: Duration = Duration::from_millis(1200);
const EMPTY_CHARACTERS: u64 = 50;
/// A page that never settles is read as it is after the first; one that does not even answer is given up at the second.
const LONGEST_LOAD: Duration = Duration::from_secs(15);
const LONGEST_TAB: Duration = Duration::from_secs(20);
const MOST_REQUESTS: usize = 200;
/// Enough to pass a page's own rules on across origins. Others describe a transfer that we have undone.
const PASSED_HEADERS: &[&str] = &["content-type", "access-control-allow-origin", "access-control-allow-credentials"];

/// The HTML, and whether none of the page's requests met a passing failure.
pub async fn render(
    browser: &Arc<Browser>,
    page: &Capture,
    network: &Arc<Network>,
    resources: &Arc<Resources>,
) -> Option<(String, bool)> {
    // A context of its own keeps one page's storage and cookies from the next.
    let context = timeout(LONGEST_TAB, browser.call(None, "Target.createBrowserContext", json!({}))).await.ok()??;
    let html = timeout(LONGEST_TAB, async {
        let target = json!({"url": "about:blank", "browserContextId": context["browserContextId"]});
        let target = browser.call(None, "Target.createTarget", target).await?;
        let attached = browser
            .call(None, "Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}))
            .await?;
        Tab { browser, session: attached["sessionId"].as_str()?, frame: &target["targetId"], page, network, resources }
            .load()
            .await
    });
    let html = html.await;
    browser.tell(None, "Target.disposeBrowserContext", context);
    html.ok()?
}

struct Tab<'a> {
    browser: &'a Browser,
    session: &'a str,
    frame: &'a Value,
    page: &'a Capture,
    network: &'a Arc<Network>,
    resources: &'a Arc<Resources>,
}

impl Tab<'_> {
    fn tell(&self, method: &str, parameters: Value) {
        self.browser.tell(Some(self.session), method, parameters);
    }

    async fn evaluate(&self, expression: &str) -> Option<Value> {
        let mut reply = self
            .browser
            .call(Some(self.session), "Runtime.evaluate", json!({"expression": expression, "returnByValue": true}))
            .await?;
        reply.pointer_mut("/result/value").map(Value::take)
    }

    async fn load(&self) -> Option<(String, bool)> {
        let mut events = self.browser.events(self.session);
        self.tell("Page.enable", json!({}));
        self.browser.call(Some(self.session), "Fetch.enable", json!({})).await?;
        self.tell("Page.navigate", json!({"url": self.page.url}));
        let (mut fetches, mut requests, mut has_loaded, mut patience) = (JoinSet::new(), 0, false, QUIET);
        let (deadline, mut is_whole) = (Instant::now() + LONGEST_LOAD, true);
        loop {
            tokio::select! {
                event = events.recv() => {
                    let event = event?;
                    let parameters = &event["params"];
                    match event["method"].as_str()? {
                        "Fetch.requestPaused" if requests == 0 => self.answer(&parameters["requestId"], Some(self.page)),
                        "Fetch.requestPaused" if parameters["resourceType"] == "Document" && parameters["frameId"] == *self.frame => {
                            match self.page.url.join(parameters["request"]["url"].as_str()?) {
                                Ok(target) if target != self.page.url => return Some((redirect_page(&target), is_whole)),
                                _ => self.answer(&parameters["requestId"], None),
                            }
                        }
                        "Fetch.requestPaused" => self.fetch(parameters, requests, &mut fetches),
                        "Page.javascriptDialogOpening" => self.tell("Page.handleJavaScriptDialog", json!({"accept": false})),
                        "Page.loadEventFired" => has_loaded = requests > 0,
                        _ => {}
                    }
                    requests += usize::from(event["method"] == "Fetch.requestPaused");
                }
                Some(Ok((request, resource))) = fetches.join_next() => {
                    is_whole &= match &resource {
                        Ok(capture) => capture.status < 500 && capture.status != 429,
                        Err(cause) => !cause.reason.is_transient(),
                    };
                    self.answer(&request, resource.as_ref().ok());
                }
                () = tokio::time::sleep(patience), if has_loaded && fetches.is_empty() => {
                    let characters = self.evaluate("document.body?.innerText.length").await.and_then(|length| length.as_u64());
                    if patience == QUIET_WHILE_EMPTY || characters >= Some(EMPTY_CHARACTERS) {
                        break;
                    }
                    patience = QUIET_WHILE_EMPTY;
                }
                () = sleep_until(deadline) => break,
            }
        }
        match self
            .evaluate(&format!("document.documentElement.outerHTML.slice(0, {}).toWellFormed()", MAX_PAGE_BYTES / 3))
            .await?
        {
            Value::String(html) => Some((format!("<!doctype html>\n{html}"), is_whole && fetches.is_empty())),
            _ => None,
        }
    }

    /// Only what can add text or links is loaded, and only by GET. Frames are crawled as pages of their own.
    fn fetch(&self, paused: &Value, requests: usize, fetches: &mut JoinSet<(Value, Result<Capture, Cause>)>) {
        let kind = paused["resourceType"].as_str().unwrap_or_default();
        let is_shared = matches!(kind, "Script" | "Stylesheet");
        let is_wanted = (is_shared || matches!(kind, "XHR" | "Fetch"))
            && paused["request"]["method"] == "GET"
            && requests < MOST_REQUESTS;
        let Some(url) =
            paused["request"]["url"].as_str().filter(|_| is_wanted).and_then(|url| self.page.url.join(url).ok())
        else {
            return self.answer(&paused["requestId"], None);
        };
        let (request, page) = (paused["requestId"].clone(), self.page.url.clone());
        let (network, resources) = (Arc::clone(self.network), Arc::clone(self.resources));
        fetches.spawn(async move { (request, resources.get(&network, &page, url, is_shared).await) });
    }

    fn answer(&self, request: &Value, resource: Option<&Capture>) {
        let Some((capture, body)) =
            resource.and_then(|capture| Some((capture, decoded_body(capture, MAX_PAGE_BYTES).ok()?)))
        else {
            return self.tell("Fetch.failRequest", json!({"requestId": request, "errorReason": "Aborted"}));
        };
        // What is valid UTF-8 is that, whatever the server says: the same rule as for reading the page without scripts.
        let utf8_type = (!body.is_ascii() && std::str::from_utf8(&body).is_ok())
            .then(|| format!("{}; charset=utf-8", capture.headers.media_type()));
        let header = |name: &&str| {
            Some(
                json!({"name": name, "value": utf8_type.as_deref().filter(|_| *name == "content-type").or(capture.headers.get(name))?}),
            )
        };
        let headers: Vec<_> = PASSED_HEADERS.iter().filter_map(header).collect();
        let body = data_encoding::BASE64.encode(&body);
        self.tell(
            "Fetch.fulfillRequest",
            json!({"requestId": request, "responseCode": capture.status, "responseHeaders": headers, "body": body}),
        );
    }
}

/// Stands for a page whose scripts went on to another.
fn redirect_page(target: &PageUrl) -> String {
    format!(
        "<!doctype html><meta http-equiv=\"refresh\" content=\"0; url={}\">",
        target.as_str().replace('&', "&amp;").replace('"', "%22")
    )
}
