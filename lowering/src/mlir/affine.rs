//! Affine maps as plain data.

use mlir_sys::*;

use super::Attribute;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AffineMap {
    pub dimensions: usize,
    pub results: Vec<AffineExpr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AffineExpr {
    Dimension(usize),
    Symbol(usize),
    Constant(i64),
    Binary(AffineOperator, Box<[AffineExpr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AffineOperator {
    Add,
    Mul,
    Mod,
    FloorDiv,
    CeilDiv,
}

impl AffineExpr {
    pub fn dimension(&self) -> Option<usize> {
        if let AffineExpr::Dimension(position) = *self { Some(position) } else { None }
    }
}

impl Attribute<'_> {
    pub fn affine_map(self) -> Option<AffineMap> {
        unsafe {
            let map = mlirAttributeIsAAffineMap(self.raw).then(|| mlirAffineMapAttrGetValue(self.raw))?;
            let results = (0..mlirAffineMapGetNumResults(map)).map(|at| read(mlirAffineMapGetResult(map, at)));
            Some(AffineMap { dimensions: mlirAffineMapGetNumDims(map) as usize, results: results.collect() })
        }
    }
}

unsafe fn read(expr: MlirAffineExpr) -> AffineExpr {
    unsafe {
        let operator = if mlirAffineExprIsADim(expr) {
            return AffineExpr::Dimension(mlirAffineDimExprGetPosition(expr) as usize);
        } else if mlirAffineExprIsASymbol(expr) {
            return AffineExpr::Symbol(mlirAffineSymbolExprGetPosition(expr) as usize);
        } else if mlirAffineExprIsAConstant(expr) {
            return AffineExpr::Constant(mlirAffineConstantExprGetValue(expr));
        } else if mlirAffineExprIsAAdd(expr) {
            AffineOperator::Add
        } else if mlirAffineExprIsAMul(expr) {
            AffineOperator::Mul
        } else if mlirAffineExprIsAMod(expr) {
            AffineOperator::Mod
        } else if mlirAffineExprIsAFloorDiv(expr) {
            AffineOperator::FloorDiv
        } else {
            AffineOperator::CeilDiv
        };
        let sides = [read(mlirAffineBinaryOpExprGetLHS(expr)), read(mlirAffineBinaryOpExprGetRHS(expr))];
        AffineExpr::Binary(operator, Box::new(sides))
    }
}
