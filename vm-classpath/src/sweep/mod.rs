//! Compile the world: verify every class in parallel and hand it to a backend.
