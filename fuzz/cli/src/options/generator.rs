//! The size and language of generated and reduced programs.

use clap::builder::{PossibleValue, PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use phasefuzz_harness::generator::{Dialect, Feature, Features, Options};

#[derive(clap::Args)]
#[command(next_help_heading = "Generated and reduced programs")]
pub struct GeneratorOptions {
    /// About how many lines a generated program has
    #[arg(long, value_name = "LINES", default_value_t = Options::DEFAULT_SIZE, value_parser = sizes())]
    size: usize,

    /// The part of C to keep to
    #[arg(long, value_name = "NAME", default_value = Dialect::default().name(), value_parser = dialects())]
    dialect: Dialect,

    /// Features to avoid, with commas between them
    #[arg(long, value_name = "FEATURE", value_delimiter = ',', value_parser = features())]
    without: Vec<Feature>,
}

impl GeneratorOptions {
    pub fn to_options(&self) -> Options {
        Options { size: self.size, dialect: self.dialect, without: Features::of(&self.without) }
    }
}

fn sizes() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=Options::MAX_SIZE as u64)
}

fn dialects() -> impl TypedValueParser<Value = Dialect> {
    let values = Dialect::ALL.iter().map(|it| PossibleValue::new(it.name()).help(it.summary()));
    PossibleValuesParser::new(values).map(|name| Dialect::named(&name).expect("it is listed"))
}

fn features() -> impl TypedValueParser<Value = Feature> {
    let values = Feature::ALL.iter().map(|it| PossibleValue::new(it.name()).help(it.summary()));
    PossibleValuesParser::new(values).map(|name| Feature::named(&name).expect("it is listed"))
}
