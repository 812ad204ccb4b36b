"$KILN" test "$ROOT"/tests/e2e/registers/*.toml
