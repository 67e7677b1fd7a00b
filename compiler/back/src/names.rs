//! Looks up what a user named, and suggests the nearest name for a typo.

/// A name that no pass, parameter or fault has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no {kind} `{name}`{}", nearest.map(|it| format!("; the nearest is `{it}`")).unwrap_or_default())]
pub struct UnknownName {
    kind: &'static str,
    name: String,
    nearest: Option<&'static str>,
}

pub(crate) fn look_up<T>(
    kind: &'static str,
    name: &str,
    known: impl Iterator<Item = T> + Clone,
    name_of: impl Fn(&T) -> &'static str,
) -> Result<T, UnknownName> {
    known.clone().find(|item| name_of(item) == name).ok_or_else(|| {
        let names = known.map(|item| name_of(&item));
        let nearest = names.min_by_key(|known| strsim::damerau_levenshtein(name, known));
        UnknownName { kind, name: name.to_owned(), nearest }
    })
}
