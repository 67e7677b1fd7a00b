//! Programs of several files, and what a program keeps of its headers.

use super::{accepted, assert_refused, check_files, global};
use crate::Std;
use crate::typed::{Linkage, Program};

fn linked(files: &[&str]) -> Program {
    check_files(Std::C11, files).unwrap()
}

fn function_names(program: &Program) -> Vec<&str> {
    program.functions.values().map(|function| &*function.name).collect()
}

#[test]
fn an_external_name_is_one_symbol() {
    let program = linked(&[
        "extern int a[]; int f(void); int g(void) { return f() + a[0]; }",
        "int a[2]; int f(void) { return 0; }",
    ]);
    assert_eq!(function_names(&program), ["g", "f"]);
    assert!(program.functions.values().all(|function| function.body.is_some()));
    assert_eq!(program.globals.len(), 1);
    assert_eq!(program.types.size(global(&program, "a").ty), 8);
}

#[test]
fn static_names_are_kept_apart() {
    let program = linked(&["static void f(void) {}", "static void f(void) {}", "void f(void) {}"]);
    assert_eq!(function_names(&program), ["f.1", "f.2", "f"]);
}

#[test]
fn only_what_is_used_of_a_header_is_kept() {
    let program = accepted("#include <stdio.h>\n#include <math.h>\nint main(void) { puts(\"\"); }");
    assert_eq!(function_names(&program), ["main", "puts"]);
}

#[test]
fn an_inline_definition_yields_to_the_external_one() {
    let (inline, external) =
        ("inline int f(void) { return 1; }", "int f(void) { int local; return 2; }");
    let program = linked(&[inline, inline]);
    assert_eq!(program.functions.values().next().unwrap().linkage, Linkage::Internal);
    for files in [[inline, external], [external, inline]] {
        let program = linked(&files);
        let function = program.functions.values().next().unwrap();
        assert_eq!(function.linkage, Linkage::External);
        assert_eq!(function.body.as_ref().unwrap().locals.len(), 1);
    }
}

#[test]
fn records_of_different_files_are_compatible_if_alike() {
    let list = |name, value| format!("struct node {{ {value} value; struct node *next; }} {name};");
    let program = linked(&[&list("a", "int"), &list("b", "int"), &list("c", "unsigned")]);
    let compatible =
        |a, b| program.types.compatible(global(&program, a).ty, global(&program, b).ty);
    assert!(compatible("a", "b"));
    assert!(!compatible("a", "c"));
}

#[test]
fn files_must_agree() {
    assert_refused(Std::C11, &["int x;", "int x = 1;"], "defined more than once");
    assert_refused(Std::C11, &["void f(void) {}", "void f(void) {}"], "defined more than once");
    assert_refused(Std::C11, &["void x(void) {}", "int x;"], "a function in one file");
}
