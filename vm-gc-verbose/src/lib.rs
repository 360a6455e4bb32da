//! Garbage-collector events in, logs that existing tools read out.
