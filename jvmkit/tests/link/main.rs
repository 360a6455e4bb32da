//! `jvmkit link`, on two versions of one library and a machine without a JDK.

mod gate;
mod guards;
mod machine;
mod references;
