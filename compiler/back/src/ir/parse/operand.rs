//! Registers, signatures, addresses and the facts about an access.

use phasefuzz_isa as isa;

use super::Names;
use super::line::{Line, Result};
use crate::ir::print::SCALAR_TYPES;
use crate::ir::{
    Access, Address, Base, BlockId, Call, Callee, Class, Field, Object, Overflow, Passed, Reg,
    RegSet, Signature, SlotId, SymbolId,
};

/// Analyses keep a row for each number, so a short text must not name a huge one.
pub(super) const MAX_VIRTUALS: u32 = 1 << 24;

/// The names that a function's code can use.
pub(super) struct Scope<'a> {
    pub symbols: &'a Names<'a, SymbolId>,
    pub slots: Names<'a, SlotId>,
    pub blocks: Names<'a, BlockId>,
}

pub(super) fn named_in<T: Copy>(table: &[(T, &str)], word: &str) -> Option<T> {
    table.iter().find_map(|&(item, name)| (name == word).then_some(item))
}

fn reg_named(name: &str) -> Option<Reg> {
    let virtual_ = |prefix, class| {
        let number = name.strip_prefix(prefix)?.parse().ok()?;
        (number < MAX_VIRTUALS).then(|| Reg::virtual_(number, class))
    };
    let physical = isa::Reg::from_name(name).map(Reg::from);
    physical.or_else(|| virtual_("v", Class::Int)).or_else(|| virtual_("fv", Class::Float))
}

impl Line<'_> {
    pub fn reg(&mut self) -> Result<Reg> {
        self.take("a register", reg_named)
    }

    pub fn overflow(&mut self) -> Result<Overflow> {
        let mut never = false;
        self.facts(|line| Ok(line.flag("nsw", &mut never)))?;
        Ok(if never { Overflow::Never } else { Overflow::Wraps })
    }

    /// Takes `clobbers(...)`, if that is next.
    pub fn clobbers(&mut self, clobbers: &mut RegSet) -> Result<bool> {
        if !self.accept("clobbers") {
            return Ok(false);
        }
        *clobbers = RegSet::EMPTY;
        self.list(|line| {
            *clobbers |= Reg::from(line.take("a physical register", isa::Reg::from_name)?);
            Ok(())
        })?;
        Ok(true)
    }

    pub fn signature(&mut self) -> Result<Signature> {
        let mut signature = Signature::default();
        self.list(|line| {
            if line.accept("stack") {
                signature.stack_bytes = line.number()?;
            } else if !line.flag("...", &mut signature.variadic) {
                line.next_passed(&mut signature.arguments)?;
            }
            Ok(())
        })?;
        if self.accept("->") {
            self.list(|line| line.next_passed(&mut signature.results))?;
        }
        Ok(signature)
    }

    fn next_passed(&mut self, passed: &mut Passed) -> Result<()> {
        self.take("the next argument register", |word| {
            let name = word.strip_suffix(".w").unwrap_or(word);
            let (reg, is_word) = (reg_named(name)?, name != word);
            let count = match reg.class() {
                Class::Int => &mut passed.ints,
                Class::Float if is_word => return None,
                Class::Float => &mut passed.floats,
            };
            (*count < 8 && reg == Reg::argument(reg.class(), *count)).then(|| {
                passed.words |= u8::from(is_word) << *count;
                *count += 1;
            })
        })
    }
}

impl Scope<'_> {
    pub fn call(&self, line: &mut Line) -> Result<Call> {
        let callee = match line.take_if(reg_named) {
            Some(reg) => Callee::Indirect(reg),
            None => Callee::Direct(self.symbols.expect(line)?),
        };
        let mut call = Call::new(callee, line.signature()?);
        line.facts(|line| line.clobbers(&mut call.clobbers))?;
        Ok(call)
    }

    pub fn address(&self, line: &mut Line) -> Result<Address> {
        let offset = line.number()?;
        let base = line.parenthesized(|line| {
            let base = match self.object(line) {
                Some(Object::Slot(slot)) => Base::Slot(slot),
                Some(Object::Symbol(symbol)) => Base::Symbol(symbol),
                _ if line.accept("incoming") => Base::Incoming,
                _ if line.accept("outgoing") => Base::Outgoing,
                _ => Base::Reg(line.take("a register, or a defined slot or symbol", reg_named)?),
            };
            Ok(base)
        })?;
        Ok(Address { base, offset })
    }

    pub fn access(&self, line: &mut Line) -> Result<Access> {
        let mut access = Access::default();
        line.facts(|line| {
            if let Some(object) = self.object(line) {
                access.object = object;
            } else if let Some(scalar) = line.take_if(|word| named_in(&SCALAR_TYPES, word)) {
                access.scalar = scalar;
            } else if line.accept("field") {
                access.field = Some(line.parenthesized(|line| {
                    Ok(Field { record: line.number()?, member: line.comma()?.number()? })
                })?);
            } else {
                return Ok(line.flag("volatile", &mut access.volatile));
            }
            Ok(true)
        })?;
        Ok(access)
    }

    fn object(&self, line: &mut Line) -> Option<Object> {
        let slot = self.slots.accept(line).map(Object::Slot);
        slot.or_else(|| self.symbols.accept(line).map(Object::Symbol))
    }
}
