#!/usr/bin/env bash
# usage: make-man-page.sh KILN. The options come from the program's own help.
set -euo pipefail
kiln=$1

cat <<PAGE
.TH KILN 1 "" "$("$kiln" --version)" "User Commands"
.SH NAME
kiln \- run firmware for an Ascend-style NPU on an emulated chip
.SH SYNOPSIS
.B kiln
.IR SUBCOMMAND " [" OPTIONS ]
.SH DESCRIPTION
Kiln assembles or compiles firmware, runs it, and says what the silicon would do wrong.
It has its own binary encoding, does not run vendor binaries, and is not a vendor product.
.SH SUBCOMMANDS
PAGE
for name in $("$kiln" --help | sed -n '/^Subcommands:/,$s/^  \([a-z]\+\).*/\1/p'); do
  printf '.SS kiln %s\n.nf\n' "$name"
  "$kiln" "$name" --help | sed 's/\\/\\e/g; s/-/\\-/g; s/^/\\\&/'
  echo .fi
done
cat <<'PAGE'
.SH EXIT STATUS
0 if clean or with warnings only; 1 for error findings or a golden mismatch; 2 for bad usage or
input; 3 if the kernel could not finish.
.SH ENVIRONMENT
.TP
.B KILN_CACHE_DIR
Where compiled kernels are kept; by default ~/.cache/kiln.
.TP
.BR KILN_CLANG ", " KILN_LLD
Other builds of clang 19 and lld.
.TP
.BR KILN_CHIP ", " KILN_REPORT ", " KILN_TRACE ", " KILN_SEED ", " KILN_GDB_PORT
For host programs built by kiln cc; docs/host.md lists these and the rest.
.SH FILES
Under the installation prefix, share/doc/kiln holds the manual, and share/kiln holds the device
headers, the chip profiles and the examples.
PAGE
