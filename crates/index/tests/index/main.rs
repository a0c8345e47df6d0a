//! These run on OpenSearch if `SOULUO_TEST_INDEX` names a server, and else on a folder.

mod generations;
mod model;
mod retrieval;
mod support;
mod troubles;
