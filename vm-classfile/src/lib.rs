//! Parse, check, verify, link, write and print Java class files.
