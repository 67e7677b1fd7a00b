//! The named orders.

use super::Order;

/// Gets values into virtual registers, and clears away what the stack machine needed.
const OPEN: &str = "mem2reg,globalcopy,constfold,isel,dce,jumps";
/// Clears up after a pass that leaves copies and constants behind.
const TIDY: &str = "globalcopy,constfold,isel,dce";
/// Makes branches test their conditions directly.
const BRANCH: &str = "logic,jumps,mem2reg,globalcopy,dce,cmpfuse,jumps";

impl Order {
    /// The eight core passes, which are few enough for a sweep of every order.
    pub fn core() -> Order {
        Order(super::PASSES[..8].iter().map(|&pass| super::Step::new(pass)).collect())
    }

    /// The order for `-O0`, `-O1`, `-O2` or `-Os`, named without the dash.
    pub fn named(name: &str) -> Option<Order> {
        let stages: &[&str] = match name {
            "O0" => &[],
            "O1" => {
                &[OPEN, BRANCH, "strength:longer=0,sextelim", TIDY, "layout,color,jumps,layout"]
            }
            "O2" => &[
                OPEN,
                BRANCH,
                "builtins,sroa,mem2reg,sextelim",
                TIDY,
                "argpromote,devirt,mem2reg",
                TIDY,
                "tailcall,inline",
                OPEN,
                "heap2stack,builtins",
                TIDY,
                "sroa,mem2reg,cse",
                TIDY,
                BRANCH,
                "layout,mem2reg,strength:longer=0,sextelim",
                TIDY,
                "guards,jumps,cse,dse",
                TIDY,
                "unroll,jumps,mem2reg",
                TIDY,
                "sroa,switch,mem2reg,licm,mem2reg",
                TIDY,
                "cse,sextelim",
                TIDY,
                "guards,ivopt,mem2reg",
                TIDY,
                "cse,dse,licm",
                TIDY,
                "jumps,coalesce,ifconv,jumps,tailcall,dce",
                "schedule,ipra,shrinkwrap,globalcopy,isel,dce,jumps,layout,schedule",
            ],
            "Os" => &[
                OPEN,
                BRANCH,
                "builtins,sroa,mem2reg,sextelim",
                TIDY,
                "strength:longer=0,cse,dse,sextelim",
                TIDY,
                "guards,jumps:share,coalesce,ifconv,tailcall,dce",
                "ipra,globalcopy,isel,dce,jumps:share,layout:copy=0",
            ],
            _ => return None,
        };
        Some(stages.join(",").parse().expect("the named orders name only passes"))
    }
}
