//! Setting Souluo up: `init`, mistakes in the settings, completions, the manual page and colours.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::Souluo;

#[test]
fn init_writes_settings_that_load_and_never_overwrites() {
    let (souluo, file) = (Souluo::new(), "data/souluo.toml");
    let template = souluo.run(&["init", "--print"]).output;
    assert!(!souluo.path("data").exists());
    souluo.run(&["init"]);
    assert_eq!((std::fs::read_to_string(souluo.path(file)).unwrap(), souluo.pages()), (template, 0));
    assert_eq!(souluo.path(file).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    souluo.write(file, "my own");
    souluo.fails(&["init"], 1, &["souluo.toml", "exists already"]);
    assert_eq!(std::fs::read_to_string(souluo.path(file)).unwrap(), "my own");
}

#[test]
fn an_unknown_name_is_an_error_that_suggests_the_nearest() {
    let souluo = Souluo::new();
    souluo.run(&["init"]);
    for (file, text, hint) in [
        ("souluo", "\u{feff}\r\nlisen = 'a'", "line 2: unknown setting `lisen`; did you mean `listen`?"),
        ("souluo", "Max_Depth = 1", "did you mean `max-depth`?"),
        ("souluo", "depth = 1", "did you mean `max-depth`?"),
        ("souluo", "color = '#fff'", "did you mean `colour`?"),
        ("souluo", "[sites.'a.cn']", "did you mean `site`?"),
        ("souluo", "[site.'a.cn']\ncokie = 'hunter2'", "line 2: unknown setting `cokie`; did you mean `cookie`?"),
        ("souluo", "[site.'a.cn']\nlisten = 'a'", "move it to the top"),
        ("souluo", "[revisit]\nfullpass = '1d'", "did you mean `full-pass`?"),
        ("souluo", "[revisit.kinds]\nlists = '1d'", "did you mean `list`?"),
        ("souluo", "\n\nscope = 'domian'", "line 3: `domian` is not one of: site, domain, web; did you mean `domain`?"),
        ("souluo", "'端口' = 1", "the settings here are listen, "),
        ("souluo", "name = “搜索”", "is `“` meant as the plain `\"`?"),
        ("ranking", "stopwords = []", "did you mean `stop-words`?"),
        ("ranking", "[weights]\ntitel = 1", "did you mean `title`?"),
    ] {
        let name = format!("data/{file}.toml");
        souluo.write(&name, text);
        let outcome = souluo.attempt(&["stats"]);
        assert!(
            outcome.code == Some(1) && outcome.log.contains(&name) && outcome.log.contains(hint),
            "{}",
            outcome.log
        );
        assert!(!outcome.log.contains("hunter2"));
        souluo.write(&name, "");
    }
}

#[test]
fn help_completions_and_the_manual_know_the_commands() {
    let souluo = Souluo::new();
    assert!(souluo.run(&["crawl", "--help"]).output.contains("Examples:\n  # "));
    for shell in ["bash", "zsh", "fish"] {
        let script = souluo.run(&["completions", shell]).output;
        assert!(["reindex", "max-pages", "big-site"].iter().all(|word| script.contains(word)), "{shell}");
    }
    let manual = souluo.run(&["man"]).output;
    assert!(
        [".TH SOULUO 1", ".SS \"souluo crawl\"", "\\-\\-max\\-pages", ".EX"].iter().all(|part| manual.contains(part))
    );
}

#[test]
fn results_have_colour_only_where_it_is_wanted() {
    let souluo =
        Souluo::with_rows([json!({"url": "http://a.example/", "title": "通知", "text": "a needle \u{1b}[2J here"})]);
    let coloured = souluo.run(&["search", "needle", "--color", "always"]).output;
    assert!(coloured.contains("\u{1b}[31mneedle\u{1b}[0m") && !coloured.contains("\u{1b}[2J"));
    assert!(souluo.run(&["search", "needle"]).output.starts_with(" 1. 通知\n    http://a.example/\n    a needle"));
}

#[test]
fn root_alone_is_kept_out_of_a_folder_that_another_user_made() {
    use std::os::unix::fs::{MetadataExt, chown};
    let souluo = Souluo::new();
    souluo.run(&["init"]);
    souluo.run(&["stats"]);
    if souluo.path("data").metadata().unwrap().uid() == 0 {
        chown(souluo.path("data/format"), Some(4242), None).unwrap();
        souluo.fails(&["stats"], 1, &["sudo -u '#4242'"]);
        souluo.run(&["man"]);
    }
}
