//! The preprocessor (C11 6.10).
//!
//! Tokens come from a stack of pending tokens or, when that is empty, from the innermost open
//! file. A macro's replacement is pushed on that stack above a marker, and the macro is disabled
//! until the marker comes off. A name that is read while its macro is disabled is painted and never
//! expands, which is why expansion ends.

mod bundled;
mod condition;
mod directive;
mod expand;
mod include;
mod macros;
mod pragma;
mod text;

use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use bundled::Bundled;
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use self::directive::Conditional;
use self::include::{LexedFile, OpenFile};
use self::macros::Macro;
use crate::lex::{Kind, Spellings, Symbol, Token};
use crate::limits::{
    MAX_PREPROCESSOR_NESTING, MAX_PREPROCESSOR_WORK, MAX_SOURCE_BYTES, MAX_TOKENS,
};
use crate::{Diagnostic, FileReader, Loc, Options, SourceMap};

type Result<T> = std::result::Result<T, Diagnostic>;

/// A file after preprocessing.
pub struct Preprocessed {
    /// The last one is [`Kind::End`].
    pub tokens: Vec<Token>,
    pub spellings: Spellings,
    /// Each bundled header that was included, with the index of the token after it.
    pub includes: Vec<(usize, &'static Bundled)>,
    /// Each limit that `#pragma pack` set, with the index of the first token under it.
    pub packing: Vec<(usize, Option<u8>)>,
}

/// Preprocesses the file `path`, which holds `source`.
pub fn run(
    path: &Path,
    source: &[u8],
    options: &Options,
    files: &dyn FileReader,
    sources: &mut SourceMap,
) -> Result<Preprocessed> {
    let mut preprocessor = Preprocessor::new(options, files, sources)?;
    let start = preprocessor.add_source(path, source, Loc::NONE)?;
    let file = preprocessor.lex_file(path, source, start)?;
    preprocessor.read_to_end(file)?;
    Ok(preprocessor.output)
}

struct Preprocessor<'a> {
    options: &'a Options,
    reader: &'a dyn FileReader,
    sources: &'a mut SourceMap,
    output: Preprocessed,

    /// The file being read, below those that included it.
    open_files: Vec<OpenFile>,
    /// What each path that was tried holds, if it exists.
    known_files: FxHashMap<PathBuf, Option<Rc<LexedFile>>>,
    /// The bundled headers whose macros have been defined.
    imported: FxHashSet<&'static str>,
    conditionals: Vec<Conditional>,

    macros: SecondaryMap<Symbol, Option<Rc<Macro>>>,
    disabled: SecondaryMap<Symbol, bool>,
    /// Tokens to read before the file's, the next one last.
    pending: Vec<Token>,

    pushed_macros: FxHashMap<Symbol, Vec<Option<Rc<Macro>>>>,
    pushed_packing: Vec<Option<u8>>,
    /// The next value of `__COUNTER__`.
    counter: u32,
    work: usize,
    depth: usize,
}

impl<'a> Preprocessor<'a> {
    fn new(
        options: &'a Options,
        reader: &'a dyn FileReader,
        sources: &'a mut SourceMap,
    ) -> Result<Self> {
        let mut preprocessor = Preprocessor {
            options,
            reader,
            sources,
            output: Preprocessed {
                tokens: Vec::new(),
                spellings: Spellings::new(),
                includes: Vec::new(),
                packing: Vec::new(),
            },
            open_files: Vec::new(),
            known_files: FxHashMap::default(),
            imported: FxHashSet::default(),
            conditionals: Vec::new(),
            macros: SecondaryMap::new(),
            disabled: SecondaryMap::new(),
            pending: Vec::new(),
            pushed_macros: FxHashMap::default(),
            pushed_packing: Vec::new(),
            counter: 0,
            work: 0,
            depth: 0,
        };
        preprocessor.define_initial_macros()?;
        Ok(preprocessor)
    }

    fn add_source(&mut self, path: &Path, source: &[u8], wanted_at: Loc) -> Result<Loc> {
        if self.sources.size() + source.len() > MAX_SOURCE_BYTES {
            let limit = MAX_SOURCE_BYTES >> 20;
            let message = format!(
                "{} takes the program past the limit of {limit} MiB of source",
                path.display()
            );
            return Err(Diagnostic::new(wanted_at, message));
        }
        Ok(self.sources.add(&path.to_string_lossy(), source))
    }

    fn read_to_end(&mut self, file: Rc<LexedFile>) -> Result<()> {
        self.output.tokens.reserve(file.tokens.len().min(MAX_TOKENS));
        self.open_files.push(OpenFile::new(file, 0));
        self.open_prelude()?;
        loop {
            let token = self.next_expanded()?;
            if token.kind == Kind::End && self.close_file()? {
                continue;
            }
            if self.output.tokens.len() == MAX_TOKENS {
                return Err(Diagnostic::new(
                    token.loc,
                    format!("the file has more than the limit of {MAX_TOKENS} tokens"),
                ));
            }
            self.output.tokens.push(token.with_keyword());
            if token.kind == Kind::End {
                return Ok(());
            }
        }
    }

    /// The next token as it stands, after any directives. The end of a file is read again and
    /// again until the file is closed, so a macro call cannot run past it.
    #[inline]
    fn next_unexpanded(&mut self) -> Result<Token> {
        while let Some(mut token) = self.pending.pop() {
            if token.kind == Kind::EndOfMacro {
                self.disabled[token.symbol] = false;
            } else {
                token.painted |= self.disabled[token.symbol];
                return Ok(token);
            }
        }
        loop {
            let token = self.file().next();
            if token.kind != Kind::Hash || !token.starts_line {
                return Ok(token);
            }
            self.directive()?;
        }
    }

    fn file(&mut self) -> &mut OpenFile {
        self.open_files.last_mut().expect("the main file stays open")
    }

    fn spelling(&self, token: Token) -> &[u8] {
        self.output.spellings.bytes(token.symbol)
    }

    /// Counts work done at `loc`, so that a few lines cannot expand to billions of tokens.
    fn spend(&mut self, work: usize, loc: Loc) -> Result<()> {
        self.work += work;
        if self.work > MAX_PREPROCESSOR_WORK {
            let message = format!(
                "macro expansion and inclusion exceed the limit of {MAX_PREPROCESSOR_WORK} tokens"
            );
            return Err(Diagnostic::new(loc, message));
        }
        Ok(())
    }

    /// Runs `work` one level of recursion deeper.
    fn nested<T>(&mut self, loc: Loc, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_PREPROCESSOR_NESTING {
            let message = format!(
                "macro calls or conditions nest deeper than the limit of {MAX_PREPROCESSOR_NESTING}"
            );
            return Err(Diagnostic::new(loc, message));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }
}
