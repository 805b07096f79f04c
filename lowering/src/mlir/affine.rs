//! Reads the affine maps that only pick and reorder dimensions, or only give constants.

use mlir_sys::*;

use super::Attribute;

impl Attribute<'_> {
    /// For each result of an affine map, the dimension that it is, if it is one.
    pub fn picked_dimensions(self) -> Option<Vec<Option<usize>>> {
        self.map_results(|expr| unsafe {
            mlirAffineExprIsADim(expr).then(|| mlirAffineDimExprGetPosition(expr) as usize)
        })
    }

    /// The results of an affine map, if all are constants.
    pub fn constant_results(self) -> Option<Vec<i64>> {
        let constant = |expr| unsafe { mlirAffineExprIsAConstant(expr).then(|| mlirAffineConstantExprGetValue(expr)) };
        self.map_results(constant)?.into_iter().collect()
    }

    fn map_results<T>(self, read: impl Fn(MlirAffineExpr) -> T) -> Option<Vec<T>> {
        unsafe {
            let map = mlirAttributeIsAAffineMap(self.raw).then(|| mlirAffineMapAttrGetValue(self.raw))?;
            Some((0..mlirAffineMapGetNumResults(map)).map(|at| read(mlirAffineMapGetResult(map, at))).collect())
        }
    }
}
