//! Tokens, and the table of their spellings.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::Loc;
use crate::syntax::BinaryOp;

/// An interned spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u32);
cranelift_entity::entity_impl!(Symbol);

/// A preprocessing token.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    /// White space comes before it.
    pub spaced: bool,
    pub starts_line: bool,
    /// It named a macro during that macro's own expansion, so it never expands (C11 6.10.3.4).
    pub painted: bool,
    pub symbol: Symbol,
    pub loc: Loc,
}

impl Token {
    pub fn new(kind: Kind, symbol: Symbol, loc: Loc) -> Token {
        Token { kind, spaced: false, starts_line: false, painted: false, symbol, loc }
    }

    pub fn end(loc: Loc) -> Token {
        Token { starts_line: true, ..Token::new(Kind::End, Symbol(0), loc) }
    }

    /// The token as the parser sees it. To the preprocessor, a keyword is a name like any other.
    pub fn with_keyword(self) -> Token {
        match FIXED.get(self.symbol.0 as usize) {
            Some(&(_, kind)) if self.kind == Kind::Name => Token { kind, ..self },
            _ => self,
        }
    }
}

macro_rules! kinds {
    ($($kind:ident $($spelling:literal)|+,)*) => {
        /// What a token is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            Name,
            Number,
            CharLiteral,
            StringLiteral,
            /// A byte that starts no token, or a literal that is never closed.
            Stray,
            /// The end of a file, a directive or a macro argument.
            End,
            /// The end of the expansion of the macro that the symbol names.
            EndOfMacro,
            $($kind,)*
        }

        /// Tokens with a fixed spelling. A row's index is its symbol.
        const FIXED: &[(&str, Kind)] = &[$($(($spelling, Kind::$kind),)+)*];
    };
}

// Punctuators that start with the same byte stand together, longest first.
kinds! {
    OpenParen "(", CloseParen ")", OpenBracket "[", CloseBracket "]", OpenBrace "{", CloseBrace "}",
    Semicolon ";", Comma ",", Question "?", Tilde "~", Colon ":",
    Ellipsis "...", Dot ".",
    Arrow "->", MinusMinus "--", MinusAssign "-=", Minus "-",
    PlusPlus "++", PlusAssign "+=", Plus "+",
    StarAssign "*=", Star "*",
    SlashAssign "/=", Slash "/",
    PercentAssign "%=", Percent "%",
    AmpAmp "&&", AmpAssign "&=", Amp "&",
    BarBar "||", BarAssign "|=", Bar "|",
    CaretAssign "^=", Caret "^",
    ShlAssign "<<=", Shl "<<", LessEqual "<=", Less "<",
    ShrAssign ">>=", Shr ">>", GreaterEqual ">=", Greater ">",
    EqualEqual "==", Assign "=",
    BangEqual "!=", Bang "!",
    HashHash "##", Hash "#",

    Alignas "_Alignas",
    Alignof "_Alignof" | "__alignof__" | "__alignof",
    Asm "asm" | "__asm__" | "__asm",
    Atomic "_Atomic",
    Attribute "__attribute__" | "__attribute",
    Auto "auto", Bool "_Bool", Break "break", Case "case", Char "char",
    Complex "_Complex" | "__complex__" | "_Imaginary",
    Const "const" | "__const__" | "__const",
    Continue "continue", Default "default", Do "do", Double "double", Else "else", Enum "enum",
    Extension "__extension__",
    Extern "extern", Float "float", For "for", Generic "_Generic", Goto "goto", If "if",
    Inline "inline" | "__inline__" | "__inline",
    Int "int",
    Int128 "__int128" | "__int128_t" | "__uint128_t",
    Long "long", Noreturn "_Noreturn",
    OffsetOf "__builtin_offsetof",
    Register "register",
    Restrict "restrict" | "__restrict__" | "__restrict",
    Return "return", Short "short",
    Signed "signed" | "__signed__" | "__signed",
    Sizeof "sizeof", Static "static", StaticAssert "_Static_assert", Struct "struct", Switch "switch",
    ThreadLocal "_Thread_local" | "__thread",
    Typedef "typedef",
    Typeof "typeof" | "__typeof__" | "__typeof",
    TypesCompatible "__builtin_types_compatible_p",
    Union "union", Unsigned "unsigned",
    VaArg "__builtin_va_arg",
    VaList "__builtin_va_list",
    Void "void",
    Volatile "volatile" | "__volatile__" | "__volatile",
    While "while",
}

/// For each byte, the first row of [`FIXED`] that starts with it.
const FIRST_ROW: [u8; 256] = {
    let mut first = [u8::MAX; 256];
    let mut row = FIXED.len();
    while row > 0 {
        row -= 1;
        first[FIXED[row].0.as_bytes()[0] as usize] = row as u8;
    }
    first
};

/// The longest punctuator at the start of `text`, which is not a letter, and its length.
pub fn punctuator(text: &[u8]) -> Option<(Kind, Symbol, usize)> {
    let first = usize::from(FIRST_ROW[usize::from(text[0])]);
    let is_prefix = |spelling: &str| {
        spelling.len() <= text.len() && spelling.bytes().zip(text).all(|(a, &b)| a == b)
    };
    let row = (first..FIXED.len()).find(|&row| is_prefix(FIXED[row].0))?;
    Some((FIXED[row].1, Symbol(row as u32), FIXED[row].0.len()))
}

impl Kind {
    /// The usual spelling of a punctuator or keyword.
    pub fn spelling(self) -> &'static str {
        FIXED.iter().find(|&&(_, kind)| kind == self).map_or("", |&(spelling, _)| spelling)
    }

    /// The operator that this token is between two operands.
    pub fn binary_op(self) -> Option<BinaryOp> {
        Some(match self {
            Kind::Star => BinaryOp::Mul,
            Kind::Slash => BinaryOp::Div,
            Kind::Percent => BinaryOp::Rem,
            Kind::Plus => BinaryOp::Add,
            Kind::Minus => BinaryOp::Sub,
            Kind::Shl => BinaryOp::Shl,
            Kind::Shr => BinaryOp::Shr,
            Kind::Less => BinaryOp::Lt,
            Kind::Greater => BinaryOp::Gt,
            Kind::LessEqual => BinaryOp::Le,
            Kind::GreaterEqual => BinaryOp::Ge,
            Kind::EqualEqual => BinaryOp::Eq,
            Kind::BangEqual => BinaryOp::Ne,
            Kind::Amp => BinaryOp::BitAnd,
            Kind::Caret => BinaryOp::BitXor,
            Kind::Bar => BinaryOp::BitOr,
            Kind::AmpAmp => BinaryOp::LogicalAnd,
            Kind::BarBar => BinaryOp::LogicalOr,
            Kind::Comma => BinaryOp::Comma,
            _ => return None,
        })
    }

    /// The operator of a compound assignment.
    pub fn assignment_op(self) -> Option<BinaryOp> {
        Some(match self {
            Kind::StarAssign => BinaryOp::Mul,
            Kind::SlashAssign => BinaryOp::Div,
            Kind::PercentAssign => BinaryOp::Rem,
            Kind::PlusAssign => BinaryOp::Add,
            Kind::MinusAssign => BinaryOp::Sub,
            Kind::ShlAssign => BinaryOp::Shl,
            Kind::ShrAssign => BinaryOp::Shr,
            Kind::AmpAssign => BinaryOp::BitAnd,
            Kind::CaretAssign => BinaryOp::BitXor,
            Kind::BarAssign => BinaryOp::BitOr,
            _ => return None,
        })
    }
}

/// Every spelling met in one file and its headers.
pub struct Spellings {
    symbols: FxHashMap<Rc<[u8]>, Symbol>,
    texts: Vec<Rc<[u8]>>,
}

impl Spellings {
    pub fn new() -> Self {
        let mut spellings = Spellings { symbols: FxHashMap::default(), texts: Vec::new() };
        spellings.symbols.reserve(1024);
        for (spelling, _) in FIXED {
            spellings.intern(spelling.as_bytes());
        }
        spellings
    }

    pub fn intern(&mut self, text: &[u8]) -> Symbol {
        if let Some(&symbol) = self.symbols.get(text) {
            return symbol;
        }
        let symbol = Symbol(self.texts.len() as u32);
        self.texts.push(text.into());
        self.symbols.insert(self.texts[symbol.0 as usize].clone(), symbol);
        symbol
    }

    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        &self.texts[symbol.0 as usize]
    }

    /// The spelling for a message.
    pub fn text(&self, symbol: Symbol) -> std::borrow::Cow<'_, str> {
        let bytes = self.bytes(symbol);
        String::from_utf8_lossy(&bytes[..bytes.len().min(200)])
    }

    /// The spellings of `tokens`, with one space wherever there was any between them.
    pub fn join(&self, tokens: &[Token]) -> Vec<u8> {
        let mut text = Vec::new();
        for token in tokens {
            if token.spaced && !text.is_empty() {
                text.push(b' ');
            }
            text.extend_from_slice(self.bytes(token.symbol));
        }
        text
    }
}
