//! The `jvmkit` binary.

fn main() -> std::process::ExitCode {
    jvmkit::main()
}
