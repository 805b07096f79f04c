//! Input past a stated limit is refused, with a message that names the limit.

use std::io;
use std::path::Path;

use itertools::Itertools;
use rappel_tdgen::{Root, Sources, compile};

use crate::{SHIPPED, compile_text, errors_of};

/// Definitions 1 to `count`, each made from the one before it: `#` is the number, and `@` the one before.
fn chain(first: &str, next: &str, count: usize) -> String {
    let rest = (1..=count).map(|at| next.replace('#', &at.to_string()).replace('@', &(at - 1).to_string()));
    format!("{first}\n{}\n", rest.format("\n"))
}

#[test]
fn each_limit_is_named() {
    let op = |meaning: &str| format!("def x(a: i32) -> (d: i32) {{ means {meaning}; }}");
    let source = "registers V = v0 { let types = i8; } registers S = s0 { let types = i8; } source Any = V, S {}";
    let cases = [
        (format!("{source} def x({});", chain("", "a#: i8 in Any,", 40)), "more than 1024 forms"),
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
        (chain("multiclass M0 {}", "multiclass M# { defm : M@, M@; }", 40) + "defm : M40;", "more than 2000000 steps"),
        (chain("multiclass M0 {}", "multiclass M# { defm : M@; }", 100) + "defm : M100;", "nest more than 64 deep"),
        ("multiclass M { defm : M; } defm : M;".to_owned(), "`M` expands to itself"),
        ("foreach i in 0..1_000_000_000 { }".to_owned(), "a range has at most 524288 elements"),
        ("def x(a: v16385i8);".to_owned(), "a vector has 1 to 16384 lanes"),
        ("def x(a: with_lanes(i8, 1 << 20));".to_owned(), "a vector has 1 to 16384 lanes"),
        ("def x(a: i129);".to_owned(), "1 to 128 bits"),
        ("registers R = r0..r999999999 { let types = i8; }".to_owned(), "at most 4096 registers"),
        ("// \0".to_owned(), "line 2 has a NUL byte"),
        (chain("", "feature a#;", 129), "at most 128 features"),
        (chain("", "let a# = b#;", 200), "only the first 100 errors"),
    ];
    for (text, message) in cases {
        let errors = errors_of(format!("dialect toy; import core;\n{text}"));
        assert!(errors.contains(message), "expected `{message}` in:\n{errors:.2000}");
    }
    assert!(errors_of(b"dialect toy;\n// \xe9\n").contains("line 2 is not UTF-8"));
    assert!(errors_of(b"\xff\xfed\0").contains("it is UTF-16"));
}

/// Each file `N` includes those that the function names.
struct Including(fn(usize) -> Vec<usize>);

impl Sources for Including {
    fn shipped(&self) -> Vec<(&str, &str)> {
        SHIPPED.shipped()
    }

    fn read(&self, path: &Path, _: usize) -> io::Result<Vec<u8>> {
        let number = path.to_str().unwrap().parse().unwrap();
        let includes = self.0(number).into_iter().map(|other| format!("include \"{other}\";")).join("\n");
        Ok(format!("{} {includes}", if number == 0 { "dialect toy;" } else { "" }).into())
    }
}

#[test]
fn includes_have_limits() {
    for (files, message) in [
        (Including(|at| vec![at + 1]), "nest more than 32 deep"),
        (Including(|at| if at == 0 { (1..2000).collect() } else { Vec::new() }), "at most 1000 files"),
        (Including(|at| if at < 30 { vec![at + 1; 2] } else { Vec::new() }), "more than 2000000 steps"),
        (Including(|at| vec![at % 3 + 1]), "1 -> 2 -> 3 -> 1"),
    ] {
        let errors = compile(&[Root::File("0".into())], &files).map(drop).unwrap_err().render(false);
        assert!(errors.contains(message), "expected `{message}` in:\n{errors:.2000}");
    }
}

#[test]
fn only_rules_that_grow_without_end_are_named() {
    let endless = |rules: &str| {
        let description = compile_text(format!("dialect toy; import core; {rules}")).unwrap();
        description.endless_rules.iter().map(|&at| description.rules[at].name.clone()).collect_vec()
    };
    let counting = "rule up: add(a: i64, k: imm) => sub(add(a, k + 1), 1);";
    let innocent = "rule swap: add(a: i64, k: imm) => sub(a, -k); rule thrice: neg(a) => neg(neg(neg(a)));";
    assert_eq!(endless(&format!("{innocent} {counting}")), ["up"]);
    assert_eq!(endless(innocent), [""; 0]);
    let in_turn =
        "rule on: add(a: i64, k: imm) => sub(a, -k); rule off: sub(a: i64, k: imm) => xor(add(xor(a, 0), -k), 0);";
    assert!(endless(in_turn).contains(&"off".to_owned()));
}
