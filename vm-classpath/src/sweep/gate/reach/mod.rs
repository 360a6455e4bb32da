//! What a program can reach from its main classes: rapid type analysis.
//!
//! Each round expands the new nodes side by side, and then adds their edges in order. So the graph,
//! and each chain in it, is the same on any number of threads. The JDK's code is not read: it is
//! taken to call every method of its own types on each object that the program makes.

// Lowest first: the graph, what each sort of node leads to, the rounds, and what they have found.
mod graph;
mod flags;
mod explorer;
mod lookups;
mod probes;
mod escapes;
mod body;
mod guarding;
mod receivers;
mod containers;
mod objects;
mod calls;
mod fallbacks;
mod rounds;
mod chains;
mod failures;
mod verdicts;
