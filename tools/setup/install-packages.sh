#!/usr/bin/env bash
# Installs the Debian packages that one job needs and this machine lacks.
set -euo pipefail

case "${1:-}" in
  build) wanted=(g++ make clang-19 lld-19 libstdc++-12-dev-arm64-cross
                 libunicorn-dev libcapstone-dev libcli11-dev libhwy-dev libfmt-dev
                 nlohmann-json3-dev libtomlplusplus-dev libelf-dev libdw-dev libedit-dev libmimalloc-dev
                 libpugixml-dev libutfcpp-dev libxxhash-dev) ;;
  python) wanted=(python3-dev python3-numpy pybind11-dev) ;;
  test) wanted=(python3-pytest python3-pytest-xdist
                doctest-dev python3 python3-numpy binutils-aarch64-linux-gnu gdb-multiarch
                libopenblas-dev qemu-user chromium cmake pkg-config git
                dpkg-dev nodejs)
        command -v npm >/dev/null || wanted+=(npm) ;;  # some builds of nodejs bring their own
  lint) wanted=(doctest-dev libopenblas-dev clang-format-19 clang-tidy-22 flake8 mypy
                python3-numpy python3-pytest python3-dev pybind11-dev) ;;
  sanitize) wanted=(libclang-rt-19-dev llvm-19) ;;
  *) echo "usage: $0 build|python|test|lint|sanitize" >&2; exit 2 ;;
esac

# Elsewhere than on Debian, the compiler names what is missing.
command -v dpkg-query >/dev/null || exit 0

installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null || true)
missing=()
for package in "${wanted[@]}"; do
  grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
done
[ "${#missing[@]}" -gt 0 ] || exit 0

as_root=()
[ "$(id -u)" -eq 0 ] || as_root=(sudo)
echo "Installing ${missing[*]}"
# Parallel make jobs may get here together, and apt allows one at a time.
exec 9<"$0"
flock 9
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
