//! The system headers, which are bundled in the binary.

macro_rules! bundle {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("../include/", $name)))),*]
    };
}

/// The name and text of each header.
pub const BUNDLED: &[(&str, &str)] = &bundle!("stdbool.h");

/// The text of the bundled header `name`.
pub fn find(name: &str) -> Option<&'static str> {
    BUNDLED.iter().find_map(|&(header, text)| (header == name).then_some(text))
}
