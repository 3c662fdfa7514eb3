//! Random operations under every declaration, with the binary held to the model after each.

use fastrand::Rng;

use super::model::{Copy, DEFAULT, Failure, Model, Outcome, Policies, Row, Rule, When};
use super::*;

on_each_database!(random_operations_agree_with_the_model);

const OPERATIONS_PER_DECLARATION: usize = 30;
const FIELDS: [&str; 2] = ["a", "b"];

fn random_operations_agree_with_the_model(setup: Setup) {
    let seed = driver::seed();
    let (mut random, declarations) = (Rng::with_seed(seed), declarations());
    let script: String = declarations.iter().enumerate().map(|(index, it)| interpreter(index, &it.0, it.1)).collect();
    // The key has a default, so that a new document aims at the same row as an opened one.
    let server = driver::app(setup)
        .sql(&format!("create table items (id int primary key default 1, a integer, b integer default {DEFAULT})"))
        .collection("items", "id")
        .schema(
            "<xs:complexType name='Item'><xs:sequence>
               <xs:element name='id' type='xs:integer'/>
               <xs:element name='a' type='xs:integer' minOccurs='0'/>
               <xs:element name='b' type='xs:integer' minOccurs='0'/>
             </xs:sequence></xs:complexType>",
        )
        .workflow(&script)
        .serve();
    for (index, (declaration, policies)) in declarations.into_iter().enumerate() {
        server.db().run("delete from items");
        let client = server.admin();
        let mut trial = Trial {
            answer: client.start(&format!("P{index}"), "1", &Message::new()).expect(201),
            client,
            db: server.db(),
            model: Model { policies, original: None, copy: None },
            random: random.fork(),
            trail: format!("accessedBy items {declaration}"),
        };
        (0..OPERATIONS_PER_DECLARATION).for_each(|_| trial.step());
    }
}

fn declarations() -> Vec<(String, Policies)> {
    let refreshes = [("refresh", When::Always), ("refreshOnDemand", When::OnDemand), ("doNotRefresh", When::Never)];
    let pushes = [("immediatePush", When::Always), ("pushOnDemand", When::OnDemand), ("doNotPush", When::Never)];
    let mut all = Vec::new();
    for (name, rule) in [("merge", Rule::Merge), ("fail", Rule::Fail), ("overwrite", Rule::Overwrite)] {
        let direct = Policies { refresh: When::Always, push: When::Always, is_direct: true, rule };
        all.push((format!("onConflict {name}"), direct));
        for (first, refresh) in refreshes {
            all.extend(pushes.map(|(second, push)| {
                (format!("{first} {second} onConflict {name}"), Policies { refresh, push, is_direct: false, rule })
            }));
        }
    }
    all
}

/// The name and statement of each operation that the policies allow.
fn operations(Policies { refresh, push, .. }: Policies) -> Vec<(&'static str, &'static str)> {
    let writable = (refresh, push) != (When::Always, When::Never);
    let all = [
        (true, "open", "openDocument(c, 1);"),
        (true, "read", "set $read = concat($c/a, '|', $c/b);"),
        (writable, "set a", "set $c/a = $value;"),
        (writable, "set b", "set $c/b = $value;"),
        (writable, "add", "set $c/a = $c/a + 1;"),
        (writable, "remove", "remove $c/b;"),
        (writable, "inout", "activity Edit(inout c) by role Clerk;"),
        (writable, "out", "activity Edit(out c?) by role Clerk;"),
        (refresh == When::OnDemand, "refresh", "forceRefresh(c);"),
        (push == When::OnDemand, "push", "forcePush(c);"),
        (push != When::Never, "delete", "deleteDocument(c);"),
    ];
    all.into_iter().filter(|(allowed, ..)| *allowed).map(|(_, name, statement)| (name, statement)).collect()
}

/// A process that does what each `Command` says. After `forget` it declares the document afresh.
fn interpreter(index: usize, declaration: &str, policies: Policies) -> String {
    let arms = operations(policies).into_iter().map(|(name, statement)| format!("if $op = '{name}' {{ {statement} }}"));
    let catches = ["ExpressionError", "MissingOriginal", "PushConflict"];
    format!(
        "process P{index}() {{
           variables op : string, value : integer, read : string, raised : string;
           while true() {{
             documents c : Item accessedBy items {declaration};
             repeat {{
               activity Command(out op, out value) by role Clerk;
               set $raised = '';
               try {{ {} }} {}
             }} until $op = 'forget';
           }}
         }}\n",
        arms.collect::<Vec<_>>().join(" else "),
        catches.map(|name| format!("catch {name} {{ set $raised = '{name}'; }}")).join(" "),
    )
}

fn spell(row: Row, null: &str) -> String {
    row.map(|value| value.map_or(null.to_owned(), |value| value.to_string())).join("|")
}

struct Trial<'s> {
    client: Client,
    db: &'s Database,
    /// The latest `<workflow>`.
    answer: Reply,
    model: Model,
    random: Rng,
    /// What has been done, for the message of a failure.
    trail: String,
}

impl Trial<'_> {
    fn step(&mut self) {
        self.maybe_change_outside();
        let (operation, value) = (self.choose_operation(), self.value());
        self.trail += &format!("\n{operation} ({value})");
        let command = variable("op", operation).variable("value", value);
        self.answer = self.client.complete(&self.answer.href("Command"), &command).expect(200);

        let raised = match self.follow(operation, value) {
            Ok(()) => "",
            Err(Failure::NoValue) => "ExpressionError",
            Err(Failure::NoOriginal) => "MissingOriginal",
            Err(Failure::KeyTaken | Failure::Conflict(_)) => "PushConflict",
        };
        assert_eq!(self.answer.variable("raised"), raised, "{}", self.trail);
        let copy = self.answer.find("business-data/c").map(|_| self.shown(&self.answer));
        assert_eq!(copy, self.model.copy.map(|copy| spell(copy.fields, "")), "the copy after {}", self.trail);
        self.check_table();
    }

    /// Favours what binds the document and what it takes to push, since little can go wrong without those.
    fn choose_operation(&mut self) -> &'static str {
        let names: Vec<_> = operations(self.model.policies).into_iter().map(|(name, _)| name).collect();
        match self.random.u8(..20) {
            0 => "forget",
            ..10 if self.model.copy.is_none() && self.model.original.is_some() => "open",
            ..5 if names.contains(&"push") => "push",
            _ => names[self.random.usize(..names.len())],
        }
    }

    /// Few values, so that both sides often write the same one.
    fn value(&mut self) -> u32 {
        self.random.u32(1..4)
    }

    fn value_or_null(&mut self) -> Option<u32> {
        Some(self.value()).filter(|_| self.random.u8(..5) > 0)
    }

    fn maybe_change_outside(&mut self) {
        match self.random.u8(..16) {
            0 => self.model.original = None,
            1..6 => {
                let (field, value) = (self.random.usize(..FIELDS.len()), self.value_or_null());
                self.model.original.get_or_insert_default()[field] = value;
            }
            _ => return,
        }
        let values = self.model.original.map(|row| spell(row, "null").replace('|', ", "));
        let sql = values.map_or("delete from items".to_owned(), |values| {
            format!(
                "insert into items values (1, {values}) on conflict (id) do update set a = excluded.a, b = excluded.b"
            )
        });
        self.trail += &format!("\n  outside: {:?}", self.model.original);
        self.db.run(&sql);
    }

    /// Does in the model what the instance has been told to do.
    fn follow(&mut self, operation: &str, value: u32) -> Outcome {
        let model = &mut self.model;
        match operation {
            "open" => model.open(),
            "read" => model.read().map(|copy| {
                assert_eq!(
                    self.answer.find("*/*[@name = 'read']/@value"),
                    Some(spell(copy.fields, "")),
                    "{}",
                    self.trail
                )
            }),
            "set a" => model.set(0, Some(value)),
            "set b" => model.set(1, Some(value)),
            "add" => {
                let sum = model.read()?.fields[0].ok_or(Failure::NoValue)? + 1;
                model.set(0, Some(sum))
            }
            "remove" => model.bound().and_then(|_| model.set(1, None)),
            "inout" => model.read().map(|copy| self.perform_edit(copy, true)),
            "out" => model.target().map(|copy| self.perform_edit(copy, false)),
            "refresh" => model.pull(),
            "push" => model.push(model.bound()?),
            "delete" => model.delete(),
            _ => {
                model.copy = None;
                Ok(())
            }
        }
    }

    /// Changes one field. After a conflict it may post again with the new version, and otherwise it gives up.
    fn perform_edit(&mut self, mut basis: Copy, is_shown: bool) {
        let Some(href) = self.answer.find("activity[@name = 'Edit']/@href") else { panic!("no Edit: {}", self.trail) };
        self.maybe_change_outside();
        if is_shown && self.random.bool() {
            basis = self.fetch(&href, basis);
            self.maybe_change_outside();
        }
        let (field, value) = (self.random.usize(..FIELDS.len()), self.value_or_null());
        let name = FIELDS[field];
        let mut result =
            fields(&value.map_or(format!("<{name} xsi:nil='true'/>"), |it| format!("<{name}>{it}</{name}>")));
        loop {
            self.trail += &format!("\n  result: {name} = {value:?}");
            let (reply, outcome) =
                (self.client.complete(&href, &result), self.model.write(basis.with_result(field, value)));
            self.check_refusal(&reply, &outcome);
            self.check_table();
            self.answer = match outcome {
                Ok(()) => reply,
                Err(Failure::Conflict(contested)) if self.random.u8(..4) > 0 => {
                    basis = basis.taking(&contested, self.model.original.unwrap());
                    result = result.version(reply.text("p:version"));
                    self.maybe_change_outside();
                    continue;
                }
                Err(_) => self.client.complete(&href, &Message::new()).expect(200),
            };
            return;
        }
    }

    /// Returns what the result will be measured against.
    fn fetch(&mut self, href: &str, opened: Copy) -> Copy {
        self.trail += "\n  fetch";
        let reply = self.client.get(href);
        let is_refreshed = self.model.policies.refresh == When::Always;
        let expected = if is_refreshed { self.model.original.map(Copy::of) } else { Some(opened) };
        match expected {
            Some(copy) => assert_eq!(self.shown(&reply), spell(copy.fields, ""), "{}", self.trail),
            None => self.check_refusal(&reply, &Err(Failure::NoOriginal)),
        }
        expected.unwrap_or(opened)
    }

    fn shown(&self, reply: &Reply) -> String {
        reply.text("concat(business-data/c/a, '|', business-data/c/b)")
    }

    fn check_refusal(&self, reply: &Reply, outcome: &Outcome) {
        let expected = match outcome {
            Ok(()) => "200".to_owned(),
            Err(Failure::Conflict(contested)) => {
                contested.iter().fold("409 conflict".to_owned(), |text, field| text + " " + FIELDS[*field])
            }
            Err(Failure::KeyTaken) => "422 source-refused".to_owned(),
            Err(_) => "409 missing-original".to_owned(),
        };
        let actual = [vec![reply.status.to_string()], reply.texts("p:code"), reply.texts("p:conflict/@field")];
        assert_eq!(actual.concat().join(" "), expected, "{}\n{reply:?}", self.trail);
    }

    fn check_table(&self) {
        let expected = Vec::from_iter(self.model.original.map(|row| spell(row, "NULL")));
        assert_eq!(self.db.rows("select a, b from items"), expected, "the table after {}", self.trail);
    }
}
