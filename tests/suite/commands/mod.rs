//! The command line.

mod check;
mod first_steps;
mod reload;
mod serve;
