//! Places in a function, and edits that are gathered first so that places and analyses stay valid.

use std::ops::{Index, IndexMut};

use super::{BlockId, Class, Function, Inst, Kind, Reg, RegSet, Terminator};

/// An instruction's place. The terminator comes after the last of a block's `insts`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Point {
    pub(crate) block: BlockId,
    pub(crate) index: usize,
}

impl Point {
    pub(crate) fn start_of(block: BlockId) -> Point {
        Point { block, index: 0 }
    }

    pub(crate) fn next(self) -> Point {
        Point { index: self.index + 1, ..self }
    }
}

impl Function {
    /// The places of a block's instructions, without its terminator.
    pub(crate) fn points(&self, block: BlockId) -> impl DoubleEndedIterator<Item = Point> + use<> {
        (0..self.blocks[block].insts.len()).map(move |index| Point { block, index })
    }

    /// The instructions of some blocks, with their places.
    pub(crate) fn walk<'a>(
        &'a self,
        blocks: &'a [BlockId],
    ) -> impl Iterator<Item = (Point, &'a Kind)> {
        blocks.iter().flat_map(|&block| {
            let insts = self.blocks[block].insts.iter().enumerate();
            insts.map(move |(index, inst)| (Point { block, index }, &inst.kind))
        })
    }

    /// The place of a block's terminator.
    pub(crate) fn end_of(&self, block: BlockId) -> Point {
        Point { block, index: self.blocks[block].insts.len() }
    }
}

impl Index<Point> for Function {
    type Output = Kind;
    #[inline]
    fn index(&self, point: Point) -> &Kind {
        &self.blocks[point.block].insts[point.index].kind
    }
}

impl IndexMut<Point> for Function {
    #[inline]
    fn index_mut(&mut self, point: Point) -> &mut Kind {
        &mut self.blocks[point.block].insts[point.index].kind
    }
}

#[derive(Clone, Copy)]
enum Edit {
    /// Comes before everything else at its place.
    InsertFirst(Kind),
    Insert(Kind),
    Remove,
}

/// Changes waiting to be applied.
#[derive(Default)]
pub(crate) struct Edits {
    insts: Vec<(Point, Edit)>,
    terminators: Vec<(BlockId, Terminator)>,
    /// The physical registers that [`Edits::spare`] has left.
    unused: Option<RegSet>,
    new_virtuals: u32,
}

impl Edits {
    /// Inserts before `point`, after what was inserted there earlier.
    pub(crate) fn insert(&mut self, point: Point, kinds: impl IntoIterator<Item = Kind>) {
        self.insts.extend(kinds.into_iter().map(|kind| (point, Edit::Insert(kind))));
    }

    /// Inserts directly after whatever stands before `point`.
    pub(crate) fn insert_first(&mut self, point: Point, kind: Kind) {
        self.insts.push((point, Edit::InsertFirst(kind)));
    }

    pub(crate) fn remove(&mut self, point: Point) {
        self.insts.push((point, Edit::Remove));
    }

    pub(crate) fn replace(&mut self, point: Point, kinds: impl IntoIterator<Item = Kind>) {
        self.insert(point, kinds);
        self.remove(point);
    }

    pub(crate) fn set_terminator(&mut self, block: BlockId, terminator: Terminator) {
        self.terminators.push((block, terminator));
    }

    /// A virtual register that nothing uses yet.
    pub(crate) fn new_virtual(&mut self, function: &Function, class: Class) -> Reg {
        self.new_virtuals += 1;
        Reg::virtual_(function.virtuals + self.new_virtuals - 1, class)
    }

    /// A register that nothing uses and no call destroys, in a function with a symbolic frame.
    /// Code with no virtual registers may never see an allocator, so it gets physical ones while they last.
    pub(crate) fn spare(&mut self, function: &Function, class: Class) -> Reg {
        let unused = *self.unused.get_or_insert_with(|| match function.virtuals {
            0 => function.insts().fold(RegSet::FOR_PASSES - function.mentioned(), |set, inst| {
                set - inst.kind.clobbers()
            }),
            _ => RegSet::EMPTY,
        });
        let choices = unused.of_class(class);
        let Some(reg) = (choices & function.clobbers).first().or(choices.first()) else {
            return self.new_virtual(function, class);
        };
        self.unused = Some(unused - reg);
        reg
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.insts.is_empty() && self.terminators.is_empty()
    }

    /// New instructions take the origin of the one that they stand before.
    pub(crate) fn apply(mut self, function: &mut Function) {
        function.virtuals += self.new_virtuals;
        for (block, terminator) in self.terminators {
            function.blocks[block].terminator = terminator;
        }
        self.insts.sort_by_key(|(point, edit)| (*point, !matches!(edit, Edit::InsertFirst(_))));
        for edits in self.insts.chunk_by(|a, b| a.0.block == b.0.block) {
            let block = &mut function.blocks[edits[0].0.block];
            let added = edits.iter().filter(|(_, edit)| !matches!(edit, Edit::Remove)).count();
            let mut insts =
                Vec::with_capacity((block.insts.len() + 2 * added).saturating_sub(edits.len()));
            let mut copied = 0;
            for &(Point { index, .. }, edit) in edits {
                insts.extend_from_slice(&block.insts[copied.min(index)..index]);
                let origin = block.insts.get(index).map_or(block.origin, |inst| inst.origin);
                match edit {
                    Edit::Remove => copied = index + 1,
                    Edit::Insert(kind) | Edit::InsertFirst(kind) => {
                        copied = copied.max(index);
                        insts.push(Inst { kind, origin });
                    }
                }
            }
            insts.extend_from_slice(&block.insts[copied..]);
            block.insts = insts;
        }
    }
}
