//! Numbers and the order of text, as people write them.
