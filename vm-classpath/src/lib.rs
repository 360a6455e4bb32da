//! A Java class path, and a parallel compile-the-world sweep over it.
