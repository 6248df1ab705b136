#!/usr/bin/env bash
# Runs each reading and writing command on an input and on ten times the ops, kernels, SoCs, vendors
# or headers, and prints the ratios of their CPU times. It exits with 1 if one is over 12.
# usage: bench/growth.sh [FOLDER_WITH_OPKG_AND_GROWTH_TREE [DIMENSION...]]   (default: build/bin, all)
# RUNS sets the number of timed pairs. The work folder is made in $BENCH_FOLDER, or else in memory.
set -euo pipefail
export LC_ALL=C
root=$(realpath "$(dirname "$0")/..")
PATH=$(realpath "${1:-$root/build/bin}"):$PATH
dimensions=("${@:2}")
[ $# -gt 1 ] || dimensions=(ops kernels SoCs vendors headers)
place=${BENCH_FOLDER:-/dev/shm}
[ -w "$place" ] || place=${TMPDIR:-/tmp}
# Not mktemp's usual name, which may hold ".o".
work=$(mktemp -d -p "$(realpath "$place")" growthXXXXXX)
trap 'rm -rf "$work"' EXIT
unset ASCEND_HOME_PATH ASCEND_OPP_PATH ASCEND_CUSTOM_OPP_PATH
limit=12
binary=op_kernel/binary
declare -A smaller=([ops]=200 [kernels]=400 [SoCs]=20 [vendors]=200 [headers]=600) ratios
rows=()

# shape DIMENSION COUNT: the ops, kernels of each, SoCs and spare headers of a tree.
shape() {
  case $1 in
    ops) echo "$2 1 1 0" ;;
    kernels) echo "2 $(($2 / 2)) 1 0" ;;
    SoCs) echo "8 1 $2 0" ;;
    vendors) echo '2 1 1 0' ;;
    headers) echo "2 1 1 $2" ;;
  esac
}

# The kernels in <soc>/bin/ beside their configs, and the sources in <soc>/src/ and tbe/dynamic/.
make_old_layout() (
  cp -al tree old
  cd "old/$binary"
  for soc in soc*; do
    mv "$soc" "config/$soc/ops"
    mkdir "$soc"
    mv "config/$soc" "$soc/bin"
    mv "$soc"/bin/ops/* "$soc/bin"
    rmdir "$soc/bin/ops"
  done
  cp -al dynamic soc0/src
  mv dynamic ../tbe/
)

# A moved build with one install rule for each op's folder and each header.
make_install_rules() (
  cp -al tree rules
  cd rules
  # shellcheck disable=SC2016 # CMake expands it.
  rule='file(INSTALL DESTINATION "${CMAKE_INSTALL_PREFIX}/packages/vendors/v/%s" TYPE %s FILES "/b/%s")\n'
  tbe=op_impl/ai_core/tbe
  echo CMAKE_CACHEFILE_DIR:INTERNAL=/b >CMakeCache.txt
  # shellcheck disable=SC2059 # The rule is the format.
  {
    for op in "$binary"/soc*/*; do printf "$rule" "$tbe/kernel/${op#"$binary/"}" DIRECTORY "$op/"; done
    for header in autogen/*.h; do printf "$rule" op_api/include FILE "$header"; done
    printf "$rule" "$tbe/kernel" DIRECTORY "$binary/config" "$tbe/v_impl" DIRECTORY "$binary/dynamic" \
      "$tbe/config" DIRECTORY op_kernel/tbe/op_info_cfg/ai_core/
  } >cmake_install.cmake
)

# One build for each SoC, or else the same one twice.
make_parts() {
  local soc part
  mkdir parts
  [ "$1" = SoCs ] || { cp -al tree parts/a && cp -al tree parts/b && return; }
  for soc in "tree/$binary"/soc*; do
    part=$PWD/parts/${soc##*/}
    mkdir "$part"
    (cd tree && cp -al --parents "$binary"/{.,config}/"${soc##*/}" "op_kernel/tbe/op_info_cfg/ai_core/${soc##*/}" "$part")
  done
}

# make_vendors COUNT: installed vendors that all have the same ops, and a tar of them.
make_vendors() {
  local number names=()
  opkg install tree -n v0 --install-path "$PWD/opp" -q
  for ((number = 0; number < $1; number++)); do
    names+=("v$number")
    [ $number -gt 0 ] || continue
    cp -a opp/vendors/v0 "opp/vendors/v$number"
    mv "opp/vendors/v$number"/op_impl/ai_core/tbe/{v0,"v$number"}_impl
  done
  (IFS=, && echo "load_priority=${names[*]}") >opp/vendors/config.ini
  tar cf vendors.tar -C opp vendors
}

# make_inputs DIMENSION COUNT, in the current folder.
make_inputs() {
  local numbers soc
  read -ra numbers <<<"$(shape "$1" "$2")"
  growth_tree tree "${numbers[@]}"
  bash -e "$root/test/support/build_host_libraries.sh" tree "$(uname -m)"
  for soc in "tree/$binary"/soc*; do
    opkg index "$soc" -s "${soc##*/}" -o "tree/$binary/config/${soc##*/}" -q
  done
  if [ "$1" = vendors ]; then
    make_vendors "$2"
    return
  fi
  make_vendors 2
  opkg pack tree -o packed -c staged -q
  opkg bundle tree -o x.tar.gz -q
  growth_tree faulty "${numbers[@]}" faulty
  cp -aln tree/. faulty
  make_old_layout
  make_install_rules
  make_parts "$1"
}

# cpu_time SIZE PREPARE COMMAND: prints milliseconds. A status of 1 only says that something was found.
cpu_time() {
  local TIMEFORMAT='%3U %3S' status=0 user system
  cd "$work/$1"
  rm -rf out
  eval "$2"
  { time eval "$3" >/dev/null 2>"$work/errors" || status=$?; } 2>"$work/time"
  if [ $status -gt "${most_status:-0}" ]; then
    echo "$3: status $status" >&2
    tail -n 5 "$work/errors" >&2
    exit 2
  fi
  read -r user system <"$work/time"
  echo $((10#${user/./} + 10#${system/./}))
}

# measure NAME COMMAND [PREPARE]. Other programs only ever add time, so the least of each size
# counts. The sizes take turns, and a ratio that looks too high gets more turns.
measure() {
  local turn time small=999999 large=999999 runs=${RUNS:-2}
  for ((turn = 0; turn < runs || (turn < 3 * runs && large > limit * small); turn++)); do
    time=$(cpu_time small "${3:-}" "$2")
    small=$((time < small ? time : small))
    time=$(cpu_time large "${3:-}" "$2")
    large=$((time < large ? time : large))
  done
  echo "$dimension: $1: $small ms, $large ms" >&2
  [ -n "${ratios[$1]:-}" ] || rows+=("$1")
  ratios[$1]=measured
  ratios[$1/$dimension]=$(awk -v a="$large" -v b="$small" 'BEGIN { printf "%.1fx", a / (b ? b : 1) }')
  ((large > limit * small)) || return 0
  ratios[$1/$dimension]="**${ratios[$1/$dimension]}, too high**"
  too_high=1
}

# shellcheck disable=SC2016 # cpu_time expands these.
measure_one_vendor() {
  measure pack 'opkg pack tree -o out -c out/base'
  measure 'pack, unchanged' 'opkg pack tree -o packed -c staged'
  measure 'pack, old layout' 'opkg pack old -o out --dry-run'
  measure 'pack, install rules' 'opkg pack rules -o out --dry-run'
  measure 'pack, a union' 'opkg pack parts/* -o out --dry-run'
  measure 'pack --grouped' 'opkg pack tree -o out --grouped'
  measure kernels 'opkg kernels tree -o out'
  measure 'kernels --grouped' 'opkg kernels tree -o out --grouped'
  [ "$dimension" = SoCs ] || measure index 'opkg index tree/$binary/soc0 -s soc0 -o out'
  measure bundle 'opkg bundle tree -o out/x.run'
  measure 'extract --op' 'opkg extract tree -o out --op GrowingOp0'
  measure meta 'xargs -s 1000000 opkg meta <kernels' \
    'mkdir out && cp -al tree/$binary/soc* out && find out -name "*.o" >kernels'
  most_status=1 measure 'verify, many findings' 'opkg verify faulty --json'
  most_status=1 measure 'verify, an archive' 'opkg verify packed/libopregistry.a'
  most_status=1 measure 'diff, many changes' 'opkg diff tree faulty'
}

# measure_readers FOLDER TAR
# shellcheck disable=SC2016 # cpu_time expands these.
measure_readers() {
  measure extract "opkg extract $2 -o out"
  most_status=1 measure 'verify, a folder' "opkg verify $1"
  most_status=1 measure 'verify, a tar' "opkg verify $2"
  measure list "opkg list $2 --files --sizes --json"
  measure show "opkg show $1"
  measure diff "opkg diff $1 $2"
  local install='ASCEND_OPP_PATH=$PWD/opp opkg install tree -n added -q'
  local uninstall='ASCEND_OPP_PATH=$PWD/opp opkg uninstall added -q'
  measure install "$install" "[ ! -d opp/vendors/added ] || $uninstall"
  measure uninstall "$uninstall" "[ -d opp/vendors/added ] || $install"
  most_status=1 measure doctor \
    'ASCEND_OPP_PATH=$PWD/opp ASCEND_CUSTOM_OPP_PATH=$vendors LD_LIBRARY_PATH=$libraries opkg doctor aclnnGrowingOp0' \
    'printf -v vendors %s: "$PWD"/opp/vendors/v*; printf -v libraries %s: "$PWD"/opp/vendors/v*/op_api/lib'
}

too_high=0
for dimension in "${dimensions[@]}"; do
  mkdir "$work"/{small,large}
  cd "$work/small" && make_inputs "$dimension" "${smaller[$dimension]}"
  cd "$work/large" && make_inputs "$dimension" $((10 * ${smaller[$dimension]}))
  if [ "$dimension" = vendors ]; then
    measure pack 'opkg pack vendors.tar -n v0 -o out'
    measure bundle 'opkg bundle opp/vendors -n v0 -o out/x.run'
    measure_readers opp/vendors vendors.tar
  else
    measure_one_vendor
    measure_readers tree x.tar.gz
  fi
  cd "$work" && rm -rf small large
done

printf '\nCPU time at ten times the input (at most %sx)\n\n| Command |' $limit
for dimension in "${dimensions[@]}"; do
  printf ' %s to %s %s |' "${smaller[$dimension]}" $((10 * ${smaller[$dimension]})) "$dimension"
done
printf '\n|---|%s\n' "$(printf -- '---|%.0s' "${dimensions[@]}")"
for row in "${rows[@]}"; do
  printf '| %s |' "$row"
  for dimension in "${dimensions[@]}"; do printf ' %s |' "${ratios[$row/$dimension]:-}"; done
  echo
done
exit $too_high
