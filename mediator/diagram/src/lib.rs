//! Processes as diagrams.
