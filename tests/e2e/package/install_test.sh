# Installs from a clone and from the Debian package, and uses both with the clone gone.
git clone -q "file://$ROOT" clone
# Unless KILN_FULL_INSTALL_TEST is set, this run's binaries stand in for a second build.
reuse=()
if [ -z "${KILN_FULL_INSTALL_TEST:-}" ]; then
  mkdir clone/build
  cp "$KILN" "$(dirname "$KILN")/libkiln.so.1" clone/build
  reuse=(-o program)
fi
make -C clone "${reuse[@]}" install DESTDIR="$PWD/staged" PREFIX="/opt/my kiln"
make -C clone "${reuse[@]}" package
mkdir -p unpacked/var/lib/dpkg
touch unpacked/var/lib/dpkg/status
PATH=$PATH:/usr/sbin:/sbin dpkg --root=unpacked --log=dpkg.log --force-depends,not-root \
  --install clone/build/kiln_*.deb
depends=$(dpkg-deb --field clone/build/kiln_*.deb Depends)
rm -rf clone
for package in libunicorn libcapstone libc6 clang-19 lld-19; do grep -q $package <<<"$depends"; done
dpkg-checkbuilddeps -d "$depends" /dev/null
zcat unpacked/usr/share/man/man1/kiln.1.gz | grep '^.SS kiln run'

export KILN_CACHE_DIR=$PWD/cache
for prefix in "$PWD/staged/opt/my kiln" "$PWD/unpacked/usr"; do
  examples=$prefix/share/kiln/examples
  "$prefix/bin/kiln" test -q "$examples/vector/add.toml" "$examples/ascendc/add.toml" --case 220x
done
export PATH=$prefix/bin:$PATH

mkdir tutorial
(cd tutorial && python3 "$ROOT/tests/e2e/manual.py" "$prefix/share/doc/kiln/docs/tutorial.md")
[ -x "$prefix/share/kiln/vscode/kiln-dap" ]

source "$prefix/share/bash-completion/completions/kiln"
COMP_WORDS=(kiln run --exit) COMP_CWORD=2
_kiln kiln
[ "${COMPREPLY[*]}" = --exit-cache ]

cat >version.c <<'C'
#include <kiln/kiln.h>
int main(void) { return kiln_open("351x") == NULL || kiln_open("none") != NULL; }
C
read -ra flags <<<"$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs kiln)"
cc version.c "${flags[@]}" -o with_pkg_config
./with_pkg_config

cat >CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(sample LANGUAGES ASC C)
find_package(Kiln REQUIRED)
add_executable(demo $examples/host/add.asc)
target_link_libraries(demo PRIVATE tiling_api m)
add_executable(with_cmake version.c)
target_link_libraries(with_cmake Kiln::kiln)
CMAKE
cmake -B out -DCMAKE_ASC_ARCHITECTURES=dav-3510
cmake --build out
out/with_cmake
KILN_REPORT=report.json out/demo | grep -x '0 of 100000 sums are wrong'
grep -q 351x report.json
