//! The README's example is what the commands print.

use crate::sandbox::{Sandbox, repository};

#[test]
fn the_example_is_true() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(repository("fixed17"), sandbox.path("fixed17")).unwrap();
    sandbox.follow("README.md");
}
