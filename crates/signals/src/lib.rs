//! Mathematics over the whole collection. No I/O: pages are numbers from 0, and the caller streams the links.

mod anchors;
mod graph;
mod pagerank;
mod reprints;
mod sketch;
mod template;

pub use anchors::AnchorTally;
pub use graph::Graph;
pub use pagerank::pagerank;
pub use reprints::{Provenance, trace};
pub use sketch::Sketch;
pub use template::{Template, TemplateCounter};
