//! Finds where each line starts. A statement is indented by its blocks. A line that continues one either hangs, or
//! stays under the token that the author put it under.

use tdgen::authoring::Role;

use super::lines::{INDENT, Line, Piece};

/// Of one scope, so that a long list takes linear time.
const MAX_ANCHORS: usize = 32;

#[derive(Clone, Copy)]
pub enum Start {
    Margin,
    /// So many columns to the right of the start of an earlier line.
    Beside {
        line: usize,
        by: usize,
    },
    /// Under a piece of an earlier line, but for so many columns that stand out to its left.
    Under {
        anchor: Place,
        lead: usize,
    },
    /// A comment: as the line after it.
    AsNext,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub line: usize,
    pub piece: usize,
}

/// The file, or a bracket that is open. Each `usize` is a line.
#[derive(Default)]
struct Scope {
    is_block: bool,
    /// What its content is indented from, and its end stands under.
    base: Option<usize>,
    /// Where the statement starts that is under way in it.
    statement: Option<usize>,
    /// The last line of that which opens with a keyword or `=>`.
    clause: Option<usize>,
    /// The pieces of that which a line may stand under.
    anchors: Vec<Place>,
}

pub fn starts(lines: &[Line]) -> Vec<Start> {
    let mut scopes = vec![Scope { is_block: true, ..Scope::default() }];
    let mut starts = Vec::with_capacity(lines.len());
    let mut previous = None;
    for (line, Line { pieces, .. }) in lines.iter().enumerate() {
        for (at, piece) in pieces.iter().enumerate() {
            if let Some(scope) = scopes.last_mut().filter(|_| ends_statement(previous, piece)) {
                *scope = Scope { is_block: scope.is_block, base: scope.base, ..Scope::default() };
            }
            starts.extend((at == 0).then(|| start(lines, &scopes, line)));
            if piece.role != Role::Comment {
                take(&mut scopes, &pieces[..=at], line, previous);
                previous = Some(piece.role);
            }
        }
    }
    starts
}

fn ends_statement(previous: Option<Role>, piece: &Piece) -> bool {
    let goes_on = matches!(piece.role, Role::Semicolon | Role::Comment) || ["else", "when"].contains(&piece.text);
    previous == Some(Role::Semicolon) || previous == Some(Role::CloseBrace) && !goes_on
}

/// Takes in the last of the pieces that a line starts with.
fn take(scopes: &mut Vec<Scope>, pieces: &[Piece], line: usize, previous: Option<Role>) {
    use Role::*;
    let [before @ .., piece] = pieces else { return };
    if matches!(piece.role, Close | CloseBrace) && scopes.len() > 1 {
        scopes.pop();
    }
    let Some(scope) = scopes.last_mut() else { return };
    if before.is_empty() && opens_clause(piece) && scope.statement.is_some() {
        scope.clause = Some(line);
    }
    let statement = *scope.statement.get_or_insert(line);
    let follows_sign = matches!(previous, Some(Open | OpenAngle | Infix | Colon | Keyword));
    let is_anchor = !before.is_empty() && (follows_sign || matches!(piece.role, Infix | Keyword));
    if is_anchor && scope.anchors.len() < MAX_ANCHORS {
        scope.anchors.push(Place { line, piece: before.len() });
    }
    let is_block = piece.role == OpenBrace;
    if matches!(piece.role, Open | OpenAngle | OpenBrace) {
        let base = if is_block && pieces[0].text != "=>" { statement } else { line };
        scopes.push(Scope { is_block, base: Some(base), ..Scope::default() });
    }
}

fn opens_clause(piece: &Piece) -> bool {
    piece.role == Role::Keyword || piece.text == "=>"
}

fn start(lines: &[Line], scopes: &[Scope], at: usize) -> Start {
    let [.., scope] = scopes else { return Start::Margin };
    let first = &lines[at].pieces[0];
    let beside = |line: Option<usize>, by| line.map_or(Start::Margin, |line| Start::Beside { line, by });
    let closes = |line: &Line| matches!(line.pieces[0].role, Role::Close | Role::CloseBrace);
    let statement = scope.statement.filter(|_| scope.is_block);
    match first.role {
        _ if closes(&lines[at]) => beside(scope.base, 0),
        Role::Comment if lines.get(at + 1).is_some_and(|next| !closes(next)) => Start::AsNext,
        Role::Comment => beside(scope.base, INDENT),
        _ if scope.is_block && statement.is_none() => beside(scope.base, INDENT),
        Role::OpenBrace => beside(statement, 0),
        _ if first.text == "else" && ends_in(&lines[at - 1], Role::CloseBrace) => beside(statement, 0),
        _ => anchored(lines, scopes, at).unwrap_or_else(|| {
            let clause = scope.clause.filter(|_| first.role == Role::Infix && !opens_clause(first));
            // The rest of a block's header must not look like the block's first line.
            let is_header = ends_in(&lines[at], Role::OpenBrace) && first.text != "=>";
            beside(clause.or(statement).or(scope.base), if is_header { 2 * INDENT } else { INDENT })
        }),
    }
}

/// An operator may stand out, so that its operand is what is aligned.
fn anchored(lines: &[Line], scopes: &[Scope], at: usize) -> Option<Start> {
    let block = scopes.iter().rposition(|scope| scope.is_block)?;
    let anchor_at = |column: usize| {
        let mut anchors = scopes[block..].iter().rev().flat_map(|scope| &scope.anchors);
        anchors.find(|anchor| lines[anchor.line].pieces[anchor.piece].column == column).copied()
    };
    let first = &lines[at].pieces[0];
    let mut leads = [0].into_iter().chain((first.role == Role::Infix).then_some(first.text.len() + 1));
    leads.find_map(|lead| Some(Start::Under { anchor: anchor_at(first.column + lead)?, lead }))
}

fn ends_in(line: &Line, role: Role) -> bool {
    line.pieces.iter().rfind(|piece| piece.role != Role::Comment).is_some_and(|last| last.role == role)
}
