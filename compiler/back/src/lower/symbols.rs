//! The module: a symbol for each function, then for each global, then for each constant.

use cranelift_entity::EntityRef;
use phasefuzz_front::typed::{self, FunctionId, GlobalId};
use rustc_hash::FxHashMap;

use crate::ir::{Data, Definition, Linkage, Module, Relocation, Symbol, SymbolId};

/// The module, while the code that may let its globals escape is still being lowered.
pub(super) struct Symbols {
    module: Module,
    first_global: usize,
    doubles: FxHashMap<i64, SymbolId>,
}

impl Symbols {
    pub fn new(program: &typed::Program) -> Symbols {
        let mut symbols = Symbols {
            module: Module::default(),
            first_global: program.functions.len(),
            doubles: FxHashMap::default(),
        };
        for function in program.functions.values() {
            let noinline = function.noinline;
            let definition = function.body.as_ref().map(|_| Definition::Function { noinline });
            symbols.add(&function.name, function.linkage, definition);
        }
        for global in program.globals.values() {
            let definition = global.data.as_ref().map(|data| symbols.data(global, data));
            symbols.add(&global.name, global.linkage, definition);
        }
        let initialisers = program.globals.values().filter_map(|global| global.data.as_ref());
        for relocation in initialisers.flat_map(|data| &data.relocations) {
            symbols.escape(symbols.target(relocation.target));
        }
        symbols
    }

    pub fn function(&self, function: FunctionId) -> SymbolId {
        SymbolId::new(function.index())
    }

    pub fn global(&self, global: GlobalId) -> SymbolId {
        SymbolId::new(self.first_global + global.index())
    }

    /// Read-only data that holds the `double` with these bits.
    pub fn double(&mut self, bits: i64) -> SymbolId {
        *self.doubles.entry(bits).or_insert_with(|| {
            let data = Data {
                pinned: false,
                size: 8,
                align: 8,
                bytes: without_trailing_zeros(&bits.to_le_bytes()),
                relocations: Vec::new(),
                read_only: true,
                escapes: false,
            };
            // No C name starts with a keyword and a dot.
            let name = format!("double.{bits:016x}").into();
            let (linkage, definition) = (Linkage::Internal, Definition::Data(data));
            self.module.symbols.push(Symbol { name, linkage, definition })
        })
    }

    /// Notes that a pointer to `symbol` exists.
    pub fn escape(&mut self, symbol: SymbolId) {
        if let Definition::Data(data) = &mut self.module.symbols[symbol].definition {
            data.escapes = true;
        }
    }

    pub fn finish(self) -> Module {
        self.module
    }

    fn target(&self, target: typed::Symbol) -> SymbolId {
        match target {
            typed::Symbol::Global(global) => self.global(global),
            typed::Symbol::Function(function) => self.function(function),
        }
    }

    fn add(&mut self, name: &str, linkage: typed::Linkage, definition: Option<Definition>) {
        let linkage = match linkage {
            typed::Linkage::Internal if definition.is_some() => Linkage::Internal,
            _ => Linkage::External,
        };
        let definition = definition.unwrap_or(Definition::Imported);
        self.module.symbols.push(Symbol { name: name.into(), linkage, definition });
    }

    fn data(&self, global: &typed::Global, data: &typed::Data) -> Definition {
        let relocations = data.relocations.iter().map(|relocation| Relocation {
            offset: relocation.offset,
            symbol: self.target(relocation.target),
            addend: relocation.addend,
        });
        Definition::Data(Data {
            pinned: false,
            size: data.size,
            align: global.align,
            bytes: without_trailing_zeros(&data.bytes),
            relocations: relocations.collect(),
            read_only: global.is_read_only(),
            // Another object file may take the address.
            escapes: global.linkage == typed::Linkage::External,
        })
    }
}

fn without_trailing_zeros(bytes: &[u8]) -> Vec<u8> {
    bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)].to_vec()
}
