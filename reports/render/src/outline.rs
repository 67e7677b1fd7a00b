//! What a report says, apart from how the terminal, Markdown or HTML shows it.
//!
//! Nothing here holds markup. Each format escapes every piece of text as it writes it, so a file
//! name or a program's output can never become part of the document.

use std::fmt;

use crate::table::Align;
use crate::text::{counted, grouped, printable};

/// One line of words, with names and commands among them.
#[derive(Clone, Default, Debug)]
pub struct Text(pub Vec<Span>);

/// A piece of a [`Text`], without control characters.
#[derive(Clone, Debug)]
pub struct Span {
    pub text: String,
    pub is_code: bool,
}

impl Text {
    pub fn words(self, words: impl AsRef<str>) -> Text {
        self.with(words.as_ref(), false)
    }

    pub fn code(self, code: impl AsRef<str>) -> Text {
        self.with(code.as_ref(), true)
    }

    pub fn then(mut self, more: Text) -> Text {
        self.0.extend(more.0);
        self
    }

    fn with(mut self, text: &str, is_code: bool) -> Text {
        self.0.extend((!text.is_empty()).then(|| Span { text: printable(text), is_code }));
        self
    }
}

pub fn words(words: impl AsRef<str>) -> Text {
    Text::default().words(words)
}

pub fn code(code: impl AsRef<str>) -> Text {
    Text::default().code(code)
}

/// An order as `--passes` takes it.
pub fn order(passes: &[String]) -> Text {
    if passes.is_empty() { words("none") } else { code(passes.join(",")) }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|span| f.write_str(&span.text))
    }
}

/// Blocks under a title.
#[derive(Clone, Debug)]
pub struct Section {
    pub title: Text,
    pub blocks: Vec<Block>,
    /// Whether it is for looking things up, and so starts folded where a format can fold.
    pub is_detail: bool,
}

impl Section {
    pub fn new(title: &str, blocks: Vec<Block>) -> Section {
        Section { title: words(title), blocks, is_detail: false }
    }

    pub fn detail(title: &str, blocks: Vec<Block>) -> Section {
        Section { is_detail: true, ..Section::new(title, blocks) }
    }
}

#[derive(Clone, Debug)]
pub enum Block {
    Paragraph(Text),
    List(Vec<Text>),
    /// Values, each with a short label.
    Facts(Vec<(&'static str, Text)>),
    Listing(Listing),
    Sheet(Sheet),
}

/// Lines that keep their layout.
#[derive(Clone, Debug)]
pub struct Listing {
    pub language: Language,
    pub lines: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Language {
    C,
    Diff,
    /// What a tool printed.
    Messages,
}

impl Listing {
    pub fn block(language: Language, text: &str) -> Block {
        Block::Listing(Listing { language, lines: text.lines().map(printable).collect() })
    }

    /// At most `limit` lines, and then one that counts the rest.
    pub fn first_lines(&self, limit: usize) -> Vec<String> {
        let more = self.lines.len().saturating_sub(limit) as u64;
        let rest = (more > 0).then(|| format!("... and {}", counted(more, "more line")));
        self.lines.iter().take(limit).cloned().chain(rest).collect()
    }
}

/// A table whose cells know their values.
#[derive(Clone, Debug)]
pub struct Sheet {
    pub columns: Vec<(String, Align)>,
    pub rows: Vec<Vec<Cell>>,
}

impl Sheet {
    /// Formats that cannot scroll a table show so many rows.
    pub const MAX_ROWS_IN_TEXT: usize = 150;

    /// A table. A heading that ends in `>` is that of a column of numbers.
    pub fn block(headings: &[impl AsRef<str>], rows: impl IntoIterator<Item = Vec<Cell>>) -> Block {
        let column = |heading: &str| match heading.strip_suffix('>') {
            Some(heading) => (heading.into(), Align::Right),
            None => (heading.into(), Align::Left),
        };
        let columns = headings.iter().map(|heading| column(heading.as_ref())).collect();
        Block::Sheet(Sheet { columns, rows: rows.into_iter().collect() })
    }

    /// What to say of the rows past [`Sheet::MAX_ROWS_IN_TEXT`].
    pub fn overflow(&self) -> Option<String> {
        let more = self.rows.len().saturating_sub(Sheet::MAX_ROWS_IN_TEXT) as u64;
        (more > 0).then(|| format!("... and {}; see the HTML or JSON", counted(more, "more row")))
    }
}

#[derive(Clone, Default, Debug)]
pub struct Cell {
    pub text: Text,
    /// What it is sorted by, if not its text.
    pub value: Option<f64>,
    /// How good it is, from -1 to 1, where a format can show that.
    pub merit: f64,
}

impl Cell {
    pub fn count(count: impl Into<u128>) -> Cell {
        let count = count.into();
        Cell { text: words(grouped(count)), value: Some(count as f64), merit: 0.0 }
    }

    /// A ratio, as a change in per cent.
    pub fn change(ratio: f64) -> Cell {
        let per_cent = (ratio - 1.0) * 100.0;
        let text = if ratio == 1.0 { "0".into() } else { format!("{per_cent:+.1}%") };
        Cell { text: words(text), value: Some(per_cent), merit: 0.0 }
    }

    /// The cell for `value`, or a dash if it was not measured.
    pub fn or_dash<T>(value: Option<T>, cell: impl FnOnce(T) -> Cell) -> Cell {
        value.map_or_else(|| words("-").into(), cell)
    }
}

impl From<Text> for Cell {
    fn from(text: Text) -> Cell {
        Cell { text, ..Cell::default() }
    }
}
