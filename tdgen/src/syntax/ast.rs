//! A file as it was written. No name in it is resolved yet.

use std::rc::Rc;

use crate::diagnostics::Span;
use crate::model::{Builtin, RuleKind};

#[derive(Clone, Debug)]
pub struct Word {
    pub text: Rc<str>,
    pub span: Span,
}

/// A name or a string, which may have `{expr}` in it.
#[derive(Debug)]
pub struct Template {
    pub pieces: Vec<Piece>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Piece {
    Text(Rc<str>),
    Hole(Expr),
}

/// `name` or `dialect.name`
#[derive(Debug)]
pub struct Path {
    pub dialect: Option<Template>,
    pub name: Template,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Rc<ExprKind>,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Int(i128),
    Float(Rc<str>),
    Text(Template),
    Path(Path),
    Unary(Unary, Expr),
    Binary(Binary, Expr, Expr),
    If([Expr; 3]),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    For { item: Expr, binder: Binder, source: Expr },
    Call { callee: Expr, ty: Option<Expr>, arguments: Vec<Expr> },
    Annotated(Expr, Annotation),
}

#[derive(Clone, Copy, Debug)]
pub enum Unary {
    Negate,
    Complement,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    Builtin(Builtin),
    InclusiveRange,
    And,
    Or,
    In,
}

/// What follows the `:` of a port or an argument.
#[derive(Debug)]
pub enum Annotation {
    /// `imm<range>`
    Bounded(Expr),
    /// A type, or the name of a kind of immediate.
    Plain(Expr),
    /// `region(arguments) -> result`
    Region { arguments: Vec<Expr>, result: Option<Expr>, span: Span },
}

/// The variables of a loop.
#[derive(Debug)]
pub enum Binder {
    One(Word),
    Tuple(Vec<Word>),
}

#[derive(Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub doc: String,
    /// The keyword that opens it.
    pub span: Span,
}

#[derive(Debug)]
pub enum ItemKind {
    Dialect(Word),
    ImportShipped(Word),
    ImportFile(Template),
    Include(Template),
    IncludeShipped(Word),
    Let(Assignment),
    LetIn(Vec<Assignment>, Vec<Item>),
    Typeset(Assignment),
    Function(Function),
    Fragment(Rc<Function>),
    Feature(Template),
    Type { name: Template, parameters: Ports, represents: Expr },
    Attribute { name: Template, cases: Vec<Word> },
    Class(Rc<Class>),
    Multiclass(Rc<Multiclass>),
    Defm { prefix: Option<Template>, parents: Vec<Parent> },
    Foreach { binder: Binder, source: Expr, items: Vec<Item> },
    If { condition: Expr, then: Vec<Item>, otherwise: Vec<Item> },
    Def(Def),
    Rule(Rule),
    Legalize { ops: Vec<Expr>, rows: Vec<Row> },
    Bind(Bind),
    Registers { record: Record, members: Vec<Expr> },
    Source { record: Record, members: Vec<Expr> },
    Convention(Record),
    Target(Record),
    Counter(Record),
    Hazard(Record),
    Cpu(Record),
    Sequence(Sequence),
    OverrideOps { ops: Vec<Expr>, body: Vec<Entry> },
    OverrideTarget(Record),
}

#[derive(Debug)]
pub struct Assignment {
    pub name: Template,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Function {
    pub name: Template,
    pub parameters: Vec<Word>,
    pub body: Expr,
}

#[derive(Debug)]
pub struct Class {
    pub name: Word,
    pub parameters: Vec<TemplateParameter>,
    pub parents: Vec<Parent>,
    pub body: Vec<Entry>,
}

#[derive(Debug)]
pub struct Multiclass {
    pub name: Word,
    pub parameters: Vec<TemplateParameter>,
    pub items: Vec<Item>,
}

#[derive(Debug)]
pub struct TemplateParameter {
    pub kind: Word,
    pub name: Word,
    pub default: Option<Expr>,
}

#[derive(Debug)]
pub struct Parent {
    pub path: Path,
    pub arguments: Vec<(Option<Word>, Expr)>,
}

#[derive(Debug)]
pub struct Def {
    pub name: Template,
    pub signature: Signature,
    pub parents: Vec<Parent>,
    pub body: Vec<Entry>,
}

#[derive(Debug)]
pub struct Signature {
    pub type_parameters: Vec<TypeParameter>,
    pub parameters: Ports,
    pub results: Ports,
}

#[derive(Debug)]
pub struct TypeParameter {
    pub name: Word,
    pub set: Expr,
    pub default: Option<Expr>,
}

#[derive(Debug, Default)]
pub struct Ports {
    pub ports: Vec<Port>,
    /// The positions of each `[a, b]`.
    pub tuples: Vec<std::ops::Range<usize>>,
    /// The `...` after the last one.
    pub variadic: Option<Span>,
}

#[derive(Debug)]
pub struct Port {
    pub name: Word,
    pub annotation: Option<Annotation>,
    pub tied: Option<Word>,
    pub early: bool,
}

/// One line of the body of an op or a class.
#[derive(Debug)]
pub struct Entry {
    pub kind: EntryKind,
    /// The keyword that opens it.
    pub span: Span,
}

#[derive(Debug)]
pub enum EntryKind {
    Means(Rc<Block>),
    Asm(Expr),
    Where(Expr),
    Commutative(Word, Word),
    Primitive,
    Field(Word, Expr),
    If { condition: Expr, then: Vec<Entry>, otherwise: Vec<Entry> },
}

/// A lone term is a block without statements.
#[derive(Debug)]
pub struct Block {
    pub statements: Vec<(Option<Word>, Expr)>,
    pub result: Option<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Rule {
    pub kind: RuleKind,
    pub name: Template,
    pub type_parameters: Vec<TypeParameter>,
    pub requires: Vec<Expr>,
    pub pattern: Expr,
    pub replacement: Block,
    pub guard: Option<Expr>,
}

#[derive(Debug)]
pub struct Row {
    pub action: Action,
    pub guard: Option<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Action {
    Named(Word),
    Promote(Word),
    Call(Expr),
    Replace(Block),
}

#[derive(Debug)]
pub struct Bind {
    pub upstream: Template,
    pub type_parameters: Vec<TypeParameter>,
    pub parameters: Ports,
    pub results: Option<Expr>,
    pub replacement: Block,
    pub guard: Option<Expr>,
}

/// A name with a body of fields.
#[derive(Debug)]
pub struct Record {
    pub name: Template,
    pub body: Vec<Entry>,
}

#[derive(Debug)]
pub struct Sequence {
    pub name: Template,
    pub signature: Signature,
    pub guards: Vec<Expr>,
    pub steps: Vec<Step>,
}

#[derive(Debug)]
pub struct Step {
    pub results: Vec<Expr>,
    pub instruction: Expr,
}

impl Template {
    /// Its text, if it has no holes.
    pub fn plain(&self) -> Option<&Rc<str>> {
        if let [Piece::Text(text)] = &self.pieces[..] { Some(text) } else { None }
    }
}

impl Expr {
    /// The name, if the expression is one plain word.
    pub fn word(&self) -> Option<Word> {
        let ExprKind::Path(Path { dialect: None, name, .. }) = &*self.kind else { return None };
        Some(Word { text: name.plain()?.clone(), span: self.span })
    }
}
