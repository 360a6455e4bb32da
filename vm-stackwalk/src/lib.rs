//! Batched stack walks over any VM's frames, with Java's exact text.
