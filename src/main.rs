//! The `rappel` command.

fn main() -> std::process::ExitCode {
    rappel::main()
}
