//! With the `bundle` feature, compiles the front end and leaves it for the server to embed.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=migrations");
    #[cfg(feature = "bundle")]
    bundle::front_end()?;
    Ok(())
}

#[cfg(feature = "bundle")]
mod bundle {
    use std::env;
    use std::error::Error;
    use std::fs::{self, File};
    use std::path::{Path, PathBuf};
    use std::process::Command;

    const TARGET: &str = "wasm32-unknown-unknown";

    pub fn front_end() -> Result<(), Box<dyn Error>> {
        for source in ["src/lib.rs", "src/api", "src/domain", "src/ui", "style", "Cargo.toml", "Cargo.lock"] {
            println!("cargo::rerun-if-changed={source}");
        }
        let out = PathBuf::from(env::var("OUT_DIR")?);
        let release = env::var("PROFILE")? == "release";
        let wasm = compile(&out, release)?;
        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(wasm)
            .web(true)?
            .remove_name_section(true)
            .remove_producers_section(true)
            .generate(&out)?;
        fs::write(out.join("hopwire.css"), stylesheet()?)?;

        let quality = if release { 11 } else { 0 };
        let settings = brotli::enc::BrotliEncoderParams { quality, ..Default::default() };
        for name in ["hopwire_bg.wasm", "hopwire.js", "hopwire.css"] {
            let mut packed = File::create(out.join(format!("{name}.br")))?;
            brotli::BrotliCompress(&mut File::open(out.join(name))?, &mut packed, &settings)?;
        }
        Ok(())
    }

    fn compile(out: &Path, release: bool) -> Result<PathBuf, Box<dyn Error>> {
        // A folder of its own, because the outer Cargo holds the lock on its build folder.
        let folder = out.ancestors().nth(4).ok_or("OUT_DIR is not inside a target folder")?.join("front-end");
        let (profile, profile_folder) = if release { ("wasm-release", "wasm-release") } else { ("dev", "debug") };
        let mut cargo = Command::new(env::var("CARGO")?);
        cargo.args(["build", "--lib", "--no-default-features", "--features", "hydrate"]);
        cargo.args(["--target", TARGET, "--profile", profile, "--target-dir"]).arg(&folder);
        let servers_own =
            ["CARGO_FEATURE_", "CARGO_CFG_", "CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER"];
        for (name, _) in env::vars_os() {
            if servers_own.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                cargo.env_remove(name);
            }
        }
        if !cargo.status()?.success() {
            return Err(format!(
                "The front end did not compile. If the target is missing, run: rustup target add {TARGET}"
            )
            .into());
        }
        Ok(folder.join(TARGET).join(profile_folder).join("hopwire.wasm"))
    }

    /// The sheets that `style/main.css` imports, as one.
    fn stylesheet() -> Result<String, std::io::Error> {
        let imports = fs::read_to_string("style/main.css")?;
        let names = imports.lines().filter_map(|line| line.strip_prefix("@import \"")?.strip_suffix("\";"));
        names.map(|name| fs::read_to_string(Path::new("style").join(name))).collect()
    }
}
