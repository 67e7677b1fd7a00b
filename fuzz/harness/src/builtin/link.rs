//! From functions to an executable, with no text in between.

use std::sync::Arc;

use phasefuzz_back::emit::{AddressMap, LinkError};
use phasefuzz_back::finalize::MachineFunction;
use phasefuzz_back::ir::{Definition, Module, SymbolId};
use phasefuzz_machine::{Code, Data, Executable, library_address};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::runnable::Runnable;
use crate::subject::{Build, Fingerprint, combine};

/// Finalize makes no compressed instructions.
const INSTRUCTION_BYTES: u64 = 4;

/// The addresses and data of one module, which all its variants share.
pub(super) struct Linker {
    addresses: AddressMap,
    data: Arc<Data>,
    main: u64,
}

/// One function's machine code, for its own address.
pub(super) struct MachineCode {
    fingerprint: Fingerprint,
    address: u64,
    bytes: Vec<u8>,
    /// Kept where memory allows, as it is six times the size of the bytes.
    decoded: Option<Arc<Code>>,
}

impl MachineCode {
    /// Decodes it now, in place of each time that it is linked.
    pub fn decoded(self) -> MachineCode {
        MachineCode { decoded: Some(self.for_machine()), ..self }
    }

    fn for_machine(&self) -> Arc<Code> {
        self.decoded.clone().unwrap_or_else(|| Arc::new(Code::decode(self.address, &self.bytes)))
    }
}

impl Linker {
    pub fn new(module: &Module) -> Result<Linker, LinkError> {
        let addresses = AddressMap::new(module, library_address)?;
        let mut functions = module
            .symbols
            .iter()
            .filter(|(_, symbol)| matches!(symbol.definition, Definition::Function { .. }));
        let main = functions.find(|(_, symbol)| symbol.name == "main");
        let main = addresses.address(main.ok_or(LinkError::Undefined("main".into()))?.0);
        Ok(Linker { data: Arc::new(Data::new(&addresses.data)), addresses, main })
    }

    /// Encodes the function that `symbol` names.
    pub fn encode(
        &self,
        symbol: SymbolId,
        function: &MachineFunction,
    ) -> Result<MachineCode, LinkError> {
        let (address, bytes) = (self.addresses.address(symbol), self.addresses.encode(function)?);
        Ok(MachineCode {
            fingerprint: xxh3_128_with_seed(&bytes, address),
            address,
            bytes,
            decoded: None,
        })
    }

    /// Puts `functions` together. `module` is the fingerprint of the data.
    pub fn link(&self, module: Fingerprint, functions: &[&MachineCode]) -> Build {
        let code = functions.iter().map(|function| function.for_machine()).collect();
        Build {
            fingerprint: combine(functions.iter().map(|it| it.fingerprint).chain([module])),
            size: functions.iter().map(|it| it.bytes.len() as u64 / INSTRUCTION_BYTES).sum(),
            executable: Runnable::Decoded(Executable::new(code, self.data.clone(), self.main)),
        }
    }
}
