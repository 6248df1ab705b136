#!/usr/bin/env bash
# Fuzzes one parser, from a corpus that opkg itself makes. A failing input is kept in the build folder.
# usage: test/fuzz/run.sh SANITIZED_BUILD PARSER [LIBFUZZER_FLAG...]
# PARSER is source, zip, compression, json, kernel, header, library, manifest, state, text, cmake
# or log.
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
    for program in xz zstd bzip2; do $program <corpus/gnu.tar >"corpus/tar.$program"; done
    ar x "$package/libopregistry.a"
    "$opkg" kernels example -o out -l ON -p x86_64 -q
    ar x out/libkernels.a
    x86_64-linux-gnu-ld -r ./*.o -o joined
    ar rcs corpus/joined.a joined
    ;;
  zip)
    # Small ones, so that most changes meet a header.
    mkdir -p vendors/v/op_impl x.dist-info
    seq 100 >vendors/v/op_impl/算子.txt
    ln -s op_impl/算子.txt vendors/v/链接
    touch x.dist-info/WHEEL
    zip -qry corpus/deflated.zip vendors x.dist-info
    zip -qry -0 corpus/stored.zip vendors
    LC_ALL=C.UTF-8 cmake -E tar cf corpus/streamed.zip --format=zip vendors
    zip -qry -fz corpus/zip64.zip vendors
    zip -qry -Z bzip2 corpus/bzip2.zip vendors
    # The flag that says that the names are UTF-8.
    LC_ALL=C sed 's/\(PK\x03\x04...\)\x00/\1\x08/g' corpus/deflated.zip >corpus/utf8.zip
    zip -qj corpus/installer.zip "$package/custom_opp.run"
    ;;
  compression)
    for program in gzip xz zstd bzip2; do
      seq 300 | $program >"corpus/$program"
      cat "corpus/$program" "corpus/$program" >"corpus/$program.twice"
    done
    # Without a check, changed data is decoded to its end.
    seq 300 | xz --check=none --x86 --lzma2=preset=0 >corpus/unchecked.xz
    seq 300 | zstd --no-check >corpus/unchecked.zst
    ;;
  json) find example -name '*.json' -exec cp -t corpus {} + ;;
  kernel)
    find example -name '*.o' -exec cp -t corpus {} +
    cp "$build/test/fixtures/host-x86_64.so" corpus/
    printf '.version 7.0\n.target sm_70\n// x\n/* y */ .entry a_1("s") {}\n' >corpus/a.ptx
    ;;
  header)
    printf '%s\n' '#ifdef __cplusplus' 'extern "C" {' '#endif' '/* a */ // b' $'#define API \\\n  x' \
      '__attribute__((visibility("default"))) int aclnnA(const T *x, int y[2], void (*f)(int));' \
      '#if 0' 'int aclnnB(void);' '#endif' 'inline int aclnnC() { return 0; }' '}' >corpus/a.h
    ;;
  library)
    echo 'int puts(const char *); int aclnnA(void) { return puts("A"); }' |
      cc -shared -fPIC -s -xc - -Wl,-soname,a.so,-rpath,/a,-z,noseparate-code,--default-symver -o corpus/a.so
    ;;
  manifest)
    ar x "$package/libopregistry.a" reg_example.manifest.o
    llvm-objcopy-19 --dump-section .rodata=corpus/manifest reg_example.manifest.o
    ;;
  state)
    "$opkg" pack "$package/custom_opp.run" -o out -c base -q
    cp out/.opkg-pack.state corpus/state
    ;;
  cmake) cp "$package/../../fuzz/install_script.cmake" corpus/ ;;
  log) sed -n '/^...text$/,/^...$/p' "$package/../../../docs/troubleshooting.md" | split -l 6 - corpus/ ;;
  text)
    printf 'Version=7.7.0\r\nrequired_opp_abi_version=">=6.3, <=7.7, 8.5"\n' >corpus/info
    printf '\377\376a\0=\0b\0' >corpus/utf16
    echo '{ { "a.o", "v/./b", &_binary_v_b_a_o_start, &_binary_v_b_a_o_end}, }' >corpus/table
    ;;
esac
OPKG_FUZZ_PARSER=$parser "$build/bin/opkg_fuzz" corpus -timeout=20 -verbosity=0 -print_final_stats=1 \
  -artifact_prefix="$build/fuzz-$parser-" "$@"
