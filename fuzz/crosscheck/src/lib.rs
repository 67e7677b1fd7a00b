//! Checks of phasefuzz against GCC, Clang, binutils and QEMU.
