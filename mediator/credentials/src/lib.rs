//! Passwords and OpenID Connect.
