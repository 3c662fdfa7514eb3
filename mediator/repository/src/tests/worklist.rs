use super::*;

on_both!(pages_merge_every_assignee, only_open_work_of_running_instances_is_listed, exclusion_is_by_exact_name);

async fn listed(repository: &Repository, agent: &str) -> Vec<i64> {
    let items = repository.worklist(agent, &["Clerk".into()], None, usize::MAX).await.unwrap().unwrap();
    items.iter().map(|item| item.pid).collect()
}

async fn pages_merge_every_assignee(database: &Database) {
    let repository = database.open().await;
    let mut random = fastrand::Rng::with_seed(1);
    let hers = [role("Clerk"), role("Manager"), Assignee::Agent("ada".into())];
    let all = [&hers[..], &[role("ada"), Assignee::Agent("Clerk".into())]].concat();
    let mut expected = Vec::new();
    for number in 0..20 {
        let (wfid, at) = (format!("{number:02}"), random.i64(-2..3));
        let work: Vec<_> = (1..=3).map(|pid| (pid, random.choice(&all).unwrap())).collect();
        expected.extend(work.iter().filter(|(_, who)| hers.contains(who)).map(|(pid, _)| (at, wfid.clone(), *pid)));
        let activities = work.into_iter().map(|(pid, who)| opened(pid, who.clone())).collect();
        create(&repository, &wfid, Change { activities, ..change(at) }).await;
    }
    expected.sort();

    let roles = ["Manager".into(), "Clerk".into(), "Manager".into()];
    let mut cursor = None;
    for expected_page in expected.chunks(4).chain([&[][..]]) {
        let page = repository.worklist("ada", &roles, cursor.as_deref(), 4).await.unwrap().unwrap();
        cursor = page.last().map(|item| item.cursor.clone());
        let page: Vec<_> = page.into_iter().map(|item| (item.opened_at, item.wfid, item.pid)).collect();
        assert_eq!(page, expected_page);
    }
    for malformed in ["", "1.2", "1.2.3.4", "1.2.x", "1.2.99999999999999999999"] {
        assert_eq!(repository.worklist("ada", &roles, Some(malformed), 4).await.unwrap(), None);
    }
}

async fn only_open_work_of_running_instances_is_listed(database: &Database) {
    let repository = database.open().await;
    let activities = (1..=3).map(|pid| opened(pid, role("Clerk"))).collect();
    let id = create(&repository, "a", Change { activities, ..change(1) }).await;
    assert_eq!(listed(&repository, "ada").await, [1, 2, 3]);
    repository.commit(id, free(1), Change { status: Status::Suspended, ..change(2) }).await.unwrap();
    assert!(listed(&repository, "ada").await.is_empty());
    let activities = vec![completed(1), ActivityChange::Withdrawn { pid: 3 }];
    repository.commit(id, free(2), Change { activities, ..change(3) }).await.unwrap();
    assert_eq!(listed(&repository, "ada").await, [2]);
}

async fn exclusion_is_by_exact_name(database: &Database) {
    let repository = database.open().await;
    let excluded = vec!["ada".into(), "bo".into(), "x><y".into()];
    let activity = ActivityChange::Opened {
        pid: 1,
        name: "Pay".into(),
        assignee: role("Clerk"),
        excluded,
        due_at: Some(8),
        subject: None,
        priority: 0,
    };
    let id = create(&repository, "a", Change { activities: vec![activity], ..change(5) }).await;
    for agent in ["ada", "bo", "x><y"] {
        assert!(listed(&repository, agent).await.is_empty(), "{agent}");
    }
    for agent in ["Ada", "ad", "%", "x", "ada><bo", "x%3E%3Cy", ""] {
        assert_eq!(listed(&repository, agent).await, [1], "{agent}");
    }

    let activities = vec![ActivityChange::Excluded { pid: 1, excluded: vec!["cy".into()] }];
    repository.commit(id, free(1), Change { activities, ..change(6) }).await.unwrap();
    assert!(listed(&repository, "cy").await.is_empty());
    let item = repository.worklist("ada", &["Clerk".into()], None, 1).await.unwrap().unwrap().remove(0);
    assert_eq!(
        (&*item.name, &*item.wftype, &*item.wfid, item.opened_at, item.due_at),
        ("Pay", "Order", "a", 5, Some(8))
    );
}
