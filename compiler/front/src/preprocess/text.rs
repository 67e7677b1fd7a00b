//! Preprocessed tokens as text again, for `-E`.

use super::Preprocessed;
use crate::lex::{Kind, Token, scan};

impl Preprocessed {
    /// C that means the same. Bundled headers and `#pragma pack` stay as directives.
    pub fn into_text(mut self) -> Vec<u8> {
        let includes = self
            .includes
            .iter()
            .map(|&(at, bundled)| (at, format!("#include <{}>\n", bundled.header.name)));
        let packing = self.packing.iter().map(|&(at, limit)| {
            (
                at,
                format!(
                    "#pragma pack({})\n",
                    limit.map(|bytes| bytes.to_string()).unwrap_or_default()
                ),
            )
        });
        let mut directives: Vec<_> = includes.chain(packing).collect();
        directives.sort_by_key(|&(at, _)| at);
        let mut directives = directives.into_iter().peekable();

        let mut text = Vec::new();
        let mut previous_on_line: Option<Token> = None;
        for (index, token) in std::mem::take(&mut self.tokens).into_iter().enumerate() {
            let follows_directive = directives.peek().is_some_and(|&(at, _)| at == index);
            match previous_on_line {
                Some(_) if token.starts_line || follows_directive => text.push(b'\n'),
                Some(previous) if token.spaced || self.could_merge(previous, token) => {
                    text.push(b' ')
                }
                _ => {}
            }
            while let Some((_, line)) = directives.next_if(|&(at, _)| at == index) {
                text.extend(line.bytes());
            }
            if token.kind != Kind::End {
                text.extend_from_slice(self.spellings.bytes(token.symbol));
            }
            previous_on_line = Some(token);
        }
        text
    }

    /// Whether two tokens that a macro brought together would read as something else.
    fn could_merge(&mut self, left: Token, right: Token) -> bool {
        let length = self.spellings.bytes(left.symbol).len();
        let both = [self.spellings.bytes(left.symbol), self.spellings.bytes(right.symbol)].concat();
        matches!(both[..], [b'/', b'/' | b'*', ..] | [b'.', b'.'])
            || scan(&both, &mut self.spellings).2 != length
    }
}
