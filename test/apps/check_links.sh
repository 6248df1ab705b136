#!/usr/bin/env bash
# Names each relative link in these Markdown pages that leads to no file, or to no heading.
# usage: check_links.sh PAGE...
set -euo pipefail

anchors() { sed -nE '/^#+ /{s/^#+ //; s/[^A-Za-z0-9 _-]//g; s/ /-/g; s/.*/\L&/p}' "$1"; }

failed=0
for page in "$@"; do
  while read -r link; do
    file=${link%%#*}
    file=$(dirname "$page")/${file:-$(basename "$page")}
    if [ ! -e "$file" ] || { [[ $link == *#* ]] && ! grep -qxF -- "${link#*#}" <(anchors "$file"); }; then
      echo "$page: $link leads nowhere"
      failed=1
    fi
  done < <(grep -oP '\]\(\K[^):]+(?=\))' "$page")
done
exit $failed
