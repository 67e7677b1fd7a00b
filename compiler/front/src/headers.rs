//! The system headers, which are bundled in the binary.
//!
//! They declare what the simulator's C library defines, with glibc's types and values, so that our
//! assembly also links against glibc. Their macros expand to C that GCC and Clang accept with their
//! own headers. Each is read alone and included once, so none needs a guard.

macro_rules! bundle {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("../include/", $name)))),*]
    };
}

/// The name and text of each header.
pub const BUNDLED: &[(&str, &str)] = &bundle!(
    "assert.h" "ctype.h" "errno.h" "float.h" "inttypes.h" "iso646.h" "limits.h" "math.h"
    "phasefuzz/builtins.h" "stdalign.h" "stdarg.h" "stdbool.h" "stddef.h" "stdint.h" "stdio.h"
    "stdlib.h" "stdnoreturn.h" "string.h" "strings.h" "sys/types.h" "time.h" "uchar.h" "wchar.h"
);

/// The header that defines builtins, which only the checker includes.
pub(crate) const BUILTINS: &str = "phasefuzz/builtins.h";

/// The feature outside the subset that a standard name belongs to, though no header declares it.
pub(crate) fn missing_feature(name: &str) -> Option<&'static str> {
    match name {
        "fopen" | "freopen" | "fdopen" | "fclose" | "fseek" | "ftell" | "rewind" | "fgetpos"
        | "fsetpos" | "tmpfile" | "tmpnam" | "remove" | "rename" => Some("files"),
        "setjmp" | "longjmp" => Some("`setjmp`"),
        "alloca" => Some("variable-length arrays"),
        "strtold" | "fabsl" | "sqrtl" | "powl" | "floorl" | "ceill" | "fmodl" | "ldexpl" => {
            Some("`long double` arithmetic")
        }
        _ => None,
    }
}
