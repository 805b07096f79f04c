//! Links the command so that it starts quickly.

use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name: &str, value: &str| std::env::var(name).is_ok_and(|it| it == value);
    if !is("CARGO_CFG_TARGET_OS", "linux") || !is("CARGO_CFG_TARGET_ENV", "gnu") {
        return;
    }
    // MLIR's tables hold 300,000 pointers, and moving them took a sixth of a small compile.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // LLVM's static constructors then lie together, and not on hundreds of pages.
    println!("cargo::rustc-link-arg-bins=-Wl,-z,keep-text-section-prefix");
    // Another 17,000 point into the C++ library. Ours stays hidden, since a driver may load a newer one.
    if let Some(archive) = static_cpp_library() {
        for argument in ["-Wl,--whole-archive", &archive.to_string_lossy(), "-Wl,--no-whole-archive,--exclude-libs,ALL"]
        {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
}

/// Some systems install only the shared one.
fn static_cpp_library() -> Option<PathBuf> {
    let mut compiler = cc::Build::new().cpp(true).try_get_compiler().ok()?.to_command();
    let answer = compiler.arg("-print-file-name=libstdc++.a").output().ok()?;
    Some(PathBuf::from(String::from_utf8(answer.stdout).ok()?.trim())).filter(|path| path.is_absolute())
}
