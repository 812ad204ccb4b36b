# The layer check refuses each kind of planted include, and a folder that has no place.
mkdir -p tools/lint emu/{model,machine,units/dma,units/vector,extra}
cp "$ROOT/tools/lint/layers.txt" tools/lint/
check() { /usr/bin/python3 -B "$ROOT/tools/lint/check_layers.py" 2>errors; }
refuses() {
  echo "$2" >"$1"
  if check; then echo "passed: $2 in $1"; exit 1; fi
  grep -F "$3" errors
  rm "$1"
}

echo '#include "emu/model/command.h"' >emu/machine/forward.h
check
refuses emu/model/back.h '#include "emu/machine/forward.h"' \
  'emu/model/back.h:1: error: emu/model may not include emu/machine/forward.h'
refuses emu/units/dma/side.cpp '#include <emu/units/vector/lanes.h>' 'emu/units/vector is not above'
refuses emu/model/round.h '#include "../machine/forward.h"' 'from the top of the tree'
refuses emu/extra/new.h '' 'emu/extra has no place'
