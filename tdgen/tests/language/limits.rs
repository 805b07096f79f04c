//! Input past a stated limit is refused, with a message that names the limit.

use itertools::Itertools;

use crate::errors_of;

/// Definitions 1 to `count`, each made from the one before it: `#` is the number, and `@` the one before.
fn chain(first: &str, next: &str, count: usize) -> String {
    let rest = (1..=count).map(|at| next.replace('#', &at.to_string()).replace('@', &(at - 1).to_string()));
    format!("{first}\n{}\n", rest.format("\n"))
}

#[test]
fn each_limit_is_named() {
    let op = |meaning: &str| format!("def x(a: i32) -> (d: i32) {{ means {meaning}; }}");
    let cases = [
        (format!("let x = {}1;", "(".repeat(100_000)), "nested more than 100 deep"),
        (format!("let x = {}1{};", "if ".repeat(500), " then 1 else 1".repeat(500)), "nested more than 100 deep"),
        (format!("let x = {}1;", "-".repeat(10_000)), "more than 400 operators"),
        (" ".repeat(5 << 20), "larger than 4 MiB"),
        ("foreach i in 0..9999 { foreach j in 0..9999 { } }".to_owned(), "more than 2000000 steps"),
        (chain("let t0 = \"ab\";", "let t# = t@ + t@;", 100), "has no value"),
        (chain("fn f0(x) = x;", "fn f#(x) = f@(x) + f@(x);", 100), "too large"),
        (chain("class C0;", "class C# : C@;", 100) + "def x() : C100;", "nest more than 64 deep"),
        (chain("fragment g0(a) = add(a, a);", "fragment g#(a) = g@(g@(a));", 9) + &op("g9(a)"), "more than 200 deep"),
        ("fn f(n) = sum([sum([i * j for j in 0..n]) for i in 0..n]); let x = f(500000);".to_owned(), "has no value"),
        ("fn own(r) = \"{r}\"; registers R = r0 { let types = i8; let spelling = own; }".to_owned(), "gives no text"),
        (chain("", "feature a#;", 129), "at most 128 features"),
        (chain("", "let a# = b#;", 200), "only the first 100 errors"),
    ];
    for (text, message) in cases {
        let errors = errors_of(format!("dialect toy; import core;\n{text}"));
        assert!(errors.contains(message), "expected `{message}` in:\n{errors:.2000}");
    }
    assert!(errors_of(b"dialect toy;\n// \xe9\n").contains("line 2 is not UTF-8"));
}
