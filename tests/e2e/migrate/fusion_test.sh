# On 351x the kernel that stays on chip beats its twin through GM.
cycles() {
  "$KILN" run "$ROOT/firmware/351x/fused_mlp.toml" --chip 351x --case "$1" --report report.json >&2
  grep -m1 -oP '"cycles": *\K[0-9]+' report.json
}
fused=$(cycles fused)
through_gm=$(cycles through_gm)
test "$fused" -lt "$through_gm"
