#!/usr/bin/env bash
# Turns TREE/op_host/host.c into a build tree's host libraries, with the RUNPATH that CANN's have.
# usage: build_host_libraries.sh TREE CPU
cd "$1/op_host" || exit
"$2-linux-gnu-gcc" -shared -fPIC -xc - -Wl,-rpath,/build/lib64: -o libcust_opapi.so <host.c
rm host.c
for copy in libcust_opmaster_rt2.0.so libcust_opsproto_rt2.0.so ../autogen/libascend_all_ops.so; do
  cp libcust_opapi.so "$copy"
done
ln -sf "lib/linux/$2/libcust_opmaster_rt2.0.so" liboptiling.so
