//! Plain text in aligned columns.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use crate::text::printable;

/// The side of its column that a cell keeps to.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Align {
    /// For names.
    Left,
    /// For numbers.
    Right,
}

/// A row of headings over rows of cells. It displays with a newline after each row.
#[derive(Clone, Debug)]
pub struct Table {
    aligns: Vec<Align>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with these headings and no rows.
    pub fn new(columns: impl IntoIterator<Item = (impl AsRef<str>, Align)>) -> Table {
        let (headings, aligns): (Vec<_>, _) = columns.into_iter().unzip();
        let mut table = Table { aligns, rows: Vec::new() };
        table.row(headings);
        table
    }

    /// Adds a row, which may have fewer cells than there are columns.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let cells: Vec<String> = cells.into_iter().map(|cell| printable(cell.as_ref())).collect();
        assert!(cells.len() <= self.aligns.len(), "a row has more cells than there are columns");
        self.rows.push(cells);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widest =
            |at| self.rows.iter().filter_map(|row| row.get(at)).map(|s: &String| s.width()).max();
        let widths: Vec<usize> = (0..self.aligns.len()).filter_map(widest).collect();
        for row in &self.rows {
            let cells = row.iter().zip(&widths).zip(&self.aligns).map(|((cell, width), align)| {
                let padding = " ".repeat(width - cell.width());
                if *align == Align::Left { format!("{cell}{padding}") } else { padding + cell }
            });
            writeln!(f, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_in_any_script() {
        let mut table = Table::new([("program", Align::Left), ("n", Align::Right)]);
        table.row(["整列.c", "120"]);
        table.row(["\x1b[2J"]);
        assert_eq!(table.to_string(), "program    n\n整列.c   120\n\u{fffd}[2J\n");
    }
}
