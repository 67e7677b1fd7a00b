//! Everything in a program but the function bodies: its symbols and data.
//!
//! This is all that a pass over one function may know about the rest of the program.

use std::collections::BTreeMap;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use smol_str::SmolStr;

use super::{Effects, Verbatim};

/// Names a function or a global.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(u32);
entity_impl!(SymbolId, "symbol");

/// Who can name a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Linkage {
    /// This program alone.
    Internal,
    /// Whatever it is linked with, too.
    External,
}

/// Eight bytes of data that hold an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relocation {
    /// Where the address is stored.
    pub offset: u64,
    /// What it points into.
    pub symbol: SymbolId,
    /// How far in.
    pub addend: i64,
}

/// A global and its initial value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Data {
    /// In bytes.
    pub size: u64,
    /// A power of two.
    pub align: u64,
    /// The first bytes. The rest are zero, as are those under a relocation, and the last one here is not.
    pub bytes: Vec<u8>,
    /// In order of offset.
    pub relocations: Vec<Relocation>,
    /// Whether a store to it traps.
    pub read_only: bool,
    /// False if only accesses that name it as their [`Object`](super::Object) can reach it.
    pub escapes: bool,
    /// Pinned globals lie together, in the order of their symbols. Code may rely on their distances.
    pub pinned: bool,
}

/// What a symbol stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    /// A function of this program.
    Function {
        /// Whether the source asks that it be left out of line.
        noinline: bool,
    },
    /// A global of this program.
    Data(Data),
    /// Something from the C library or another object file.
    Imported,
    /// Something in [`Module::verbatim`]. It may share its bytes with any other such symbol.
    Verbatim,
}

/// A function or a global.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    /// As it stands in assembly; unique in the module.
    pub name: SmolStr,
    /// Who can name it.
    pub linkage: Linkage,
    /// What it stands for.
    pub definition: Definition,
}

impl Symbol {
    /// The global, if this is one that the program defines.
    pub fn data(&self) -> Option<&Data> {
        match &self.definition {
            Definition::Data(data) => Some(data),
            _ => None,
        }
    }
}

/// The symbols of a program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Module {
    /// Every symbol that the code or data names.
    pub symbols: PrimaryMap<SymbolId, Symbol>,
    /// What calls do. A function that is not here may do anything.
    pub effects: BTreeMap<SymbolId, Effects>,
    /// The file that the program was lifted from. It then holds all the data.
    pub verbatim: Option<Arc<Verbatim>>,
}

impl Module {
    /// The globals that the program defines, in the order in which they are given addresses.
    pub fn globals(&self) -> impl Iterator<Item = (SymbolId, &Data)> {
        let globals =
            move || self.symbols.iter().filter_map(|(id, symbol)| Some((id, symbol.data()?)));
        globals().filter(|(_, data)| data.pinned).chain(globals().filter(|(_, data)| !data.pinned))
    }
}
