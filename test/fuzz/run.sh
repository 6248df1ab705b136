#!/usr/bin/env bash
# Fuzzes one parser, from a corpus that opkg itself makes. A failing input is kept in the build folder.
# usage: test/fuzz/run.sh SANITIZED_BUILD source|json|kernel|manifest|state|text [LIBFUZZER_FLAG...]
set -euo pipefail
build=$(realpath "$1") parser=$2
shift 2
package=$(realpath "$(dirname "$0")/../data/format-1")
opkg=$build/bin/opkg
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir corpus
"$opkg" extract "$package/custom_opp.run" -o . -q

case $parser in
  source)
    ln -s op_impl/ai_core example/folder_link
    ln -s "$(cd example && find op_impl -name '*.cpp')" example/file_link
    tar cf corpus/gnu.tar -b 1 --sort=name example
    tar czf corpus/pax.tgz --format=pax --sort=name example
    cp "$package"/{*.a,*.so,*.run} corpus/
    # Without its hash, a changed payload gets past the header.
    sed '/^SHA=/s/[0-9a-f]/0/g' "$package/custom_opp.run" >corpus/unhashed.run
    ;;
  json) find example -name '*.json' -exec cp -t corpus {} + ;;
  kernel)
    find example -name '*.o' -exec cp -t corpus {} +
    cp "$build/test/fixtures/host-x86_64.so" corpus/
    printf '.version 7.0\n.target sm_70\n// x\n/* y */ .entry a_1("s") {}\n' >corpus/a.ptx
    ;;
  manifest)
    ar x "$package/libopregistry.a" reg_example.manifest.o
    llvm-objcopy-19 --dump-section .rodata=corpus/manifest reg_example.manifest.o
    ;;
  state)
    "$opkg" pack "$package/custom_opp.run" -o out -c base -q
    cp out/.opkg-pack.state corpus/state
    ;;
  text)
    printf 'Version=7.7.0\r\nrequired_opp_abi_version=">=6.3, <=7.7, 8.5"\n' >corpus/info
    printf '\377\376a\0=\0b\0' >corpus/utf16
    echo '{ { "a.o", "v/./b", &_binary_v_b_a_o_start, &_binary_v_b_a_o_end}, }' >corpus/table
    ;;
esac
OPKG_FUZZ_PARSER=$parser "$build/bin/opkg_fuzz" corpus -timeout=20 -verbosity=0 -print_final_stats=1 \
  -artifact_prefix="$build/fuzz-$parser-" "$@"
