//! The screens on sites: the list, adding, one site with its rules, and visitors' submissions.

use askama::Template;
use souluo_engine::admin::{Admin, Listing, Series, Site, SiteDetail, Submitted};

use super::rules_form::RulesForm;
use crate::admin::frame::{Answer, Frame};
use crate::admin::words::SiteWords;
use crate::error::Failure;
use crate::html::escaped;

#[derive(Template)]
#[template(path = "admin/welcome.html")]
struct Welcome<'a> {
    frame: &'a Frame,
    words: &'a SiteWords,
    proposals: usize,
}

#[derive(Template)]
#[template(path = "admin/sites.html")]
struct Sites<'a> {
    frame: &'a Frame,
    words: &'a SiteWords,
    sites: Listing<Site>,
}

#[derive(Template)]
#[template(path = "admin/add_sites.html")]
struct AddSites<'a> {
    frame: &'a Frame,
    words: &'a SiteWords,
    urls: String,
    rules: RulesForm,
}

#[derive(Template)]
#[template(path = "admin/site.html")]
struct OneSite<'a> {
    frame: &'a Frame,
    words: &'a SiteWords,
    detail: SiteDetail,
    series: Series,
    rules: RulesForm,
}

#[derive(Template)]
#[template(path = "admin/submissions.html")]
struct Submissions<'a> {
    frame: &'a Frame,
    words: &'a SiteWords,
    submitted: Listing<Submitted>,
}

impl OneSite<'_> {
    fn may_publish_here(&self) -> bool {
        self.detail.rules.is_some() && self.detail.rules_in_file.as_ref().is_none_or(|rules| rules.publish.is_none())
    }

    fn push_address(&self, token: &str) -> String {
        let (frame, site) = (self.frame, self.detail.site.url.split('/').nth(2).unwrap_or_default());
        format!("{}{}/urls?site={site}&token={token}", frame.origin.0, frame.base())
    }
}

pub fn welcome(frame: &Frame, proposals: usize) -> Answer {
    frame.show(&Welcome { frame, words: SiteWords::of(frame.locale), proposals })
}

pub fn list(frame: &mut Frame, admin: &Admin) -> Answer {
    let sites = admin.sites(frame.text("q"), frame.offset())?;
    frame.show(&Sites { frame, words: SiteWords::of(frame.locale), sites })
}

pub fn act(frame: &mut Frame, admin: &Admin) -> Answer {
    let (words, sites) = (SiteWords::of(frame.locale), frame.all("site").map(str::to_owned).collect::<Vec<_>>());
    match frame.text("do") {
        _ if sites.is_empty() => Err(Failure::bad_request(words.none_chosen)),
        "pause" => admin.pause(&sites, true).map(|()| frame.done(frame.back(), words.paused))?,
        "resume" => admin.pause(&sites, false).map(|()| frame.ordered(frame.back(), words.resumed))?,
        "recrawl" => admin.recrawl(&sites).map(|()| frame.ordered(frame.back(), words.recrawling))?,
        _ => {
            let targets: String = sites.iter().map(|site| format!("&target={}", escaped(site))).collect();
            Ok(frame.go(&format!("/pages/remove?extent=site{targets}"), None))
        }
    }
}

fn adding(frame: &Frame, urls: String) -> Answer {
    frame.show(&AddSites { frame, words: SiteWords::of(frame.locale), urls, rules: RulesForm::sent(frame) })
}

pub fn add_form(frame: &mut Frame, _: &Admin) -> Answer {
    adding(frame, frame.text("urls").to_owned())
}

pub fn add(frame: &mut Frame, admin: &Admin) -> Answer {
    let words = SiteWords::of(frame.locale);
    let add = |rules| {
        admin.add_sites(frame.text("urls"), rules).map_err(|error| frame.not_done(&Failure::from(error).message))
    };
    let added = match RulesForm::sent(frame).read(words).and_then(add) {
        Ok(added) => added,
        Err(why) => {
            frame.complain(why);
            return add_form(frame, admin);
        }
    };
    let count = frame.count(words.added, added.seeds.len());
    if added.rejected.is_empty() {
        return frame.ordered("", count);
    }
    frame.complain(count + words.some_rejected);
    let left: Vec<_> = added.rejected.iter().map(|rejected| rejected.text.as_str()).collect();
    adding(frame, left.join("\n"))
}

fn one_site(frame: &Frame, admin: &Admin, typed: Option<RulesForm>) -> Answer {
    let detail = admin.site(frame.text("site"))?;
    let series = admin.traffic(Some(&detail.site.name), frame.value("period"))?;
    let rules = typed.or(detail.rules.as_ref().map(RulesForm::of)).unwrap_or_default();
    frame.show(&OneSite { frame, words: SiteWords::of(frame.locale), detail, series, rules })
}

pub fn show(frame: &mut Frame, admin: &Admin) -> Answer {
    one_site(frame, admin, None)
}

pub fn save_rules(frame: &mut Frame, admin: &Admin) -> Answer {
    let (words, typed, site) = (SiteWords::of(frame.locale), RulesForm::sent(frame), frame.text("site"));
    let save = |rules| admin.set_rules(site, rules).map_err(|error| frame.not_done(&Failure::from(error).message));
    match typed.read(words).and_then(save) {
        Ok(()) => frame.ordered(&format!("/sites/site?site={}", escaped(site)), words.rules_saved),
        Err(why) => {
            frame.complain(why);
            one_site(frame, admin, Some(typed))
        }
    }
}

pub fn issue_token(frame: &mut Frame, admin: &Admin) -> Answer {
    let words = SiteWords::of(frame.locale);
    admin.issue_push_token(frame.text("site"))?;
    frame.done(frame.back(), words.token_issued)
}

pub fn submissions(frame: &mut Frame, admin: &Admin) -> Answer {
    let submitted = admin.submitted(frame.offset())?;
    frame.show(&Submissions { frame, words: SiteWords::of(frame.locale), submitted })
}

pub fn decide(frame: &mut Frame, admin: &Admin) -> Answer {
    let (words, url, approves) = (SiteWords::of(frame.locale), frame.text("url"), frame.text("do") == "approve");
    admin.decide(url, approves)?;
    if approves {
        frame.ordered(frame.back(), frame.fill(words.approved, url))
    } else {
        frame.done(frame.back(), frame.fill(words.rejected, url))
    }
}
