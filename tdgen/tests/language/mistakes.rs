//! Each file in `mistakes/` holds one mistake that authors make, on the line that ends in `// <-`.
//! Every error must say what to do, and the first must point at that line.

use std::fs;

use codespan_reporting::files::Files;

use crate::compile_text;

#[test]
fn each_mistake_is_placed_and_remedied() {
    insta::glob!("mistakes/*.tdl", |path| {
        let text = fs::read_to_string(path).unwrap();
        let Err(found) = compile_text(&text) else { panic!("{} is accepted", path.display()) };
        insta::with_settings!({ snapshot_path => "mistakes", prepend_module_to_snapshot => false, omit_expression => true,
            snapshot_suffix => "" }, {
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), found.render(false));
        });
        let label = &found.errors[0].labels[0];
        let line = found.files.line_index(label.file_id, label.range.start).unwrap();
        assert_eq!(found.files.name(label.file_id).unwrap(), "input.tdl", "{found}");
        assert_eq!(Some(line), text.lines().position(|line| line.ends_with("// <-")), "{found}");
        assert!(found.errors.iter().all(|error| error.notes.iter().any(|note| note.starts_with("help: "))), "{found}");
    });
}
