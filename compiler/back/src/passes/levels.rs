//! The named orders.

use super::{Order, PASSES, Step};

/// Parts that recur, by the capitals that stand for them below.
const PARTS: [(&str, &str); 3] = [
    // Gets values into virtual registers, and clears away what the stack machine needed.
    ("OPEN", "mem2reg,TIDY,jumps"),
    // Makes branches test their conditions directly.
    ("BRANCH", "logic,jumps,mem2reg,globalcopy,dce,cmpfuse,jumps"),
    // Clears up after a pass that leaves copies and constants behind.
    ("TIDY", "globalcopy,constfold,isel,dce"),
];

const O1: &str = "OPEN,BRANCH,strength:longer=0,sextelim,TIDY,layout,color,jumps,layout";

const O2: &str = "OPEN,BRANCH,builtins,sroa,mem2reg,sextelim,TIDY,\
    argpromote,devirt,mem2reg,TIDY,tailcall,inline,OPEN,\
    heap2stack,builtins,TIDY,sroa,mem2reg,cse,TIDY,BRANCH,\
    layout,mem2reg,strength:longer=0,sextelim,TIDY,guards,jumps,cse,dse,TIDY,\
    idioms,unroll,jumps,mem2reg,TIDY,sroa,switch,mem2reg,licm,mem2reg,TIDY,\
    cse,sextelim,TIDY,guards,ivopt,mem2reg,TIDY,cse,dse,licm,TIDY,\
    jumps,coalesce,ifconv,jumps,tailcall,dce,\
    schedule,ipra,color,shrinkwrap,globalcopy,isel,dce,jumps,layout,schedule";

const OS: &str = "OPEN,BRANCH,builtins,sroa,mem2reg,sextelim,TIDY,\
    strength:longer=0,cse,dse,sextelim,TIDY,guards,jumps:share,coalesce,ifconv,tailcall,dce,\
    ipra,color,globalcopy,isel,dce,jumps:share,layout:copy=0";

impl Order {
    /// The eight core passes, which are few enough for a sweep of every order.
    pub fn core() -> Order {
        Order(PASSES[..8].iter().map(|&pass| Step::new(pass)).collect())
    }

    /// The order for `-O0`, `-O1`, `-O2` or `-Os`, named without the dash.
    pub fn named(name: &str) -> Option<Order> {
        let (_, text) = [("O0", ""), ("O1", O1), ("O2", O2), ("Os", OS)]
            .into_iter()
            .find(|level| level.0 == name)?;
        let text =
            PARTS.iter().fold(text.to_owned(), |text, (part, passes)| text.replace(part, passes));
        Some(text.parse().expect("the named orders name only passes"))
    }
}
