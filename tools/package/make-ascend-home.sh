#!/usr/bin/env bash
# usage: make-ascend-home.sh PREFIX PROGRAM LIBRARY, the last two relative to PREFIX
# Lays Kiln out as a toolkit in PREFIX/share/kiln/ascend, for builds that look under
# ASCEND_HOME_PATH. Every link is relative, so the prefix can be moved.
set -euo pipefail
program=$2 library=$3
mkdir -p "$1/share/kiln/ascend"/{bin,lib64,compiler/tikcpp/ascendc_kernel_cmake}
cd "$1/share/kiln/ascend"

ln -sfn ../include include
for name in ascendcl acl_rt runtime tiling_api platform register c_sec nnopbase ascendalog; do
  ln -sfn "../../../../$library" "lib64/lib$name.so"
done
ln -sfn "../../../../$library.1" lib64/libkiln.so.1

cat >bin/bisheng <<SCRIPT
#!/bin/sh
kiln=\$(dirname "\$(readlink -f "\$0")")/../../../../$program
[ "\$1" != --version ] || exec "\$kiln" --version
exec "\$kiln" cc "\$@"
SCRIPT
chmod 755 bin/bisheng
ln -sfn bisheng bin/ccec

cat >compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake <<'RULES'
get_filename_component(kiln_rules "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(kiln_rules "${kiln_rules}/../../../../../cmake/ASC" ABSOLUTE)
include("${kiln_rules}/ascendc.cmake")
RULES

cat >set_env.sh <<'SCRIPT'
# Source this in bash, as you would the toolkit's.
ASCEND_HOME_PATH=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export ASCEND_HOME_PATH ASCEND_TOOLKIT_HOME=$ASCEND_HOME_PATH
export PATH=$ASCEND_HOME_PATH/bin:$PATH
export LD_LIBRARY_PATH=$ASCEND_HOME_PATH/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export CMAKE_PREFIX_PATH=${ASCEND_HOME_PATH%/share/kiln/ascend}${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
SCRIPT
