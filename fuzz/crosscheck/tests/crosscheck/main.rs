//! Checks against GCC, Clang, binutils and QEMU. A test fails if a tool that it needs is missing.

mod assembler;
mod drivers;
mod fixed_programs;
mod front_end;
mod generated;
mod library;
mod lifting;
mod ours;
mod page;
mod signatures;
mod simulator;
mod syntax;
