//! The command line.

mod check;
mod first_steps;
mod graph;
mod page;
mod reload;
mod serve;
