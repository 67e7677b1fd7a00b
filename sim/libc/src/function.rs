//! A handle to a row of the table.

use crate::table::{ROWS, Row};
use crate::{Guest, Result, Signature, Value, cost};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// A function of the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function(Row);

impl Function {
    /// `exit`, which a guest calls with the result of `main`.
    pub const EXIT: Self = Self(Row::exit);

    /// The function with this link name.
    pub fn named(name: &str) -> Option<Self> {
        static BY_NAME: LazyLock<FxHashMap<&str, Row>> =
            LazyLock::new(|| ROWS.iter().map(|&(row, name, _)| (name, row)).collect());
        // glibc's headers rename `scanf`, `strtol` and their kin after the standard in use.
        let renamed = name.strip_prefix("__isoc99_").or_else(|| name.strip_prefix("__isoc23_"));
        BY_NAME.get(renamed.unwrap_or(name)).copied().map(Self)
    }

    /// The function with this [`index`](Self::index).
    pub fn from_index(index: usize) -> Option<Self> {
        ROWS.get(index).map(|&(row, ..)| Self(row))
    }

    /// The function's row in the table, counted from 0.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The link name.
    pub fn name(self) -> &'static str {
        ROWS[self.index()].1
    }

    /// How the function is called.
    pub fn signature(self) -> &'static Signature {
        &ROWS[self.index()].2
    }

    /// Calls the function. `arguments` have the types of its parameters; `rest` follows them.
    pub fn call<G: Guest>(
        self,
        guest: &mut G,
        arguments: &[Value],
        rest: G::VaList,
    ) -> Result<Value, G> {
        guest.charge(cost::CALL)?;
        self.0.run(guest, arguments, rest)
    }
}
