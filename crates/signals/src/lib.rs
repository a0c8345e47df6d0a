//! Mathematics over the whole collection. No I/O: pages are numbers from 0, and the caller streams the links.

mod anchors;
mod graph;
mod pagerank;

pub use anchors::AnchorTally;
pub use graph::Graph;
pub use pagerank::pagerank;
