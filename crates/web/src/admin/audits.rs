//! Audits run in the background, one at a time. The last few are stored without their reports: a server that lacks
//! one runs its audit again.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use souluo_engine::admin::Record;
use souluo_engine::{AuditOrder, Report};
use souluo_model::{Locale, PageUrl, Timestamp, coded_enum};

use super::sessions::lock;
use crate::app::App;
use crate::error::Failure;

const KEPT: usize = 10;
const MOST_UNFINISHED: usize = 5;
/// A report holds text from the site's pages, and needs its own styles and nothing else.
const REPORT_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; sandbox allow-popups allow-popups-to-escape-sandbox";

#[derive(Default)]
pub struct Audits {
    /// The newest first.
    runs: Mutex<VecDeque<Arc<Run>>>,
    turn: Mutex<()>,
}

pub struct Run {
    pub id: String,
    pub order: AuditOrder,
    pub started: Timestamp,
    pub outcome: OnceLock<Result<Report, String>>,
}

coded_enum! {
    pub enum AuditState {
        Running = 0 "running",
        Done = 1 "done",
        Failed = 2 "failed",
    }
}

coded_enum! {
    pub enum ReportFormat {
        Json = 0 "json",
        Csv = 1 "csv",
        Html = 2 "html",
        Text = 3 "text",
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Audit {
    pub id: String,
    pub site: PageUrl,
    pub agent: String,
    pub started: Timestamp,
    pub state: AuditState,
    /// From 0 to 100.
    pub score: Option<u8>,
    pub error: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    order: AuditOrder,
    started: i64,
    /// The score, or the error.
    outcome: Option<Result<u8, String>>,
}

impl Record for Stored {
    const KIND: &str = "audit";
    const MOST: u32 = KEPT as u32;
}

impl Stored {
    fn summary(self, id: String) -> Audit {
        let (state, score, error) = match self.outcome {
            None => (AuditState::Running, None, None),
            Some(Ok(score)) => (AuditState::Done, Some(score), None),
            Some(Err(error)) => (AuditState::Failed, None, Some(error)),
        };
        Audit {
            id,
            site: self.order.site,
            agent: self.order.agent,
            started: Timestamp(self.started),
            state,
            score,
            error,
        }
    }
}

impl Run {
    pub fn report(&self) -> Option<&Report> {
        self.outcome.get()?.as_ref().ok()
    }

    fn stored(&self, outcome: Option<&Result<Report, String>>) -> Stored {
        let outcome = outcome.map(|outcome| outcome.as_ref().map(|report| report.scores.score).map_err(Clone::clone));
        Stored { order: self.order.clone(), started: self.started.0, outcome }
    }

    pub fn summary(&self) -> Audit {
        self.stored(self.outcome.get()).summary(self.id.clone())
    }

    pub fn send(&self, format: ReportFormat, locale: Locale, is_download: bool) -> Result<Response, Failure> {
        let why = || self.summary().error.unwrap_or_else(|| "the audit is still running".to_owned());
        let report = self.report().ok_or_else(|| Failure::new(StatusCode::CONFLICT, why()))?;
        let (media_type, ending, body) = match format {
            ReportFormat::Json => ("application/json", "json", report.json(locale)),
            ReportFormat::Csv => ("text/csv; charset=utf-8", "csv", report.csv(locale)),
            ReportFormat::Html => ("text/html; charset=utf-8", "html", report.html(locale)),
            ReportFormat::Text => ("text/plain; charset=utf-8", "txt", report.text(locale)),
        };
        let host = report.site.host().replace(|mark: char| !mark.is_ascii_alphanumeric() && mark != '.', "-");
        let way = if is_download { "attachment" } else { "inline" };
        let disposition = format!("{way}; filename=\"audit-{host}-{}.{ending}\"", report.made.date());
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_SECURITY_POLICY, REPORT_POLICY),
            (header::CONTENT_DISPOSITION, &disposition),
        ];
        Ok((headers, body).into_response())
    }
}

impl Audits {
    pub fn all(app: &App) -> Result<Vec<Audit>, Failure> {
        Ok(app.library.records::<Stored>()?.into_iter().map(|(id, stored)| stored.summary(id)).collect())
    }

    /// One that has been done elsewhere is done here too when this returns.
    pub fn find(app: &Arc<App>, id: &str) -> Result<Arc<Run>, Failure> {
        let unknown = || Failure::new(StatusCode::NOT_FOUND, format!("only the last {KEPT} audits are kept"));
        let Stored { order, started, outcome } = app.library.record(id)?.ok_or_else(unknown)?;
        let run = Self::run(
            app,
            Run { id: id.to_owned(), order, started: Timestamp(started), outcome: OnceLock::new() },
            false,
        )?;
        if outcome.is_some() {
            run.outcome.wait();
        }
        Ok(run)
    }

    pub fn start(app: &Arc<App>, order: AuditOrder) -> Result<Audit, Failure> {
        let id = souluo_engine::admin::random_token()[..12].to_owned();
        Ok(Self::run(app, Run { id, order, started: Timestamp::now(), outcome: OnceLock::new() }, true)?.summary())
    }

    /// Starts it, unless this server has already.
    fn run(app: &Arc<App>, run: Run, is_new: bool) -> Result<Arc<Run>, Failure> {
        let mut runs = lock(&app.console.audits.runs);
        if let Some(known) = runs.iter().find(|known| known.id == run.id) {
            return Ok(Arc::clone(known));
        }
        if runs.iter().filter(|run| run.outcome.get().is_none()).count() >= MOST_UNFINISHED {
            return Err(Failure::new(
                StatusCode::TOO_MANY_REQUESTS,
                format!("{MOST_UNFINISHED} audits are under way already"),
            ));
        }
        if is_new {
            app.library.add_record(&run.id, &run.stored(None))?;
        }
        let run = Arc::new(run);
        let (app, ours) = (Arc::clone(app), Arc::clone(&run));
        let audit = move || {
            let _turn = lock(&app.console.audits.turn);
            let outcome =
                app.library.admin().and_then(|admin| admin.audit(&ours.order)).map_err(|error| error.to_string());
            // If this fails, the list shows the audit as running, and its report is there all the same.
            let _ = (is_new || outcome.is_ok())
                .then(|| app.library.change_record(&ours.id, Some(&ours.stored(Some(&outcome)))));
            ours.outcome.get_or_init(|| outcome);
        };
        std::thread::Builder::new().name("audit".to_owned()).spawn(audit).map_err(|error| Failure::internal(&error))?;
        runs.truncate(KEPT - 1);
        runs.push_front(Arc::clone(&run));
        Ok(run)
    }
}
