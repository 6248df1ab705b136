# Types `opkg veri<TAB>--stri<TAB>` with ./_opkg loaded. zsh completes only at a terminal.
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; opkg() { echo "got:${*}:end" }'
zpty -w shell $'opkg veri\t--stri\t'
zpty -r shell screen '*got:v*:end*'
print -r -- $screen
