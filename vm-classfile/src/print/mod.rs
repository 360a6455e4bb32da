//! Prints a class.
