use std::time::Duration;

use mediator_repository::Location;
use mediator_sources::PluginChoice;

use super::{BASE_CONFIG, Folder};
use crate::{Excerpts, Limits};

#[test]
fn defaults() {
    let folder = Folder::new(BASE_CONFIG);
    let config = folder.app().config;
    assert!(
        matches!(config.repository, Location::Sqlite(path) if path == folder.path().join(".mediator/repository.db"))
    );
    assert_eq!(config.receipt_retention, Duration::from_secs(7 * 86_400));
    let shop = &config.sources["shop"];
    assert_eq!((shop.pool_size, shop.timeout, shop.receipts), (16, Duration::from_secs(10), true));
    let [answer_wait, source_retry, slow_client] = [5, 30, 30].map(Duration::from_secs);
    assert_eq!(
        config.limits,
        Limits {
            body_bytes: 16 * 1024 * 1024,
            file_bytes: 25 << 20,
            unused_upload_bytes: 250 << 20,
            keep_uploads: Duration::from_secs(86_400),
            answer_wait,
            source_retry,
            slow_client,
            transform_time: Duration::from_secs(30),
            transform_bytes: 128 << 20
        }
    );
    assert!(Folder::new("").app().config.sources.is_empty());
}

#[test]
fn every_key_is_read() {
    let folder = Folder::new(
        r#"
        repository = { url = "postgresql://u:${SECRET}@db/r", keep_receipts = "2h" }
        limits = { body = "3KB", file = "1MB", unused_uploads = "2MB", keep_uploads = "5s", answer_wait = "0s", source_retry = "250ms", slow_client = "1m", transform_time = "2s", transform_output = "1MB" }
        agents.root = { roles = ["admin", "Clerk", "admin"], token = "${SECRET}" }
        [sources.own]
        plugin = "lib/own.so"
        pool_size = "${POOL}"
        timeout = "2s"
        receipts = false
        port = 5000
        text = "$5 $${SECRET} ${TRICKY}${EMPTY}" # ${NOT_SET}
        "#,
    )
    .with("lib/own.so", "");
    let config = folder.app().config;
    assert!(matches!(config.repository, Location::Postgres(url) if url == "postgresql://u:hunter2@db/r"));
    assert_eq!(config.receipt_retention, Duration::from_secs(7200));
    let [answer_wait, source_retry, slow_client] = [0, 250, 60_000].map(Duration::from_millis);
    assert_eq!(
        config.limits,
        Limits {
            body_bytes: 3072,
            file_bytes: 1 << 20,
            unused_upload_bytes: 2 << 20,
            keep_uploads: Duration::from_secs(5),
            answer_wait,
            source_retry,
            slow_client,
            transform_time: Duration::from_secs(2),
            transform_bytes: 1 << 20
        }
    );
    let own = &config.sources["own"];
    assert!(matches!(&own.plugin, PluginChoice::Library(path) if *path == folder.path().join("lib/own.so")));
    assert_eq!((own.pool_size, own.timeout, own.receipts), (3, Duration::from_secs(2), false));
    let options: Vec<_> = own.options.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
    assert_eq!(options, [("port", "5000"), ("text", "$5 ${SECRET} a\"\n${SECRET}")]);
    let root = config.agents.by_token("hunter2").unwrap();
    assert!(root.is_admin() && root.has_role("Clerk") && !root.has_role("clerk") && root.roles.len() == 2);
    assert!(config.agents.by_token("hunter").is_none() && config.agents.by_token("").is_none());
}

#[test]
fn one_run_finds_every_problem() {
    let config = r#"[repository]
url = "mysql://db"
[sources.a]
plugin = "sqlite"
pool_size = 0
timeout = 10
receipts = "maybe"
[sources.b]
plugin = "postgres"
url = "${USER_}:${PASSWORD_} ${open"
[sources.c]
plugin = "libmissing.so"
[collections.d]
source = "e"
table = ["t"]
[limits]
body = "99999999999999999999GB"
slow_client = "0s"
[agents]
ada = "x"
"#;
    assert_eq!(
        Folder::new(config).messages(),
        [
            "2:7 `repository.url` names no repository",
            "3:10 `sources.a` has no `url`",
            "5:13 `sources.a.pool_size` is not a whole number from 2 to 1024",
            "6:11 `sources.a.timeout` is not a duration from 1ms to 1d",
            "7:12 `sources.a.receipts` is not a boolean",
            "10:7 `sources.b.url` has a `${` that starts no variable",
            "10:7 `sources.b.url` needs the environment variable `PASSWORD_`, which is not set",
            "10:7 `sources.b.url` needs the environment variable `USER_`, which is not set",
            "12:10 `sources.c.plugin` names a file that is not there",
            "13:14 `collections.d` has no `key`",
            "14:10 `collections.d.source` names no source of this app",
            "15:9 `collections.d.table` is not text, a number or a boolean",
            "17:8 `limits.body` is not a size from 1B to 1GB",
            "18:15 `limits.slow_client` is not a duration from 1ms to 1d",
            "20:1 `agents.ada` is not a section",
        ]
    );
}

#[test]
fn a_misspelling_is_one_error_that_suggests_the_right_name() {
    for (right, wrong, meant) in [
        ("[agents.", "[agent.", "agents"),
        ("plugin", "plugn", "plugin"),
        ("\"sqlite\"", "\"sqllite\"", "sqlite"),
        ("url", "uri", "url"),
        ("url", "poolsize = 2\nurl", "pool_size"),
        ("= \"shop\"", "= \"Shop\"", "shop"),
        ("token =", "tokn =", "token"),
    ] {
        let errors = Folder::new(BASE_CONFIG.replace(right, wrong)).errors();
        let hints: Vec<_> = errors.iter().map(|error| &error.hint).collect();
        assert_eq!(hints, [&format!("did you mean `{meant}`?")], "{errors:?}");
    }
}

#[test]
fn what_this_version_lacks_is_named_as_such() {
    let config = r#"[programs.scoring]
url = "http://127.0.0.1/"
[partners.other]
[sources.a]
plugin = "mysql"
url = "mysql://db"
[collections.b]
source = "a"
table = "t"
key = "id"
roles = ["Engine"]
"#;
    assert_eq!(
        Folder::new(config).messages(),
        [
            "1:2 `programs` is not supported by this version",
            "3:2 `partners` is not supported by this version",
            "5:10 `sources.a.plugin` is `mysql`, which is not supported by this version",
            "11:1 `collections.b.roles` is not supported by this version",
        ]
    );
}

#[test]
fn agents_need_plain_names_and_tokens_of_their_own() {
    let config = r#"[agents]
a = { token = "${EMPTY}" }
b = { token = "hunter2" }
c = { token = "${SECRET}" }
d = { token = "d\n", roles = ["x\u0007"] }
"e\n" = { token = "e", roles = "Clerk" }
f = {}
"#;
    assert_eq!(
        Folder::new(config).messages(),
        [
            "2:15 `agents.a.token` is empty",
            "4:15 `agents.c.token` is also the token of the agent `b`",
            "5:15 `agents.d.token` holds a space, a line break or a character outside ASCII, so no client could send it",
            "5:31 `agents.d.roles` has a name that is empty or holds a control character",
            "6:1 `agents.\"e\\n\"` has a name that is empty or holds a control character",
            "6:32 `agents.\"e\\n\".roles` is not a list",
        ]
    );
}

#[test]
fn neither_messages_nor_excerpts_show_a_secret() {
    for line in [
        "[agents.a]\ntoken = hunter2",
        "[agents.a]\ntoken = \"hunter2",
        "[agents.a]\ntoken = \"hunter2 \"",
        "[agents.a]\ntokn = \"hunter2\"",
        "[agents.a]\ntoken =\n\"hunter2\"",
        "[agents.a]\nroles = 1 token = \"hunter2\"",
        "[agents.a]\nroles = 1 # was hunter2",
        "[sources.a] # hunter2",
        "[agents]\na = \"hunter2\"",
        "[repository]\nurl = \"mysql://u:hunter2@db\"",
        "[sources.a]\nplugin = \"sqlite\"\nkey = \"hunter2\"",
        "[sources.a]\nplugin = \"postgres://u:hunter2@db\"",
        "[sources.a]\nplugin = \"${SECRET}\"",
        "[sources.a]\nplugin = \"postgres\"\nurl = \"postgres://u:hunter2@${NOT_SET}\"",
    ] {
        let folder = Folder::new(line);
        let excerpts = Excerpts::read(&folder.path(), "mediator.toml");
        for error in folder.errors() {
            let shown = format!("{error} {:?}", excerpts.line(error.place.line));
            assert!(!shown.contains("hunter2"), "{shown}");
        }
    }
    let folder = Folder::new("[limits]\r\nbody = \"big\"\r\n");
    let excerpts = Excerpts::read(&folder.path(), "mediator.toml");
    assert_eq!([0, 1, 2, 3].map(|line| excerpts.line(line)), [None, Some("[limits]"), Some("body = \"big\""), None]);
}

#[test]
fn syntax_errors_are_reported_once_for_each_line() {
    let errors = Folder::new("[limits]\nbody = 16 MB\n\nslow_client = \"1s\nanswer_wait = \"1s\"\n").errors();
    assert_eq!(errors.iter().map(|error| error.place.line).collect::<Vec<_>>(), [2, 4]);
}

#[test]
fn a_key_is_one_column() {
    let errors = Folder::new(BASE_CONFIG.replace("\"id\"", "['id', 'b']")).errors();
    assert!(errors.len() == 1 && errors[0].hint.starts_with("only one key column is supported"), "{errors:?}");
}

#[test]
fn urls_and_tokens_that_cannot_work() {
    let (postgres, sqlite) = ("[sources.a]\nplugin = 'postgres'\nurl", "[sources.a]\nplugin = 'sqlite'\nurl");
    let (repository, token) = ("\n[repository]\nurl", "\n[agents.a]\ntoken");
    let bare = [postgres, sqlite, repository, token].map(|key| (key, "$SHOP_URL", "`${SHOP_URL}`"));
    for (key, value, hint) in bare.into_iter().chain([
        (repository, "$HOME/a.db", "`${HOME}`"),
        (token, "$hunter2", "`${NAME}`"),
        (postgres, "jdbc:postgresql://db/a?password=hunter2", "drop `jdbc:`"),
        (repository, "jdbc:postgresql://db/a?password=hunter2", "drop `jdbc:`"),
        (sqlite, "jdbc:sqlite:a.db", "drop `jdbc:sqlite:`"),
        (postgres, "host=db password=hunter2", "postgres://"),
    ]) {
        let errors = Folder::new(format!("{key} = '{value}'")).errors();
        assert!(errors.len() == 1 && errors[0].place.line == 3 && errors[0].hint.contains(hint), "{errors:?}");
        assert!(!errors[0].to_string().contains("hunter2"));
    }
    Folder::new(format!("{token} = '$2b$12$abc'\n{postgres} = 'postgres://u:$PW@db/a'")).app();
}

#[test]
fn a_source_can_take_after_oracle() {
    let source = |keys: &str| Folder::new(format!("[sources.s]\nplugin = 'sqlite'\nurl = 's.db'\n{keys}"));
    for (keys, expected) in [
        ("", (false, false)),
        ("names = 'upper'", (true, false)),
        ("names = 'reported'\nempty_is_null = true", (false, true)),
    ] {
        let settings = &source(keys).app().config.sources["s"];
        assert_eq!((settings.upper_cases_names, settings.empty_is_null), expected);
    }
    assert_eq!(source("names = 'lower'").messages(), ["4:9 `sources.s.names` is no way to write names"]);
}

#[test]
fn urls_are_mapped_to_folders_that_exist() {
    let mapped = |line: &str| Folder::new(format!("[stylesheets.urls]\n{line}")).with("vendor/a.txt", "");
    let folder = mapped("'http://example.com/x/' = 'vendor'");
    assert_eq!(
        folder.app().config.stylesheet_urls,
        [("http://example.com/x/".to_owned(), folder.path().join("vendor"))]
    );
    for (line, cause) in [
        ("'http://example.com/x' = 'vendor'", "is not the URL of a folder"),
        ("'x/' = 'vendor'", "is not the URL of a folder"),
        ("'http://example.com/' = 'vendor/a.txt'", "names a folder that is not there"),
        ("[stylesheets.url]", "is an unknown key"),
    ] {
        assert!(matches!(&mapped(line).messages()[..], [only] if only.ends_with(cause)), "{line}");
    }
}
