//! `call`.

use super::*;

#[test]
fn a_process_can_call_itself() {
    let server = serve(
        "process Factorial(in n : integer, out result : integer) {
           if $n = 0 { activity Bottom(out result) by role Clerk; end; }
           variables less : integer = $n - 1;
           call Factorial(in less, out result);
           set $result = $result * $n;
         }
         process Fibonacci(in n : integer, out result : integer) {
           variables a : integer = $n - 1, b : integer = $n - 2, left : integer, right : integer;
           if $n < 2 { set $result = $n; end; }
           parallel { branch { call Fibonacci(in a, out left); } branch { call Fibonacci(in b, out right); } }
           set $result = $left + $right;
         }",
    );
    let factorial = Instance::start_with(&server, "Factorial", &variable("n", 25));
    assert_eq!(factorial.perform("Bottom", &variable("result", 1)).variable("result"), "15511210043330985984000000");
    assert_eq!(Instance::start_with(&server, "Fibonacci", &variable("n", 12)).completed().variable("result"), "144");
}

#[test]
fn variables_are_copied_and_documents_shared() {
    let server = serve(
        "process P(inout order : Order) {
           variables kept : integer = 1, changed : integer = 1; documents made : Address, log : any;
           call Work(in kept, inout changed, inout order, out made);
           for $line in $order/line { call Note(in line, inout log); }
           for $qty in $order/line/qty { call Add(in qty, inout changed); }
         }
         process Work(in a : integer, inout b : integer, inout o : Order, out address : Address) {
           set $a = 5; set $b = $a + $b; set $o/total = $b; set $address/city = 'Oslo';
           activity Pause() by role Clerk;
         }
         process Note(in l : Line, inout notes : any) { append $notes/n = concat($l/@sku, ':', not($l/gift)); }
         process Add(in n : integer, inout sum : integer) { set $sum = $sum + $n; }",
    );
    let order = "<order><line sku='a'><qty>10</qty><gift>0</gift></line><line sku='b'><qty>20</qty></line></order>";
    let instance = Instance::start_with(&server, "P", &document(order));
    let during = instance.show();
    assert_eq!([during.variable("changed"), during.field("order/total")], ["1", "6"]);
    let ended = instance.pass("Pause");
    assert_eq!([ended.variable("kept"), ended.variable("changed"), logged(&ended)], ["1", "36", "a:true b:true"]);
    assert_eq!(xml_of(&ended, "made"), "<made><city>Oslo</city></made>");
}

#[test]
fn end_in_a_call_ends_only_that_call() {
    let server = serve(
        "process P() {
           variables winner : string;
           parallel {
             branch { call Race(out winner); activity After(in winner) by role Clerk; }
             branch { activity Beside() by role Clerk; }
           }
         }
         process Race(out first : string) {
           parallel {
             branch { activity Hare() by role Clerk; set $first = 'hare'; end; }
             branch { activity Tortoise() by role Clerk; set $first = 'tortoise'; end; }
           }
           set $first = 'nobody';
         }",
    );
    let instance = Instance::start(&server, "P");
    assert_eq!(instance.pass("Tortoise").activities(), ["Beside", "After"]);
    assert_eq!(instance.fetch("After").variable("winner"), "tortoise");
}
