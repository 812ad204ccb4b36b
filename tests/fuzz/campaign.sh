#!/usr/bin/env bash
# usage: campaign.sh BUILD SECONDS [TARGET...], from the root of the source tree
# Fuzzes one target at a time, past any failures. BUILD/fuzz/runs/TARGET keeps the corpus for the
# next run, the log, and in failed/ each input that crashed, hung or took too much memory.
set -euo pipefail
build=$1 seconds=$2
shift 2
fuzzer=$build/fuzz/libfuzzer
limits=$("$fuzzer")
[ $# -gt 0 ] || mapfile -t every < <(cut -d' ' -f1 <<<"$limits")
export TIMEFORMAT='%0R s, %0U+%0S s of CPU'

status=0
for target in "${every[@]}" "$@"; do
  run=$build/fuzz/runs/$target
  rm -rf "$run/failed" "$run/tmp"
  mkdir -p "$run"/{corpus,failed,tmp}
  "$fuzzer" --target="$target" --seed-into="$run/corpus"
  # Only clang writes inlined calls into the debug information.
  [ "$target" != image ] || "$build/kiln" cc tests/fuzz/inlined.asc -o "$run/corpus/inlined.elf"
  # Looking for uses after return slows down exceptions. Only the machine runs closures late.
  late=$([ "$target" = machine ] && echo 1 || echo 0)
  export ASAN_OPTIONS=malloc_context_size=2:symbolize=0:detect_stack_use_after_return=$late
  { time TMPDIR=$(realpath "$run/tmp") "$fuzzer" --target="$target" "$run/corpus" -fork=1 \
    -max_total_time="$seconds" -max_len="$(sed -n "s/^$target //p" <<<"$limits")" \
    -timeout=20 -rss_limit_mb=2048 -ignore_crashes=1 -entropic=0 \
    -artifact_prefix="$run/failed/" >"$run/log" 2>&1 || true; } 2>"$run/time"
  counts=$(sed -nE 's/^#([0-9]+): cov: ([0-9]+).*/\1 runs, \2 edges/p' "$run/log" | tail -n 1)
  failures=$(find "$run/failed" -type f ! -name 'slow-*' | wc -l)
  echo "$target: ${counts:-no runs}, $failures failed, $(<"$run/time")"
  if [ -z "$counts" ] || [ "$failures" -gt 0 ]; then
    echo "  see $run/log; for a stack, run"
    echo "  UBSAN_OPTIONS=print_stacktrace=1 $fuzzer --target=$target $run/failed/FILE"
    status=1
  fi
done
exit "$status"
