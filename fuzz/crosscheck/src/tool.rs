//! The outside programs, each with the Debian package that has it.

use std::ffi::OsStr;

use crate::Invocation;

/// An outside program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tool {
    pub(crate) program: &'static str,
    pub(crate) package: &'static str,
    /// Arguments that every use of the tool starts with.
    flags: &'static [&'static str],
}

impl Tool {
    /// GCC for RV64GC, without floating-point contraction. Add `-fno-pie` for code like ours.
    pub const GCC: Self = Self::new("riscv64-linux-gnu-gcc", "gcc-riscv64-linux-gnu")
        .with_flags(&["-march=rv64gc", "-ffp-contract=off"]);
    /// Clang for RV64GC, without floating-point contraction.
    pub const CLANG: Self = Self::new("clang-19", "clang-19").with_flags(&[
        "--target=riscv64-linux-gnu",
        "-march=rv64gc",
        "-ffp-contract=off",
    ]);
    /// The GNU assembler for RV64.
    pub const AS: Self = Self::new("riscv64-linux-gnu-as", "binutils-riscv64-linux-gnu");
    /// The GNU linker for RV64.
    pub const LD: Self = Self::new("riscv64-linux-gnu-ld", "binutils-riscv64-linux-gnu");
    /// Extracts sections from RV64 objects.
    pub const OBJCOPY: Self = Self::new("riscv64-linux-gnu-objcopy", "binutils-riscv64-linux-gnu");
    /// QEMU in user mode.
    pub const QEMU: Self = Self::new("qemu-riscv64", "qemu-user");
    /// GCC for this machine, with `char` unsigned as on RV64.
    pub const HOST_GCC: Self =
        Self::new("gcc", "gcc").with_flags(&["-funsigned-char", "-ffp-contract=off"]);
    /// Edits this machine's objects.
    pub const HOST_OBJCOPY: Self = Self::new("objcopy", "binutils");
    /// LLVM's optimiser.
    pub const OPT: Self = Self::new("opt-19", "llvm-19");
    /// LLVM's code generator.
    pub const LLC: Self = Self::new("llc-19", "llvm-19");
    /// The Csmith program generator.
    pub const CSMITH: Self = Self::new("csmith", "csmith");
    /// The Tiny C Compiler, for this machine.
    pub const TCC: Self = Self::new("tcc", "tcc");
    /// The C-Vise reducer.
    pub const CVISE: Self = Self::new("cvise", "cvise");
    /// The browser, with no window, and with none of its own reasons to use the network.
    pub const CHROMIUM: Self = Self::new("chromium", "chromium").with_flags(&[
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);

    const fn new(program: &'static str, package: &'static str) -> Self {
        Self { program, package, flags: &[] }
    }

    const fn with_flags(self, flags: &'static [&'static str]) -> Self {
        Self { flags, ..self }
    }

    /// The name of the tool's executable.
    pub fn program(self) -> &'static str {
        self.program
    }

    /// The arguments that every use of it starts with.
    pub fn flags(self) -> &'static [&'static str] {
        self.flags
    }

    /// Prepares a run of the tool with these arguments.
    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Invocation {
        Invocation::new(self.program, Some(self.package)).args(self.flags).args(args)
    }
}
