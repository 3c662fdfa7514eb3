use std::time::{Duration, Instant};

use mediator_diagnostic::Diagnostic;
use mediator_engine::Definition;

use super::{REFUND, SCHEMAS, compile_one};

const EVERYTHING: &str = "exception Late extends Timeout ; exception Later extends Late ;
process Main id '5' ( in claim : Claim , out n : integer ) startedBy agent ada {
  documents c : Customer accessedBy customers refresh pushOnDemand onConflict fail , d : any accessedBy contacts ;
  variables größe : string = 'ä' ; # allow lost-write
  openDocument ( c , $claim/customer_id ) ; set $n = 1 ;
  states { state A { goto B if $n > 1 ; call Sub ( inout c , in n ) ; } state B {
    try { parallel { branch { wait 5s ; } branch { append $claim/line = $d ; raise Later ; } } }
    catch Late , PushConflict { goto A ; } } }
  parallel for $l in $claim/line [ qty > 0 ] { remove $claim/line [ qty = $l/qty ] ; }
  repeat { activity Ask ( inout c ( city ) , out d ? ) by role Clerk except performer ( Ask ) page 'Save.xsql'
    within 2d retry 3 every 10s ; } until $c/id ;
  while $n { if $n { end ; } else { await $d/a ; } } deleteDocument ( c ) ;
}
process Sub ( inout e : Customer , in m : integer ) {
  for $f in $e/phone { set $e/city = $f ; call Sub ( inout e , in m ) ; } forcePush ( e ) ;
}";

#[test]
fn mutated_scripts_never_panic() {
    assert!(compile_one(EVERYTHING).0.is_some(), "{:?}", compile_one(EVERYTHING).1);
    let symbols = ["{", "}", "'", "\"", "#", "\n", "[", "$", "@", "/", "é", "\u{1F600}", "\0", "\u{2003}", "\u{1680}"];
    let words: Vec<&str> = EVERYTHING.split_inclusive(' ').chain(symbols).collect();
    let mut compiled = 0;
    for seed in 0..5000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut pieces: Vec<&str> = match seed % 3 {
            0 => REFUND.split_inclusive(|_| true).collect(),
            1 => EVERYTHING.split_inclusive(' ').collect(),
            _ => EVERYTHING.split_inclusive([';', '{', '}']).collect(),
        };
        for _ in 0..random.usize(1..4) {
            let (at, other) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
            match random.u8(..10) {
                0 => pieces.truncate(at + 1),
                1..4 => pieces[at] = "",
                4..7 => pieces.swap(at, other),
                _ => pieces.insert(at, words[random.usize(..words.len())]),
            }
        }
        let text = pieces.concat();
        let (graph, found) = compile_one(&text);
        assert_eq!(graph.is_none(), found.iter().any(Diagnostic::is_error), "{text}");
        assert!(found.iter().all(|found| !found.hint.is_empty()), "{text}");
        if let Some(graph) = graph {
            Definition::new(graph, Vec::new(), SCHEMAS.clone()).unwrap();
            compiled += 1;
        }
    }
    assert!(compiled > 100, "too few mutants reach the later checks: {compiled}");
}

fn numbered(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

#[test]
fn limits() {
    let nested = |depth: usize| format!("process P {{ {} {} }}", "if 1 {".repeat(depth), "}".repeat(depth));
    let documents = |count| format!("process P {{ {} }}", numbered(count, |n| format!("documents d{n} : any;")));
    let lineage = |count| numbered(count, |n| format!("exception E{} extends E{n};", n + 1)) + "exception E0;";
    let named = |length| format!("process {} {{}}", "a".repeat(length));
    for (within, beyond, message) in [
        (nested(63), nested(100_000), "blocks are nested more than 64 deep"),
        (documents(256), documents(257), "a process has more than 256 documents"),
        (lineage(63), lineage(64), "exception `E64` has more than 64 ancestors"),
        (named(200), named(201), "a name has more than 200 characters"),
    ] {
        assert_eq!(compile_one(&within).1, []);
        assert_eq!(compile_one(&beyond).1.iter().map(|found| &found.message).collect::<Vec<_>>(), [message]);
    }
    let (_, found) = compile_one(&format!("process P {{ {} }}", "raise X;".repeat(500)));
    assert_eq!((found.len(), &*found[100].message), (101, "there are more errors than the 100 that are shown"));
}

/// At this size anything quadratic takes minutes. Each script is one line, as the worst case for columns.
#[test]
fn large_scripts_take_little_time() {
    const COUNT: usize = 20_000;
    let process = |body: String| {
        let document = "documents c : any accessedBy customers refresh pushOnDemand;";
        format!("process P {{ {document} openDocument(c, 'é'); {body} forcePush(c); }}")
    };
    let chain = numbered(COUNT, |n| format!("process Q{n}(inout d : any) {{ call Q{}(inout d); }}", (n + 1) % COUNT));
    let states = numbered(COUNT, |n| format!("state S{n} {{ set $c/a = 1; goto S{} if 1; }}", n / 2));
    for (text, compiles) in [
        (process(numbered(COUNT, |n| format!("variables v{n} : integer = $c/a; set $c/a = $v{n};"))), true),
        (process(format!("if 1 {{}} {}", "else if $c/a {}".repeat(COUNT))), true),
        (process(format!("states {{ {states} }}")), true),
        (process(format!("parallel {{ {} }}", "branch { set $c/a = 1; }".repeat(COUNT))), true),
        (process("try { forcePush(c); } catch Exception {}".repeat(COUNT)), true),
        (process("call Q0(inout c);".into()) + &chain, true),
        (process(numbered(COUNT, |n| format!("variables v{n} : integer = $w{n};"))), false),
        (process("set $c/a[ = (;".repeat(COUNT)), false),
        (process(format!("await {};", "(".repeat(COUNT))), false),
    ] {
        let start = Instant::now();
        assert_eq!(compile_one(&text).0.is_some(), compiles, "{}", &text[..200]);
        assert!(start.elapsed() < Duration::from_secs(30), "{}", &text[..200]);
    }
}
