//! `cfg`.

use serde_json::json;

use crate::sandbox::Sandbox;

const NESTED: &str = "
int step(int x) { return x + 1; }
int sum(int n) {
    int total = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j = step(j)) total += j;
    return total;
}
int main(void) { return sum(3); }";

fn with_nested_loops() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("x.c", NESTED);
    sandbox
}

#[test]
fn loops_dominators_and_live_registers_are_shown() {
    let graphs = with_nested_loops().json("cfg x.c --function sum --live", 0);
    let graph = &graphs["functions"][0];
    assert_eq!(
        [&graph["name"], &graph["loops"], &graph["back_edges"]],
        [&json!("sum"), &json!(2), &json!(2)]
    );
    let blocks = graph["blocks"].as_array().unwrap();
    assert_eq!(blocks[0]["live_in"], json!(["a0"]));
    let inner = blocks.iter().find(|block| block["loop_depth"] == 2).unwrap();
    assert_eq!(blocks[inner["dominator"].as_u64().unwrap() as usize]["loop_depth"], 1);
}

#[test]
fn a_call_can_end_its_block() {
    let sandbox = with_nested_loops();
    let shape = |option| {
        let graph = &sandbox.json(&format!("cfg x.c --function sum {option}"), 0)["functions"][0];
        [
            graph["blocks"].as_array().unwrap().len() as u64,
            graph["edges"].as_u64().unwrap(),
            graph["back_edges"].as_u64().unwrap(),
        ]
    };
    let [blocks, edges, back_edges] = shape("");
    assert_eq!(shape("--split-at-calls"), [blocks + 1, edges + 1, back_edges]);
}

#[test]
fn an_unreachable_block_is_marked() {
    let sandbox = Sandbox::new();
    sandbox.write("x.c", "int main(void) { if (0) return 1; return 0; }");
    assert!(sandbox.run("cfg x.c --passes constfold --live").stdout.contains("unreachable"));
    assert!(sandbox.run("cfg x.c --passes constfold --format svg").stdout.contains("unreachable"));
}

#[test]
fn pictures_have_every_edge() {
    let sandbox = with_nested_loops();
    let graph = &sandbox.json("cfg x.c --function sum", 0)["functions"][0];
    let picture = |format| sandbox.run(&format!("cfg x.c --function sum --format {format}")).stdout;
    assert_eq!(graph["edges"], picture("dot").matches(" -> f").count());
    assert_eq!(picture("svg").matches("<path id=").count(), graph["edges"]);
}

#[test]
fn what_cannot_be_shown_is_refused_with_a_way_out() {
    let sandbox = with_nested_loops();
    let run = sandbox.run("cfg x.c --function summ");
    assert!(run.status == 2 && run.stderr.contains("the nearest is `sum`"), "{run:?}");
    sandbox.write("long.c", format!("int x; int main(void) {{ {} }}", "if (x) x++;".repeat(200)));
    let run = sandbox.run("cfg long.c --format svg");
    assert!(run.status == 2 && run.stderr.contains("--format dot"), "{run:?}");
}
