# Shared by the tests here. Sourcing it enters $work, a temporary folder.
# shellcheck shell=bash
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# main_job PREFIX [BIN]. With BIN (default: PREFIX/bin) on the path, builds the example against the
# opkg in PREFIX, loads the result, and has CPack write its installer. The folder `example` is kept
# from call to call, so that only what opkg writes is built again.
main_job() (
  step "The main job from $1"
  bin=${2:-$1/bin}
  PATH=$bin:$PATH
  [[ $(command -v opkg) = "$bin/opkg" && $(command -v opkg-python) = "$bin/opkg-python" ]] ||
    die "$bin lacks a program"
  cmake_dir=$(opkg env --cmake-dir)
  [[ $cmake_dir = "$1"/@(lib|share)/cmake/opkg ]] || die "--cmake-dir gave $cmake_dir"

  # CMake finds a prefix by its bin/ on the path, but follows no link from there.
  hint=()
  [ $# = 1 ] || hint=("-Dopkg_DIR=$cmake_dir")
  rm -rf example/opkg example/libcust_opapi.so example.run loaded index installer
  cmake -S "$root/examples/find_package" -B example -G Ninja -Uopkg_DIR "${hint[@]}"
  grep -x "opkg_DIR:[A-Z]*=$cmake_dir" example/CMakeCache.txt
  cmake --build example
  example/loader loaded example/libcust_opapi.so

  OPKG_PYTHON=false opkg-python ascendc_ops_config.py \
    -p example/op_kernel/binary/ascend910b -s ascend910b -o index
  diff -r index example/op_kernel/binary/config/ascend910b

  cmake -S "$root/test/release/installer" -B installer -G Ninja -DVENDOR="$work/loaded/example" \
    -DCPACK_PROJECT_CONFIG_FILE="$cmake_dir/OpkgCPack.cmake"
  cmake --build installer --target package
  opkg bundle example -n example --exclude libcust_opapi.so -o example.run
  opkg diff example.run loaded/example
  opkg diff example.run installer/custom_opp.run
)
