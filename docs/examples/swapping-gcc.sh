#!/bin/sh
# GCC with a planted bug: each arithmetic shift by a constant becomes a logical one.
riscv64-linux-gnu-gcc -O0 -march=rv64gc -fno-pie -ffp-contract=off -w -S "$1" -o "$2" &&
    sed -i 's/sraiw/srliw/' "$2"
