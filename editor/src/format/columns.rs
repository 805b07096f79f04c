//! Sets the column of every piece. Neighbours have one space between them or none, as their roles say, and more only
//! where that aligns a piece with its like on a line nearby.

use tdgen::authoring::Role;

use super::indent::{Start, starts};
use super::lines::{Line, Piece};

/// How many lines above and below a piece its like is looked for.
const REACH: usize = 6;
/// A line's pieces past this column are aligned with nothing.
const MAX_ALIGNED_COLUMN: usize = 200;

/// Closing one gap may undo an alignment further right, so it goes on until nothing moves. That also makes a second run
/// change nothing.
pub fn settle(lines: &mut [Line]) {
    for _ in 0..MAX_ALIGNED_COLUMN {
        if !arrange(lines) {
            return;
        }
    }
}

/// Whether anything moved.
fn arrange(lines: &mut [Line]) -> bool {
    let gaps: Vec<Vec<usize>> = (0..lines.len()).map(|at| gaps(lines, at)).collect();
    let starts = starts(lines);
    let (code, comments): (Vec<_>, Vec<_>) = (0..lines.len()).partition(|&at| !matches!(starts[at], Start::AsNext));
    let mut moved = false;
    for at in code.into_iter().chain(comments.into_iter().rev()) {
        let mut end = match starts[at] {
            Start::Beside { line, by } => lines[line].pieces[0].column + by,
            Start::Under { anchor, lead } => lines[anchor.line].pieces[anchor.piece].column.saturating_sub(lead),
            Start::Margin => 0,
            Start::AsNext => lines[at + 1].pieces[0].column,
        };
        for (piece, gap) in lines[at].pieces.iter_mut().zip(&gaps[at]) {
            moved |= piece.column != end + gap;
            piece.column = end + gap;
            end = piece.end();
        }
    }
    moved
}

/// The spaces before each piece of a line.
fn gaps(lines: &[Line], at: usize) -> Vec<usize> {
    let pieces = &lines[at].pieces;
    let gap = |position: usize| {
        let (left, right) = (&pieces[position - 1], &pieces[position]);
        let written = right.column - left.end();
        match is_spaced(left, right) {
            true if written > 1 && is_aligned(lines, at, position) => written,
            is_spaced => usize::from(is_spaced),
        }
    };
    std::iter::once(0).chain((1..pieces.len()).map(gap)).collect()
}

fn is_spaced(left: &Piece, right: &Piece) -> bool {
    use Role::*;
    match (left.role, right.role) {
        (_, Comment) | (Comma, Ellipsis) => true,
        (OpenBrace, CloseBrace) => false,
        (Open | OpenAngle | Prefix | Range, _) => false,
        (_, Close | Comma | Semicolon | Colon | Range | OpenAngle | Ellipsis) => false,
        (Word | Close, Open) => false,
        _ => true,
    }
}

fn is_aligned(lines: &[Line], at: usize, position: usize) -> bool {
    let own = &lines[at].pieces[..=position];
    let column = own[position].column;
    let nearby = (at.saturating_sub(REACH)..lines.len().min(at + REACH + 1)).filter(|&other| other != at);
    let mut others = nearby.filter_map(|other| {
        let pieces = &lines[other].pieces;
        Some(&pieces[..=pieces.binary_search_by_key(&column, |piece| piece.column).ok()?])
    });
    column <= MAX_ALIGNED_COLUMN && others.any(|other| are_alike(own, other))
}

/// Whether the last pieces of two lines' beginnings play the same part.
fn are_alike(a: &[Piece], b: &[Piece]) -> bool {
    match (a, b) {
        ([.., before_a, a], [.., before_b, b]) => {
            let same_sign = a.role == b.role && (a.role == Role::Comment || a.role != Role::Word && a.text == b.text);
            let after_same = before_a.role == before_b.role && !matches!(before_a.role, Role::Word | Role::Close);
            same_sign || after_same && a.role != Role::Comment && b.role != Role::Comment
        }
        _ => false,
    }
}
