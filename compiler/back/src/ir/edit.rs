//! Places in a function, and edits that are gathered first so that places and analyses stay valid.

use std::ops::{Index, IndexMut};

use super::{BlockId, Function, Inst, Kind};

/// An instruction's place. The terminator comes after the last of a block's `insts`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Point {
    pub(crate) block: BlockId,
    pub(crate) index: usize,
}

impl Point {
    pub(crate) fn next(self) -> Point {
        Point { index: self.index + 1, ..self }
    }
}

impl Function {
    /// The places of a block's instructions, without its terminator.
    pub(crate) fn points(&self, block: BlockId) -> impl DoubleEndedIterator<Item = Point> + use<> {
        (0..self.blocks[block].insts.len()).map(move |index| Point { block, index })
    }

    /// The place of a block's terminator.
    pub(crate) fn end_of(&self, block: BlockId) -> Point {
        Point { block, index: self.blocks[block].insts.len() }
    }
}

impl Index<Point> for Function {
    type Output = Kind;
    fn index(&self, point: Point) -> &Kind {
        &self.blocks[point.block].insts[point.index].kind
    }
}

impl IndexMut<Point> for Function {
    fn index_mut(&mut self, point: Point) -> &mut Kind {
        &mut self.blocks[point.block].insts[point.index].kind
    }
}

/// Insertions and removals, waiting to be applied. `None` removes the instruction at its place.
#[derive(Default)]
pub(crate) struct Edits(Vec<(Point, Option<Kind>)>);

impl Edits {
    /// Inserts before `point`, after what was inserted there earlier.
    pub(crate) fn insert(&mut self, point: Point, kinds: impl IntoIterator<Item = Kind>) {
        self.0.extend(kinds.into_iter().map(|kind| (point, Some(kind))));
    }

    pub(crate) fn remove(&mut self, point: Point) {
        self.0.push((point, None));
    }

    pub(crate) fn replace(&mut self, point: Point, kinds: impl IntoIterator<Item = Kind>) {
        self.insert(point, kinds);
        self.remove(point);
    }

    /// New instructions take the origin of the one that they stand before.
    pub(crate) fn apply(mut self, function: &mut Function) {
        self.0.sort_by_key(|&(point, _)| point);
        for edits in self.0.chunk_by(|a, b| a.0.block == b.0.block) {
            let block = &mut function.blocks[edits[0].0.block];
            let added = edits.iter().filter(|(_, kind)| kind.is_some()).count();
            let mut insts =
                Vec::with_capacity((block.insts.len() + 2 * added).saturating_sub(edits.len()));
            let mut copied = 0;
            for &(Point { index, .. }, kind) in edits {
                insts.extend_from_slice(&block.insts[copied.min(index)..index]);
                copied = copied.max(index + usize::from(kind.is_none()));
                let origin = block.insts.get(index).map_or(block.origin, |inst| inst.origin);
                insts.extend(kind.map(|kind| Inst { kind, origin }));
            }
            insts.extend_from_slice(&block.insts[copied..]);
            block.insts = insts;
        }
    }
}
