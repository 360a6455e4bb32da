//! Field layouts, dispatch tables and resolution.
