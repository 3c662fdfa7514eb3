//! XPath 1.0, on doubles or on exact decimals.
