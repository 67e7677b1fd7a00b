//! The chapter's part of `main`, which makes hidden inputs and calls the functions with them.

use phasefuzz_front::typed::BinaryOp;
use phasefuzz_front::types::Scalar;

use super::Builder;
use super::call::Callee;
use super::place::{Goal, Use};
use super::scope::Frame;
use crate::Feature;
use crate::model::*;

impl Builder<'_, '_> {
    /// Defines the driver, with about `lines` lines of statements besides its calls.
    pub(super) fn define_driver(&mut self, lines: u32) {
        self.dice.begin_header();
        self.frame =
            Frame { sink: Some(CHECKSUM), charged: self.exprs.count(), ..Frame::default() };
        if !self.has(Feature::Globals) {
            self.declare_inputs();
        }
        let first_local = self.scope.len();
        for _ in 0..2 + lines.min(120) / 20 {
            let ty = self.mix.number_type(&mut self.dice);
            let value = self.hidden_value(ty);
            self.declare(Type::Number(ty), value);
        }
        if lines > 2 || self.callees.is_empty() {
            self.fill_sections(lines.max(2));
        }
        for index in (0..self.callees.len()).rev() {
            let Callee { is_large, is_called, cost, .. } = self.callees[index];
            let calls = if is_large { 2 + u32::from(cost < 1000) } else { u32::from(!is_called) };
            self.scoped(|this| (0..calls).for_each(|_| this.launch(index, first_local)));
        }
        self.observe_slots_from(0);
        self.chapter.driver = self.take_body();
    }

    /// A value of `ty` on an edge, which comes from an input and so is unknown to the optimiser.
    fn hidden_value(&mut self, ty: Scalar) -> ExprId {
        let variables = &self.chapter.variables;
        let fits = |&&input: &&VarId| variables[input].ty.is_floating() == ty.is_floating();
        let input = self.dice.pick_from(self.inputs.iter().filter(fits).copied());
        let input = self.var(input.unwrap_or(self.inputs[0]));
        if ty.is_floating() {
            let offset = self.constant(ty);
            return self.exprs.binary(BinaryOp::Add, input, offset);
        }
        let target = self.edge(ty);
        self.landing_on(input, target)
    }

    /// Calls the callee at `index` from `main`, with arguments on edges.
    fn launch(&mut self, index: usize, first_local: usize) {
        self.provide_arguments(index);
        let call = self.call_with(index, |this, ty| {
            let slot = first_local + this.dice.below(2) as usize;
            let base = this.find_within(slot, Goal::Integer, Use::Read).map(|place| place.expr);
            match base.or_else(|| this.read(Goal::Integer)) {
                Some(base) if !ty.is_floating() && this.dice.chance(85) => {
                    let target = this.edge(ty);
                    this.landing_on(base, target)
                }
                _ => this.number_of(Type::Number(ty), 0),
            }
        });
        let call = call.expect("the arguments were provided for");
        self.push_call(call, self.callees[index].signature.is_pure);
    }
}
