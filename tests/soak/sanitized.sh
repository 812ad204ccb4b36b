#!/usr/bin/env bash
# usage: sanitized.sh KILN SANITIZED_BUILD address|thread RUNTIME.so, from the root of the source tree.
# Runs libkiln and the Python package of that build on several threads. The first report stops it.
set -euo pipefail
kiln=$1 build=$2 sanitizer=$3 runtime=$4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export TSAN_OPTIONS="halt_on_error=1 exitcode=66" ASAN_OPTIONS="exitcode=66"

# Planted mistakes give a status of their own, and fill stderr with their findings.
soak() {
  local status=0
  LD_LIBRARY_PATH=$build KILN_THREADS=2 "$work/soak" "$1" "$2" 1 2>"$work/log" || status=$?
  [ "$status" = "$3" ] || { tail -n 80 "$work/log"; exit 1; }
}

"$kiln" cc -g "-fsanitize=$sanitizer" tests/soak/soak.asc -o "$work/soak"
echo "A random host program, with faults and resets"
soak random 2000 3
echo "Four of them, on four threads"
soak threads 500 1
echo "The Python package, on four threads"
# Python does not free all that it holds when it exits.
ASAN_OPTIONS="$ASAN_OPTIONS detect_leaks=0" LD_PRELOAD=$runtime PYTHONPATH=$build/python \
  "$PYTHON" -B tests/soak/python_threads.py
