//! Every shipped dialect compiles, and its precompiled form is the same description.

use tdgen::Root;

#[test]
fn each_dialect_is_precompiled_as_its_text_compiles() {
    let sources = rappel_dialects::sources();
    let names = tdgen::shipped_dialects(&sources);
    assert!(names.contains(&"core"));
    for name in names {
        let compiled = tdgen::compile(&[Root::Shipped(name.to_owned())], &sources).unwrap();
        let precompiled = rappel_dialects::shipped(name).unwrap();
        assert!(postcard::to_stdvec(&compiled).unwrap() == postcard::to_stdvec(&precompiled).unwrap(), "{name}");
    }
}
