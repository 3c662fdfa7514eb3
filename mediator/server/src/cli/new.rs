//! `mediator new`.

use std::io;
use std::path::Path;

use super::bundle::{self, TEMPLATE};
use super::{DEFAULT_ADDRESS, Result, shell_word, show};

pub fn run(folder: &Path) -> Result<()> {
    TEMPLATE.install(folder)?;
    let tokens = bundle::read_tokens(folder)?;
    let steps = TEMPLATE.first_steps(DEFAULT_ADDRESS, &tokens);
    let folder = shell_word(folder);
    let text = format!(
        "Wrote an app to {folder}, with a random token for each agent in its mediator.toml.\n\
         Before you commit that file, move the tokens to the environment: write token = \"${{CLERK_TOKEN}}\" and\n\
         so on in their place, and set them with\n\n{exports}\n\
         Check the app, choose passwords for two of its people, and serve it:\n\nmediator check {folder}\n\
         mediator password {folder} clerk\nmediator password {folder} manager\nmediator serve {folder}\n\n\
         Then sign in at http://{DEFAULT_ADDRESS}, or try these in another terminal:\n\n{steps}",
        exports = bundle::exports(&tokens),
    );
    show(io::stdout(), &text);
    Ok(())
}
