# Each tile-level kernel assembles to the same bytes for either chip, and its cases name both. So
# `kiln test firmware` runs one image on both chips, against one golden.
for kernel in "$ROOT"/firmware/{vector,matmul,mixed,tile,attention,conv}/*.s; do
  "$KILN" as "$kernel" --chip 220x -o old.elf
  "$KILN" as "$kernel" --chip 351x -o new.elf
  cmp old.elf new.elf
done
for case in "$ROOT"/firmware/{vector,matmul,mixed,tile,attention,conv}/*.toml; do
  grep -q '"220x", "351x"' "$case" || { echo "$case does not run on both chips"; exit 1; }
done
