//! Compiles the contract in Rust alone, so that no `protoc` is needed.

use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=cobasket.proto");
    let mut compiler = protox::Compiler::new(["."])?;
    compiler.include_source_info(true).include_imports(true).open_file("cobasket.proto")?;
    let descriptors = PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin");
    fs::write(descriptors, compiler.encode_file_descriptor_set())?;
    // Without `bytes`, prost would copy every block once more.
    let generator = tonic_prost_build::configure().build_transport(false).bytes(".");
    Ok(generator.compile_fds(compiler.file_descriptor_set())?)
}
