//! Starting an audit, and showing what it found.

use askama::Template;
use souluo_engine::admin::Admin;

use super::items;
use crate::admin::audits::{Audit, Audits, ReportFormat, Run};
use crate::admin::format::Number;
use crate::admin::frame::{Answer, Frame};
use crate::admin::words::ReportWords;
use crate::error::Failure;

#[derive(Template)]
#[template(path = "admin/audits.html")]
struct Start<'a> {
    frame: &'a Frame,
    words: &'a ReportWords,
    site_names: Vec<String>,
    audits: Vec<Audit>,
}

#[derive(Template)]
#[template(path = "admin/audit.html")]
struct Outcome<'a> {
    frame: &'a Frame,
    words: &'a ReportWords,
    run: &'a Run,
}

impl Start<'_> {
    const AGENTS: &'static [&'static str] = &["Souluo", "Baiduspider", "Googlebot", "Bingbot"];

    fn site(&self) -> &str {
        self.frame.optional("site").or(self.site_names.first().map(String::as_str)).unwrap_or_default()
    }
}

impl Outcome<'_> {
    fn grade(&self, score: impl Number) -> &'static str {
        match score.get() {
            90.0.. => "good",
            60.0.. => "warn",
            _ => "bad",
        }
    }
}

pub fn list(frame: &mut Frame, admin: &Admin) -> Answer {
    let (site_names, audits) = (admin.site_names()?, Audits::all(&frame.app)?);
    frame.show(&Start { frame, words: ReportWords::of(frame.locale), site_names, audits })
}

pub fn start(frame: &mut Frame, admin: &Admin) -> Answer {
    let order = admin.audit_order(frame.text("site"), frame.optional("agent"), items(frame.text("keywords")));
    match order.map_err(Failure::from).and_then(|order| Audits::start(&frame.app, order)) {
        Ok(audit) => Ok(frame.go(&format!("/audits/audit?id={}", audit.id), None)),
        Err(failure) => {
            frame.complain(frame.not_done(&failure.message));
            list(frame, admin)
        }
    }
}

pub fn show(frame: &mut Frame, _: &Admin) -> Answer {
    let run = Audits::find(&frame.app, frame.text("id"))?;
    frame.show(&Outcome { frame, words: ReportWords::of(frame.locale), run: &run })
}

pub fn report(frame: &mut Frame, _: &Admin) -> Answer {
    let download = frame.value("download");
    Audits::find(&frame.app, frame.text("id"))?.send(
        download.unwrap_or(ReportFormat::Html),
        frame.locale,
        download.is_some(),
    )
}
