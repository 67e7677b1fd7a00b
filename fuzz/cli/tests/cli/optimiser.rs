//! What the named orders, and the order of passes, do to the benchmarks' counts.

use crate::sandbox::{Sandbox, repository};

const SMALL: [&str; 5] = ["bubble", "fib_rec", "loop_sum", "matmul", "strops"];

/// The total static and dynamic count of some benchmarks under each configuration.
fn totals<const N: usize>(programs: &[&str], configurations: [&str; N]) -> [[f64; 2]; N] {
    let paths = programs.iter().map(|name| format!("'{}'", repository(&format!("bench/{name}.c"))));
    let paths = paths.collect::<Vec<_>>().join(" ");
    let result = Sandbox::new().json(&format!("measure {paths} {}", configurations.join(" ")), 0);
    let rows = result["rows"].as_array().unwrap();
    assert_eq!(rows.len(), N * programs.len());
    std::array::from_fn(|column| {
        let rows = || rows.iter().skip(column).step_by(N);
        ["static", "dynamic"].map(|key| rows().map(|row| row[key].as_f64().unwrap()).sum())
    })
}

#[test]
fn copies_are_worth_propagating_only_once_regalloc_has_made_them() {
    let orders =
        ["-O0", "--passes copyprop,dce", "--passes regalloc", "--passes regalloc,copyprop,dce"];
    let [baseline, alone, allocated, after] = totals(&SMALL, orders).map(|[_, dynamic]| dynamic);
    assert!(alone > 0.99 * baseline, "{alone} of {baseline}");
    assert!(after < 0.9 * allocated, "{after} of {allocated}");
}

#[test]
fn o2_removes_most_of_the_small_benchmarks() {
    let [baseline, optimised] = totals(&SMALL, ["-O0", "-O2"]);
    assert!(
        optimised[0] <= 0.4 * baseline[0] && optimised[1] <= 0.3 * baseline[1],
        "{optimised:?} of {baseline:?}"
    );
}

#[test]
fn o2_runs_a_sixth_of_the_ray_tracer() {
    let [[_, baseline], [_, optimised]] = totals(&["raytracer"], ["-O0", "-O2"]);
    assert!(6.0 * optimised <= baseline, "{optimised} of {baseline}");
}
