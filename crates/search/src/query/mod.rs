//! From what was typed to what is looked for.

mod conditions;
mod plan;
mod probes;
mod syntax;

pub use plan::{Plan, Unit, Word};
pub use probes::Reach;
pub use syntax::plain_spans;
