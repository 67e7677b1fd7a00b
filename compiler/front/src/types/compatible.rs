//! Compatible and composite types (C11 6.2.7).

use rustc_hash::FxHashSet;

use super::{Field, Qualified, Record, Signature, Type, TypeId, Types};

impl Types {
    /// Whether two declarations of one thing may have these types.
    pub fn compatible(&self, a: TypeId, b: TypeId) -> bool {
        if a == b || self.composites.contains_key(&(a, b)) {
            return true;
        }
        // Records may refer to themselves, so each pair is assumed compatible once it is queued.
        let mut seen = FxHashSet::default();
        let mut pending = Vec::new();
        let mut next = Some((a, b));
        while let Some((a, b)) = next {
            let mut require = |a: TypeId, b: TypeId| {
                if a != b && seen.insert((a, b)) {
                    pending.push((a, b));
                }
            };
            if !self.outermost_match(a, b, &mut require) {
                return false;
            }
            next = pending.pop();
        }
        true
    }

    /// The type that says all that two compatible types say.
    pub(crate) fn composite(&mut self, a: TypeId, b: TypeId) -> TypeId {
        if a == b {
            return a;
        }
        if let Some(&known) = self.composites.get(&(a, b)) {
            return known;
        }
        let ty = match (self[a].clone(), self[b].clone()) {
            (Type::Pointer(a), Type::Pointer(b)) => {
                Type::Pointer(Qualified { ty: self.composite(a.ty, b.ty), ..a })
            }
            (Type::Array { element: a, len: a_len }, Type::Array { element: b, len: b_len }) => {
                Type::Array { element: self.composite(a, b), len: a_len.or(b_len) }
            }
            (Type::Function(a), Type::Function(b)) => {
                let (mut full, other) = if a.prototyped { (a, b) } else { (b, a) };
                full.result = self.composite(full.result, other.result);
                for (param, &other) in full.params.iter_mut().zip(&other.params) {
                    *param = self.composite(*param, other);
                }
                Type::Function(full)
            }
            _ => return if self.is_complete(a) { a } else { b },
        };
        let composite = self.intern(ty);
        self.composites.insert((a, b), composite);
        composite
    }

    /// The type in which an argument travels when no prototype covers it.
    pub(crate) fn default_promotion(&self, ty: TypeId) -> TypeId {
        match self[ty] {
            Type::Int(int) => TypeId::int(int.promoted()),
            Type::Float => TypeId::DOUBLE,
            _ => ty,
        }
    }

    fn outermost_match(
        &self,
        a: TypeId,
        b: TypeId,
        require: &mut impl FnMut(TypeId, TypeId),
    ) -> bool {
        if self.types[a].unit.is_some() && self.types[a].unit == self.types[b].unit {
            return false;
        }
        match (&self[a], &self[b]) {
            // An enumeration is compatible with its underlying type.
            (Type::Int(a), Type::Int(b)) => a == b,
            (Type::Pointer(a), Type::Pointer(b)) => {
                require(a.ty, b.ty);
                a.qualifiers == b.qualifiers
            }
            (Type::Array { element: a, len: a_len }, Type::Array { element: b, len: b_len }) => {
                require(*a, *b);
                a_len.zip(*b_len).is_none_or(|(a, b)| a == b)
            }
            (Type::Function(a), Type::Function(b)) => self.signatures_match(a, b, require),
            (Type::Record(a), Type::Record(b)) => records_match(&self[*a], &self[*b], require),
            _ => false,
        }
    }

    fn signatures_match(
        &self,
        a: &Signature,
        b: &Signature,
        require: &mut impl FnMut(TypeId, TypeId),
    ) -> bool {
        require(a.result, b.result);
        if a.prototyped && b.prototyped {
            a.params.iter().zip(&b.params).for_each(|(&a, &b)| require(a, b));
            return a.params.len() == b.params.len() && a.variadic == b.variadic;
        }
        let full = if a.prototyped { a } else { b };
        !full.variadic && full.params.iter().all(|&ty| self[self.default_promotion(ty)] == self[ty])
    }
}

fn records_match(a: &Record, b: &Record, require: &mut impl FnMut(TypeId, TypeId)) -> bool {
    if a.kind != b.kind || a.tag != b.tag {
        return false;
    }
    let (Some(a), Some(b)) = (&a.layout, &b.layout) else { return true };
    let fields_match = |(a, b): (&Field, &Field)| {
        require(a.ty, b.ty);
        (&a.name, a.qualifiers, a.offset, a.bits) == (&b.name, b.qualifiers, b.offset, b.bits)
    };
    a.fields.len() == b.fields.len() && a.fields.iter().zip(&b.fields).all(fields_match)
}
