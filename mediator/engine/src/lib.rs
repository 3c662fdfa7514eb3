//! Runs a graph of nodes, without I/O or a clock.

pub mod graph;
