//! Links the command so that it starts quickly.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name: &str, value: &str| std::env::var(name).is_ok_and(|it| it == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        // MLIR's tables hold 300,000 pointers, and moving them took a sixth of a small compile.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // LLVM's static constructors then lie together, and not on hundreds of pages.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,keep-text-section-prefix");
    }
}
