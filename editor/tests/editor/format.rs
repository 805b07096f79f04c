//! `format/*.tdl` with their snapshots, and what must hold of every description in the repository.

use std::fs;

use itertools::Itertools;
use rappel_editor::format;
use tdgen::authoring::{Role, tokens};
use tdgen::{FileSystem, Root, shipped_dialects};

use crate::repository;

fn formatted(text: &str) -> String {
    format("input.tdl", text.as_bytes()).unwrap()
}

/// Those that parse, by their paths from the repository's root.
fn descriptions() -> Vec<(String, String)> {
    let folders = ["dialects", "editor", "examples", "lowering", "tdgen", "tests"];
    let in_folder = |folder: &str| {
        let files = FileSystem::with_shipped_folder(repository().join(folder)).unwrap().shipped;
        files.into_iter().map(|(path, text)| (format!("{folder}/{path}"), text)).collect_vec()
    };
    let is_faulty = |path: &str, text: &str| path.contains("tests/") && tokens(path, text).is_err();
    folders.into_iter().flat_map(in_folder).filter(|(path, text)| !is_faulty(path, text)).collect()
}

fn comments(text: &str) -> Vec<&str> {
    let comments = tokens("", text).unwrap().into_iter().filter(|token| token.role == Role::Comment);
    comments.map(|token| &text[token.range]).collect()
}

#[test]
fn untidy_files_come_out_tidy() {
    insta::glob!("format/*.tdl", |path| insta::assert_snapshot!(formatted(&fs::read_to_string(path).unwrap())));
}

#[test]
fn a_second_run_changes_nothing() {
    for (path, text) in descriptions() {
        let once = formatted(&text);
        assert_eq!(formatted(&once), once, "{path}");
    }
}

/// Spaces and line breaks are changed at random, but not where the grammar minds them.
#[test]
fn any_spacing_settles_in_one_run_and_keeps_the_comments() {
    let mut random = fastrand::Rng::with_seed(1);
    for (path, text) in descriptions().into_iter().step_by(3) {
        let (mut scrambled, mut end) = (String::new(), 0);
        for token in tokens(&path, &text).unwrap() {
            let gap = &text[end..token.range.start];
            scrambled += gap;
            if !gap.is_empty() {
                scrambled += random.choice(["", "", "", "", " ", "   ", "\t", "\n", "\n\n\n    "]).unwrap();
            }
            scrambled += &text[token.range.clone()];
            end = token.range.end;
        }
        let once = formatted(&scrambled);
        assert_eq!(formatted(&once), once, "{path}");
        assert_eq!(comments(&once), comments(&text), "{path}");
    }
}

#[test]
fn the_shipped_dialects_mean_the_same() {
    let written = FileSystem::with_shipped_folder(repository().join("dialects")).unwrap();
    // Indentation is taken away, so that there is something to do even if all is formatted.
    let tidy = |text: &str| formatted(&text.lines().map(str::trim_start).join("\n"));
    let tidied =
        FileSystem { shipped: written.shipped.iter().map(|(path, text)| (path.clone(), tidy(text))).collect() };
    let without_lines = |dialect: &str, sources: &FileSystem| {
        let description = format!("{:?}", tdgen::compile(&[Root::Shipped(dialect.into())], sources).unwrap());
        description
            .split("line: ")
            .map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()))
            .collect::<String>()
    };
    for dialect in shipped_dialects(&written).into_iter().filter(|&dialect| dialect != "core") {
        assert!(without_lines(dialect, &written) == without_lines(dialect, &tidied), "{dialect}");
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_stay() {
    assert_eq!(
        formatted("\u{feff}dialect  a;\r\n\r\n\r\n// é \r\nlet x=1;"),
        "\u{feff}dialect a;\r\n\r\n// é\r\nlet x = 1;\r\n"
    );
    assert_eq!(formatted(" \n\n"), "");
}

#[test]
fn a_syntax_error_is_refused() {
    let errors = format("a b.tdl", b"let x = ;").unwrap_err().render(false);
    assert!(errors.contains("a b.tdl:1:9"), "{errors}");
}
