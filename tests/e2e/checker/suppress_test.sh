# A finding is silenced by a comment or an option that names its kind, and by no other.
kernel() {
  printf '.tile t, ub, f32, 1x64\n.kernel k, aiv\ntload t, x0, 64\n%s\ntabs t, t %s\nret\n' "$1" "$2" >k.s
}
status() { "$KILN" run k.s --arg scratch:256 "$@" >out 2>err && echo 0 || echo $?; }

kernel '' ''
test "$(status)" = 1
grep -q '^      5 | tabs t, t$' err
test "$(status --suppress race:k.s:3)" = 0
grep -q '1 suppressed' err
test "$(status --suppress race:other.s)" = 1
test "$(status --suppress rac)" = 2
grep -q "did you mean 'race'" err

kernel '' '// kiln-ignore: uninit, race'
test "$(status)" = 0
kernel '// kiln-ignore: race (the test wants it)' ''
test "$(status)" = 0
kernel '' '// kiln-ignore: uninit'
test "$(status)" = 1
