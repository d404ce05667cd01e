use std::error::Error;
use std::path::Path;
use std::{env, fs};

use protox::Compiler;

const ROOT: &str = "../../proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={ROOT}");
    let mut compiler = Compiler::new([ROOT])?;
    // With their comments, which reflection then shows.
    compiler.include_source_info(true);
    compiler.open_files(["intent/v1/intent.proto", "inference/inference.proto"])?;
    let descriptors = Path::new(&env::var("OUT_DIR")?).join("descriptors.bin");
    fs::write(descriptors, compiler.encode_file_descriptor_set())?;
    Ok(prost_build::Config::new().compile_fds(compiler.file_descriptor_set())?)
}
