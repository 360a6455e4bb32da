//! What each slot of a frame holds, for compilers and collectors.
