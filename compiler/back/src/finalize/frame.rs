//! The frame: where each slot lies, which registers are saved, and which blocks have it set up.
//!
//! From `sp` upwards: outgoing arguments, small slots, the homes of virtual registers, large slots,
//! saved registers, a variadic function's argument registers. Incoming arguments follow, in the
//! caller's frame.

use cranelift_entity::{EntityRef, PrimaryMap};

use super::{ARGUMENT_OVERLAP, FLOAT_SAVES, FinalizeError};
use crate::analysis::Cfg;
use crate::fault::Faults;
use crate::ir::{
    Address, Base, Block, BlockId, Class, Frame, Function, Kind, Operands, Reg, RegSet, SlotId,
};

const MAX_FRAME_BYTES: u64 = 1 << 30;
const STACK_ALIGN: u64 = 16;
const HOME_BYTES: u64 = 8;
const VARIADIC_BYTES: u64 = 64;

#[derive(Default)]
pub(super) struct Layout {
    /// How far the prologue moves `sp`.
    pub(super) size: i32,
    /// The distance from the first saved register to the incoming arguments.
    pub(super) top_bytes: i32,
    pub(super) saved: RegSet,
    pub(super) slots: PrimaryMap<SlotId, i32>,
    /// The home of the first virtual register. The others follow.
    homes: i32,
    /// Where the prologue is, and which blocks run after it, unless that is all of them.
    shrunk: Option<(BlockId, Vec<bool>)>,
}

impl Layout {
    pub(super) fn new(
        function: &Function,
        scratch: Option<Reg>,
        carriers: RegSet,
        faults: &Faults,
    ) -> Result<Layout, FinalizeError> {
        let Frame::Symbolic { prologue } = function.frame else { return Ok(Layout::default()) };
        let mut written = carriers | scratch.unwrap_or(Reg::ZERO);
        let mut outgoing = 0;
        for inst in function.insts() {
            written |= inst.kind.operands().def;
            match inst.kind {
                Kind::Call(call) => {
                    written |= call.clobbers | Reg::RA;
                    outgoing = outgoing.max(call.signature.stack_bytes.into());
                }
                // Its call may have been in a block that is gone.
                Kind::Store { address: Address { base: Base::Outgoing, offset }, .. } => {
                    outgoing = outgoing.max(offset as u64 + 8);
                }
                _ => {}
            }
        }
        let mut saved = written - function.clobbers - Reg::ZERO;
        if faults.has(FLOAT_SAVES) {
            saved = saved.of_class(Class::Int);
        }

        let mut end =
            if faults.has(ARGUMENT_OVERLAP) { outgoing.saturating_sub(8) } else { outgoing };
        let mut slots: PrimaryMap<_, _> = vec![0; function.slots.len()].into();
        let mut place = |small: bool, mut end: u64| {
            for (id, slot) in function.slots.iter().filter(|(_, slot)| (slot.size <= 8) == small) {
                let mask = u64::from(slot.align) - 1;
                let start = (end + mask) & !mask;
                slots[id] = start as i32;
                end = start + u64::from(slot.size);
            }
            end
        };
        // Small slots go first, so that a large array does not put them out of an immediate's reach.
        end = place(true, end);
        let homes = end.next_multiple_of(HOME_BYTES);
        if function.virtuals > 0 {
            end = homes + HOME_BYTES * u64::from(function.virtuals);
        }
        end = place(false, end);
        let variadic = if function.signature.variadic { VARIADIC_BYTES } else { 0 };
        let top_bytes = 8 * saved.len() as u64 + variadic;
        let size = end.max(outgoing).next_multiple_of(STACK_ALIGN)
            + top_bytes.next_multiple_of(STACK_ALIGN);
        if size >= MAX_FRAME_BYTES {
            return Err(FinalizeError::FrameTooLarge);
        }

        let can_shrink =
            prologue != BlockId::ENTRY && scratch.is_some_and(|reg| !saved.contains(reg));
        let region =
            can_shrink.then(|| framed_region(function, &Cfg::new(function), prologue)).flatten();
        Ok(Layout {
            size: size as i32,
            top_bytes: top_bytes.next_multiple_of(STACK_ALIGN) as i32,
            saved,
            slots,
            homes: homes as i32,
            shrunk: region.map(|region| (prologue, region)),
        })
    }

    /// The offset from `sp` at which a virtual register lives.
    #[inline]
    pub(super) fn home(&self, reg: Reg) -> Option<i32> {
        reg.virtual_number().map(|number| self.homes + (HOME_BYTES as u32 * number) as i32)
    }

    pub(super) fn prologue(&self) -> BlockId {
        self.shrunk.as_ref().map_or(BlockId::ENTRY, |&(block, _)| block)
    }

    /// Whether the frame is set up at the end of `block`.
    pub(super) fn is_set_up_in(&self, block: BlockId) -> bool {
        self.shrunk.as_ref().is_none_or(|(_, region)| region[block.index()])
    }
}

/// Whether a block calls, or uses a slot or a stack argument.
pub(crate) fn touches_frame(block: &Block) -> bool {
    block.insts.iter().any(|inst| match inst.kind {
        Kind::Call(_) => true,
        Kind::Addr { address, .. } | Kind::Load { address, .. } | Kind::Store { address, .. } => {
            !matches!(address.base, Base::Reg(_) | Base::Symbol(_))
        }
        _ => false,
    })
}

/// Whether a block can only run after the prologue.
pub(crate) fn needs_frame(function: &Function, block: &Block) -> bool {
    let needs = |Operands { sources, def }| {
        def != Reg::ZERO && !function.clobbers.contains(def)
            || sources.iter().any(|reg| reg.is_virtual())
    };
    touches_frame(block)
        || block.insts.iter().any(|inst| needs(inst.kind.operands()))
        || needs(block.terminator.operands())
}

/// The blocks that follow `prologue`, if it can set up the frame: it runs at most once, it is the
/// only way to them, and no other block needs the frame.
pub(crate) fn framed_region(
    function: &Function,
    cfg: &Cfg,
    prologue: BlockId,
) -> Option<Vec<bool>> {
    let mut region = vec![false; cfg.block_count()];
    let mut pending = vec![prologue];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut region[block.index()], true) {
            pending.extend(cfg.successors(block));
        }
    }
    let is_sound = cfg.reverse_postorder().iter().all(|&block| {
        let mut entered_from = cfg.predecessors(block).iter().map(|from| region[from.index()]);
        match region[block.index()] {
            true => entered_from.all(|inside| inside != (block == prologue)),
            false => !needs_frame(function, &function.blocks[block]),
        }
    });
    is_sound.then_some(region)
}
