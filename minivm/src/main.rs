//! The `minivm` command.

fn main() -> std::process::ExitCode {
    jvm::launch(std::env::args_os().skip(1).collect())
}
