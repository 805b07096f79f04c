//! Finds and reads files: the roots, what they import, and what they include. Each dialect is loaded once.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use codespan_reporting::files::SimpleFiles;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use strum::IntoEnumIterator;

use super::Elaborator;
use super::machine::Host;
use super::names::Namespace;
use super::scope::Env;
use crate::check;
use crate::diagnostics::{Outcome, Place, Problem};
use crate::model::{CoreOp, Dialect, DialectId};
use crate::sources::{MAX_FILE_SIZE, decode};
use crate::syntax::Tree;
use crate::syntax::ast::{Item, ItemKind, Word};
use crate::{Root, Sources, parallel, shipped_dialects, syntax};

const MAX_FILES: usize = 1000;
/// Of files that import or include one another.
const MAX_FILE_DEPTH: usize = 32;
const NO_SUCH_FILE: &str = "there is no such file";
const RELATIVE_PATHS: &str = "give the path from the folder of this file, with its `.tdl`";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Shipped(PathBuf),
    Disk(PathBuf),
}

struct File {
    location: Location,
    items: Rc<[Item]>,
    /// It has a syntax error.
    is_faulty: bool,
    /// Set once it has been opened as the root of a dialect.
    dialect: Option<DialectId>,
}

pub struct Loader<'a> {
    sources: &'a dyn Sources,
    roots: &'a [Root],
    pub files: SimpleFiles<String, String>,
    /// By canonical location, in the order of `files`.
    parsed: IndexMap<Location, File>,
    /// Files that an `include` will ask for, by canonical location.
    ahead: FxHashMap<Location, Result<Tree, String>>,
    /// The files being elaborated, outermost first.
    open: Vec<usize>,
    /// The roots given by path. Each stands for the shipped dialect of its name.
    own_roots: Vec<usize>,
    /// The root files that the dialect at hand includes.
    extended: Vec<usize>,
}

impl<'a> Loader<'a> {
    pub fn new(roots: &'a [Root], sources: &'a dyn Sources) -> Self {
        Loader {
            sources,
            roots,
            files: SimpleFiles::new(),
            parsed: IndexMap::new(),
            ahead: FxHashMap::default(),
            open: Vec::new(),
            own_roots: Vec::new(),
            extended: Vec::new(),
        }
    }

    fn canonical(&self, location: &Location) -> Location {
        match location {
            Location::Disk(path) => Location::Disk(self.sources.canonical(path)),
            Location::Shipped(_) => location.clone(),
        }
    }

    /// Parses, side by side, what a file includes outside any block.
    fn read_ahead(&mut self, file: usize) {
        let File { location, items, .. } = &self.parsed[file];
        let paths =
            items.iter().filter_map(|item| if let ItemKind::Include(path) = &item.kind { path.plain() } else { None });
        let room = MAX_FILES.saturating_sub(self.parsed.len() + self.ahead.len());
        let located = paths.take(room).map(|path| location.beside(path)).map(|it| (self.canonical(&it), it));
        let is_new = |(key, _): &(Location, _)| !self.parsed.contains_key(key) && !self.ahead.contains_key(key);
        let (keys, locations): (Vec<_>, Vec<_>) = located.filter(is_new).unique_by(|(key, _)| key.clone()).unzip();
        // One by one, so that `sources` is asked in a fixed order.
        let texts = locations.iter().map(|location| location.text(self.sources)).collect_vec();
        self.ahead.extend(keys.into_iter().zip(parallel::map(&texts, 2, |text| text.clone().map(Tree::of))));
    }

    pub fn location(&self, file: usize) -> Option<&Location> {
        Some(self.parsed.get_index(file)?.0)
    }

    pub fn is_shipped(&self, file: usize) -> bool {
        matches!(self.parsed[file].location, Location::Shipped(_))
    }

    fn declared_name(&self, file: usize) -> Option<&Word> {
        if let ItemKind::Dialect(name) = &self.parsed[file].items.first()?.kind { Some(name) } else { None }
    }
}

impl Location {
    /// The error says why it cannot be read.
    fn text(&self, sources: &dyn Sources) -> Result<String, String> {
        match self {
            Location::Disk(path) => {
                decode(&sources.read(path, MAX_FILE_SIZE + 1).map_err(|error| match error.kind() {
                    std::io::ErrorKind::NotFound => NO_SUCH_FILE.to_owned(),
                    kind => kind.to_string(),
                })?)
            }
            Location::Shipped(path) => {
                let found = sources.shipped().into_iter().find(|(shipped, _)| *shipped == path.as_os_str());
                decode(found.ok_or("no such file ships with Rappel")?.1.as_bytes())
            }
        }
    }

    fn beside(&self, relative: &str) -> Location {
        match self {
            Location::Disk(path) => Location::Disk(path.parent().unwrap_or(path).join(relative)),
            Location::Shipped(path) => {
                let mut path = path.parent().unwrap_or(path).to_owned();
                for component in Path::new(relative).components() {
                    match component {
                        Component::ParentDir => drop(path.pop()),
                        Component::CurDir => {}
                        _ => path.push(component),
                    }
                }
                Location::Shipped(path)
            }
        }
    }

    fn name(&self) -> String {
        match self {
            Location::Disk(path) => path.display().to_string(),
            Location::Shipped(path) => format!("dialects/{}", path.display()),
        }
    }
}

fn error_at(place: Option<&Place>, message: String) -> Problem {
    place.map_or_else(|| Problem::unplaced(&message), |place| place.error(&message))
}

impl Elaborator<'_> {
    pub(super) fn load_roots(&mut self) {
        let roots = self.loader.roots;
        let mut files = Vec::new();
        for root in roots {
            let file =
                if let Root::File(path) = root { Some(self.read(Location::Disk(path.clone()), None)) } else { None };
            files.push(file.and_then(|file| self.report(file)));
        }
        self.loader.own_roots = files.iter().flatten().copied().collect();
        let core = self.load_named("core", None).and_then(|core| self.find_core_ops(core));
        if self.report(core).is_none() {
            self.incomplete = true;
            return;
        }
        let (mut dialects, mut host) = (Vec::new(), None);
        for (root, file) in roots.iter().zip(files) {
            let dialect = match (root, file) {
                (Root::Shipped(name), _) => self.load_named(name, None),
                (Root::File(_), file) => file.ok_or(Problem::SILENT).and_then(|file| self.load_dialect(file, None)),
            };
            dialects.extend(self.report(dialect));
            host = host.or_else(|| Host::of(&self.description, &self.subjects));
        }
        let description = &mut self.description;
        let own_target = |dialect: &DialectId| description.targets.iter().position(|target| target.dialect == *dialect);
        let first = dialects.iter().find_map(own_target).unwrap_or(0);
        let is_sibling = |&at: &usize| description.targets[at].dialect == description.targets[first].dialect;
        description.chosen_target = self.overridden_target.filter(is_sibling).unwrap_or(first);
        description.enabled = description.target().map(|target| target.features).unwrap_or_default();
        host.into_iter().for_each(|host| self.strip_guests(host));
    }

    fn find_core_ops(&mut self, core: DialectId) -> Outcome<()> {
        for wanted in CoreOp::iter() {
            let found = self.description.ops.iter().find(|(_, op)| op.core == Some(wanted));
            let missing = || match self.problems.is_empty() {
                true => Problem::new(self.namespaces[core].declared, format!("`core` must define `{wanted}`")),
                false => Problem::SILENT,
            };
            self.description.core_ops.push(found.ok_or_else(missing)?.0);
        }
        Ok(())
    }

    fn read(&mut self, location: Location, from: Option<&Place>) -> Outcome<usize> {
        let key = self.loader.canonical(&location);
        if let Some(file) = self.loader.parsed.get_index_of(&key) {
            return Ok(file);
        }
        let file = self.loader.parsed.len();
        let tree = match file < MAX_FILES {
            true => self.loader.ahead.remove(&key).unwrap_or_else(|| location.text(self.loader.sources).map(Tree::of)),
            false => Err(format!("a description may have at most {MAX_FILES} files")),
        };
        let tree = tree.map_err(|why| {
            let problem = error_at(from, format!("cannot read `{}`: {why}", location.name()));
            if why == NO_SUCH_FILE && from.is_some() { problem.help(RELATIVE_PATHS) } else { problem }
        })?;
        let (items, problems) = syntax::read(file, &tree);
        let is_faulty = !problems.is_empty();
        self.incomplete |= is_faulty;
        self.problems.extend(problems);
        self.loader.files.add(location.name(), tree.text);
        self.description.files.push(location.name());
        self.loader.parsed.insert(key, File { location, items: items.into(), is_faulty, dialect: None });
        self.loader.read_ahead(file);
        Ok(file)
    }

    /// The dialect of this name that the user gave or that is loaded already, or else the shipped one.
    pub(super) fn load_named(&mut self, name: &str, from: Option<&Place>) -> Outcome<DialectId> {
        let loader = &self.loader;
        let loaded = (0..loader.parsed.len()).filter(|&file| loader.parsed[file].dialect.is_some());
        let declares = |file: &usize| loader.declared_name(*file).is_some_and(|declared| &*declared.text == name);
        if let Some(file) = loaded.chain(loader.own_roots.iter().copied()).find(declares) {
            return self.load_dialect(file, from);
        }
        let file = self.read_shipped(name, from)?;
        self.load_dialect(file, from)
    }

    fn read_shipped(&mut self, name: &str, from: Option<&Place>) -> Outcome<usize> {
        let shipped = shipped_dialects(self.loader.sources);
        if !shipped.contains(&name) {
            let problem = error_at(from, format!("no dialect named `{name}` ships with Rappel"));
            return Err(problem.suggest(name, shipped).help(format!("name a file by its path, as in \"{name}.tdl\"")));
        }
        self.read(Location::Shipped(format!("{name}/{name}.tdl").into()), from)
    }

    fn read_beside(&mut self, path: &str, from: &Place) -> Outcome<usize> {
        self.read(self.loader.parsed[from.span.file].location.beside(path), Some(from))
    }

    pub(super) fn load_path(&mut self, path: &str, from: &Place) -> Outcome<DialectId> {
        let file = self.read_beside(path, from)?;
        self.load_dialect(file, Some(from))
    }

    fn load_dialect(&mut self, file: usize, from: Option<&Place>) -> Outcome<DialectId> {
        from.into_iter().for_each(|from| self.sight_file(from.span, file));
        self.refuse_cycle(file, from)?;
        if let Some(dialect) = self.loader.parsed[file].dialect {
            return Ok(dialect);
        }
        let name = self.dialect_name(file)?;
        // Imports come first, so that every table has a dialect after those that it imports.
        self.loader.open.push(file);
        let (mut imports, mut extended) = (Vec::new(), Vec::new());
        self.load_imports(file, &mut imports, &mut extended);
        let dialect = self.new_dialect(&name, imports.into_iter().unique().collect());
        if let Ok(dialect) = dialect {
            self.loader.parsed[file].dialect = Some(dialect);
            self.current = dialect;
            let names = extended.iter().filter_map(|&file| Some(self.loader.declared_name(file)?.text.clone()));
            self.namespaces[dialect].extends = names.collect();
            self.loader.extended = extended;
            self.root_items(&Env::new(dialect), file);
            self.resolve_inverses();
            self.refuse_later_namesakes();
        }
        self.loader.open.pop();
        dialect
    }

    /// Loads what a root file imports, and what the root files that it includes do. Those are added to `extended`.
    fn load_imports(&mut self, file: usize, imports: &mut Vec<DialectId>, extended: &mut Vec<usize>) {
        for item in self.loader.parsed[file].items.clone().iter() {
            imports.extend(self.load_import(item));
            // A faulty `include` is reported when its turn comes.
            let place = Place { span: item.span, chain: None };
            let included = match &item.kind {
                ItemKind::Include(path) => path.plain().and_then(|path| self.read_beside(path, &place).ok()),
                ItemKind::IncludeShipped(name) => self.read_shipped(&name.text, None).ok(),
                _ => None,
            };
            let is_new_root = |root: &usize| self.loader.declared_name(*root).is_some() && !extended.contains(root);
            if let Some(root) = included.filter(is_new_root).filter(|&root| self.refuse_cycle(root, None).is_ok()) {
                extended.push(root);
                self.loader.open.push(root);
                self.load_imports(root, imports, extended);
                self.loader.open.pop();
            }
        }
    }

    /// All of a root file but its `dialect` and its imports.
    fn root_items(&mut self, env: &Env, file: usize) {
        let items = self.loader.parsed[file].items.clone();
        let (ops, claims) = (self.subjects.ops.len(), self.subjects.claims.len());
        let is_import = |item: &&Item| matches!(item.kind, ItemKind::ImportShipped(_) | ItemKind::ImportFile(_));
        items.iter().skip(1).filter(|item| !is_import(item)).for_each(|item| self.item(env, item));
        // A shipped dialect was checked when it was itself the root.
        let is_root = |name: &Word| self.loader.roots.contains(&Root::Shipped(name.text.to_string()));
        if self.loader.is_shipped(file) && !self.loader.declared_name(file).is_some_and(is_root) {
            self.subjects.ops.truncate(ops);
            self.subjects.claims.truncate(claims);
        }
    }

    fn load_import(&mut self, item: &Item) -> Option<DialectId> {
        let dialect = match &item.kind {
            ItemKind::ImportShipped(name) => self.load_named(&name.text, Some(&Place { span: name.span, chain: None })),
            ItemKind::ImportFile(path) => match path.plain() {
                Some(text) => self.load_path(text, &Place { span: path.span, chain: None }),
                None => Err(Problem::new(path.span, "the path of an import must be plain text")),
            },
            _ => return None,
        };
        self.incomplete |= dialect.is_err();
        self.report(dialect)
    }

    fn dialect_name(&self, file: usize) -> Outcome<Word> {
        let first = self.loader.parsed[file].items.first();
        let start = first.map_or(crate::diagnostics::Span::new(file, 0, 0), |item| item.span);
        let problem = Problem::new(start, "a dialect's root file must open with `dialect NAME;`")
            .help("add that line; or, if another file includes this one, give that file instead");
        // That line may be what did not parse.
        self.loader.declared_name(file).cloned().ok_or(if self.loader.parsed[file].is_faulty {
            Problem::SILENT
        } else {
            problem
        })
    }

    fn new_dialect(&mut self, name: &Word, imports: Vec<DialectId>) -> Outcome<DialectId> {
        if let Some((other, _)) = self.description.dialects.iter().find(|(_, dialect)| *dialect.name == *name.text) {
            let problem = Problem::new(name.span, format!("there are two dialects named `{}`", name.text));
            return Err(problem.also(self.namespaces[other].declared, "the other one"));
        }
        self.report(check::dialect_name(&name.text, &Place { span: name.span, chain: None }));
        let indirect = imports.iter().flat_map(|&import| &self.namespaces[import].visible);
        let visible = indirect.chain(&imports).copied().sorted().dedup().collect();
        self.namespaces.push(Namespace::new(name.span, visible));
        Ok(self.description.dialects.push(Dialect { name: name.text.to_string(), imports }))
    }

    pub(super) fn include_path(&mut self, env: &Env, path: &str, from: &Place) -> Outcome<()> {
        let file = self.read_beside(path, from).map_err(|problem| {
            let stem = Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
            match shipped_dialects(self.loader.sources).contains(&stem) {
                true => problem.help(format!("the shipped dialect is `include {stem};`")),
                false => problem,
            }
        });
        self.include(env, file, from)
    }

    pub(super) fn include_shipped(&mut self, env: &Env, name: &Word) -> Outcome<()> {
        let from = env.place(name.span);
        let file = self.read_shipped(&name.text, Some(&from));
        self.include(env, file, &from)
    }

    fn include(&mut self, env: &Env, file: Outcome<usize>, from: &Place) -> Outcome<()> {
        self.incomplete |= file.is_err();
        let file = file?;
        self.sight_file(from.span, file);
        self.refuse_cycle(file, Some(from))?;
        let env = env.expanded(from.span, "included here".to_owned())?;
        self.loader.open.push(file);
        match self.loader.extended.contains(&file) {
            true => self.root_items(&env, file),
            false => self.items(&env, &self.loader.parsed[file].items.clone()),
        }
        self.loader.open.pop();
        Ok(())
    }

    fn refuse_cycle(&self, file: usize, from: Option<&Place>) -> Outcome<()> {
        let open = &self.loader.open;
        if let Some(start) = open.iter().position(|&other| other == file) {
            let cycle = open[start..].iter().chain([&file]).map(|&file| &self.description.files[file]).join(" -> ");
            let problem = error_at(from, format!("`{}` leads back to itself", self.description.files[file]));
            return Err(problem.note(cycle).help("remove this line, and move what both files need to a third"));
        }
        match open.len() < MAX_FILE_DEPTH {
            true => Ok(()),
            false => Err(error_at(from, format!("imports and includes nest more than {MAX_FILE_DEPTH} deep"))),
        }
    }
}
