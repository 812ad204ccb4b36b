#!/usr/bin/env bash
# usage: operand-names.sh COMPILER FAMILY.def
# Prints a header with a constant in namespace `arg` for each operand name of the family's rows.
set -euo pipefail

echo '#include "isa/table/op.h"'
echo 'namespace kiln::arg {'
$1 -E -P -x c++ "$2" | tr '\n' ' ' | sed -E 's/" +"//g' |
  grep -oE '\b((value|choice|number|result|in|out|inout|untouched)\(|Operand \{) *"\w+"' | cut -d'"' -f2 | sort -u |
  while read -r name; do
    case $name in
      register | signed | default | operator | switch) constant=${name}_ ;;
      *) constant=$name ;;
    esac
    # Families share names.
    printf '#ifndef KILN_ARG_%s\n#define KILN_ARG_%s\n' "$name" "$name"
    printf 'inline constexpr isa::OperandName %s{"%s"};\n#endif\n' "$constant" "$name"
  done
echo '}'
