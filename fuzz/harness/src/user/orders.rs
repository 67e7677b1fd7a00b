//! The default orders when the user brings passes of their own, which are then what is under test.
//!
//! Running one costs a process, and ours cost next to nothing. So each order spends one or two such
//! runs: on the baseline, or on what some of ours made of it. A few of ours follow, to bring out
//! what the user's pass left right only by luck.

use crate::subject::PassId;

/// The most passes that follow the user's.
const MOST_AFTER: usize = 6;

/// For each of `focus`, an order that starts with it, and one for each of `lead_ins` that has it
/// after some or all of that. The passes at the end are drawn from `set`, and are followed by any of
/// the `required` that are still missing.
pub(crate) fn around(
    focus: &[PassId],
    lead_ins: &[Vec<PassId>],
    set: &[PassId],
    required: &[PassId],
    seed: u64,
) -> Vec<Vec<PassId>> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut orders = Vec::new();
    for &pass in focus {
        for lead_in in [&Vec::new()].into_iter().chain(lead_ins) {
            let mut order: Vec<PassId> =
                lead_in.iter().copied().filter(|it| !focus.contains(it)).collect();
            if !order.is_empty() && random.bool() {
                order.truncate(random.usize(1..=order.len()));
            }
            order.push(pass);
            order.extend((0..random.usize(1..=MOST_AFTER)).filter_map(|_| random.choice(set)));
            // A pass should cope with its own output, and with that of the user's others.
            if random.u8(..4) == 0 {
                order.extend(random.choice(focus));
            }
            order.extend(required.iter().filter(|it| !order.contains(it)).collect::<Vec<_>>());
            orders.push(order);
        }
    }
    orders
}
