//! The named orders. `tune` chose them; docs/tuning.md says how.

use super::{Order, PASSES, Step};

const O1: &str = "\
    mem2reg,globalcopy,isel,layout,logic,sextelim,dce,layout,cmpfuse,constfold,jumps,globalcopy,\
    constfold,strength:longer=0,constfold,dce,isel,color,isel,jumps";

// Here and in `OS`, the `color` after `ipra` is for `--off ipra`, which must still allocate.
const O2: &str = "\
    mem2reg,isel,constfold,argpromote,coalesce,builtins,licm,sroa,sextelim,globalcopy,mem2reg,\
    tailcall,dce,inline,mem2reg,heap2stack,devirt,cse,logic,globalcopy,dce,cmpfuse,sextelim,\
    layout,constfold,isel,ifconv,strength:longer=0,guards,unroll,jumps,sroa,layout,dse,idioms,\
    switch,cse,ivopt,argpromote,inline:size=12,constfold,mem2reg,isel,licm,cse,logic,coalesce,\
    sextelim,cse,guards,globalcopy,isel,dce,dse,licm,schedule,ipra,color,shrinkwrap,globalcopy,\
    isel,dce,jumps,layout,schedule";

const OS: &str = "\
    argpromote,mem2reg,constfold,builtins,jumps:share,dce,sroa,layout:copy=6,copyprop,dce,isel,\
    cse,logic:copy=2,strength:longer=0,guards,mem2reg,dce,dse,sextelim,color,unroll,\
    inline:size=0,jumps:share,cmpfuse,constfold,mem2reg,cse,ivopt,strength:longer=0,globalcopy,\
    devirt,isel,dce,ipra,color,globalcopy,dce,jumps:share,layout:copy=0";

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
        Some(text.parse().expect("the named orders name only passes"))
    }
}
