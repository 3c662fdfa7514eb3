use super::compile_one;
use crate::report::Warning;

const MANUAL: &str = include_str!("../../../../docs/language.md");

#[test]
fn its_examples_compile_without_a_warning() {
    let examples: Vec<_> = MANUAL.split("```").filter_map(|block| block.strip_prefix("wdlx\n")).collect();
    assert!(!examples.is_empty());
    for example in examples {
        assert_eq!(compile_one(example).1, [], "{example}");
    }
}

#[test]
fn it_lists_every_warning() {
    for Warning(name) in Warning::ALL {
        assert!(MANUAL.contains(&format!("| `{name}` |")), "{name}");
    }
}
