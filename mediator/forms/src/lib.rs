//! Forms from parameters and XML Schema types.
