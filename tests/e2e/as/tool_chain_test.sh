# binutils accept an image, files are taken as people save them, and a failure spoils no output.
mkdir "my 库"
printf '.macro twice r\nadd \\r, \\r, \\r\nadd \\r, \\r, #STEP\n.endm\n' >"my 库/lib.inc"
cat >k.s <<'END'
.include "lib.inc"
.tile t, ub, f32, 1x64
.kernel first, aiv, n:u64
  nop // 中文注释
  twice x0
  set_flag mte2, v, 1
  ret
END
"$KILN" as k.s -I "my 库" -D STEP=3 -o k.elf
readelf -aW --debug-dump k.elf >dump.txt 2>warnings.txt
[ ! -s warnings.txt ]
grep -q 'FUNC *GLOBAL .* first' dump.txt
[ "$(aarch64-linux-gnu-addr2line -sfp -e k.elf 0x1000008)" = "first at k.s:5" ]

"$KILN" dis k.elf >clean.txt
grep -q 'set_flag mte2, v, 1' clean.txt
sed 's/nop/NOP/; s/set_flag mte2, v/\tSET_FLAG\tMTE2, V/; s/\.tile t, ub, f32/.TILE t, UB, F32/; s/$/\r/' k.s |
  head -c -2 >saved.s
for encoding in GBK UTF-16 UTF-8; do
  { [ $encoding != UTF-8 ] || printf '\xef\xbb\xbf'; iconv -f UTF-8 -t $encoding saved.s; } >k.s
  "$KILN" as k.s -I "my 库" -D STEP=3 -o other.elf
  "$KILN" dis other.elf | cmp - clean.txt
done

fails() {
  local wanted=$1 status=0
  shift
  "$KILN" "$@" 2>error.txt || status=$?
  [ $status = 2 ] && grep -qF -- "$wanted" error.txt || { cat error.txt; exit 1; }
}
cp k.elf before.elf
fails "cannot find 'lib.inc'" as k.s -o k.elf
cmp k.elf before.elf
fails "missing.s" as missing.s -o k.elf
fails "not an ELF file" dis k.s
head -c 500 k.elf >short.elf
fails "cut short" dis short.elf
echo '.include "self.s"' >self.s
fails "nest deeper than 100" as self.s
echo '.tile big, ub, u8, 200x1024' >big.s
fails "ub has 196608 bytes on 220x" as big.s
"$KILN" as big.s --chip 351x
