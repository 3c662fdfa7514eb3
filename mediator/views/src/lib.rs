//! The built-in stylesheets of the browser's screens.
