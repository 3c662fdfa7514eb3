//! Tests that drive the real binary from outside. They are one target, so that they link once.

