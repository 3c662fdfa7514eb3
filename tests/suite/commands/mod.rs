//! The command line.

mod check;
mod first_steps;
mod page;
mod reload;
mod serve;
