//! Collects a page's forms. Old pages open and close them across table rows, so they are followed apart from the tree.

use encoding_rs::Encoding;
use souluo_model::PageUrl;

use super::tokens::TagToken;
use crate::{Form, Input, InputKind};

const MAX_FORMS: usize = 20;
const MAX_INPUTS: usize = 30;
const MAX_CHOICES: usize = 1000;
/// Words in an action or an input's name that show that submitting does something.
const ACTS: &[&str] = &[
    "login", "logout", "signin", "signup", "regist", "subscri", "delete", "remove", "cart", "checkout", "vote",
    "passw", "mail", "captcha", "csrf", "comment", "feedback",
];

#[derive(Default)]
pub struct Forms {
    pub has_password: bool,
    drafts: Vec<Draft>,
    in_form: bool,
    in_menu: bool,
    /// An option without a `value` sends its text.
    option_text: Option<bool>,
}

struct Draft {
    action: String,
    only_asks: bool,
    inputs: Vec<Input>,
}

fn acts(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ACTS.iter().any(|word| name.contains(word))
}

impl Forms {
    pub fn start(&mut self, tag: &TagToken) {
        let kind = tag.get("type").unwrap_or("text").to_ascii_lowercase();
        self.has_password |= kind == "password";
        if tag.name == b"form" {
            self.in_form = self.drafts.len() < MAX_FORMS;
            let action = tag.get("action").unwrap_or_default().trim().to_owned();
            let only_asks =
                tag.get("method").is_none_or(|method| method.is_empty() || method.eq_ignore_ascii_case("get"));
            self.drafts.extend(self.in_form.then(|| Draft {
                only_asks: only_asks && !acts(&action),
                action,
                inputs: Vec::new(),
            }));
            return;
        }
        let Some(draft) = self.drafts.last_mut().filter(|draft| self.in_form && draft.only_asks) else { return };
        let (name, value) = (tag.get("name").unwrap_or_default(), tag.get("value"));
        let is_chosen = tag.get("selected").or(tag.get("checked")).is_some();
        let mut add = |kind: InputKind, default: &str| {
            let is_sent = !name.is_empty() && tag.get("disabled").is_none() && draft.inputs.len() < MAX_INPUTS;
            let is_new = draft.inputs.iter().all(|input| input.name != name);
            draft.inputs.extend((is_sent && is_new).then(|| Input {
                name: name.to_owned(),
                kind,
                default: default.to_owned(),
            }));
            is_sent
        };
        match (&tag.name[..], kind.as_str()) {
            (b"textarea", _) | (b"input", "password" | "file" | "email" | "tel") => draft.only_asks = false,
            (b"input" | b"select", _) if acts(name) => draft.only_asks = false,
            (b"select", _) => self.in_menu = add(InputKind::Choice(Vec::new()), ""),
            (b"option", _) if self.in_menu => {
                self.option_text = value.is_none().then_some(is_chosen);
                add_choice(draft.inputs.last_mut(), value, is_chosen);
            }
            (b"input", "radio") if add(InputKind::Choice(Vec::new()), "") => {
                add_choice(draft.inputs.iter_mut().find(|input| input.name == name), value, is_chosen);
            }
            (b"input", "hidden") => drop(add(InputKind::Hidden, value.unwrap_or_default())),
            (b"input", "checkbox") if is_chosen => drop(add(InputKind::Hidden, value.unwrap_or("on"))),
            // A text box's own value is a prompt, such as 请输入关键词.
            (b"input", "text" | "search" | "") => drop(add(InputKind::Text, "")),
            _ => {}
        }
    }

    pub fn text(&mut self, text: &[u8]) {
        if let Some(is_chosen) = self.option_text.take() {
            let menu = self.drafts.last_mut().and_then(|draft| draft.inputs.last_mut());
            add_choice(menu, Some(String::from_utf8_lossy(text).trim()), is_chosen);
        }
    }

    pub fn end(&mut self, name: &[u8]) {
        self.option_text = None;
        self.in_menu &= name == b"option";
        self.in_form &= name != b"form";
    }

    pub fn finish(
        &self,
        page: &PageUrl,
        encoding: &'static Encoding,
        resolve: impl Fn(&str) -> Option<PageUrl>,
    ) -> Vec<Form> {
        let can_vary =
            |draft: &&Draft| draft.only_asks && draft.inputs.iter().any(|input| input.kind != InputKind::Hidden);
        let form = |draft: &Draft| {
            let action = if draft.action.is_empty() { page.clone() } else { resolve(&draft.action)? };
            let action = format!("{}{}", action.origin(), action.path());
            Some(Form { action, encoding: encoding.output_encoding().name().to_owned(), inputs: draft.inputs.clone() })
        };
        self.drafts.iter().filter(can_vary).filter_map(form).collect()
    }
}

fn add_choice(input: Option<&mut Input>, value: Option<&str>, is_chosen: bool) {
    if let (Some(Input { kind: InputKind::Choice(values), default, .. }), Some(value)) = (input, value)
        && values.len() < MAX_CHOICES
    {
        if values.is_empty() || is_chosen {
            value.clone_into(default);
        }
        values.push(value.to_owned());
    }
}
