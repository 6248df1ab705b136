#!/usr/bin/env bash
# Rearranges the stock build in p/build as the large libraries lay theirs out.
# usage: make_large_tree.sh KERNELS CONFIGS OPS_INFO
mkdir -p p/common
echo shared >p/common/util.h
cd p/build || exit
mkdir -p "$1" "$2" "$3" impl sink autogen custom/op_impl/ai_core/tbe/config/ascend910b
cp op_kernel/tbe/op_info_cfg/ai_core/ascend910b/* custom/op_impl/ai_core/tbe/config/ascend910b
mv op_kernel/tbe/op_info_cfg/ai_core/ascend910b/* "$3"
mv op_kernel/binary/ascend910b/* "$1"
mv op_kernel/binary/config/ascend910b/* "$2"
mv op_kernel/binary/dynamic impl
rm -r op_kernel
echo device >sink/libcust_opmaster.so
echo stale >old.run
