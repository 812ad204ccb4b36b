// Only the partial sums stay on chip: pixels and weights are both fetched for each tile of the
// output. See conv3x3.inc.

        .include "conv3x3.inc"
