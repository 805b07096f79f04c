//! Sessions with the language server.

use std::fs;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::client::{Client, range};

const ROOT: &str = "dialect toy;\nimport core;\ninclude \"parts/types.tdl\";\ninclude \"../shared/ops.tdl\";\n";
const TYPES: &str = "// The types.\n\n/// What half a register holds.\ntypeset Narrow = v8i8 | v4i16;\n";
const OPS: &str = r#"/// Costs `price`.
class Simd<int price = 10> {
  let cost = price;
}
class Unused { where bits(Narrow); }
fragment twice(x) = add(x, x);
foreach (sign, extend) in [("s", sext), ("u", zext)] {
  /// Adds, and widens.
  def {sign}addl<T: Narrow>(a: T, b: T) -> (d: wider(T)) : Simd<3> {
    means { let wide = extend(a); add(wide, extend(b)) }
    asm   "😀{sign}addl {d}, {a}, {b}";
  }
}
rule doubled<T: Narrow>: twice(sext<wider(T)>(v: T)) => saddl(v, v) when bits(T) > 1;
"#;

fn project() -> Client {
    Client::start(&[("toy/toy.tdl", ROOT), ("toy/parts/types.tdl", TYPES), ("shared/ops.tdl", OPS)])
}

#[test]
fn diagnostics_follow_the_unsaved_text_in_utf16_units() {
    let mut client = Client::start(&[]);
    client.open("new.tdl", "dialect toy;\r\nlet a = \"é😀\"; let b = aa;\r\n");
    let found = client.diagnostics("new.tdl");
    assert_eq!((found.len(), &found[0]["range"]), (1, &range(1, 23, 25)));
    assert_eq!(found[0]["message"], "unknown name `aa`\nhelp: did you mean `a`?");
    client.change("new.tdl", json!({ "range": range(1, 23, 24), "text": "" }));
    assert_eq!(client.diagnostics("new.tdl"), [] as [Value; 0]);
    client.change("new.tdl", json!({ "text": "dialect toy" }));
    assert_eq!(client.diagnostics("new.tdl")[0]["range"], range(0, 11, 11));
    client.stop();
}

#[test]
fn an_included_file_is_compiled_with_its_root() {
    let mut client = project();
    client.open("toy/parts/types.tdl", TYPES);
    assert_eq!(client.diagnostics("toy/parts/types.tdl"), [] as [Value; 0]);

    // The fault shows in a file that is not open, and goes away again.
    client.change("toy/parts/types.tdl", json!({ "range": range(3, 17, 21), "text": "f32" }));
    client.diagnostics("toy/parts/types.tdl");
    let found = client.settled("shared/ops.tdl");
    assert!(found[0]["message"].as_str().unwrap().starts_with("`sext` does not exist for `f32`"), "{found}");
    assert_eq!(found[0]["relatedInformation"][1]["location"]["uri"], client.uri("toy/toy.tdl"));
    client.change("toy/parts/types.tdl", json!({ "text": TYPES }));
    client.diagnostics("toy/parts/types.tdl");
    assert_eq!(client.settled("shared/ops.tdl"), json!([]));
    client.stop();
}

#[test]
fn hover_gives_meanings_and_types() {
    let mut client = project();
    client.open("shared/ops.tdl", OPS);
    let places = [
        "=> ^saddl",
        "{sign}ad^dl<T",
        "{si^gn}addl<T",
        "T: Nar^row>(a",
        ": Si^md<3>",
        "^twice(sext",
        "add(^wide",
        "extend(^b)",
        "{^d}",
        "^bits(T) > 1",
        "saddl(^v",
        "= ^price;",
        "bits(^Narrow)",
        "Adds, ^and",
    ];
    let hovers = places.map(|place| {
        let hover = client.ask("hover", "shared/ops.tdl", place);
        let text = hover["contents"]["value"].as_str().unwrap_or("Nothing.");
        format!("==== {place}\n{}", text.lines().map(|line| line.split(" From `").next().unwrap()).join("\n"))
    });
    insta::assert_snapshot!(hovers.join("\n"));
    client.stop();
}

#[test]
fn definitions_are_found_in_any_file() {
    let mut client = project();
    client.open("shared/ops.tdl", OPS);
    client.open("toy/toy.tdl", ROOT);
    for (file, place, target, expected) in [
        ("shared/ops.tdl", "T: ^Narrow>(a", "toy/parts/types.tdl", range(3, 8, 14)),
        ("shared/ops.tdl", "=> saddl^", "shared/ops.tdl", range(8, 6, 16)),
        ("shared/ops.tdl", "^Simd<3>", "shared/ops.tdl", range(1, 6, 10)),
        ("shared/ops.tdl", "^extend(a)", "shared/ops.tdl", range(6, 15, 21)),
        ("shared/ops.tdl", "{^b}", "shared/ops.tdl", range(8, 34, 35)),
        ("shared/ops.tdl", "add(^wide", "shared/ops.tdl", range(9, 16, 20)),
        ("shared/ops.tdl", "saddl(^v", "shared/ops.tdl", range(13, 46, 47)),
        ("toy/toy.tdl", "parts/^types", "toy/parts/types.tdl", range(0, 0, 0)),
    ] {
        let found = client.ask("definition", file, place);
        assert_eq!(found, json!([{ "uri": client.uri(target), "range": expected }]), "{place}");
    }

    let shipped = &client.ask("definition", "shared/ops.tdl", "^add(x, x)")[0];
    let text = fs::read_to_string(shipped["uri"].as_str().unwrap().strip_prefix("file://").unwrap()).unwrap();
    let line = text.lines().nth(shipped["range"]["start"]["line"].as_u64().unwrap() as usize).unwrap();
    assert!(line.contains("def ") && line.contains("commutative"), "{line}");
    client.stop();
}

#[test]
fn formatting_replaces_the_text_unless_it_has_a_syntax_error() {
    let mut client = Client::start(&[]);
    let parameters = json!({ "textDocument": { "uri": client.uri("a.tdl") }, "options": {} });
    for (text, edits) in [
        ("let a=\"😀\";", json!([{ "range": range(0, 0, 11), "newText": "let a = \"😀\";\n" }])),
        ("let a = 1;\n", json!([])),
        ("let a=;", Value::Null),
    ] {
        client.open("a.tdl", text);
        assert_eq!(client.request("textDocument/formatting", parameters.clone()).unwrap(), edits);
    }
    client.stop();
}

#[test]
fn odd_requests_get_answers() {
    let mut client = project();
    assert_eq!(client.request("textDocument/rename", json!({})).unwrap_err().code, -32601);
    assert_eq!(client.request("textDocument/hover", json!({ "position": 1 })).unwrap_err().code, -32602);
    for uri in [client.uri("absent.tdl"), client.uri("toy/toy.tdl"), "untitled:Untitled-1".to_owned()] {
        let parameters = json!({ "textDocument": { "uri": uri }, "position": { "line": 99, "character": 99 } });
        assert_eq!(client.request("textDocument/hover", parameters).unwrap(), Value::Null);
    }
    client.stop();
}
