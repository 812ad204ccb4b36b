# The tiling generator keeps its promises, and its tiling drives a silent, right product.
"$KILN" cc "$ROOT/tests/e2e/cube/tiling.asc" -o tiling
./tiling >out 2>findings || { cat out findings; exit 1; }
grep -qx "all right" out
test ! -s findings
