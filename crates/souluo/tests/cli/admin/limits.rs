//! The console's limits, and the end of a removed site's token.

use serde_json::json;

use super::Operator;
use crate::support::{Souluo, tree_site};

#[test]
fn input_past_a_limit_is_refused_with_the_limit() {
    let ((site, _), souluo) = (tree_site(1, 1), Souluo::new());
    let operator = Operator::of(&souluo, &["serve"]);
    let urls: Vec<_> = (0..5001).map(|number| site.url(&format!("/{number}"))).collect();
    operator.is_refused("/sites", json!({"urls": urls}), 400, "5000");
    operator.is_refused("/sites", json!({"urls": urls[..1], "rules": {"exclude": urls[..1001]}}), 400, "1000 patterns");
    operator.is_refused("/ranking", json!({"text": "#".repeat((2 << 20) + 1)}), 400, "2 MB");
    assert!(operator.attempt("GET", "/analytics?days=367", "").body.contains("1 to 366"));
    assert_eq!(operator.post("/sites", json!({"urls": urls[..5000]}))["seeds"].as_array().unwrap().len(), 5000);
}

#[test]
fn a_removed_sites_push_token_stays_revoked_when_the_site_returns() {
    let (site, _) = tree_site(1, 1);
    let souluo = Souluo::crawled(&site, &[]);
    let token = || souluo.run(&["token", &site.url("")]).output.trim().to_owned();
    let (old, operator) = (token(), Operator::of(&souluo, &["serve"]));
    let push = |token: &str| {
        operator
            .server
            .request("POST", &format!("/urls?site={}&token={token}", site.url("")), &[], &site.url("/"))
            .status
    };
    assert_eq!(push(&old), 200);
    operator.post("/sites/remove", json!({"sites": [site.url("/")]}));
    assert_eq!(push(&old), 401);
    operator.post("/sites", json!({"urls": [site.url("/")]}));
    assert_eq!([push(&old), push(&token())], [401, 200]);
}
