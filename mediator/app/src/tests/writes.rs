use super::{BASE_CONFIG, Folder, load};

fn is_written(folder: &Folder) -> bool {
    let (app, diagnostics) = load(&folder.path());
    app.unwrap_or_else(|| panic!("{diagnostics:?}")).written_sources().contains("shop")
}

#[test]
fn a_source_is_written_only_if_a_change_can_reach_it() {
    for (policies, statement, expected) in [
        ("", "activity A(in c) by role Clerk;", false),
        ("", "call Look(in c);", false),
        ("doNotRefresh doNotPush", "set $c/city = 'Oslo';", false),
        ("doNotRefresh pushOnDemand", "set $c/city = 'Oslo';", false),
        ("doNotRefresh pushOnDemand", "set $c/city = 'Oslo'; forcePush(c);", true),
        ("", "set $c/city = 'Oslo';", true),
        ("", "deleteDocument(c);", true),
        ("refresh immediatePush", "activity A(inout c) by role Clerk;", true),
        ("", "call Outer(inout c);", true),
    ] {
        let script = format!(
            "process P() {{ documents c : any accessedBy customers {policies}; openDocument(c, 1); {statement} }}
             process Look(in d : any) {{ activity B(in d) by role Clerk; }}
             process Outer(inout d : any) {{ call Inner(inout d); }}
             process Inner(inout e : any) {{ set $e/city = 'Oslo'; }}"
        );
        let folder = Folder::new(BASE_CONFIG).with("workflows/p.wdlx", script);
        assert_eq!(is_written(&folder), expected, "{policies}: {statement}");
    }
}

#[test]
fn a_page_counts_only_if_it_writes_for_a_result() {
    let app = |action: &str| {
        let page = format!(
            r#"<p xmlns:xsql="urn:oracle-xsql" xmlns:m="urn:mediator" connection="shop" m:roles="Clerk">
                 <xsql:insert-request table="orders"/>{action}</p>"#
        );
        Folder::new(BASE_CONFIG).with("pages/a.xsql", page)
    };
    assert!(!is_written(&app("")));
    assert!(is_written(&app("<xsql:mlite-ctrl-put/>")));
    assert!(is_written(
        &app("").with("workflows/p.wdlx", r#"process P() { activity A() by role Clerk page "a.xsql"; }"#)
    ));
}
