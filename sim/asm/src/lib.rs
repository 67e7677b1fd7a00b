//! The RV64 assembler, linker and ELF loader of phasefuzz.
