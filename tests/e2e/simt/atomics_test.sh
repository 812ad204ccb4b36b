"$KILN" test "$ROOT/tests/e2e/simt/atomics.toml"
