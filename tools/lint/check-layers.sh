#!/usr/bin/env bash
# Fails if an include points against the order isa <- linker <- emu <- tools.
status=0
forbid() {
  if grep -rnE "^#include \"($2)/" "$1" 2>/dev/null; then
    echo "error: $1/ must not include from $2" >&2
    status=1
  fi
}
forbid isa 'linker|emu|tools|tests|firmware'
forbid linker 'emu|tools|tests|firmware'
forbid emu 'tools|tests|firmware'
forbid tools 'tests'
forbid firmware 'isa|linker|emu|tools|tests'
exit "$status"
