//! Encodes a parsed class.
