#!/usr/bin/env bash
# What is committed builds and installs from a git URL, and works once the clone is gone.
# shellcheck source=test/release/common.sh
source "$(dirname "$0")/common.sh"

git clone --quiet "file://$root" clone
cmake -S clone -B clone/build
cmake --build clone/build --parallel "$(nproc)"
cmake --install clone/build --prefix "$work/prefix"
rm -rf clone
main_job "$work/prefix"
