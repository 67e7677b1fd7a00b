//! `switch`: replaces a chain of tests by a jump table where the cases are dense, and by a binary
//! search where they are not.

use phasefuzz_isa::Op;

use super::blocks::NewBlocks;
use super::{Context, Parameter, Pass, Run};
use crate::ir::{
    Block, BlockId, Case, Class, Edits, Function, Inst, Kind, Module, Origin, Reg, Terminator,
};

pub(super) static PASS: Pass = Pass {
    name: "switch",
    summary: "uses jump tables and binary search in place of a chain of tests",
    parameters: &[TABLE_FROM],
    rules: RULES,
    faults: FAULTS,
    run: Run::Function(run),
};

const TABLE_FROM: Parameter = Parameter {
    name: "table",
    summary: "the fewest cases for a jump table",
    default: 6,
    max: 10_000,
};

rules! {
    TABLE = Rewrite("table", "jumped through a table");
    SEARCH = Rewrite("search", "searched the cases by halves");
    CHAIN = Rewrite("chain", "spelt out the tests of a few cases, so that their constants can be hoisted");
}

faults! { "switch":
    BELOW_TABLE = TABLE("below-table", "checks a table's index with a signed comparison");
}

/// As many cases as this are tested in turn.
const MAX_CHAIN: usize = 3;
/// The most entries that a table may have for each case.
const MAX_SPARSENESS: u64 = 4;

struct Builder<'a> {
    function: &'a mut Function,
    new: &'a mut NewBlocks,
    spares: &'a mut Edits,
    block: BlockId,
    selector: Reg,
    default: BlockId,
    origin: Origin,
}

fn run(function: &mut Function, _: &Module, cx: &mut Context) {
    let (mut new, mut spares) = (NewBlocks::default(), Edits::default());
    for block in function.blocks.keys().filter(|_| function.can_grow_frame()).collect::<Vec<_>>() {
        let Block {
            terminator: Terminator::Switch { selector, ref cases, default }, origin, ..
        } = function.blocks[block]
        else {
            continue;
        };
        let mut cases = cases.clone();
        cases.sort_unstable_by_key(|case| case.value);
        let is_dense = cases.len() >= (cx.argument(&TABLE_FROM) as usize).max(1)
            && cases[cases.len() - 1].value.abs_diff(cases[0].value)
                < MAX_SPARSENESS * cases.len() as u64;
        if cx.rewrite(if is_dense {
            TABLE
        } else if cases.len() > MAX_CHAIN {
            SEARCH
        } else {
            CHAIN
        }) {
            let mut builder = Builder {
                function,
                new: &mut new,
                spares: &mut spares,
                block,
                selector,
                default,
                origin,
            };
            let first = if is_dense { builder.table(&cases, cx) } else { builder.search(&cases) };
            function.blocks[block].append(first);
        }
    }
    spares.apply(function);
    new.place(function);
}

impl Builder<'_> {
    fn block(&self, code: Vec<Kind>, terminator: Terminator) -> Block {
        let insts = code.into_iter().map(|kind| Inst { kind, origin: self.origin }).collect();
        Block::at(self.origin, insts, terminator)
    }

    fn constant(&mut self, value: i64, code: &mut Vec<Kind>) -> Reg {
        if value == 0 {
            return Reg::ZERO;
        }
        let rd = self.spares.spare(self.function, Class::Int);
        code.push(Kind::Const { rd, value });
        rd
    }

    /// Makes a new block, which is laid out before those that `build` makes.
    fn add(&mut self, build: impl FnOnce(&mut Self) -> Block) -> BlockId {
        let id =
            self.new.add_after(self.function, self.block, Block::new(Vec::new(), Terminator::Trap));
        self.function.blocks[id] = build(self);
        id
    }

    fn search(&mut self, cases: &[Case]) -> Block {
        let (op, value, taken, otherwise) = match cases {
            [] => return self.block(Vec::new(), Terminator::Jump(self.default)),
            [only] => (Op::Beq, only.value, only.target, self.default),
            [first, rest @ ..] if cases.len() <= MAX_CHAIN => {
                (Op::Beq, first.value, first.target, self.add(|it| it.search(rest)))
            }
            _ => {
                let (lower, upper) = cases.split_at(cases.len() / 2);
                let otherwise = self.add(|it| it.search(lower));
                (Op::Bge, upper[0].value, self.add(|it| it.search(upper)), otherwise)
            }
        };
        let mut code = Vec::new();
        let rs2 = self.constant(value, &mut code);
        self.block(code, Terminator::Branch { op, rs1: self.selector, rs2, taken, otherwise })
    }

    fn table(&mut self, cases: &[Case], cx: &Context) -> Block {
        // A few more entries are cheaper than a subtraction.
        let first = if (1..=2).contains(&cases[0].value) { 0 } else { cases[0].value };
        let mut targets =
            vec![self.default; cases[cases.len() - 1].value.abs_diff(first) as usize + 1];
        cases.iter().for_each(|case| targets[case.value.abs_diff(first) as usize] = case.target);

        let mut code = Vec::new();
        let mut index = self.selector;
        if first != 0 {
            let (first, rd) =
                (self.constant(first, &mut code), self.spares.spare(self.function, Class::Int));
            code.push(Kind::binary(Op::Sub, rd, std::mem::replace(&mut index, rd), first));
        }
        let count = self.constant(targets.len() as i64, &mut code);
        let offset = self.spares.spare(self.function, Class::Int);
        let jump = self.add(|it| {
            it.block(
                vec![Kind::immediate(Op::Slli, offset, index, 2)],
                Terminator::Table { offset, targets },
            )
        });
        let op = if cx.fault(BELOW_TABLE) { Op::Bge } else { Op::Bgeu };
        self.block(
            code,
            Terminator::Branch { op, rs1: index, rs2: count, taken: self.default, otherwise: jump },
        )
    }
}
