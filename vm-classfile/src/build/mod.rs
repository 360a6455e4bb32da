//! Makes and changes classes.
