//! The `wifix` command.

// The system allocator takes over half of the time of small batches.
#[global_allocator]
static ALLOCATOR: wifix_cli::Allocator = wifix_cli::Allocator;

fn main() -> std::process::ExitCode {
    wifix_cli::main()
}
