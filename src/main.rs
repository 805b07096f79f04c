//! The `rappel` command.

/// The stages make many small, short-lived allocations, which this serves much faster than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    rappel::main()
}
