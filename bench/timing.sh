# Shared by the benchmarks that time commands side by side. Sourcing it builds opkg, and makes the
# folder $work: build/benchmark, or $BENCH_FOLDER/opkg-bench. RUNS sets the number of timed runs.
# shellcheck shell=bash
# shellcheck disable=SC2034 # The results are for the scripts that source this.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"
"$root/scripts/setup" bench
configure dev "$root/build"
build "$root/build" opkg make_tree growth_tree >/dev/null

work=$root/build/benchmark
[ -z "${BENCH_FOLDER:-}" ] || work=$(realpath "$BENCH_FOLDER")/opkg-bench
export PATH=$root/build/bin:$PATH
rm -rf "$work"
mkdir -p "$work"
trap 'rm -rf "$work"' EXIT
declare -A seconds memory # by "$size/NAME"
names=() preparations=() commands=()
runs=${RUNS:-7}
gigabytes=1

# enter SIZE. Goes into a new folder, whose results are kept under that name.
enter() {
  size=$1
  mkdir -p "$work/$size/trash"
  cd "$work/$size" || exit
}

# make_build FILES. Makes the seeded build tree `tree`, and `unindexed` with its kernels as the
# compiler left them.
make_build() {
  make_tree tree "$1"
  bash -e "$root/test/support/build_host_libraries.sh" tree "$(uname -m)"
  cp -al tree/op_kernel/binary/ascend910b unindexed
  opkg index tree/op_kernel/binary/ascend910b -s ascend910b -o tree/op_kernel/binary/config/ascend910b -q
}

# plan NAME PREPARE COMMAND
plan() {
  names+=("$1") preparations+=("$2") commands+=("$3")
}

# measure RUNS. Times the planned commands in turns, since this machine's speed may drift, and keeps
# each one's median time and its peak memory. The sync keeps one command's writing from being
# charged to the next. The dd fills and frees the page cache that the command will need, because a
# virtual machine may hand free pages back to its host and is then slow to get them again.
measure() {
  local round at start
  printf '%s: %s\n' "$size" "$(IFS=';' && echo "${names[*]}")" >&2
  rm -f times-*
  for ((round = 0; round < $1; ++round)); do
    for at in "${!names[@]}"; do
      sh -ec "${preparations[at]}; sync"
      dd if=/dev/zero of=filler bs=1M count=$((gigabytes * 1024)) status=none && rm filler
      start=${EPOCHREALTIME//[!0-9]/}
      /usr/bin/time -f %M -o "memory-$at" sh -ec "${commands[at]}" >/dev/null
      echo $((${EPOCHREALTIME//[!0-9]/} - start)) >>"times-$at"
    done
  done
  for at in "${!names[@]}"; do
    memory[$size/${names[at]}]=$(<"memory-$at")
    seconds[$size/${names[at]}]=$(sort -n "times-$at" | sed -n "$(($1 / 2 + 1))p")e-6
  done
  names=() preparations=() commands=()
}

# Outputs are moved aside and removed only at the end: ext4 is slow to reuse freshly freed inodes,
# which would time the clean-up and not the command.
# shellcheck disable=SC2016 # The prepare step's shell expands it.
discard='mkdir -p run && mv run "$(mktemp -d -p trash)" && mkdir run'

ratio() {
  awk -v a="$1" -v b="$2" 'BEGIN { printf "%.2f", a / b }'
}

describe_machine() {
  printf '%s cores of %s, %s\n' "$(nproc)" "$(lscpu | sed -n 's/^Model name: *//p' | sed -n 1p)" \
    "$(df --output=fstype "$work" | tail -n 1)"
}
