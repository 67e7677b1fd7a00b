//! Bundled headers, each preprocessed and parsed once for the whole process.
//!
//! A header is read alone, so no macro of the program changes it, with the exception that C makes
//! for `NDEBUG`. Including it then costs no more than defining its macros.

use std::path::Path;
use std::sync::OnceLock;

use super::macros::Macro;
use super::{Preprocessor, Result};
use crate::headers::BUNDLED;
use crate::lex::{Kind, Token};
use crate::syntax::{Header, Item, Name};
use crate::{Loc, NoFiles, Options, SourceMap, parse};

/// A header, with what the preprocessor and the parser need to know about it.
pub struct Bundled {
    pub header: Header,
    pub typedef_names: Vec<Name>,
    /// The `#define` lines that are in force at its end, without those of the headers it includes.
    definitions: Vec<u8>,
    includes: Vec<&'static Bundled>,
}

const ASSERT_HEADER: &str = "assert.h";

impl Bundled {
    pub fn named(name: &str, assertions_off: bool) -> Option<&'static Bundled> {
        static CACHE: [[OnceLock<Bundled>; 2]; BUNDLED.len()] =
            [const { [const { OnceLock::new() }; 2] }; BUNDLED.len()];
        let index = BUNDLED.iter().position(|&(bundled, _)| bundled == name)?;
        let assertions_off = assertions_off && name == ASSERT_HEADER;
        Some(CACHE[index][usize::from(assertions_off)].get_or_init(|| {
            Bundled::read(index, assertions_off)
                .unwrap_or_else(|error| panic!("{}", error.render(&SourceMap::new())))
        }))
    }

    fn read(index: usize, assertions_off: bool) -> Result<Bundled> {
        let (name, text) = BUNDLED[index];
        let defines = if assertions_off { vec!["NDEBUG".into()] } else { Vec::new() };
        let (options, mut sources) = (Options { defines, ..Options::default() }, SourceMap::new());
        let mut preprocessor = Preprocessor::new(&options, &NoFiles, &mut sources)?;
        let file = preprocessor.lex_file(
            Path::new(name),
            text.as_bytes(),
            SourceMap::start_of_bundled(index),
        )?;
        preprocessor.read_to_end(file.clone())?;

        let lines = file.tokens.chunk_by(|_, next| !next.starts_line);
        let in_force = lines.filter(|line| preprocessor.is_definition_in_force(line));
        let definitions = in_force
            .map(|line| preprocessor.output.spellings.join(line))
            .collect::<Vec<_>>()
            .join(&b'\n');
        let includes = preprocessor.output.includes.iter().map(|&(_, included)| included).collect();
        let (unit, typedef_names) = parse::header(preprocessor.output)?;
        Ok(Bundled {
            header: Header { name, items: unit.items },
            typedef_names,
            definitions,
            includes,
        })
    }
}

impl Item {
    /// `#include <name>`, if that header is bundled.
    pub fn include(name: &str) -> Option<Item> {
        Some(Item::Include(&Bundled::named(name, false)?.header))
    }
}

impl Preprocessor<'_> {
    pub(super) fn assertions_are_off(&mut self) -> bool {
        self.macros[self.output.spellings.intern(b"NDEBUG")].is_some()
    }

    /// Includes a bundled header. Only `assert.h` has an effect the second time.
    pub(super) fn import(&mut self, loc: Loc, bundled: &'static Bundled) -> Result<()> {
        if self.import_macros(loc, bundled)? {
            self.output.includes.push((self.output.tokens.len(), bundled));
        }
        Ok(())
    }

    fn import_macros(&mut self, loc: Loc, bundled: &'static Bundled) -> Result<bool> {
        let name = bundled.header.name;
        if !self.imported.insert(name) && name != ASSERT_HEADER {
            return Ok(false);
        }
        for included in &bundled.includes {
            self.import_macros(loc, included)?;
        }
        self.spend(bundled.definitions.len(), loc)?;
        self.define_all(&bundled.definitions, Loc::NONE)?;
        Ok(true)
    }

    fn is_definition_in_force(&self, line: &[Token]) -> bool {
        let [Token { kind: Kind::Hash, .. }, _, name, ..] = line else { return false };
        matches!(self.macros[name.symbol].as_deref(), Some(Macro::Written(definition)) if definition.loc == name.loc)
    }
}
