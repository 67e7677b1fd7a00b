//! Orders of passes, and their text: `regalloc:all,copyprop,dce`.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use super::{PASSES, Parameter, Pass};
use crate::names::{UnknownName, look_up};

const MAX_PARAMETERS: usize = 2;

/// A pass with a value for each of its parameters.
#[derive(Clone, Copy)]
pub struct Step {
    /// The pass.
    pub pass: &'static Pass,
    values: [u32; MAX_PARAMETERS],
}

/// Why some text is not an order.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum OrderError {
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    #[error(
        "`{pass}:{parameter}` takes a number from 0 to {max}, as in `{pass}:{parameter}={max}`"
    )]
    BadValue { pass: &'static str, parameter: &'static str, max: u32 },
}

impl Step {
    /// A pass with its defaults.
    pub fn new(pass: &'static Pass) -> Step {
        let mut values = [0; MAX_PARAMETERS];
        for (position, parameter) in pass.parameters.iter().enumerate() {
            values[position] = parameter.default;
        }
        Step { pass, values }
    }

    /// Each parameter and its value.
    pub fn arguments(&self) -> impl Iterator<Item = (&'static Parameter, u32)> + use<> {
        self.pass.parameters.iter().zip(self.values)
    }
}

impl FromStr for Step {
    type Err = OrderError;

    fn from_str(text: &str) -> Result<Step, OrderError> {
        let mut parts = text.split(':').map(str::trim);
        let name = parts.next().unwrap_or_default();
        let pass = look_up("pass", name, PASSES.iter().copied(), |pass| pass.name)?;
        let mut step = Step::new(pass);
        for part in parts {
            let (name, value) =
                part.split_once('=').map_or((part, None), |(name, value)| (name, Some(value)));
            let parameters = pass.parameters.iter().enumerate();
            let (position, parameter) = look_up("parameter", name, parameters, |(_, it)| it.name)?;
            let max = parameter.max;
            let value = match value {
                Some(digits) => digits.parse().ok().filter(|&value| value <= max),
                None => (max == 1).then_some(1),
            };
            step.values[position] = value.ok_or(OrderError::BadValue {
                pass: pass.name,
                parameter: parameter.name,
                max,
            })?;
        }
        Ok(step)
    }
}

/// The name, and the parameters that differ from their defaults.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.pass.name)?;
        for (parameter, value) in
            self.arguments().filter(|(parameter, value)| *value != parameter.default)
        {
            write!(f, ":{}", parameter.name)?;
            if (parameter.max, value) != (1, 1) {
                write!(f, "={value}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Step {
    fn eq(&self, other: &Step) -> bool {
        (self.pass.name, self.values) == (other.pass.name, other.values)
    }
}

impl Eq for Step {}

impl Hash for Step {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.pass.name, self.values).hash(state);
    }
}

/// Steps to run in turn. With none, the result is the baseline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Order(pub Vec<Step>);

impl FromStr for Order {
    type Err = OrderError;

    fn from_str(text: &str) -> Result<Order, OrderError> {
        let steps = text.split(',').filter(|step| !step.trim().is_empty());
        steps.map(Step::from_str).collect::<Result<_, _>>().map(Order)
    }
}

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps: Vec<String> = self.0.iter().map(Step::to_string).collect();
        f.pad(&steps.join(","))
    }
}
