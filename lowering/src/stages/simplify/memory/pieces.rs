//! Puts what a load gives together from the stores that wrote its bytes, as in the tail of a masked access.

use std::ops::Range;

use tdgen::model::{CoreOp, Datum, Type};

use super::forward::Known;
use crate::ir::{Access, Editor, Value};

const MAX_PIECES: usize = 8;

/// `known` has the oldest first. `None` unless one access covers the load, whatever later ones have overwritten.
pub(super) fn assemble(editor: &mut Editor, known: &[Known], load: Access) -> Option<Value> {
    let first = known.iter().rposition(|it| it.access.covers(load))?;
    let later = known[first + 1..].iter().filter(|it| it.access.writes && it.access.overlaps(load));
    let later: Vec<(Value, Range<i128>)> = later.filter_map(|it| Some((it.value, load.span_of(it.access)?))).collect();
    let is_number = |value: Value| editor.ty(value).is_int() || editor.ty(value).is_float();
    let fits = |value: Value| is_number(value) && editor.ty(value).bytes() <= Type::MAX_LANES;
    let is_inside = |span: &Range<i128>| span.start >= 0 && span.end <= load.bytes();
    let can_assemble = later.len() <= MAX_PIECES && later.iter().all(|(value, span)| fits(*value) && is_inside(span));
    (can_assemble && fits(known[first].value) && !load.ty.is_pointer()).then_some(())?;

    let start = known[first].access.span_of(load)?.start;
    let whole = slice(editor, known[first].value, start as u32, load.ty);
    Some(later.into_iter().fold(whole, |whole, (piece, span)| overwrite(editor, whole, piece, span.start as u32)))
}

fn as_lanes(editor: &mut Editor, value: Value, lane: Type) -> Value {
    let ty = lane.with_lanes(editor.ty(value).bytes() / lane.bytes());
    editor.core(CoreOp::Bitcast, &[value], &[], ty)
}

/// The bytes of a `ty` from `start` on. Lanes as wide as its own are poison only where a load's would be.
fn slice(editor: &mut Editor, value: Value, start: u32, ty: Type) -> Value {
    let is_aligned = (start | editor.ty(value).bytes()).is_multiple_of(ty.lane().bytes());
    let lane = if is_aligned { ty.lane() } else { Type::I8 };
    let (lanes, first, count) = (as_lanes(editor, value, lane), start / lane.bytes(), ty.bytes() / lane.bytes());
    match count {
        _ if count == editor.ty(lanes).lanes => lanes,
        1 => editor.core(CoreOp::Extract, &[lanes], &[first.into()], lane),
        _ => shuffle(editor, [lanes; 2], (first..first + count).map(i128::from).collect()),
    }
}

fn overwrite(editor: &mut Editor, whole: Value, piece: Value, start: u32) -> Value {
    let (ty, total) = (editor.ty(piece), editor.ty(whole).bytes());
    let lane = if (start | total).is_multiple_of(ty.lane().bytes()) { ty.lane() } else { Type::I8 };
    // In wider lanes, one poison byte would spread to its neighbours.
    let is_widened = lane.bytes() > editor.ty(whole).lane().bytes();
    let whole = if is_widened { editor.core(CoreOp::Freeze, &[whole], &[], editor.ty(whole)) } else { whole };
    let (whole, piece) = (as_lanes(editor, whole, lane), as_lanes(editor, piece, lane));
    let (lanes, count, first) = (editor.ty(whole).lanes, editor.ty(piece).lanes, start / lane.bytes());
    if count == 1 {
        return editor.core(CoreOp::Insert, &[whole, piece], &[first.into()], editor.ty(whole));
    }
    let is_inside = |at: u32| (first..first + count).contains(&at);
    let moved = (0..lanes).map(|at| if is_inside(at) { (at - first).into() } else { -1 });
    let moved = shuffle(editor, [piece; 2], moved.collect());
    shuffle(editor, [whole, moved], (0..lanes).map(|at| (if is_inside(at) { lanes + at } else { at }).into()).collect())
}

fn shuffle(editor: &mut Editor, sources: [Value; 2], picks: Vec<i128>) -> Value {
    let ty = editor.ty(sources[0]).with_lanes(picks.len() as u32);
    editor.core(CoreOp::Shuffle, &sources, &[Datum::from_iter(picks)], ty)
}
