//! What the history says about copies.

use super::*;

on_each_database!(the_history_names_the_version_that_each_step_saw, a_refresh_without_change_stores_nothing);

fn the_history_names_the_version_that_each_step_saw(setup: Setup) {
    let body = "openDocument(c, 7);
        if $c/active { activity Look(in c) by role Clerk; }
        if $c/city = 'Oslo' { end; }
        set $c/city = 'Oslo';
        deleteDocument(c);";
    for_each(shop(setup), &["refresh immediatePush"], body, |_, instance| {
        outside(instance, "city = 'Bergen'");
        instance.fetch("Look");
        instance.pass("Look");

        let history = instance.history();
        let versions = history.texts("event/document[@name = 'c']/@version");
        let label = |version: &String| if *version == versions[0] { "Oslo" } else { "Bergen" };
        let events = history.texts("event[document]/@kind").into_iter().zip(&versions);
        let expected = [
            "pulled Oslo",
            "decided Oslo",
            "activity-opened Oslo",
            "activity-completed Bergen",
            "pulled Bergen",
            "decided Bergen",
            "pushed Oslo",
            "deleted Oslo",
        ];
        assert_eq!(events.map(|(kind, version)| format!("{kind} {}", label(version))).collect::<Vec<_>>(), expected);
        assert_eq!(versions[3..6], [versions[3].clone(), versions[3].clone(), versions[3].clone()]);
        assert_eq!(history.texts("event[@kind = 'decided']/@outcome"), ["true", "false"]);
    });
}

fn a_refresh_without_change_stores_nothing(setup: Setup) {
    let body = "openDocument(c, 7); variables reads : integer = 0;
        while $reads < 5 { REFRESH set $reads = $reads + count($c/id); }
        activity Look(in c) by role Clerk;";
    for_each(shop(setup), &["refresh doNotPush", "refreshOnDemand doNotPush"], body, |_, instance| {
        outside(instance, "undeclared = 'changed', credit = 50.0");
        for agent in ["ada", "bob", "ada"] {
            instance.client(agent).get(&instance.href("Look")).expect(200);
        }
        instance.pass("Look");

        let history = instance.history();
        assert_eq!(history.count("event[@kind = 'pulled']"), 1);
        let step = |kind| history.text(&format!("event[@kind = '{kind}']/@step")).parse::<u32>().unwrap();
        assert_eq!(step("activity-completed"), step("activity-opened") + 1);
    });
}
