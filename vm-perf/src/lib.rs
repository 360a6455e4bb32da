//! Counters and nested timers that jstat can read.
