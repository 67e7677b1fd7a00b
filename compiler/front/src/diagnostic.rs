//! Errors in a C program, and how they are shown.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Loc, SourceMap};

/// Why a program is refused, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    /// The place to show.
    pub loc: Loc,
    /// The cause, in lower case and without a full stop.
    pub message: Box<str>,
}

impl Diagnostic {
    /// An error at `loc`.
    #[cold]
    pub fn new(loc: Loc, message: impl Into<Box<str>>) -> Self {
        Diagnostic { loc, message: message.into() }
    }

    /// The error for valid C that uses `feature`, which the subset leaves out.
    #[cold]
    pub fn unsupported(loc: Loc, feature: &str) -> Self {
        Self::new(loc, format!("outside the supported subset of C: {feature}"))
    }

    /// The message with its file, line, column and source line, as plain text.
    pub fn render(&self, sources: &SourceMap) -> String {
        let title = Level::ERROR.primary_title(&*self.message);
        let Some(position) = sources.position(self.loc) else {
            return Renderer::plain().render(&[Group::with_title(title)]);
        };
        let before = &position.text[..position.text.len().min(position.column as usize - 1)];
        let line = String::from_utf8_lossy(position.text) + " ";
        let start = line.floor_char_boundary(String::from_utf8_lossy(before).len());
        let snippet = Snippet::source(&*line)
            .path(position.file)
            .line_start(position.line as usize)
            .annotation(AnnotationKind::Primary.span(start..start));
        // Code that is pasted from a page or typed with an input method has these.
        let false_space = line.chars().find(|it| it.is_whitespace() && !it.is_ascii());
        let note = false_space.map(|space| {
            let code = u32::from(space);
            Level::NOTE.message(format!("this line has U+{code:04X}, which is no space to C"))
        });
        Renderer::plain().render(&[title.element(snippet).elements(note)])
    }
}
