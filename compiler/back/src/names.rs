//! Looks up what a user named, and suggests the nearest name for a typo.

/// A name that nothing of its kind has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no {kind} `{name}`{}", nearest.as_ref().map(|it| format!("; the nearest is `{it}`")).unwrap_or_default())]
pub struct UnknownName {
    kind: &'static str,
    name: String,
    nearest: Option<String>,
}

impl UnknownName {
    /// The error for a `name` of this `kind` that is none of the `known`.
    pub fn among(
        kind: &'static str,
        name: &str,
        known: impl IntoIterator<Item: AsRef<str>>,
    ) -> Self {
        let distance = |known: &String| strsim::damerau_levenshtein(name, known);
        let nearest = known.into_iter().map(|it| it.as_ref().to_owned()).min_by_key(distance);
        UnknownName { kind, name: name.to_owned(), nearest }
    }
}

pub(crate) fn look_up<T>(
    kind: &'static str,
    name: &str,
    known: impl Iterator<Item = T> + Clone,
    name_of: impl Fn(&T) -> &'static str,
) -> Result<T, UnknownName> {
    let found = known.clone().find(|item| name_of(item) == name);
    found.ok_or_else(|| UnknownName::among(kind, name, known.map(|item| name_of(&item))))
}
