#!/usr/bin/env bash
# Times the writing and reading of installers on real packages. Those are small, so each that passes
# opkg's checks becomes one vendor of a single large package.
# usage: bench/real.sh PACKAGE...
mapfile -t packages < <(realpath "$@")
# shellcheck source=bench/timing.sh
source "$(dirname "$0")/timing.sh"

enter real
for number in "${!packages[@]}"; do
  opkg bundle "${packages[number]}" -n "v$number" -o one.tar.gz -q 2>/dev/null || continue
  opkg extract one.tar.gz -o vendors -q
done
opkg bundle vendors -o x.tar.gz -q
opkg bundle vendors -o x.run -q

plan 'tar c, gzip -4' "$discard" 'tar c vendors | gzip -4 >run/x.tar.gz'
plan 'tar c, pigz -4' "$discard" 'tar c vendors | pigz -4 >run/x.tar.gz'
plan bundle "$discard" 'opkg bundle vendors -o run/x.run -q'
plan 'gzip -t' true 'gzip -t x.tar.gz'
plan 'verify .tar.gz' true 'opkg verify x.tar.gz -q'
plan 'verify .run' true 'opkg verify x.run -q'
plan 'tar xzf' "$discard" 'tar xzf x.tar.gz -C run'
plan extract "$discard" 'opkg extract x.run -o run -q'
measure "$runs"

printf '%d vendors, %d files, %s\n' "$(find vendors -mindepth 1 -maxdepth 1 -type d | wc -l)" \
  "$(find vendors -type f | wc -l)" "$(du -sh --apparent-size vendors | cut -f 1)"
for pair in 'bundle/tar c, gzip -4' 'bundle/tar c, pigz -4' 'verify .tar.gz/gzip -t' 'verify .run/gzip -t' \
  'extract/tar xzf'; do
  printf '| %s | %.3f s | %sx %s |\n' "${pair%/*}" "${seconds[real/${pair%/*}]}" \
    "$(ratio "${seconds[real/${pair%/*}]}" "${seconds[real/${pair#*/}]}")" "${pair#*/}"
done
printf 'The .tar.gz is %sx the size that gzip -4 gives.\n' \
  "$(ratio "$(stat -c %s x.tar.gz)" "$(gzip -dc x.tar.gz | gzip -4 | wc -c)")"
describe_machine
