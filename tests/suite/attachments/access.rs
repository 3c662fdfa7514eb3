//! A file is for those who see its document, whatever else somebody knows.

use super::*;

#[test]
fn only_those_who_see_the_document_get_its_content() {
    let server = app(Setup::SQLITE).serve();
    let [ada, eve, max] = ["ada", "eve", "max"].map(|agent| server.client(agent));
    let assess = start(&server, "c", "secret");
    let (in_activity, in_instance) = (format!("{assess}/files/receipt"), "/workflows/Claim/c/files/receipt");
    server.anonymous().get(&in_activity).problem(401, "unauthenticated");
    upload_for_start(&server.anonymous(), "x").problem(401, "unauthenticated");
    upload_for_start(&eve, "x").problem(403, "forbidden");
    for other in [&ada, &max, &server.admin()] {
        other.get(&in_activity).problem(403, "forbidden");
        upload(other, &format!("{assess}/files?name=a"), "x").problem(403, "forbidden");
    }
    for other in [&ada, &eve, &max] {
        other.get(in_instance).problem(404, "not-found");
    }
    eve.get(&format!("{assess}/files/report")).problem(404, "not-found");

    let fields = format!("<notes><id>{}</id></notes>", eve.get(&assess).field("receipt/id"));
    let result = with_file("report", &upload_for(&eve, &assess, "report")).document(fields);
    let revise = eve.complete(&assess, &result).expect(200).href("Revise");
    eve.get(&in_activity).problem(409, "activity-finished");
    upload(&server.client("eli"), &format!("{assess}/files?name=a"), "x").problem(409, "activity-finished");
    max.get(&format!("{revise}/files/receipt")).problem(404, "not-found");
    server.admin().get("/workflows/Claim/c/files/notes").problem(404, "not-found");
}

#[test]
fn an_id_is_good_only_for_its_uploader_and_where_it_was_uploaded() {
    let server = app(Setup::SQLITE).serve();
    let [ada, eve, max] = ["ada", "eve", "max"].map(|agent| server.client(agent));
    let (first, second) = (start(&server, "1", "one"), start(&server, "2", "two"));
    let (for_start, stored) = (upload_for_start(&ada, "x").text("id"), eve.get(&first).field("receipt/id"));
    let own = upload_for(&eve, &first, "report");
    let refused = |reply: Reply| drop(reply.problem(422, "invalid").mentions("not that of your upload"));

    refused(server.client("bob").start("Claim", "3", &with_file("receipt", &for_start)));
    refused(ada.start("Claim", "3", &with_file("receipt", &stored)));
    refused(server.client("eli").complete(&first, &with_file("report", &own)));
    refused(eve.complete(&second, &with_file("report", &own)));
    for id in [&for_start, &stored, "", "a.b", &own[1..]] {
        refused(eve.complete(&first, &with_file("report", id)));
    }
    let revise = eve.complete(&first, &with_file("report", &own)).expect(200).href("Revise");
    refused(max.complete(&revise, &with_file("report", &stored)));
}

#[test]
fn name_type_and_size_are_those_of_the_upload() {
    let server = app(Setup::SQLITE).serve();
    let [eve, max] = ["eve", "max"].map(|agent| server.client(agent));
    let report = |id: &str, more: &str| Message::new().document(format!("<report><id>{id}</id>{more}</report>"));
    let check = |client: &Client, activity: &str, id: &str| {
        for forged in ["<name>a.exe</name>", "<type>text/html</type>", "<size>1</size>", "<more/>", "<name/>"] {
            client.complete(activity, &report(id, forged)).problem(422, "invalid").mentions("not what was uploaded");
        }
        client
            .complete(activity, &report(id, "<name>report.txt</name><type>text/plain</type><size>2</size>"))
            .expect(200)
    };
    let assess = start(&server, "c", "receipt");
    let revise = check(&eve, &assess, &upload_for(&eve, &assess, "ok")).href("Revise");
    max.complete(&revise, &Message::new().document("<report><name>a.exe</name></report>")).problem(422, "invalid");
    check(&max, &revise, &max.get(&revise).field("report/id"));
    assert_eq!(server.client("ada").get("/workflows/Claim/c/files/report").expect(200).body, "ok");
}

#[test]
fn a_script_copies_a_whole_file_and_cannot_make_one_from_other_data() {
    let copying = "process Claim(in receipt : file) startedBy role Clerk {
        documents copy : file; set $copy = $receipt; activity Assess(in copy) by role Expert; }";
    let server = app(Setup::SQLITE).workflow(copying).serve();
    let assess = start(&server, "c", "receipt");
    assert_eq!(server.client("eve").get(&format!("{assess}/files/copy")).expect(200).body, "receipt");

    for (statement, fault) in [
        ("set $scan/id = $data/id;", "a script cannot change"),
        ("set $scan = $data;", "a script cannot change"),
        ("call Show(in data);", "is of type file"),
        ("for $item in $data/* { call Show(in item); }", "is of type file"),
        ("call Edit(inout scan);", "is of type any"),
    ] {
        let script = format!(
            "process Main(in scan : file, in data : any) {{ {statement} }}
             process Show(in shown : file) {{ activity Look(in shown) by role Expert; }}
             process Edit(inout edited : any) {{ set $edited/id = 'x'; }}"
        );
        let checked = app(Setup::SQLITE).workflow(&script).check().expect(1);
        assert!((checked.stdout + &checked.stderr).contains(fault), "{statement}");
    }
}

#[test]
fn a_file_that_overwrites_another_branchs_is_whole() {
    let script = "process Claim(in receipt : file) startedBy role Clerk {
        parallel { branch { activity Assess(inout receipt) by role Expert; }
                   branch { activity Revise(inout receipt) by role Manager; } } }";
    let server = app(Setup::SQLITE).workflow(script).serve();
    let [eve, max] = ["eve", "max"].map(|agent| server.client(agent));
    let (assess, revise) = (start(&server, "c", "one"), "/activities/Claim/c/2");
    eve.complete(&assess, &with_file("receipt", &upload_for(&eve, &assess, "longer"))).expect(200);
    let mine = with_file("receipt", &upload(&max, &format!("{revise}/files?name=receipt.txt"), "two").text("id"));
    let version = max.complete(revise, &mine).problem(409, "conflict").text("p:version");
    max.complete(revise, &mine.version(version)).expect(200);
    let shown = server.admin().get("/workflows/Claim/c");
    assert_eq!([shown.field("receipt/name"), shown.field("receipt/size")], ["receipt.txt", "3"]);
    assert_eq!(server.admin().get("/workflows/Claim/c/files/receipt").expect(200).body, "two");
}
