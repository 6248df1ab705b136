#!/usr/bin/env bash
# The release packages hold all they should, work outside the checkout, and agree across CPUs.
# shellcheck source=test/release/common.sh
source "$(dirname "$0")/common.sh"
"$root/scripts/release" "$work/dist"

for cpu in x86_64 aarch64; do
  if [ $cpu = x86_64 ]; then architecture=amd64; else architecture=arm64; fi
  mkdir "tar-$cpu"
  tar xzf dist/*-$cpu.tar.gz -C "tar-$cpu" --strip-components=1
  dpkg-deb -x dist/*_$architecture.deb "deb-$cpu"
  [ "$(dpkg-deb -f dist/*_$architecture.deb Package)" = ascend-opkg ]
  diff -r "tar-$cpu" "deb-$cpu/usr"
  file "tar-$cpu/bin/opkg" | grep "${cpu/_/-}.*statically linked"
  for file in bin/opkg-python lib/cmake/opkg/opkg-config.cmake share/man/man1/opkg.1 \
    share/bash-completion/completions/opkg share/zsh/vendor-completions/_opkg \
    share/doc/ascend-opkg/licenses/{llvm,libarchive,zlib,zstd,nettle,fmt,spdlog,cli11,rapidjson,glibc}.txt; do
    [ -s "tar-$cpu/$file" ] || die "the $cpu package lacks $file"
  done
done

main_job "$work/tar-$host_cpu"
main_job "$work/deb-$host_cpu/usr"

# Enough bytes for several gzip blocks, and for the hashes' vector code.
seq 300000 >example/op_kernel/binary/dynamic/large.h
for cpu in x86_64 aarch64; do
  opkg=("$work/tar-$cpu/bin/opkg")
  [ $cpu = "$host_cpu" ] || opkg=("qemu-$cpu" "${opkg[@]}")
  for platform in x86_64 aarch64; do
    "${opkg[@]}" pack example -p $platform -o "by-$cpu/$platform" -c "by-$cpu/staged"
    "${opkg[@]}" kernels example -p $platform -o "by-$cpu/$platform" -l ON
  done
  "${opkg[@]}" index example/op_kernel/binary/ascend910b -s ascend910b -o "by-$cpu/index"
  "${opkg[@]}" bundle example -o "by-$cpu/x.run"
  "${opkg[@]}" verify --strict "by-$cpu/x.run"
done
diff -r -x '.opkg-*.state' by-x86_64 by-aarch64
