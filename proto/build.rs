//! Compiles the contract in Rust alone, so that no `protoc` is needed.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=cobasket.proto");
    let descriptors = protox::compile(["cobasket.proto"], ["."])?;
    // Without `bytes`, prost would copy every block once more.
    tonic_prost_build::configure().build_transport(false).bytes(".").compile_fds(descriptors)?;
    Ok(())
}
