#!/usr/bin/env bash
# The tour of `make run`: a matmul against its golden, then two coherence bugs beside their fixes.
set -euo pipefail

kiln=$(realpath "${1:-build/kiln}")
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

heading() { printf '\n== %s\n' "$1"; }

# Shows a run, which must end with the exit status given first.
show() {
  local wanted=$1 status=0
  shift
  printf '$ kiln %s\n' "${*//$scratch\//}"
  "$kiln" "$@" 2>&1 || status=$?
  if [ "$status" -ne "$wanted" ]; then
    echo "demo: the exit status is $status, but should be $wanted" >&2
    exit 1
  fi
}

# coherence STATUS KERNEL ELEMENTS
coherence() {
  show "$1" run "firmware/coherence/$2.s" --arg "out:f32:$3:$scratch/out.bin"
  echo "out = $(od -An -v -f "$scratch/out.bin" | xargs)"
}

heading "A matmul with A resident in TSCM, against a golden"
show 0 run firmware/matmul/tscm.toml --case 220x/M=333,N=517,K=200,B=7

heading "Bug 1: scalar stores stay in the DataCache, so a DMA reads zeros instead of 1 to 8"
coherence 1 scalar_then_dma 8
heading "Its fix: flush the line and order the DMA after it"
coherence 0 scalar_then_dma_fix_flush 8

heading "Bug 2: a late DMA buries a scalar store of 42"
coherence 1 dma_then_scalar 16
heading "Its fix: wait for the DMA, then store and flush"
coherence 0 dma_then_scalar_fix_flush 16
