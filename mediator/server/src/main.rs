//! The `mediator` command.

mod browser;
mod cli;
mod http;

/// The system's allocator takes a fifth of the time of a step.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
