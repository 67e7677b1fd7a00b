//! The syntax tree as tidy C, which GCC and Clang accept with their own headers.

mod declaration;
mod expr;
mod literal;
mod stmt;

use std::fmt;

use crate::syntax::*;

const INDENT: &str = "  ";
/// Code that nests deeper is not indented further, which keeps the text linear in the tree.
const MAX_INDENTS: usize = 40;
/// A list goes on to a new line once its line is this long.
const WRAP_COLUMN: usize = 100;

/// The macros of each header that stand for the builtin of the same name.
const STANDARD_MACROS: [(&str, &[&str]); 3] = [
    ("stdarg.h", &["va_start", "va_arg", "va_copy", "va_end"]),
    ("stddef.h", &["offsetof"]),
    ("math.h", &["isfinite", "isnan", "isnormal", "signbit"]),
];

macro_rules! display_through {
    ($($node:ty => $method:ident,)*) => {$(
        impl fmt::Display for $node {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut printer = Printer::default();
                printer.$method(self);
                f.write_str(&printer.text)
            }
        }
    )*};
}

display_through! {
    Unit => unit,
    Stmt => stmt,
    Expr => expr,
}

#[derive(Default)]
struct Printer {
    text: String,
    line_start: usize,
    indents: usize,
    /// The headers so far.
    included: Vec<&'static str>,
    /// The limit of `#pragma pack` at the end of the text.
    pack: Option<u8>,
    /// The limit that a record in the current line needs, if it is another.
    wanted_pack: Option<Option<u8>>,
}

impl Printer {
    fn unit(&mut self, unit: &Unit) {
        for item in &unit.items {
            self.packed_line(|this| match item {
                Item::Include(header) => {
                    this.write(format_args!("#include <{}>", header.name));
                    this.included.push(header.name);
                }
                Item::Declaration(declaration) => this.declaration(declaration),
                Item::Function(function) => this.function(function),
                Item::StaticAssert(assertion) => this.static_assert(assertion),
            });
            self.new_line();
        }
    }

    fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// A builtin gets its standard name where that is defined, as not every compiler has the other.
    fn name(&mut self, name: &str) {
        let is_defined = |bare: &&str| {
            STANDARD_MACROS
                .iter()
                .any(|(header, all)| all.contains(bare) && self.included.contains(header))
        };
        self.push(name.strip_prefix("__builtin_").filter(is_defined).unwrap_or(name));
    }

    fn write(&mut self, text: fmt::Arguments<'_>) {
        fmt::Write::write_fmt(&mut self.text, text).expect("a string takes any text");
    }

    fn new_line(&mut self) {
        self.text.push('\n');
        self.line_start = self.text.len();
        self.text.extend(std::iter::repeat_n(INDENT, self.indents.min(MAX_INDENTS)));
    }

    fn comma_separated<T>(&mut self, items: &[T], mut print: impl FnMut(&mut Self, &T)) {
        for (index, item) in items.iter().enumerate() {
            if index > 0 && self.text.len() - self.line_start > WRAP_COLUMN {
                self.push(",");
                self.new_line();
                self.push(INDENT);
            } else if index > 0 {
                self.push(", ");
            }
            print(self, item);
        }
    }

    /// `{`, an indented line for each item, and `}`.
    fn braced_lines<T>(&mut self, items: &[T], mut print: impl FnMut(&mut Self, &T)) {
        self.push("{");
        self.indents += 1;
        for item in items {
            self.new_line();
            self.packed_line(|this| print(this, item));
        }
        self.indents -= 1;
        if !items.is_empty() {
            self.new_line();
        }
        self.push("}");
    }

    /// Prints an item, member or statement, between the pragmas that a record in it needs. They
    /// cannot stand closer to the record, as GCC takes none inside a declaration.
    fn packed_line(&mut self, print: impl FnOnce(&mut Self)) {
        let (start, outer_pack, outer_wanted) =
            (self.text.len(), self.pack, self.wanted_pack.take());
        print(self);
        if let Some(limit) = std::mem::replace(&mut self.wanted_pack, outer_wanted) {
            let line = self.text.split_off(start);
            match limit {
                Some(bytes) => self.write(format_args!("#pragma pack(push, {bytes})")),
                None => self.push("#pragma pack(push)\n#pragma pack()"),
            }
            self.new_line();
            self.push(&line);
            self.new_line();
            self.push("#pragma pack(pop)");
        }
        self.pack = outer_pack;
    }
}
