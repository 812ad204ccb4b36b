#!/usr/bin/env bash
# usage: install.sh BUILD DESTDIR PREFIX, from the root of the source tree
# Installed files find each other by relative paths, so the prefix can be moved.
set -euo pipefail
umask 022
build=$1 root=$2$3
version=$("$build/kiln" --version | cut -d' ' -f2)

copy_tree() {
  mkdir -p "$2"
  cp -R --no-preserve=mode,ownership "$1/." "$2"
}

install -D "$build/kiln" "$root/bin/kiln"
install -D -m 644 "$build/libkiln.so.1" "$root/lib/libkiln.so.1"
ln -sf libkiln.so.1 "$root/lib/libkiln.so"

for folder in firmware/*/; do
  name=$(basename "$folder")
  case $name in
    include | runtime) copy_tree "$folder" "$root/share/kiln/$name" ;;
    *) copy_tree "$folder" "$root/share/kiln/examples/$name" ;;
  esac
done
install -D -m 644 -t "$root/share/kiln/profiles" emu/chip/*.toml
copy_tree tools/package/cmake "$root/share/cmake"
tools/package/make-ascend-home.sh "$root" bin/kiln lib/libkiln.so
copy_tree tools/dap/vscode "$root/share/kiln/vscode"
chmod 755 "$root/share/kiln/vscode/kiln-dap"
copy_tree docs "$root/share/doc/kiln/docs"
[ ! -f README.md ] || install -m 644 README.md "$root/share/doc/kiln"

mkdir -p "$root/lib/pkgconfig" "$root/share/man/man1"
sed "s/@VERSION@/$version/" tools/package/kiln.pc.in >"$root/lib/pkgconfig/kiln.pc"
tools/package/make-man-page.sh "$build/kiln" >"$root/share/man/man1/kiln.1"
install -D -m 644 tools/package/completion.bash "$root/share/bash-completion/completions/kiln"
echo "Installed Kiln $version in $root"
