#!/usr/bin/env bash
# Packs the way CANN's script does: a staged copy, then one objcopy for each file, and ar and
# ranlib for each hundred. It leaves out the script's tables, so it flatters that way of working.
# usage: bench/per_file.sh TREE OUTPUT_FOLDER
set -euo pipefail
mkdir -p "$2/objects"
cp -r "$1" "$2/staged"
cd "$2"
if [ "$(uname -m)" = aarch64 ]; then target=elf64-littleaarch64; else target=elf64-x86-64; fi
count=0
# objcopy refuses an empty file.
find staged -type f -size +0 | while IFS= read -r file; do
  count=$((count + 1))
  objcopy -I binary -O $target "$file" objects/$count.o
done
find objects -type f -print0 |
  xargs -0 -n 100 sh -c 'ar qc libopregistry.a "$@" && ranlib libopregistry.a' sh
