//! Builds `console/` into `OUT_DIR`, so that `cargo install` needs no other step.

use std::{
    env,
    error::Error,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use walkdir::WalkDir;

const SOURCES: [&str; 6] = ["src", "public", "index.html", "package.json", "package-lock.json", "vite.config.js"];
const WAY_OUT: &str =
    "Install Node 20.19 or later, or set STEPWELL_CONSOLE=none to build Stepwell without its console.";

type Fallible = Result<(), Box<dyn Error>>;

fn main() -> Fallible {
    println!("cargo::rerun-if-env-changed=STEPWELL_CONSOLE");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut table = String::new();
    if env::var("STEPWELL_CONSOLE").as_deref() != Ok("none") {
        let work = out.join("console");
        build(&Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../console"), &work)?;
        for (name, path) in files(&work.join("dist"), &work.join("dist"))? {
            writeln!(table, "({:?}, include_bytes!({path:?})),", name.to_string_lossy().replace('\\', "/"))?;
        }
    }
    Ok(fs::write(out.join("files.rs"), format!("&[{table}]"))?)
}

/// Works on a copy, because a build script must not write into the sources.
fn build(console: &Path, work: &Path) -> Fallible {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", console.join(source).display());
        _ = fs::remove_dir_all(work.join(source));
        for (name, path) in files(&console.join(source), console)? {
            fs::create_dir_all(work.join(&name).parent().unwrap_or(work))?;
            fs::copy(path, work.join(name))?;
        }
    }
    let (lock, installed) = (fs::read(work.join("package-lock.json"))?, work.join("node_modules/.installed"));
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        npm(work, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(installed, lock)?;
    }
    npm(work, &["run", "build"])
}

/// The files at or under `start`, each with its path from `root`.
fn files(start: &Path, root: &Path) -> Result<Vec<(PathBuf, PathBuf)>, Box<dyn Error>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(start).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            files.push((path.strip_prefix(root)?.to_owned(), path));
        }
    }
    Ok(files)
}

fn npm(folder: &Path, args: &[&str]) -> Fallible {
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    match Command::new(npm).args(args).current_dir(folder).stdout(std::io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(format!("`npm {}` failed. {WAY_OUT}", args.join(" ")).into()),
        Err(error) => Err(format!("The console is built with npm, which did not start: {error}. {WAY_OUT}").into()),
    }
}
