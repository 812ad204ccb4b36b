# Two buffers are all that overlap takes; what cannot be proved gets a note or an error.
kernel() {
  cat <<END
        .tile t, ub, f32, 1 x 4096, buffers=$1
        .kernel scale, aiv, x:ptr, y:ptr
        mov x2, #0
1:      lsl x3, x2, #12
        tload t[x2], x0, 4096, col=x3
        texp t[x2], t[x2]
        tstore t[x2], x1, 4096, col=x3
        add x2, x2, #1
        cmp x2, #32
        b.lo 1b
        ret
END
}
cycles() {
  "$KILN" run "$1" --arg scratch:524288 --arg scratch:524288 --report report.json >/dev/null
  grep -o '"cycles": *[0-9]*' report.json | head -1 | grep -o '[0-9]*$'
}
for buffers in 1 2 3; do
  kernel $buffers >k$buffers.s
  "$KILN" as --auto-sync k$buffers.s -o k$buffers.elf 2>notes
done
grep -q 'k3.s:7: note: auto-sync: cannot prove that accesses to the GM behind x1 are disjoint' notes
[ $(($(cycles k2.elf) * 3)) -lt $(($(cycles k1.elf) * 2)) ]
[ "$(cycles k3.elf)" -lt "$(cycles k2.elf)" ]

cat >late_load.s <<'END'
        .tile a, ub, f32, 1 x 8192
        .tile b, ub, f32, 1 x 8192
        .kernel k, aiv, x:ptr, y:ptr, z:ptr
        tload a, x0, 8192
        texpands b, 1.0
        texp a, a
        tstore a, x1, 8192
        tstore b, x2, 8192
        ret
END
"$KILN" as --auto-sync --reorder --print late_load.s | grep -m1 tstore | grep -q 'tstore b'

printf '.kernel k, aiv\n br x0\n' >indirect.s
if "$KILN" as --auto-sync indirect.s -o indirect.elf 2>error; then exit 1; fi
grep -q 'indirect.s:2:2: error: auto-sync cannot follow a branch through a register' error
[ ! -e indirect.elf ]
