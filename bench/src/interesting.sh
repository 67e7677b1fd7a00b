#!/bin/sh
# C-Vise's test: program.c is valid C, and either the compiler $WRAPPER or our $ORDER with $FAULT
# changes what it does.

# Prints the output and the status of a program that exits by itself and says nothing on stderr.
outcome() {
    "$@" 2>errors
    echo "status $?"
    [ ! -s errors ]
}

simulate() { outcome "$PHASEFUZZ" run --fuel 100000000 -I "$HEADERS" program.c "$@"; }

simulate >baseline || exit 1
if [ -n "$WRAPPER" ]; then
    "$WRAPPER" program.c program.s && outcome "$PHASEFUZZ" run --fuel 100000000 program.s
else
    simulate --passes "$ORDER" --fault "$FAULT"
fi >optimised || exit 1
cmp -s baseline optimised && exit 1

# The sanitizers miss uninitialised variables and missing results; the warnings catch most of them.
clang-19 -fsyntax-only -I "$HEADERS" -Werror=uninitialized -Werror=sometimes-uninitialized \
    -Werror=return-type -Werror=format -Werror=unsequenced program.c 2>/dev/null || exit 1
gcc -w -funsigned-char -ffp-contract=off -fsanitize=undefined,address -fno-sanitize-recover=all \
    -I "$HEADERS" program.c -o native -lm 2>/dev/null || exit 1
outcome env ASAN_OPTIONS=detect_leaks=0 timeout 10 ./native >native.out && cmp -s baseline native.out
