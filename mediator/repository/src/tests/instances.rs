use super::*;

on_both!(instances_are_filtered_and_paged, earlier_instances_are_listed_once, claims_are_found_by_holder);

async fn wfids(repository: &Repository, filter: InstanceFilter, after: Option<i64>, limit: i64) -> Vec<String> {
    repository.instances(filter, after, limit).await.unwrap().into_iter().map(|instance| instance.wfid).collect()
}

fn started_by(starter: &str) -> InstanceFilter {
    InstanceFilter { starter: Some(starter.into()), ..InstanceFilter::default() }
}

async fn instances_are_filtered_and_paged(database: &Database) {
    let repository = database.open().await;
    let activities = (1..=9).map(|pid| opened(pid, role("Clerk"))).collect();
    let a = create(&repository, "a", Change { activities, ..change(5) }).await;
    let activities = vec![completed(1), ActivityChange::Claimed { pid: 2, holder: Some("bo".into()) }];
    let step = Change { activities, incidents: vec![raised(0, "m"), raised(1, "m")], wake_at: Some(80), ..change(6) };
    repository.commit(a, free(1), step).await.unwrap();
    let b = create(&repository, "b", Change { status: Status::Completed, ..change(7) }).await;
    let other = NewInstance { wftype: "Refund".into(), starter: "bo".into(), ..named("c") };
    repository.create(other, change(8)).await.unwrap();

    let any = InstanceFilter::default;
    assert_eq!(wfids(&repository, any(), None, 2).await, ["c", "b"]);
    assert_eq!(wfids(&repository, any(), Some(b), 2).await, ["a"]);
    for (filter, expected) in [
        (started_by("ada"), &["b", "a"][..]),
        (started_by(""), &[]),
        (started_by("\0"), &[]),
        (InstanceFilter { wftype: Some("Refund".into()), ..any() }, &["c"]),
        (InstanceFilter { status: Some(Status::Running), ..any() }, &["c", "a"]),
        (InstanceFilter { with_incidents: true, ..any() }, &["a"]),
        (InstanceFilter { with_incidents: true, ..started_by("bo") }, &[]),
    ] {
        assert_eq!(wfids(&repository, filter.clone(), None, 9).await, expected, "{filter:?}");
    }

    let a = repository.instances(any(), Some(b), 1).await.unwrap().remove(0);
    assert_eq!((&*a.starter, a.started_at, a.wake_at, a.has_incidents), ("ada", 5, Some(80), true));
    assert_eq!(a.activities.iter().map(|open| open.pid).collect::<Vec<_>>(), [2, 3, 4, 5, 6, 7]);
    assert_eq!((&a.activities[0].assignee, a.activities[0].holder.as_deref()), (&role("Clerk"), Some("bo")));
}

async fn earlier_instances_are_listed_once(database: &Database) {
    let repository = database.open().await;
    create(&repository, "Ærø", change(1)).await;
    database.execute("UPDATE mediator_instances SET starter = NULL, folded_wfid = NULL").await;
    create(&repository, "new", change(2)).await;
    for instance in repository.unlisted(i64::MAX, 9).await.unwrap() {
        repository.list(instance, "bo".into()).await.unwrap();
    }
    assert!(repository.unlisted(i64::MAX, 9).await.unwrap().is_empty());
    assert_eq!(
        wfids(&repository, InstanceFilter { text: Some("æ".into()), ..started_by("bo") }, None, 9).await,
        ["Ærø"]
    );
    assert_eq!(wfids(&repository, started_by("ada"), None, 9).await, ["new"]);
}

async fn claims_are_found_by_holder(database: &Database) {
    let repository = database.open().await;
    let claimed = (1..=3).map(|pid| ActivityChange::Claimed { pid, holder: Some("bo".into()) });
    let activities = (1..=4).map(|pid| opened(pid, role("Clerk"))).chain(claimed).chain([completed(2)]).collect();
    create(&repository, "a", Change { activities, ..change(1) }).await;
    let holder = Holder { agent: "bo".into(), assignee: role("Clerk") };
    assert_eq!(repository.holders().await.unwrap(), std::slice::from_ref(&holder));
    let mut claims = repository.claims(holder).await.unwrap();
    claims.sort();
    assert_eq!(claims, [1, 3].map(|pid| ("Order".to_owned(), "a".to_owned(), pid)));
}
