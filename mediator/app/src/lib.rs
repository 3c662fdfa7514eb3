//! Loads and checks an app folder.
