# Types `opkg LINE` for each line, tabs included, into a shell that has loaded ./_opkg. Shells
# complete only at a terminal.
# usage: zsh -f complete.zsh bash|zsh LINE...
zmodload zsh/zpty
if [[ $1 == zsh ]]; then
  zpty shell zsh -f
  zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D'
else
  zpty shell bash --norc
  zpty -w shell 'source ./_opkg'
fi
zpty -w shell 'opkg() { echo "got:${*}:e""nd"; }'
for line in "${@:2}"; do
  zpty -w shell "opkg $line"
  zpty -r shell screen '*got:*:end*'
  print -r -- $screen
done
