//! The command line.

mod check;
mod first_steps;
mod serve;
