//! What the formatter and the language server ask about a description, which may well be broken.
//!
//! Every offset counts the bytes of a text as `decode` gives it.

mod inspect;

use codespan_reporting::files::SimpleFiles;
pub use inspect::{Definition, Inspection, inspect};

use crate::compile::{checked, on_large_stack};
pub use crate::sources::{MAX_FILE_SIZE, decode};
use crate::syntax::Tree;
use crate::syntax::ast::{Item, ItemKind};
pub use crate::syntax::{Role, Token};
use crate::{Diagnostics, Root, Sources, syntax};

/// The tokens of a file, or its syntax errors.
pub fn tokens(name: &str, text: &str) -> Result<Vec<Token>, Diagnostics> {
    on_large_stack(|| {
        let tree = Tree::of(text.to_owned());
        let (_, problems) = syntax::read(0, &tree);
        if problems.is_empty() {
            return Ok(syntax::tokens(&tree));
        }
        let mut files = SimpleFiles::new();
        files.add(name.to_owned(), tree.text);
        Err(Diagnostics::new(files, problems))
    })
}

/// The errors that `compile` would give.
pub fn errors(root: &Root, sources: &dyn Sources) -> Option<Diagnostics> {
    on_large_stack(|| checked(std::slice::from_ref(root), sources).map(drop)).err()
}

/// How a file stands to others.
#[derive(Default)]
pub struct Links {
    /// It opens a dialect.
    pub is_root: bool,
    /// The paths that it includes, as they are written.
    pub includes: Vec<String>,
}

pub fn links(text: &str) -> Links {
    let links = on_large_stack(|| {
        let (items, _) = syntax::read(0, &Tree::of(text.to_owned()));
        let is_root = items.first().is_some_and(|first| matches!(first.kind, ItemKind::Dialect(_)));
        Ok(Links { is_root, includes: includes(&items) })
    });
    links.unwrap_or_default()
}

fn includes(items: &[Item]) -> Vec<String> {
    let within = |item: &Item| match &item.kind {
        ItemKind::Include(path) => path.plain().iter().map(|path| path.to_string()).collect(),
        ItemKind::LetIn(_, items) | ItemKind::Foreach { items, .. } => includes(items),
        ItemKind::Multiclass(multiclass) => includes(&multiclass.items),
        ItemKind::If { then, otherwise, .. } => [includes(then), includes(otherwise)].concat(),
        _ => Vec::new(),
    };
    items.iter().flat_map(within).collect()
}
