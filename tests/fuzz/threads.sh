#!/usr/bin/env bash
# usage: threads.sh KILN, built with TSan, from the root of the source tree.
# Runs each part of Kiln that has threads. The first report stops it.
set -euo pipefail
kiln=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export TSAN_OPTIONS="halt_on_error=1 exitcode=66" KILN_CACHE_DIR=$work/cache
buffers=(--arg scratch:2097152 --arg scratch:2097152 --arg "out:u8:2097152:$work/out.npy")
add=(firmware/vector/add.s --threads 2 --blocks 8 "${buffers[@]}" --arg u64:524288)

echo "Arithmetic on worker threads"
"$kiln" run "${add[@]}"
"$kiln" run firmware/matmul/gemm.s --threads 2 --blocks 4 "${buffers[@]}" \
  --arg u64:512 --arg u64:512 --arg u64:128
echo "Schedules, with the progress line's thread"
script -qec "$(printf '%q ' "$kiln" run "${add[@]}" --explore 3)" /dev/null
echo "Snapshots beside worker threads"
"$kiln" debug "${add[@]}" --batch -ex start -ex "sc 4000" -ex rsi -ex continue | tail -n 1
echo "Tests in parallel, which share their images and compile for two kinds of core at once"
"$kiln" test -q --threads 3 --lcov "$work/lcov" \
  firmware/{coherence,hazards,tile,migrate,351x,cube/matmul.toml}
