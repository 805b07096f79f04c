//! The files for editors must know every keyword of the parser.

use std::fs;

use crate::repository;

#[test]
fn every_keyword_is_highlighted() {
    let read = |path: &str| fs::read_to_string(repository().join(path)).unwrap();
    let textmate: serde_json::Value = serde_json::from_str(&read("editor/vscode/tdl.tmLanguage.json")).unwrap();
    let parser = read("tdgen/src/syntax/grammar.pest");
    let keywords: Vec<&str> = parser.lines().filter_map(|line| line.strip_prefix("kw_")?.split(' ').next()).collect();
    assert!(keywords.contains(&"multiclass"));
    for highlighter in [textmate["repository"].to_string(), read("editor/neovim/syntax/tdl.vim")] {
        let words: Vec<&str> = highlighter.split(|c: char| !c.is_ascii_lowercase()).collect();
        assert_eq!(keywords.iter().find(|keyword| !words.contains(keyword)), None);
    }
}
