# A user's profile changes the chip, and a bad one is refused with its place.
printf '\xef\xbb\xbfextends = "220x"\r\n[dcache]\r\ncoherent = true  # 一致' >coherent.toml
"$KILN" run "$ROOT/firmware/coherence/scalar_then_dma.s" --chip coherent.toml --no-check \
  --arg out:f32:8:out.bin >/dev/null
[ "$(od -An -tf4 out.bin | xargs)" = "1 2 3 4 5 6 7 8" ]

printf '.kernel k, aiv\n ret\n' >k.s
for chip in 220x 351x; do
  cp "$ROOT/emu/chip/$chip.toml" copy.toml
  "$KILN" run k.s --chip copy.toml >/dev/null
done

refused() {
  printf '%b' "$1" >bad.toml
  status=0
  "$KILN" run k.s --chip bad.toml 2>error || status=$?
  [ $status = 2 ] && grep -qF -- "$2" error || { cat error; exit 1; }
}
refused 'extends = "220x"\nai_core = 3' "bad.toml:2:11: error: a profile has no key 'ai_core'; did you mean 'ai_cores'?"
refused 'extends = "351x"\n[bytes]\nub = 1000' 'bytes.ub must be a multiple of 32 from 1024'
refused 'extends = "220x"\n[timing]\ngm_ub_rate = 0' 'timing.gm_ub_rate must be a number from 0.01'
refused 'extends = "220x"\nversion = 2' 'this Kiln reads profiles of version 1'
refused 'ai_cores = 3' 'a profile must say extends'
refused 'extends = ' 'a chip profile is TOML'

# A misspelt key under [lacks] is named, and the profile still opens.
printf 'extends = "220x"\n[lacks]\nspares = "no"\n"vadd.f32" = "add halves"\n' >lacks.toml
printf '.kernel k, aiv\nvadd.f16 0, 0, 0, 0\nret\n' >half.s
"$KILN" run half.s --chip lacks.toml 2>error
grep -F "lacks.toml:3:10: warning: 'spares' is no feature, mnemonic or type, and has no effect; did you mean 'sparse'?" error
sed s/f16/f32/ half.s >single.s
if "$KILN" run single.s --chip lacks.toml 2>error; then exit 1; fi
grep -F 'add halves' error
