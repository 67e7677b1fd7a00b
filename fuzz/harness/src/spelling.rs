//! Orders as text, whoever's passes they name.

/// The passes of an order. A comma within `<>` or `()` belongs to a pass, as in LLVM's pipelines.
pub fn split(order: &str) -> Vec<String> {
    let mut depth = 0_usize;
    let is_separator = |c: char| {
        match c {
            '<' | '(' => depth += 1,
            '>' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    order.split(is_separator).map(str::trim).filter(|it| !it.is_empty()).map(String::from).collect()
}

/// A pass without its parameters.
pub fn name_of(pass: &str) -> &str {
    let has_parameters = |at: &usize| !pass[..*at].contains('(');
    &pass[..pass.find([':', '<']).filter(has_parameters).unwrap_or(pass.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_within_a_pass_do_not_split_it() {
        let passes = split("a:x=1, b<c,d>,,function(e<f>,g)");
        assert_eq!(passes, ["a:x=1", "b<c,d>", "function(e<f>,g)"]);
        let names: Vec<_> = passes.iter().map(|pass| name_of(pass)).collect();
        assert_eq!(names, ["a", "b", "function(e<f>,g)"]);
        assert!(split(" ").is_empty());
    }
}
