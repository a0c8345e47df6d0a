//! The real binary, against mock sites on loopback.

mod access;
mod architecture;
mod bad_input;
mod crawling;
mod discovery;
mod durability;
mod exchange;
mod manners;
mod mirrors;
mod redirects;
mod rendering;
mod revisits;
mod seeds;
mod submission;
mod support;
mod web;
