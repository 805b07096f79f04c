//! The folder, against Rust's own arithmetic and on the cases that it must leave alone.

use std::sync::LazyLock;

use super::fold;
use crate::model::{Datum, Scalar, Type};
use crate::{Description, FileSystem};

static CORE: LazyLock<Description> = LazyLock::new(|| {
    let sources = FileSystem::with_shipped_folder(concat!(env!("CARGO_MANIFEST_DIR"), "/../dialects")).unwrap();
    crate::compile(&[], &sources).unwrap()
});

const I128: Type = Type::scalar(Scalar::Int(128));
const BF16: Type = Type::scalar(Scalar::BF16);

fn folded(name: &str, ty: Type, operands: &[i128], result: Type) -> Option<i128> {
    let (op, _) = CORE.ops.iter().find(|(_, op)| op.name == name).unwrap();
    let operands: Vec<Datum> = operands.iter().map(|&bits| Datum::Int(ty.signed(bits))).collect();
    fold(&CORE, op, &operands.iter().map(|datum| (ty, datum)).collect::<Vec<_>>(), &[], result)?.int()
}

#[test]
fn bytes_fold_as_in_rust() {
    type Oracle = fn(i8, i8) -> Option<i8>;
    let oracles: [(&str, Oracle); 9] = [
        ("sdiv", i8::checked_div),
        ("srem", i8::checked_rem),
        ("urem", |a, b| Some((a as u8).checked_rem(b as u8)? as i8)),
        ("ashr", |a, b| a.checked_shr(u32::from(b as u8))),
        ("smulh", |a, b| Some(((i16::from(a) * i16::from(b)) >> 8) as i8)),
        ("umulh", |a, b| Some(((u16::from(a as u8) * u16::from(b as u8)) >> 8) as i8)),
        ("ssub_sat", |a, b| Some(a.saturating_sub(b))),
        ("uadd_sat", |a, b| Some((a as u8).saturating_add(b as u8) as i8)),
        ("sabd", |a, b| Some(a.abs_diff(b) as i8)),
    ];
    let samples = [i8::MIN, -127, -65, -2, -1, 0, 1, 2, 7, 8, 64, 126, i8::MAX];
    for ((name, oracle), a, b) in itertools::iproduct!(oracles, samples, samples) {
        let found = folded(name, Type::I8, &[a.into(), b.into()], Type::I8);
        assert_eq!(found, oracle(a, b).map(i128::from), "{name}({a}, {b})");
    }
}

#[test]
fn conversions_fold_as_in_rust() {
    let limits = [127.9, 128.0, 128.9, 129.0, 255.9, 256.0, 2f64.powi(127), 2f64.powi(128), f64::INFINITY];
    for number in [0.0, 0.9, 1.0, f64::NAN].into_iter().chain(limits).flat_map(|number| [number, -number]) {
        let convert = |name, result| folded(name, Type::F64, &[number.to_bits().into()], result);
        assert_eq!(convert("fptosi_sat", Type::I8), Some((number as i8).into()), "{number}");
        assert_eq!(convert("fptoui_sat", Type::I8), Some((number as u8 as i8).into()), "{number}");
        assert_eq!(convert("fptosi_sat", I128), Some(number as i128), "{number}");
        assert_eq!(convert("fptoui_sat", I128), Some(number as u128 as i128), "{number}");
        assert_eq!(convert("fptosi", Type::I8).is_some(), number > -129.0 && number < 128.0, "{number}");
        assert_eq!(convert("fptoui", Type::I8).is_some(), number > -1.0 && number < 256.0, "{number}");
    }
    for number in [i128::MIN, -1, (1 << 24) + 1, (1 << 100) + (1 << 76) + 1, i128::MAX] {
        let bits = |float: f32| Some((float.to_bits() as i32).into());
        assert_eq!(folded("sitofp", I128, &[number], Type::F32), bits(number as f32));
        assert_eq!(folded("uitofp", I128, &[number], Type::F32), bits(number as u128 as f32));
    }
}

#[test]
fn narrowing_rounds_once() {
    // By way of `f32` this would become a tie, and round down.
    let above_a_tie = 1.0 + 2f64.powi(-8) + 2f64.powi(-40);
    assert_eq!(folded("fptrunc", Type::F64, &[above_a_tie.to_bits().into()], BF16), Some(0x3f81));
}

#[test]
fn what_the_machine_chooses_is_not_folded() {
    let bits = |number: f32| i128::from(number.to_bits());
    assert_eq!(folded("fdiv", Type::F32, &[0, 0], Type::F32), None);
    assert_eq!(folded("sqrt", Type::F32, &[bits(-1.0)], Type::F32), None);
    assert_eq!(folded("exp", Type::F32, &[0], Type::F32), None);
    assert_eq!(folded("load", Type::I64, &[0], Type::I8), None);
    // A NaN that is only moved keeps its bits.
    assert_eq!(folded("fabs", Type::F32, &[0xffa0_0001], Type::F32), Some(0x7fa0_0001));
}
