//! WDL-X: syntax, checks, and compilation to the engine's graph.
