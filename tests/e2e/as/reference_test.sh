# docs/isa.md is what the table gives.
"$KILN" dis --reference | diff - "$ROOT/docs/isa.md" ||
  { echo "run: build/kiln dis --reference -o docs/isa.md"; exit 1; }
