//! Loading code that someone else made, and telling their mistakes from our limits.

use phasefuzz_asm::{self as asm, Image, Problem, Source};

use crate::failure::{Failure, Kind, Stage};
use crate::toolchain;

/// How the mnemonics start in the standard and vendor extensions that the simulator lacks.
const OTHER_EXTENSIONS: &str = "v th. cv. sf. mips. qc. c. cm. cbo. prefetch. ntl. pause wrs. mop. \
    lpad sspush sspop amocas clmul aes sha256 sha512 sm3 sm4 pack brev8 zip unzip xperm fli. fround \
    fminm fmaxm fltq fleq fcvtmod flh fsh flq fsq sfence hfence mret sret wfi csr";
/// The operand types that those extensions add to floating-point and atomic instructions.
const OTHER_TYPES: [&str; 4] = ["b", "h", "q", "bf16"];

/// The image of `code`, which is a static ELF file, or assembly to link with `runtime`.
/// `input` is the text that it was made from.
pub fn load_code(code: &[u8], runtime: &[Source<'_>], input: &[u8]) -> Result<Image, Failure> {
    if asm::is_elf(code) {
        return asm::load_elf(code).map_err(beyond_the_simulator);
    }
    let files = [&[Source { name: "out.s", text: code }], runtime].concat();
    toolchain::link(&files).map_err(|error| refusal(&error, input))
}

/// What it means that our assembler refuses code that was made from `input`.
pub(crate) fn refusal(error: &asm::Error, input: &[u8]) -> Failure {
    match is_our_limit(error, input) {
        true => beyond_the_simulator(error),
        false => Failure::compiling(Kind::InvalidCode, Stage::Verify, one_line(error)),
    }
}

pub(crate) fn beyond_the_simulator(error: impl ToString) -> Failure {
    Failure::unjudged(format_args!(
        "{}; this is beyond the simulator, so link and run it elsewhere with --build and --run",
        one_line(&error)
    ))
}

fn one_line(error: &impl ToString) -> String {
    error.to_string().lines().map(str::trim).collect::<Vec<_>>().join(": ")
}

fn is_our_limit(error: &asm::Error, input: &[u8]) -> bool {
    match &error.problem {
        Problem::Invalid(_) => false,
        Problem::Unsupported(_) | Problem::DataTooLarge(_) => true,
        Problem::UnknownInstruction(mnemonic) => is_of_another_extension(mnemonic),
        Problem::Undefined(symbol) => {
            // A compiler may call any function of a C library or of its own support library.
            let is_called = ["call", "tail"].iter().any(|it| error.excerpt.starts_with(it));
            let mut words = input.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
            let is_new = !words.any(|word| word == symbol.as_bytes());
            is_new && !symbol.contains('.') && (is_called || symbol.starts_with("__"))
        }
    }
}

fn is_of_another_extension(mnemonic: &str) -> bool {
    let has_other_type = mnemonic.split('.').skip(1).any(|part| OTHER_TYPES.contains(&part));
    OTHER_EXTENSIONS.split(' ').any(|start| mnemonic.starts_with(start))
        || has_other_type && (mnemonic.starts_with('f') || mnemonic.starts_with("amo"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind_of(line: &str) -> Option<Kind> {
        let code = format!(".globl main\nmain:\n{line}\nret\n");
        load_code(code.as_bytes(), &[], b"static int helper(void);").err().map(|it| it.kind)
    }

    #[test]
    fn what_is_valid_elsewhere_is_our_limit() {
        for line in
            ["vsetvli a0, a1, e8", "fadd.h fa0, fa1, fa2", "clmul a0, a0, a1", "call strfry"]
        {
            assert_eq!(kind_of(line), Some(Kind::Unjudged), "{line}");
        }
    }

    #[test]
    fn what_is_valid_nowhere_is_their_mistake() {
        for line in ["addd a0, a0, a1", "addi a0, a0, 5000", "j else_3", "call helper", "bogus"] {
            assert_eq!(kind_of(line), Some(Kind::InvalidCode), "{line}");
        }
        assert_eq!(kind_of("call puts"), None);
    }
}
