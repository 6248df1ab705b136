#!/usr/bin/env bash
# Types the commands of a page's `console` blocks into one shell, on a terminal of 80 columns, and
# fails unless they print what the page shows. What they printed is left in ./replayed.
# usage: replay.sh PAGE   (in a scratch folder that has examples/)
set -euo pipefail

# shellcheck disable=SC2016 # The backquotes are Markdown's.
sed -n '/^```console$/,/^```$/{/^```/!p}' "$1" >shown
grep -q '^\$ ' shown

# Each command is echoed as the page has it, and still sees the status of the one before.
command=''
while IFS= read -r line; do
  [[ $line == '$ '* || -n $command ]] || continue
  command+=$line
  if [[ $line == *\\ ]]; then
    command+=$'\n'
    continue
  fi
  # shellcheck disable=SC2016 # The session expands these.
  printf 'status=$?; printf "%%s\\n" %q; (exit $status)\n%s\n' "$command" "${command#'$ '}"
  command=''
done <shown >session
mkdir -p "$HOME"
TERM=dumb script -qc 'stty cols 80; bash session' /dev/null </dev/null |
  tr -d '\r' | sed "s|$HOME|/home/you|g" >replayed

# Sizes, the CPU and glibc differ between machines, and so does the home folder's length, which
# moves the line breaks. So words are compared, one to a line.
words() {
  sed -E 's/[0-9.]+ (B|KiB|MiB)\b/SIZE/g; s/x86_64|aarch64/CPU/g; s/glibc +[0-9.]+/glibc VERSION/' "$1" |
    tr -s ' ' '\n' | grep .
}
diff -U 8 --label shown <(words shown) --label replayed <(words replayed)
