//! From functions to an executable, with no text in between.

use std::sync::Arc;

use phasefuzz_back::emit::{AddressMap, LinkError};
use phasefuzz_back::finalize::MachineFunction;
use phasefuzz_back::ir::{Definition, Module, SymbolId};
use phasefuzz_machine::{Code, Data, Executable, library_address};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::subject::{Build, Fingerprint, combine};

/// The addresses and data of one module, which all its variants share.
pub(super) struct Linker {
    addresses: AddressMap,
    data: Arc<Data>,
    main: u64,
}

/// One function's machine code, at its own address.
pub(super) struct Encoded {
    fingerprint: Fingerprint,
    size: u64,
    code: Arc<Code>,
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

    /// Encodes the function that `symbol` names, and decodes it for the machine.
    pub fn encode(
        &self,
        symbol: SymbolId,
        function: &MachineFunction,
    ) -> Result<Encoded, LinkError> {
        let (address, bytes) = (self.addresses.address(symbol), self.addresses.encode(function)?);
        Ok(Encoded {
            fingerprint: xxh3_128_with_seed(&bytes, address),
            size: function.instruction_count().into(),
            code: Arc::new(Code::decode(address, &bytes)),
        })
    }

    /// Puts `functions` together. `module` is the fingerprint of the data.
    pub fn link(&self, module: Fingerprint, functions: &[&Encoded]) -> Build {
        let code = functions.iter().map(|function| function.code.clone()).collect();
        Build {
            fingerprint: combine(functions.iter().map(|it| it.fingerprint).chain([module])),
            size: functions.iter().map(|function| function.size).sum(),
            executable: Executable::new(code, self.data.clone(), self.main),
        }
    }
}
