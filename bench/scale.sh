#!/usr/bin/env bash
# Shows how time and memory grow from 20,000 files to 200,000, beside those of the plain tools. It
# needs 15 GB, and with BENCH_FOLDER=/dev/shm it leaves the disk out.
# usage: bench/scale.sh
# shellcheck source=bench/timing.sh
source "$(dirname "$0")/timing.sh"

jobs=('cp -r + tar c' pack 'gzip -t' verify bundle)
for files in 20000 200000; do
  enter $files
  make_build $files
  opkg bundle tree -o x.tar.gz -q
  gigabytes=$((1 + files / 40000))
  # The inputs are read first, since the last command's output may have pushed them out of the cache.
  fresh='rm -rf run && mkdir run && tar c tree x.tar.gz | cat >/dev/null'
  plan 'cp -r + tar c' "$fresh" 'cp -r tree run/copy && tar cf run/x.tar tree'
  plan pack "$fresh" 'opkg pack tree -o run/out -c run/base -q'
  plan 'gzip -t' "$fresh" 'gzip -t x.tar.gz'
  plan verify "$fresh" 'opkg verify x.tar.gz -q'
  plan bundle "$fresh" 'opkg bundle tree -o run/x.run -q'
  measure "${RUNS:-3}"
done

printf '| Command | 200,000 files | Against 20,000 | Peak memory | Against 20,000 |\n|---|---|---|---|---|\n'
for job in "${jobs[@]}"; do
  printf '| %s | %.1f s | %sx | %d MiB | %sx |\n' "$job" "${seconds[200000/$job]}" \
    "$(ratio "${seconds[200000/$job]}" "${seconds[20000/$job]}")" $((${memory[200000/$job]} / 1024)) \
    "$(ratio "${memory[200000/$job]}" "${memory[20000/$job]}")"
done
describe_machine
