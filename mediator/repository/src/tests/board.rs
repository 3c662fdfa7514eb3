use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;

on_both!(every_page_matches_a_model, a_long_backlog_is_read_anew, searching_ignores_case_and_nothing_else);

const ORDERS: [WorkOrder; 4] = [WorkOrder::Oldest, WorkOrder::Newest, WorkOrder::Priority, WorkOrder::Due];

fn roles() -> [String; 2] {
    ["Clerk".into(), "Manager".into()]
}

/// All of ada's pages.
async fn found(repository: &Repository, filter: &WorkFilter, limit: usize) -> Vec<WorkItem> {
    let mut items = Vec::<WorkItem>::new();
    loop {
        let after = items.last().map(|item| item.cursor.as_str());
        let page = repository.search_work("ada", &roles(), filter, after, limit).await.unwrap().unwrap();
        if page.items.is_empty() {
            assert_eq!(page.total, items.len());
            return items;
        }
        items.extend(page.items);
    }
}

/// An instance with one activity.
struct Work {
    wfid: String,
    revision: i64,
    assignee: Assignee,
    subject: &'static str,
    priority: i64,
    opened_at: i64,
    due_at: Option<i64>,
    holder: Option<&'static str>,
    is_barred: bool,
    status: Status,
}

impl Work {
    async fn open(repository: &Repository, wfid: String, random: &mut Rng) -> (i64, Self) {
        let assignees = [role("Clerk"), role("Manager"), role("Other"), Assignee::Agent("ada".into())];
        let work = Self {
            wfid,
            revision: 1,
            assignee: random.choice(assignees).unwrap(),
            subject: random.choice(["red hat", "red coat", "blue hat"]).unwrap(),
            priority: random.choice([i64::MIN, -1, 0, 0, 3, i64::MAX]).unwrap(),
            opened_at: random.i64(0..5),
            due_at: random.bool().then(|| random.i64(10..14)),
            holder: None,
            is_barred: false,
            status: Status::Running,
        };
        let Self { priority, due_at, .. } = work;
        let (name, assignee, subject) = ("Review".into(), work.assignee.clone(), Some(work.subject.into()));
        let opened = ActivityChange::Opened { pid: 1, name, assignee, excluded: vec![], due_at, subject, priority };
        (create(repository, &work.wfid, Change { activities: vec![opened], ..change(work.opened_at) }).await, work)
    }

    async fn step(&mut self, repository: &Repository, id: i64, random: &mut Rng) {
        let activity = match random.u8(..6) {
            _ if self.status == Status::Completed => return,
            0 => {
                self.status = Status::Completed;
                completed(1)
            }
            1 | 2 => {
                self.status = if self.status == Status::Running { Status::Suspended } else { Status::Running };
                ActivityChange::Relisted { pid: 1 }
            }
            3 => {
                self.is_barred = true;
                ActivityChange::Excluded { pid: 1, excluded: vec!["ada".into()] }
            }
            _ => {
                self.holder = random.choice([None, Some("ada"), Some("bo")]).unwrap();
                ActivityChange::Claimed { pid: 1, holder: self.holder.map(Into::into) }
            }
        };
        let change = Change { status: self.status, activities: vec![activity], ..change(9) };
        assert!(repository.commit(id, free(self.revision), change).await.unwrap());
        self.revision += 1;
    }

    fn matches(&self, filter: &WorkFilter) -> bool {
        let is_own = self.holder.is_some() || matches!(self.assignee, Assignee::Agent(_));
        let is_offered = self.assignee != role("Other") && self.holder != Some("bo") && !self.is_barred;
        (is_offered && self.status == Status::Running)
            && filter.ownership != Some(if is_own { Ownership::Unclaimed } else { Ownership::Mine })
            && filter.due_by.is_none_or(|by| self.due_at.is_some_and(|at| at <= by))
            && filter.text.as_ref().is_none_or(|text| self.subject.contains(text))
    }

    fn rank(&self, id: i64, order: WorkOrder) -> (i128, i64, i64) {
        match order {
            WorkOrder::Oldest => (0, self.opened_at, id),
            WorkOrder::Newest => (0, -self.opened_at, -id),
            WorkOrder::Priority => (-i128::from(self.priority), self.opened_at, id),
            WorkOrder::Due => (self.due_at.map_or(i128::MAX, i128::from), self.opened_at, id),
        }
    }
}

async fn every_page_matches_a_model(database: &Database) {
    let [writer, reader] = database.open_twice().await;
    let (mut random, mut model) = (Rng::with_seed(4), BTreeMap::new());
    let mut before = (Vec::new(), None);
    for round in 0..80 {
        let (id, work) = Work::open(&writer, round.to_string(), &mut random).await;
        model.insert(id, work);
        let (id, work) = random.choice(&mut model).unwrap();
        work.step(&writer, *id, &mut random).await;
        // The first look reads the queues, and the later ones catch up.
        if round < 20 {
            continue;
        }
        let filter = WorkFilter {
            text: random.choice([None, None, Some("hat"), Some("red")]).unwrap().map(Into::into),
            ownership: random.choice([None, Some(Ownership::Mine), Some(Ownership::Unclaimed)]).unwrap(),
            due_by: random.choice([None, None, Some(11)]).unwrap(),
            order: random.choice(ORDERS).unwrap(),
            ..WorkFilter::default()
        };
        let mut expected: Vec<_> = model.iter().filter(|(_, work)| work.matches(&filter)).collect();
        expected.sort_by_key(|(id, work)| work.rank(**id, filter.order));
        let wfids: Vec<_> = found(&reader, &filter, 4).await.into_iter().map(|item| item.wfid).collect();
        assert_eq!(wfids, expected.iter().map(|(_, work)| &*work.wfid).collect::<Vec<_>>(), "{filter:?}");

        let all = found(&reader, &WorkFilter::default(), 100).await;
        assert_eq!(all, reader.worklist("ada", &roles(), None, 100).await.unwrap().unwrap());
        let stamp = Some(reader.work_stamp("ada", &roles()).await.unwrap());
        assert!(all == before.0 || stamp != before.1, "the stamp has missed a change");
        before = (all, stamp);
    }
    assert_eq!(Some(writer.work_stamp("ada", &roles()).await.unwrap()), before.1);
}

async fn a_long_backlog_is_read_anew(database: &Database) {
    let repository = database.open().await;
    let id = create(&repository, "a", Change { activities: vec![opened(1, role("Clerk"))], ..change(1) }).await;
    assert_eq!(found(&repository, &WorkFilter::default(), 10).await.len(), 1);
    let relisted = (10_000..31_000).map(|pid| ActivityChange::Relisted { pid });
    let activities = (2..=5_002).map(|pid| opened(pid, role("Clerk"))).chain(relisted).chain([completed(1)]).collect();
    repository.commit(id, free(1), Change { activities, ..change(2) }).await.unwrap();
    let pids: Vec<_> = found(&repository, &WorkFilter::default(), 5_000).await.iter().map(|item| item.pid).collect();
    assert_eq!(pids, (2..=5_002).collect::<Vec<_>>());
}

async fn searching_ignores_case_and_nothing_else(database: &Database) {
    let repository = database.open().await;
    let wfids = ["Ærø", "STRASSE", "οδός", "İzmir", "50%", "a_b", "axb", "back\\slash"];
    for wfid in wfids {
        create(&repository, wfid, Change { activities: vec![opened(1, role("Clerk"))], ..change(1) }).await;
    }
    for (text, wfid) in ["æRØ", "straße", "ΟΔΌΣ", "izmir", "%", "_", "AXB", "\\"].into_iter().zip(wfids) {
        let filter = WorkFilter { text: Some(format!(" review {text}")), ..WorkFilter::default() };
        assert_eq!(found(&repository, &filter, 9).await.iter().map(|item| &item.wfid).collect::<Vec<_>>(), [wfid]);
        let filter = InstanceFilter { text: Some(text.into()), ..InstanceFilter::default() };
        let instances = repository.instances(filter, None, 9).await.unwrap();
        assert_eq!(instances.iter().map(|instance| &instance.wfid).collect::<Vec<_>>(), [wfid]);
    }
}
