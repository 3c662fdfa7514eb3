//! Many instances on one row.

use std::sync::Barrier;
use std::thread;

use super::*;

on_each_database!(fifty_sales_at_once_take_fifty, of_fifty_results_from_one_value_one_is_taken);

const SALES: usize = 50;

fn stockroom(setup: Setup, script: &str) -> Server {
    driver::app(setup)
        .sql("create table stock (id integer primary key, count integer not null); insert into stock values (1, 120)")
        .collection("stock", "id")
        .workflow(script)
        .serve()
}

fn all_at_once<T: Send>(task: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (barrier, task) = (&Barrier::new(SALES), &task);
    thread::scope(|scope| {
        let spawn = |index| {
            scope.spawn(move || {
                barrier.wait();
                task(index)
            })
        };
        let threads: Vec<_> = (0..SALES).map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn fifty_sales_at_once_take_fifty(setup: Setup) {
    let sell = "openDocument(stock, 1); set $stock/count = $stock/count - 1;";
    let script = format!(
        "process Copied() {{ documents stock : any accessedBy stock refresh immediatePush; {sell} }}
         process Direct() {{ documents stock : any accessedBy stock; {sell} }}"
    );
    let server = stockroom(setup, &script);
    for (wftype, left) in [("Copied", 70), ("Direct", 20)] {
        let mut seen = all_at_once(|_| Instance::start(&server, wftype).completed().field("stock/count"));
        seen.sort_by_key(|count| count.parse::<usize>().unwrap());
        assert_eq!(seen, (left..left + SALES).map(|count| count.to_string()).collect::<Vec<_>>());
        assert_eq!(server.db().row("select count from stock"), left.to_string());
    }
}

fn of_fifty_results_from_one_value_one_is_taken(setup: Setup) {
    let script = "process Sell() {
          documents stock : any accessedBy stock refresh immediatePush;
          openDocument(stock, 1);
          activity Take(inout stock) by role Clerk;
        }";
    let server = stockroom(setup, script);
    let hrefs = all_at_once(|_| Instance::start(&server, "Sell").href("Take"));
    let result = document("<stock><count>119</count></stock>");
    let mut statuses = all_at_once(|index| server.admin().complete(&hrefs[index], &result).status);
    statuses.sort_unstable();
    assert_eq!(statuses, [&[200][..], &[409; SALES - 1]].concat());
    assert_eq!(server.db().row("select count from stock"), "119");
}
