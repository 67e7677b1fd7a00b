//! Which orders a sweep asks for, and the walk that this means for each program.

use std::str::FromStr;

use crate::command_mix::CommandMix;
use crate::scorecard::Study;
use crate::subject::PassId;
use crate::user;
use crate::walk::{Depth, Exhaustive, MAX_SET, Walk, count_permutations, random_orders};

/// Files get every order of a set up to this size.
pub(crate) const LARGEST_DEFAULT_SET: usize = 10;
/// Every order of a larger set than this needs a depth.
const LARGEST_FULL_SET: usize = 16;
/// The random orders that files get beside a walk that is not full.
const RANDOM_ORDERS_FOR_FILES: usize = 200;
/// The random orders of our passes after which a user's pass is run on a file.
const LEAD_INS_FOR_FILES: usize = 30;
/// The most random orders for one program.
const MAX_RANDOM_ORDERS: usize = 1_000_000;

/// The default mix for generated programs: most get a few random orders...
const RANDOM_ORDERS_FOR_GENERATED: usize = 3;
/// ...and one in this many is small and gets every order...
const SMALL_PROGRAM_PERIOD: u64 = 8;
/// ...of this many passes, drawn anew for each.
const SMALL_PROGRAM_PASSES: usize = 4;
/// A small program has at most this many lines.
pub const SMALL_PROGRAM_LINES: usize = 40;

/// With a command for each order, a file gets every order if they are at most this many...
const MOST_COMMANDS_FOR_FILES: u128 = 512;
/// ...and a generated program if they are at most this many.
const MOST_COMMANDS_FOR_GENERATED: u128 = 16;
/// The random orders that a compiler driven by commands gets for a file and a generated program.
const COMMAND_ORDERS_FOR_FILES: usize = 20;
const COMMAND_ORDERS_FOR_GENERATED: usize = 2;

/// The first generated program that is studied. It is early, so that a short sweep has one.
const FIRST_STUDIED: u64 = 16;

/// Of the default random orders, one in this many starts with part of the opening.
const OPENING_PERIOD: usize = 3;
/// One program in this many gets a given variation of a pass among its random orders.
const VARIATION_PERIOD: u32 = 4;

/// The kinds of `--orders`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Orders {
    /// Every subset in every order.
    All,
    /// Every sequence of any length, repeats included.
    Closure,
    /// This many long random orders, with all their prefixes.
    Random(usize),
    /// The passes in the order given, with all its prefixes.
    Fixed,
}

impl FromStr for Orders {
    type Err = String;

    fn from_str(text: &str) -> Result<Orders, String> {
        match (text, text.strip_prefix("random:").map(str::parse)) {
            ("all", _) => Ok(Orders::All),
            ("closure", _) => Ok(Orders::Closure),
            ("fixed", _) => Ok(Orders::Fixed),
            (_, Some(Ok(count @ 1..=MAX_RANDOM_ORDERS))) => Ok(Orders::Random(count)),
            _ => Err(format!(
                "use all, closure, fixed, or random:N with N from 1 to {MAX_RANDOM_ORDERS}"
            )),
        }
    }
}

/// What the user asked for, not yet checked.
#[derive(Clone, Default, Debug)]
pub struct Request {
    /// The kind of orders; by default, a mix that suits each program.
    pub orders: Option<Orders>,
    /// The passes to combine, or the order to keep to.
    pub passes: Vec<PassId>,
    /// The most passes in an order of [`Orders::All`], which it implies.
    pub depth: Option<usize>,
    /// Passes that every order must hold.
    pub required: Vec<PassId>,
    /// Passes that run before every order.
    pub prefix: Vec<PassId>,
    /// What the default mix may use beyond `passes`.
    pub extras: Extras,
    /// Files and one generated program in this many are studied for the scorecard; none if zero.
    pub score_every: u64,
}

/// Passes outside the set that widen the default random orders.
#[derive(Clone, Default, Debug)]
pub struct Extras {
    /// An order that optimises well. Some rules fire only on code that chance seldom makes.
    pub opening: Vec<PassId>,
    /// The passes with other parameters than their defaults.
    pub variations: Vec<PassId>,
    /// The user's own passes, which the default orders of a large set are then built around.
    pub focus: Vec<PassId>,
    /// The flags of a compiler that is driven by commands.
    pub commands: Option<CommandMix>,
}

/// A request that makes no sense.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum PlanError {
    #[error("--depth goes with `--orders all` only")]
    DepthWithoutAll,
    #[error(
        "every order of {0} passes is too many; give --depth, or at most {LARGEST_FULL_SET} passes"
    )]
    NeedsDepth(usize),
    #[error("there are more than 2^64 orders of that depth; give a smaller --depth")]
    TooDeep,
    #[error("at most {MAX_SET} passes can be combined in every order, and these are {0}")]
    TooManyPasses(usize),
    #[error("a pass given to --require is not among the passes to combine")]
    RequiredOutsideSet,
    #[error("no order of {depth} passes holds the {required} given to --require")]
    TooShallow { depth: usize, required: usize },
    #[error(
        "each order is a command of its own, and these are over {MAX_RANDOM_ORDERS}; \
         give a smaller --depth, or `--orders random:N`"
    )]
    TooManyCommands,
    #[error(
        "a closure never ends unless orders meet, and they do not for a compiler of one command"
    )]
    EndlessClosure,
}

/// How a program came to be swept, which decides its default orders.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    /// The user gave it.
    File,
    /// It was generated at the size asked for.
    Generated,
    /// It was generated so too, and is studied for the scorecard.
    Studied,
    /// It was generated small, to afford every order of a few passes.
    Small,
}

/// A request that can be carried out.
#[derive(Clone, Debug)]
pub struct Plan {
    orders: Option<Orders>,
    depth: Option<usize>,
    /// The passes as given, with any repeats.
    given: Vec<PassId>,
    extras: Extras,
    score_every: u64,
    /// The walk of no orders, from which each program's is made.
    base: Walk,
}

impl Plan {
    /// Checks `request`.
    pub fn new(request: Request) -> Result<Plan, PlanError> {
        let Request { orders, passes, depth, required, prefix, mut extras, score_every } = request;
        let orders = orders.or(depth.map(|_| Orders::All));
        let (mut set, required) = (distinct(&passes), distinct(&required));
        if let Some(mix) = &mut extras.commands {
            mix.narrow(&passes);
            set = distinct(&[&mix.levels[..], &mix.toggles, &set].concat());
        }
        let one_step = extras.commands.as_ref().filter(|mix| !mix.is_staged);
        let commands = one_step.map(|mix| {
            mix.count(set.iter().filter(|it| !mix.is_flag(it)).count(), depth.unwrap_or(set.len()))
        });
        let longest = depth.unwrap_or(set.len());
        if !required.iter().all(|pass| set.contains(pass)) {
            return Err(PlanError::RequiredOutsideSet);
        }
        match orders {
            Some(Orders::Closure) if one_step.is_some() => return Err(PlanError::EndlessClosure),
            Some(Orders::All) if commands > Some(MAX_RANDOM_ORDERS as u128) => {
                return Err(PlanError::TooManyCommands);
            }
            None | Some(Orders::All) if one_step.is_some() => {}
            None | Some(Orders::All) if set.len() > MAX_SET => {
                return Err(PlanError::TooManyPasses(set.len()));
            }
            Some(Orders::All) if depth.is_none() && set.len() > LARGEST_FULL_SET => {
                return Err(PlanError::NeedsDepth(set.len()));
            }
            Some(Orders::All) if count_permutations(set.len(), 0, longest) > u64::MAX.into() => {
                return Err(PlanError::TooDeep);
            }
            Some(Orders::All) if longest < required.len() => {
                return Err(PlanError::TooShallow { depth: longest, required: required.len() });
            }
            Some(Orders::All) => {}
            _ if depth.is_some() => return Err(PlanError::DepthWithoutAll),
            _ => {}
        }
        let base = Walk { prefix, set, required, ..Walk::default() };
        Ok(Plan { orders, depth, given: passes, extras, score_every, base })
    }

    /// Whether the orders are finitely many.
    pub fn counts_orders(&self) -> bool {
        self.orders != Some(Orders::Closure)
    }

    /// Whether the user left the kind of orders open.
    pub(crate) fn is_default_mix(&self) -> bool {
        self.orders.is_none()
    }

    /// The role of generated program number `index`.
    pub fn role_of_generated(&self, index: u64) -> Role {
        if self.score_every > 0 && index % self.score_every == FIRST_STUDIED % self.score_every {
            return Role::Studied;
        }
        let is_small = self.orders.is_none() && (index + 1).is_multiple_of(SMALL_PROGRAM_PERIOD);
        if is_small { Role::Small } else { Role::Generated }
    }

    /// The walk for one program. `seed` decides whatever is random.
    pub fn walk(&self, role: Role, seed: u64) -> Walk {
        let mut walk = Walk { study: self.study(role, seed), ..self.base.clone() };
        if let Some(listed) = self.listed_commands(role, seed) {
            return Walk { listed, ..walk };
        }
        let every_order = |depth| Some(Exhaustive::Permutations(Depth::UpTo(depth)));
        match (self.orders, role) {
            (Some(Orders::All), _) => walk.exhaustive = every_order(self.depth.unwrap_or(MAX_SET)),
            (Some(Orders::Closure), _) => walk.exhaustive = Some(Exhaustive::Closure),
            (Some(Orders::Random(count)), _) => {
                walk.listed = random_orders(&walk.set, &walk.required, count, seed)
            }
            (Some(Orders::Fixed), _) => walk.listed = vec![self.given.clone()],
            (None, _) if let Some(listed) = self.orders_around_focus(role, seed) => {
                walk.listed = listed
            }
            (None, Role::File) if walk.set.len() <= LARGEST_DEFAULT_SET => {
                walk.exhaustive = every_order(MAX_SET);
            }
            (None, Role::File) => {
                walk.exhaustive = Some(Exhaustive::Permutations(Depth::Quick));
                walk.listed = self.default_orders(role, seed);
            }
            (None, Role::Generated | Role::Studied) => {
                walk.listed = self.default_orders(role, seed)
            }
            (None, Role::Small) => {
                fastrand::Rng::with_seed(seed).shuffle(&mut walk.set);
                walk.set.sort_by_key(|pass| !self.base.required.contains(pass));
                walk.set.truncate(SMALL_PROGRAM_PASSES.max(walk.required.len()));
                walk.exhaustive = every_order(MAX_SET);
            }
        }
        walk
    }

    fn study(&self, role: Role, seed: u64) -> Option<Study> {
        let is_o2 = !self.extras.opening.is_empty();
        (self.score_every > 0 && matches!(role, Role::File | Role::Studied)).then(|| Study {
            yardstick: if is_o2 { &self.extras.opening } else { &self.given }.clone(),
            is_o2,
            is_file: role == Role::File,
            may_explore: self.orders.is_none() && self.base.required.is_empty(),
            seed,
        })
    }

    /// The orders of a compiler that takes each as a command of its own, unless there is just one.
    fn listed_commands(&self, role: Role, seed: u64) -> Option<Vec<Vec<PassId>>> {
        let mix = self.extras.commands.as_ref().filter(|mix| !mix.is_staged)?;
        let passes = self.passes_of(mix);
        let all = self.depth.unwrap_or(self.base.set.len());
        let most =
            if role == Role::File { MOST_COMMANDS_FOR_FILES } else { MOST_COMMANDS_FOR_GENERATED };
        Some(match self.orders {
            Some(Orders::Fixed | Orders::Closure) => return None,
            Some(Orders::Random(count)) => mix.draw(&passes, &self.base.required, count, seed),
            Some(Orders::All) => mix.list(&passes, all),
            None if mix.count(passes.len(), all) <= most => mix.list(&passes, all),
            None => [
                mix.list(&passes, usize::from(role == Role::File)),
                self.default_orders(role, seed),
            ]
            .concat(),
        })
    }

    fn passes_of(&self, mix: &CommandMix) -> Vec<PassId> {
        self.base.set.iter().copied().filter(|pass| !mix.is_flag(pass)).collect()
    }

    /// The random orders of the default mix.
    fn default_orders(&self, role: Role, seed: u64) -> Vec<Vec<PassId>> {
        let draw = |mix: &CommandMix, count| {
            mix.draw(&self.passes_of(mix), &self.base.required, count, seed)
        };
        match (&self.extras.commands, role) {
            (None, Role::File) => self.mixed_orders(RANDOM_ORDERS_FOR_FILES, seed),
            (None, _) => self.mixed_orders(RANDOM_ORDERS_FOR_GENERATED, seed),
            (Some(mix), Role::File) => draw(mix, COMMAND_ORDERS_FOR_FILES),
            (Some(mix), _) => draw(mix, COMMAND_ORDERS_FOR_GENERATED),
        }
    }

    /// In random orders of many passes, a user's own would seldom run.
    fn orders_around_focus(&self, role: Role, seed: u64) -> Option<Vec<Vec<PassId>>> {
        let (Walk { set, required, .. }, Extras { opening, focus, .. }) =
            (&self.base, &self.extras);
        let focus: Vec<PassId> = focus.iter().copied().filter(|pass| set.contains(pass)).collect();
        (!focus.is_empty() && set.len() > LARGEST_DEFAULT_SET).then_some(())?;
        let count =
            if role == Role::File { LEAD_INS_FOR_FILES } else { RANDOM_ORDERS_FOR_GENERATED };
        let mut lead_ins = self.mixed_orders(count, seed);
        lead_ins.extend((!opening.is_empty()).then(|| opening.clone()));
        Some(user::orders::around(&focus, &lead_ins, &self.base.set, required, seed))
    }

    /// Random orders, of which some start with part of the opening.
    fn mixed_orders(&self, count: usize, seed: u64) -> Vec<Vec<PassId>> {
        let Extras { opening, variations, .. } = &self.extras;
        let mut random = fastrand::Rng::with_seed(!seed);
        let mut pool = self.base.set.clone();
        pool.extend(variations.iter().filter(|_| random.u32(..VARIATION_PERIOD) == 0));
        let mut orders = random_orders(&distinct(&pool), &self.base.required, count, seed);
        for order in orders.iter_mut().step_by(OPENING_PERIOD) {
            order.splice(..0, opening[..random.usize(..=opening.len())].iter().copied());
        }
        orders
    }
}

/// `passes` without its repeats.
pub(crate) fn distinct(passes: &[PassId]) -> Vec<PassId> {
    let mut seen = rustc_hash::FxHashSet::default();
    passes.iter().copied().filter(|&pass| seen.insert(pass)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(passes: u32) -> Request {
        Request { passes: (0..passes).map(PassId).collect(), ..Request::default() }
    }

    #[test]
    fn senseless_requests_are_refused() {
        let refusal = |request| Plan::new(request).err();
        let all = Some(Orders::All);
        assert_eq!(refusal(Request { orders: all, ..request(16) }), None);
        assert_eq!(
            refusal(Request { orders: all, ..request(17) }),
            Some(PlanError::NeedsDepth(17))
        );
        assert_eq!(refusal(Request { depth: Some(3), ..request(40) }), None);
        assert_eq!(refusal(Request { depth: Some(30), ..request(40) }), Some(PlanError::TooDeep));
        assert_eq!(
            refusal(Request { orders: Some(Orders::Closure), depth: Some(2), ..request(4) }),
            Some(PlanError::DepthWithoutAll)
        );
        assert_eq!(
            refusal(Request { required: vec![PassId(4)], ..request(4) }),
            Some(PlanError::RequiredOutsideSet)
        );
    }

    #[test]
    fn only_the_default_mix_uses_the_extras() {
        let extras = Extras {
            opening: vec![PassId(50), PassId(51)],
            variations: vec![PassId(60)],
            ..Extras::default()
        };
        let drawn = |orders| {
            let plan = Plan::new(Request { orders, extras: extras.clone(), ..request(8) }).unwrap();
            (0..20).flat_map(|seed| plan.walk(Role::Generated, seed).listed).collect::<Vec<_>>()
        };
        assert!(drawn(None).iter().any(|order| order.starts_with(&extras.opening)));
        assert!(drawn(None).concat().contains(&PassId(60)));
        assert!(drawn(Some(Orders::Random(3))).concat().iter().all(|pass| pass.0 < 8));
    }

    #[test]
    fn a_small_program_keeps_the_required_pass_among_its_few() {
        let plan = Plan::new(Request { required: vec![PassId(33)], ..request(40) }).unwrap();
        let sets: Vec<_> = (0..20).map(|seed| plan.walk(Role::Small, seed).set).collect();
        assert!(sets.iter().all(|set| set.len() == SMALL_PROGRAM_PASSES && set[0] == PassId(33)));
        assert_ne!(sets[0], sets[1]);
    }
}
