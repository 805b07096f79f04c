//! The front end, tested by files: `accepted/` and `errors/` with their snapshots, then limits and mutated inputs.

mod limits;
mod mistakes;
mod mutation;
mod outline;
mod properties;
mod records;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use rappel_tdgen::{Description, Diagnostics, FileSystem, Root, Sources, compile};

/// The shipped `core` without its rules, tables and bindings, which only slow these tests.
static SHIPPED: LazyLock<FileSystem> = LazyLock::new(|| {
    let mut sources = FileSystem::with_shipped_folder(concat!(env!("CARGO_MANIFEST_DIR"), "/../dialects")).unwrap();
    let only_rewrites = |path: &str| ["rules", "legalize", "bindings"].iter().any(|it| path.contains(it));
    sources.shipped.iter_mut().filter(|(path, _)| only_rewrites(path)).for_each(|(_, text)| text.clear());
    sources.shipped.push(("vendor/vendor.tdl".into(), include_str!("parts/vendor.tdl").into()));
    sources
});

/// Serves `input.tdl` from memory, and other paths from this folder.
struct Input<'a>(&'a [u8]);

impl Sources for Input<'_> {
    fn shipped(&self) -> Vec<(&str, &str)> {
        SHIPPED.shipped()
    }

    fn read(&self, path: &Path, _: usize) -> io::Result<Vec<u8>> {
        if path == Path::new("input.tdl") { Ok(self.0.to_vec()) } else { fs::read(folder().join(path)) }
    }
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/language")
}

fn compile_text(text: impl AsRef<[u8]>) -> Result<Description, Diagnostics> {
    compile(&[Root::File("input.tdl".into())], &Input(text.as_ref()))
}

/// Line numbers in `core` are left out, so that editing it rewrites no snapshot.
fn errors_of(text: impl AsRef<[u8]>) -> String {
    let rendered = compile_text(text).map(drop).expect_err("the description should be refused").render(false);
    rendered
        .lines()
        .map(|line| if line.contains("= see dialects/") { line.split(':').next().unwrap() } else { line })
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn accepted() {
    insta::glob!("accepted/*.tdl", |path| {
        insta::assert_snapshot!(outline::of(&compile_text(fs::read(path).unwrap()).unwrap()));
    });
}

#[test]
fn errors() {
    insta::glob!("errors/*.tdl", |path| insta::assert_snapshot!(errors_of(fs::read(path).unwrap())));
}

#[test]
fn files_as_people_save_them_mean_the_same() {
    let plain = fs::read_to_string(folder().join("accepted/language.tdl")).unwrap();
    let windows = format!("\u{feff}{}", plain.trim_end().replace('\n', "\r\n"));
    let remarked = plain.replace("\n  ", "\n\t").replace(";\n", ";\t// größer 😀 \n");
    let expected = format!("{:?}", compile_text(&plain).unwrap());
    for untidy in [windows, remarked, plain.replace('\n', "\r")] {
        assert_eq!(format!("{:?}", compile_text(untidy).unwrap()), expected);
    }
}

#[test]
fn a_dialect_reached_twice_is_loaded_once() {
    let input = Input(b"dialect top; import base; import \"parts/base.tdl\"; import core;");
    let roots = [Root::File("input.tdl".into()), Root::File("parts/base.tdl".into())];
    let description = compile(&roots, &input).unwrap();
    let names: Vec<_> = description.dialects.values().map(|dialect| &dialect.name).collect();
    assert_eq!(names, ["core", "base", "top"]);
}
