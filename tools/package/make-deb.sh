#!/usr/bin/env bash
# usage: make-deb.sh BUILD, from the root of the source tree. Writes BUILD/kiln_VERSION_ARCH.deb.
set -euo pipefail
umask 022
command -v dpkg-shlibdeps >/dev/null ||
  { echo "error: make package needs dpkg-dev: sudo apt-get install dpkg-dev" >&2; exit 2; }
build=$(realpath "$1")
version=$("$build/kiln" --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)
work=$(mktemp -d "$build/deb.XXXXXX")
trap 'rm -rf "$work"' EXIT
stage=$work/debian/kiln

tools/package/install.sh "$build" "$stage" /usr >/dev/null
strip --strip-unneeded "$stage/usr/bin/kiln" "$stage/usr/lib/libkiln.so.1"
gzip -9n "$stage/usr/share/man/man1/kiln.1"
mkdir "$stage/DEBIAN"
printf 'Source: kiln\n\nPackage: kiln\nArchitecture: any\n' >"$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps -O "$stage/usr/bin/kiln" "$stage/usr/lib/libkiln.so.1" |
  sed 's/^shlibs:Depends=//')
a64_headers=libstdc++-12-dev-arm64-cross
[ "$architecture" != arm64 ] || a64_headers=libstdc++-12-dev

cat >"$stage/DEBIAN/control" <<CONTROL
Package: kiln
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-Kiln} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk "$stage" | cut -f1)
Depends: $libraries, clang-19, lld-19, $a64_headers
Suggests: gdb-multiarch, cmake
Section: devel
Priority: optional
Description: emulator and hazard checker for NPU firmware
 Kiln assembles or compiles firmware for an Ascend-style NPU, runs it on an
 emulated chip, and says what the silicon would do wrong.
CONTROL
echo "activate-noawait ldconfig" >"$stage/DEBIAN/triggers"
echo "libkiln 1 kiln (>= $version)" >"$stage/DEBIAN/shlibs"
(cd "$stage" && find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums)

package=$build/kiln_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zgzip --build "$stage" "$work/kiln.deb" >/dev/null
mv "$work/kiln.deb" "$package"
echo "Built $package"
