//! Embeds every `.tdl` file under this folder, and each dialect's compiled description.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use tdgen::{FileSystem, Root};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=.");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let sources = FileSystem::with_shipped_folder(".")?;
    let mut code = format!("static FILES: &[(&str, &str)] = &{:?};\n", sources.shipped);
    code.push_str("static PRECOMPILED: &[Precompiled] = &[\n");
    for dialect in tdgen::shipped_dialects(&sources) {
        // A faulty dialect leaves the others usable. Loading it reports its errors, and the tests fail.
        let description = match tdgen::compile(&[Root::Shipped(dialect.to_owned())], &sources) {
            Ok(description) => description,
            Err(errors) => {
                errors.render(false).lines().for_each(|line| println!("cargo::warning={line}"));
                continue;
            }
        };
        let own = description.targets.iter().filter(|target| description.dialects[target.dialect].name == dialect);
        let targets: Vec<&str> = own.map(|target| target.name.as_str()).collect();
        let path = out.join(format!("{dialect}.postcard"));
        fs::write(&path, postcard::to_stdvec(&description)?)?;
        writeln!(
            code,
            "Precompiled {{ dialect: {dialect:?}, targets: &{targets:?}, bytes: include_bytes!({path:?}) }},"
        )?;
    }
    code.push_str("];\n");
    Ok(fs::write(out.join("shipped.rs"), code)?)
}
