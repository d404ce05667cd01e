use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: intentd::Allocator = intentd::Allocator;

fn main() -> ExitCode {
    intentd::run()
}
