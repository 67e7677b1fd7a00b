//! The one table of the library's functions.

use crate::{Guest, Result, Signature, Stop, Type, Value};

/// A function of the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function(u16);

const ROWS: &[(&str, Signature)] =
    &[("exit", Signature { parameters: &[Type::Int], variadic: false, result: Type::Void })];

impl Function {
    /// `exit`, which a guest calls with the result of `main`.
    pub const EXIT: Self = Self(0);

    /// The function with this link name.
    pub fn named(name: &str) -> Option<Self> {
        ROWS.iter().position(|row| row.0 == name).and_then(Self::from_index)
    }

    /// The function with this [`index`](Self::index).
    pub fn from_index(index: usize) -> Option<Self> {
        (index < ROWS.len()).then_some(Self(index as u16))
    }

    /// The function's row in the table, counted from 0.
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The link name.
    pub fn name(self) -> &'static str {
        ROWS[self.index()].0
    }

    /// How the function is called.
    pub fn signature(self) -> &'static Signature {
        &ROWS[self.index()].1
    }

    /// Calls the function. `arguments` have the types of its parameters; `rest` follows them.
    pub fn call<G: Guest>(
        self,
        _guest: &mut G,
        arguments: &[Value],
        _rest: G::VaList,
    ) -> Result<Value, G> {
        match arguments {
            [Value::Int(status)] => Err(Stop::Exit(*status).into()),
            _ => Err(Stop::Abort.into()),
        }
    }
}
