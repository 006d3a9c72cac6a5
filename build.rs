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
    /// See `ui::Page`.
    const PARTS: [&str; 3] = ["hopwire", "editor", "visitor"];

    pub fn front_end() -> Result<(), Box<dyn Error>> {
        for source in ["src/lib.rs", "src/api", "src/domain", "src/ui", "style", "Cargo.toml", "Cargo.lock"] {
            println!("cargo::rerun-if-changed={source}");
        }
        let out = PathBuf::from(env::var("OUT_DIR")?);
        let release = env::var("PROFILE")? == "release";
        fs::write(out.join("hopwire.css"), stylesheet()?)?;
        compress(&out, "hopwire.css", release)?;
        let (built, copied) = PARTS.split_at(if release { PARTS.len() } else { 1 });
        for part in built {
            wasm_bindgen_cli_support::Bindgen::new()
                .input_path(compile(&out, release.then_some(part))?)
                .out_name(part)
                .web(true)?
                .remove_name_section(true)
                .remove_producers_section(true)
                .generate(&out)?;
        }
        for ending in [".js", "_bg.wasm"] {
            // A debug build has one front end for all pages, which is quicker to make.
            for part in copied {
                fs::copy(out.join(format!("{}{ending}", built[0])), out.join(format!("{part}{ending}")))?;
            }
            for part in PARTS {
                compress(&out, &format!("{part}{ending}"), release)?;
            }
        }
        Ok(())
    }

    fn compress(out: &Path, name: &str, release: bool) -> Result<usize, std::io::Error> {
        let settings = brotli::enc::BrotliEncoderParams { quality: if release { 11 } else { 0 }, ..Default::default() };
        brotli::BrotliCompress(
            &mut File::open(out.join(name))?,
            &mut File::create(out.join(format!("{name}.br")))?,
            &settings,
        )
    }

    /// One part for a release, or else all of it for debugging.
    fn compile(out: &Path, part: Option<&str>) -> Result<PathBuf, Box<dyn Error>> {
        // A folder of its own, because the outer Cargo holds the lock on its build folder.
        let folder = out.ancestors().nth(4).ok_or("OUT_DIR is not inside a target folder")?.join("front-end");
        let (profile, profile_folder) = part.map_or(("dev", "debug"), |_| ("wasm-release", "wasm-release"));
        let mut cargo = Command::new(env::var("CARGO")?);
        cargo.args(["rustc", "--lib", "--crate-type", "cdylib", "--no-default-features", "--features", "hydrate"]);
        cargo.args(["--target", TARGET, "--profile", profile, "--target-dir"]).arg(&folder);
        if let Some(part) = part {
            cargo.args(["--", "--allow", "dead_code", "--cfg", "split", "--cfg", &format!("part=\"{part}\"")]);
        }
        let servers_own = ["CARGO_FEATURE_", "CARGO_CFG_", "RUSTC_WORKSPACE_WRAPPER"];
        for (name, _) in env::vars_os() {
            if servers_own.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                cargo.env_remove(name);
            }
        }
        // Hydration needs both sides to agree on this, and none of the server's other flags suit the browser.
        let erases = env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some();
        cargo.env("CARGO_ENCODED_RUSTFLAGS", if erases { "--cfg=erase_components" } else { "" });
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
