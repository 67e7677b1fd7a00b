//! Runs a chapter, and changes its expressions until the run is free of undefined behaviour.
//!
//! The first time that an expression runs, nothing has depended on it yet, so it can be changed
//! freely: constants are fitted to the values at hand, and an undefined operation becomes another.
//! A fault on a later visit gets a repair that keeps the earlier results where there is one. If
//! there is none the run is *stale*: it goes on, to repair what else it can, and is then done
//! again. Such repairs only move an operation towards one that cannot fail, so the runs end.

mod expr;
mod fit;
mod library;
mod memory;
mod repair;

use cranelift_entity::SecondaryMap;
use phasefuzz_reference::Number;

use self::memory::Memory;
use crate::model::*;

/// Fits and repairs `exprs`, and returns what the chapter makes of `checksum`.
pub(crate) fn rehearse(chapter: &Chapter, exprs: &mut Exprs, checksum: Number) -> Number {
    loop {
        let mut run = Run {
            chapter,
            visits: SecondaryMap::with_capacity(exprs.count() + 64),
            exprs,
            memory: Memory::new(chapter.static_size),
            frame: 0,
            is_stale: false,
        };
        let result = run.chapter(checksum);
        if !run.is_stale {
            run.fill_unused_case_labels();
            return result;
        }
    }
}

struct Run<'a> {
    chapter: &'a Chapter,
    exprs: &'a mut Exprs,
    /// How often each expression has been started.
    visits: SecondaryMap<ExprId, u32>,
    memory: Memory,
    /// The address of the running function's variables.
    frame: u32,
    is_stale: bool,
}

/// How a statement ended, if not by reaching its end.
enum Exit {
    Jump(Jump),
    Return(Number),
}

type Flow = Result<(), Exit>;

/// The value of what has none.
const VOID: Number = memory::pointer(0);

impl Run<'_> {
    fn chapter(&mut self, checksum: Number) -> Number {
        let chapter = self.chapter;
        for (id, variable) in &chapter.variables {
            if matches!(variable.home, Home::Static(_)) {
                self.initialize_variable(id);
            }
        }
        let (address, ty) = (self.address_of(CHECKSUM), chapter.variables[CHECKSUM].ty);
        self.store(address, ty, checksum);
        self.frame = self.memory.reserve(chapter.driver.frame_size);
        let flow = self.block(&chapter.driver.statements);
        debug_assert!(flow.is_ok(), "nothing jumps out of a driver");
        self.memory.load(address, ty)
    }

    fn address_of(&self, variable: VarId) -> u32 {
        match self.chapter.variables[variable].home {
            Home::Static(offset) => memory::STATICS + offset,
            Home::Frame(offset) => self.frame + offset,
        }
    }

    fn initialize_variable(&mut self, id: VarId) {
        let variable = &self.chapter.variables[id];
        let address = self.address_of(id);
        if variable.style == Style::Literal {
            self.memory.write(address, variable.name.as_bytes());
        } else if let Some(initializer) = variable.initializer {
            self.initialize(address, variable.ty, initializer);
        }
    }

    fn call(&mut self, function: FunctionId, args: ExprList) -> Number {
        let chapter = self.chapter;
        let function = &chapter.functions[function];
        let result = self.memory.reserve(chapter.types.size(function.result));
        let frame = self.memory.reserve(function.body.frame_size);
        for (index, &parameter) in function.parameters.iter().enumerate() {
            let value = self.value(self.exprs.list(args)[index]);
            let Variable { home: Home::Frame(offset), ty, .. } = chapter.variables[parameter]
            else {
                unreachable!("parameters live in the frame")
            };
            self.store(frame + offset, ty, value);
        }
        let caller = std::mem::replace(&mut self.frame, frame);
        let value = match self.block(&function.body.statements) {
            Err(Exit::Return(value)) if function.result != Type::Void => {
                self.store(result, function.result, value)
            }
            _ => VOID,
        };
        self.frame = caller;
        self.memory.release(frame);
        value
    }

    fn block(&mut self, block: &[Stmt]) -> Flow {
        let top = self.memory.top();
        for stmt in block {
            self.stmt(stmt)?;
            self.memory.release(top);
        }
        Ok(())
    }

    fn stmt(&mut self, stmt: &Stmt) -> Flow {
        match stmt {
            Stmt::Expr(expr) => {
                self.value(*expr);
            }
            Stmt::Declare(variables) => {
                for &variable in variables {
                    if matches!(self.chapter.variables[variable].home, Home::Frame(_)) {
                        self.initialize_variable(variable);
                    }
                }
            }
            Stmt::Scope(block) => self.block(block)?,
            Stmt::If(condition, then, otherwise) => {
                let taken = if self.holds(*condition) { then } else { otherwise };
                self.block(taken)?;
            }
            Stmt::Loop(repeated) => return absorb(self.repeat(repeated), Jump::Break),
            Stmt::Switch(switch) => return absorb(self.switch(switch), Jump::Break),
            Stmt::Skippable(block, label) => return absorb(self.block(block), Jump::Goto(*label)),
            Stmt::Jump(jump) => return Err(Exit::Jump(*jump)),
            Stmt::Return(value) => {
                return Err(Exit::Return(value.map_or(VOID, |value| self.value(value))));
            }
        }
        Ok(())
    }

    fn repeat(&mut self, repeated: &Loop) -> Flow {
        if let Some(start) = &repeated.start {
            self.stmt(start)?;
        }
        let side_entry = repeated.side_entry.as_ref();
        let mut from_side = side_entry.is_some_and(|entry| self.holds(entry.condition));
        let mut untested = from_side || repeated.form.tests_last();
        while std::mem::take(&mut untested) || self.holds(repeated.test) {
            let first_half = match side_entry {
                Some(entry) if !std::mem::take(&mut from_side) => self.block(&entry.skipped),
                _ => Ok(()),
            };
            absorb(first_half.and_then(|()| self.block(&repeated.body)), Jump::Continue)?;
            if let Some(step) = repeated.step {
                self.value(step);
            }
        }
        Ok(())
    }

    fn switch(&mut self, switch: &Switch) -> Flow {
        let selector = promoted(self.value(switch.selector));
        let Some(first) = self.claim_case_label(switch.labels, selector).or(switch.default) else {
            return Ok(());
        };
        switch.arms[first..].iter().try_for_each(|arm| self.block(arm))
    }
}

/// Ends `jump` here.
fn absorb(flow: Flow, jump: Jump) -> Flow {
    match flow {
        Err(Exit::Jump(taken)) if taken == jump => Ok(()),
        flow => flow,
    }
}
