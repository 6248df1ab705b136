# shellcheck shell=bash
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# main_job PREFIX. Builds the example against that opkg, and loads the result.
main_job() {
  rm -rf example loaded
  cmake -S "$root/examples/find_package" -B example -G Ninja -DCMAKE_PREFIX_PATH="$1"
  grep "^opkg_DIR:PATH=$1/" example/CMakeCache.txt
  cmake --build example
  example/loader loaded example/libcust_opapi.so
  "$1/bin/opkg" bundle example -n example -o example.run
  "$1/bin/opkg" diff example.run loaded/example
}
