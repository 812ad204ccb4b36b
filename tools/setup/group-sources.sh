#!/usr/bin/env bash
# usage: group-sources.sh FOLDER SOURCE...
# Writes sources that each include a few neighbours from one folder, and prints their paths. A
# group is rewritten only when its members change, so make rebuilds no more than it must.
set -euo pipefail
group_size=8
out=$1
shift

declare -A count text
groups=()
for source in "$@"; do
  folder=${source%/*}
  group=$out/$folder/$((${count[$folder]:-0} / group_size)).cpp
  count[$folder]=$((${count[$folder]:-0} + 1))
  [ -n "${text[$group]:-}" ] || groups+=("$group")
  text[$group]+="#include \"$source\""$'\n'
done

for group in "${groups[@]}"; do
  old=
  [ ! -f "$group" ] || IFS= read -rd '' old <"$group" || true
  if [ "$old" != "${text[$group]}" ]; then
    mkdir -p "${group%/*}"
    printf '%s' "${text[$group]}" >"$group"
  fi
  echo "$group"
done
