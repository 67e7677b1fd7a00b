//! `qsort` and `bsearch`. Both compare the same elements in the same order as glibc does, whose
//! `qsort` is a stable merge sort, because programs come to depend on that.

use crate::memory::{Memory, NULL};
use crate::{Guest, Pointer, Result, Type, Value, string};
use std::cmp::Ordering;

/// An array of the guest's, with the function that orders it.
#[derive(Clone, Copy)]
pub(crate) struct Array {
    pub base: Pointer,
    pub count: u64,
    pub size: u64,
    pub compare: Pointer,
}

impl Array {
    fn element(self, index: u64) -> Pointer {
        self.base.wrapping_add(index.wrapping_mul(self.size))
    }

    fn order<G: Guest>(self, guest: &mut G, left: Pointer, right: Pointer) -> Result<Ordering, G> {
        match guest.call(self.compare, &[left, right], Type::Int)? {
            Value::Int(sign) => Ok(sign.cmp(&0)),
            other => unreachable!("{other:?} is not the int asked for"),
        }
    }

    pub(crate) fn search<G: Guest>(self, guest: &mut G, key: Pointer) -> Result<Pointer, G> {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            match self.order(guest, key, self.element(middle))? {
                Ordering::Less => high = middle,
                Ordering::Greater => low = middle + 1,
                Ordering::Equal => return Ok(self.element(middle)),
            }
        }
        Ok(NULL)
    }

    pub(crate) fn sort<G: Guest>(self, guest: &mut G) -> Result<(), G> {
        if self.count < 2 || self.size == 0 {
            return Ok(());
        }
        // This proves the array real before the host spends memory on its length.
        guest.copy(self.base, self.base, self.count.saturating_mul(self.size))?;
        let mut sources: Vec<u32> = (0..self.count as u32).collect();
        self.merge_sort(guest, &mut sources, &mut Vec::new())?;
        self.permute(guest, &mut sources)
    }

    fn merge_sort<G: Guest>(
        self,
        guest: &mut G,
        indices: &mut [u32],
        merged: &mut Vec<u32>,
    ) -> Result<(), G> {
        if indices.len() < 2 {
            return Ok(());
        }
        let (left, right) = indices.split_at_mut(indices.len() / 2);
        self.merge_sort(guest, left, merged)?;
        self.merge_sort(guest, right, merged)?;
        let (mut left, mut right) = (&*left, &*right);
        merged.clear();
        while let (&[first, ..], &[second, ..]) = (left, right) {
            let order =
                self.order(guest, self.element(first.into()), self.element(second.into()))?;
            merged.extend(if order.is_le() { &mut left } else { &mut right }.split_off_first());
        }
        merged.extend(left.iter().chain(right));
        indices.copy_from_slice(merged);
        Ok(())
    }

    /// Moves element `sources[i]` to place `i`, one cycle at a time.
    fn permute<G: Guest>(self, guest: &mut G, sources: &mut [u32]) -> Result<(), G> {
        let spare = guest.allocate_own(self.size)?;
        let element = |index: usize| self.element(index as u64);
        for start in 0..sources.len() {
            if sources[start] as usize == start {
                continue;
            }
            string::memmove(guest, spare, element(start), self.size)?;
            let mut hole = start;
            loop {
                let source = std::mem::replace(&mut sources[hole], hole as u32) as usize;
                if source == start {
                    break;
                }
                string::memmove(guest, element(hole), element(source), self.size)?;
                hole = source;
            }
            string::memmove(guest, element(hole), spare, self.size)?;
        }
        guest.free(spare)
    }
}
