//! Deciding which conditional branches need the far form: those whose target is
//! out of reach or in another section.

use crate::assemble::Program;
use crate::section::{Fixup, GapContent, Section, SectionId};
use crate::symbol::{Definition, Symbols, known_value};
use phasefuzz_isa::Op;

/// Each far branch can push another out of reach, so a contrived file could take a round for each.
/// After this many, all branches are made far.
const MAX_ROUNDS: usize = 64;

pub(super) fn size_gaps(program: &mut Program) {
    let Program { sections, symbols, fixups, .. } = program;
    for (id, section) in sections.iter_mut() {
        for round in 0.. {
            section.size_gaps();
            let stays_near =
                |fixup| round < MAX_ROUNDS && reaches(section, id, &fixups[fixup], symbols);
            let too_short: Vec<_> = (0..section.gaps.len())
                .filter(|&gap| matches!(section.gaps[gap].content, GapContent::Branch { fixup, far: false } if !stays_near(fixup)))
                .collect();
            if too_short.is_empty() {
                break;
            }
            for gap in too_short {
                if let GapContent::Branch { far, .. } = &mut section.gaps[gap].content {
                    *far = true;
                }
            }
        }
    }
}

fn reaches(section: &Section, id: SectionId, branch: &Fixup, symbols: &Symbols) -> bool {
    match known_value(&branch.value, symbols) {
        Some(Definition::Label(target)) if target.section == id => {
            let distance = section.offset_of(target).wrapping_sub(section.offset_of(branch.place));
            Op::Beq.format().imm_range().contains(&(distance as i64))
        }
        _ => false,
    }
}
