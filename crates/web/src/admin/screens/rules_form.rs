//! A site's rules as the fields of a form, which can be shown again just as they were typed.

use std::str::FromStr;

use souluo_engine::admin::SiteRules;

use super::{items, lines};
use crate::admin::frame::Frame;
use crate::admin::words::SiteWords;

#[derive(Default, PartialEq)]
pub struct RulesForm {
    pub scope: String,
    pub delay: String,
    pub include: String,
    pub exclude: String,
    pub max_depth: String,
    pub allow_net: String,
    pub render: String,
    pub forms: String,
    pub publish: String,
}

impl RulesForm {
    pub fn of(rules: &SiteRules) -> Self {
        fn text(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        Self {
            scope: text(rules.scope),
            delay: text(rules.delay),
            include: rules.include.join("\n"),
            exclude: rules.exclude.join("\n"),
            max_depth: text(rules.max_depth),
            allow_net: rules.allow_net.join(", "),
            render: text(rules.render),
            forms: text(rules.forms),
            publish: text(rules.publish),
        }
    }

    pub fn sent(frame: &Frame) -> Self {
        let names = ["scope", "delay", "include", "exclude", "max_depth", "allow_net", "render", "forms", "publish"];
        let [scope, delay, include, exclude, max_depth, allow_net, render, forms, publish] =
            names.map(|name| frame.text(name).to_owned());
        Self { scope, delay, include, exclude, max_depth, allow_net, render, forms, publish }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The error names the field.
    pub fn read(&self, words: &SiteWords) -> Result<SiteRules, String> {
        fn value<T: FromStr>(text: &str, label: &str, words: &SiteWords) -> Result<Option<T>, String> {
            let parsed = Some(text).filter(|text| !text.is_empty()).map(str::parse);
            parsed.transpose().map_err(|_| crate::pages::fill(words.bad_value, label))
        }
        Ok(SiteRules {
            scope: value(&self.scope, words.scope, words)?,
            delay: value(&self.delay, words.delay, words)?,
            include: lines(&self.include),
            exclude: lines(&self.exclude),
            max_depth: value(&self.max_depth, words.max_depth, words)?,
            allow_net: items(&self.allow_net.replace(' ', ",")),
            render: value(&self.render, words.render, words)?,
            forms: value(&self.forms, words.forms, words)?,
            publish: value(&self.publish, words.publish, words)?,
        })
    }
}
