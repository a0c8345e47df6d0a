//! The console and its API. Both stand behind one gate, and show what `souluo_engine::admin` answers.

mod api;
mod audits;
mod chart;
mod format;
mod frame;
mod gate;
mod screens;
mod sessions;
mod words;

use std::sync::Arc;

pub use api::describe;
use axum::Router;
use axum::middleware::from_fn_with_state;
use souluo_engine::admin::Admin;

use crate::app::App;
use crate::assets::{SCRIPT, STYLE, asset};
use crate::error::Failure;

const ROOT: &str = "/admin";
const API_ROOT: &str = "/api/v1/admin";

/// What the console keeps in memory.
#[derive(Default)]
pub struct Console {
    invitation: sessions::Invitation,
    audits: audits::Audits,
}

pub fn router(app: &Arc<App>) -> Router<Arc<App>> {
    screens::router()
        .merge(api::router())
        .route_layer(from_fn_with_state(Arc::clone(app), gate::admit))
        .route("/admin/style.css", asset(STYLE, include_str!("../../assets/admin.css")))
        .route("/admin/script.js", asset(SCRIPT, include_str!("../../assets/admin.js")))
}

impl App {
    /// Runs `work` on a thread of its own. It may wait long for the writer, and must not take a search's turn.
    async fn administer<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Admin) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let (answer, answered) = tokio::sync::oneshot::channel();
        let thread = std::thread::Builder::new().name("admin".to_owned());
        let run = move || drop(answer.send(self.library.admin().map_err(Failure::from).and_then(|admin| work(&admin))));
        thread.spawn(run).map_err(|error| Failure::internal(&error))?;
        answered.await.unwrap_or_else(|error| Err(Failure::internal(&error)))
    }

    /// How to get in, for the server's log. A link that signs in is for a terminal alone: others read log files.
    pub fn way_in(&self, mut address: std::net::SocketAddr, is_for_terminal: bool) -> String {
        if address.ip().is_unspecified() {
            address.set_ip(std::net::Ipv4Addr::LOCALHOST.into());
        }
        let origin =
            self.settings().public_url.as_ref().map_or_else(|| format!("http://{address}"), |url| url.origin());
        let console = format!("{origin}{}{ROOT}", self.base_path());
        let file = self.library.admin_token_path();
        let mut text = format!("Console at {console} (sign in with the token in {})", file.display());
        if is_for_terminal {
            let (code, minutes) = (self.console.invitation.issue(), sessions::INVITATION_LASTS.as_secs() / 60);
            text += &format!("\n  or, once and within {minutes} minutes: {console}/login?code={code}");
        }
        text
    }
}
