//! Reads the affine maps that only pick and reorder dimensions.

use mlir_sys::*;

use super::Attribute;

impl Attribute<'_> {
    /// For each result of an affine map, the dimension that it is, if it is one.
    pub fn picked_dimensions(self) -> Option<Vec<Option<usize>>> {
        unsafe {
            let map = mlirAttributeIsAAffineMap(self.raw).then(|| mlirAffineMapAttrGetValue(self.raw))?;
            let dimension = |expr| mlirAffineExprIsADim(expr).then(|| mlirAffineDimExprGetPosition(expr) as usize);
            Some((0..mlirAffineMapGetNumResults(map)).map(|at| dimension(mlirAffineMapGetResult(map, at))).collect())
        }
    }
}
