//! Encodes functions one at a time, each for an address that does not depend on its neighbours.
//!
//! So a sweep encodes each distinct function once, whichever programs it turns up in.

use cranelift_entity::PrimaryMap;
use phasefuzz_asm::Segment;
use phasefuzz_asm::layout::{self, DataItem, DataKind, DataTooLarge};
use phasefuzz_isa::{self as isa, Inst, Op};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::kind_of;
use crate::finalize::{Item, MachineFunction};
use crate::ir::{Definition, Module, SymbolId};

/// Why a program cannot be given addresses.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// Neither the program nor the library defines this name.
    #[error("undefined reference to `{0}`")]
    Undefined(SmolStr),
    /// The globals do not fit.
    #[error(transparent)]
    DataTooLarge(#[from] DataTooLarge),
    /// A function is longer than [`AddressMap::stride`]. It can still be assembled from text.
    #[error("a function does not fit its share of the address space")]
    FunctionTooLarge,
    /// The program was lifted, so it has to be assembled from text.
    #[error("part of the program exists only as text")]
    Verbatim,
}

/// The address of every symbol of a module.
pub struct AddressMap {
    addresses: PrimaryMap<SymbolId, u64>,
    /// The distance from each function to the next, a power of two.
    pub stride: u64,
    /// The read-only data, then the writable and zeroed data, as the linker would give them.
    pub data: [Segment; 2],
}

impl AddressMap {
    /// Lays out a module. `library` gives the addresses of the symbols that it imports.
    pub fn new(
        module: &Module,
        library: impl Fn(&str) -> Option<u64>,
    ) -> Result<AddressMap, LinkError> {
        if module.verbatim.is_some() {
            return Err(LinkError::Verbatim);
        }
        let globals = module.globals().map(|(_, data)| data);
        let items: Vec<_> = globals
            .map(|data| DataItem { kind: kind_of(data), size: data.size, align: data.align })
            .collect();
        let placed = layout::lay_out_data(&items)?;

        let stride = 1
            << ((layout::TEXT.end - layout::TEXT.start) / module.symbols.len().max(1) as u64)
                .ilog2();
        let mut function_addresses = (layout::TEXT.start..).step_by(stride as usize);
        let data_addresses: FxHashMap<SymbolId, u64> =
            module.globals().map(|(id, _)| id).zip(placed.addresses).collect();
        let addresses = module.symbols.iter().map(|(id, symbol)| {
            let address = match symbol.definition {
                Definition::Function { .. } => function_addresses.next(),
                Definition::Data(_) => data_addresses.get(&id).copied(),
                Definition::Imported | Definition::Verbatim => library(&symbol.name),
            };
            address.ok_or_else(|| LinkError::Undefined(symbol.name.clone()))
        });
        let segment = |start: u64, end: u64, writable| Segment {
            address: start,
            bytes: Vec::new(),
            size: end - start,
            writable,
            executable: false,
        };
        let data = [
            segment(placed.read_only.start, placed.read_only.end, false),
            segment(placed.writable.start, placed.zeroed.end, true),
        ];
        let mut map = AddressMap { addresses: addresses.collect::<Result<_, _>>()?, stride, data };
        map.fill_data(module);
        Ok(map)
    }

    fn fill_data(&mut self, module: &Module) {
        for (id, symbol) in &module.symbols {
            let Some(data) = symbol.data() else { continue };
            let segment = &mut self.data[usize::from(kind_of(data) != DataKind::ReadOnly)];
            let start = self.addresses[id] - segment.address;
            let mut write = |offset: u64, bytes: &[u8]| {
                let range = (start + offset) as usize..(start + offset) as usize + bytes.len();
                segment.bytes.resize(segment.bytes.len().max(range.end), 0);
                segment.bytes[range].copy_from_slice(bytes);
            };
            if !data.bytes.is_empty() {
                write(0, &data.bytes);
            }
            for relocation in &data.relocations {
                let address =
                    self.addresses[relocation.symbol].wrapping_add_signed(relocation.addend);
                write(relocation.offset, &address.to_le_bytes());
            }
        }
    }

    /// Where a function or a global lies.
    pub fn address(&self, symbol: SymbolId) -> u64 {
        self.addresses[symbol]
    }

    /// The machine code of a function, to be loaded at its symbol's address.
    pub fn encode(&self, code: &MachineFunction) -> Result<Vec<u8>, LinkError> {
        let size = 4 * u64::from(code.instruction_count());
        if size > self.stride {
            return Err(LinkError::FunctionTooLarge);
        }
        let start = self.addresses[code.symbol];
        let mut words = Vec::with_capacity(code.instruction_count() as usize);
        for (plain, last) in code.stretches() {
            words.extend(plain.iter().map(|(inst, _)| inst.encode().to_le_bytes()));
            let Some((item, _)) = last else { break };
            let here = 4 * words.len() as i32;
            let mut put = |inst: Inst| words.push(inst.encode().to_le_bytes());
            let (inst, distance) = match item {
                Item::Label(_) | Item::FixedWidth(_) => continue,
                Item::Padding { length, .. } => {
                    (0..length).for_each(|_| put(Inst::new(Op::Addi)));
                    continue;
                }
                Item::Plain(inst) => {
                    put(inst);
                    continue;
                }
                Item::Near(inst, label) => {
                    put(Inst { imm: 4 * code.labels[label] as i32 - here, ..inst });
                    continue;
                }
                Item::Far(inst, label) => (inst, 4 * code.labels[label] as i32 - here),
                Item::Symbolic(inst, symbol) => {
                    let to_symbol = self.addresses[symbol].wrapping_sub(start) as i32;
                    (inst, to_symbol.wrapping_add(inst.imm).wrapping_sub(here))
                }
            };
            let (high, low) = isa::split_offset(distance);
            put(Inst::upper(Op::Auipc, inst.rs1, high));
            put(Inst { imm: low, ..inst });
        }
        Ok(words.into_flattened())
    }
}
