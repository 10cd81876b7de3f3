//! The whole `wifix` command, with a stage of your own linked in.

mod ranks;

fn main() -> std::process::ExitCode {
    wifix_cli::main()
}
