#!/usr/bin/env bash
# What is committed builds and installs from a git URL. Its release packages hold all they should,
# and agree across CPUs. All of them work once the clone is gone.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# main_job PREFIX. Builds the example against that opkg, and loads the result.
main_job() {
  rm -rf example loaded
  cmake -S "$root/examples/find_package" -B example -G Ninja -DCMAKE_PREFIX_PATH="$1"
  grep "^opkg_DIR:PATH=$1/" example/CMakeCache.txt
  cmake --build example
  example/loader loaded example/libcust_opapi.so
  "$1/bin/opkg" bundle example -n example -o example.run
  "$1/bin/opkg" diff example.run loaded/example
}

# The build lies where scripts/release puts its own, and has its flags, so that it serves both.
git clone --quiet "file://$root" clone
host_build=clone/build/release/$host_cpu
cmake -S clone -B "$host_build" -DOPKG_WERROR=ON
cmake --build "$host_build" --parallel "$(nproc)"
cmake --install "$host_build" --prefix "$work/prefix"
clone/scripts/release "$work/dist"
rm -rf clone
main_job "$work/prefix"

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
    share/doc/ascend-opkg/licenses/{llvm,libarchive,zlib,zstd,xz,bzip2,nettle,fmt,spdlog,cli11,rapidjson,glibc}.txt; do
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
  for compression in gzip xz zstd; do
    "${opkg[@]}" bundle example --compress $compression -o "by-$cpu/$compression.run"
    "${opkg[@]}" verify --strict "by-$cpu/$compression.run"
  done
done
diff -r -x '.opkg-*.state' by-x86_64 by-aarch64
