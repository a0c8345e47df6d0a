//! Recognises pages that answer 200 in place of the page asked for: "not found", a login, a captcha.

use souluo_model::PageUrl;

use crate::Document;

/// A page with more main text than this is about its subject, even if the subject is error pages.
const MOST_BYTES: usize = 400;

const NOT_FOUND: &[&str] = &[
    "页面不存在",
    "网页不存在",
    "文章不存在",
    "内容不存在",
    "信息不存在",
    "地址不存在",
    "页面未找到",
    "页面没有找到",
    "找不到页面",
    "找不到该页",
    "找不到网页",
    "无法找到该页",
    "页面已被删除",
    "页面找不到",
    "頁面不存在",
    "網頁不存在",
    "找不到網頁",
    "找不到頁面",
    "page not found",
    "404 not found",
    "page does not exist",
    "page doesn't exist",
    "page cannot be found",
    "page could not be found",
    "page can't be found",
];
const CAPTCHA: &[&str] = &[
    "请输入验证码",
    "請輸入驗證碼",
    "请完成安全验证",
    "请完成验证",
    "访问过于频繁",
    "请拖动滑块",
    "请按住滑块",
    "verify you are human",
    "verify that you are human",
    "are you a robot",
    "not a robot",
    "checking your browser",
    "complete the captcha",
    "enter the captcha",
    "enable javascript and cookies to continue",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Barrier {
    NotFound,
    Login,
    Captcha,
}

impl Barrier {
    pub(crate) fn of(document: &Document, url: &PageUrl, has_password_field: bool) -> Option<Self> {
        if document.main_text_bytes() > MOST_BYTES {
            return None;
        }
        let text = format!("{}\n{}", document.title, document.content.main_text()).to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        // Lists and photo pages have little text too, and many have a login box or a comment form beside it.
        let is_bare = document.links.len() <= 15 && document.published.is_none();
        if says(NOT_FOUND) && document.published.is_none() {
            Some(Self::NotFound)
        } else if has_password_field {
            let asks = ["登录", "登錄", "登入", "登陆", "认证", "log in", "login", "sign in"];
            // At its own address a login page is a page like any other, and people search for it.
            (is_bare && !url.names_login() && asks.iter().any(|word| document.title.is_empty() || text.contains(word)))
                .then_some(Self::Login)
        } else {
            (is_bare && says(CAPTCHA)).then_some(Self::Captcha)
        }
    }
}
