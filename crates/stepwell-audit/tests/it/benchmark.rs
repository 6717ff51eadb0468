use std::{fs, path::Path};

use stepwell_lang::{Sources, compile, render};

#[test]
fn the_benchmarks_projects_have_no_errors_or_warnings() {
    for domain in ["airline", "retail"] {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../benchmarks/tau2").join(domain);
        let procedures = fs::read_dir(root.join("procedures")).unwrap();
        let procedures = procedures.map(|file| format!("procedures/{}", file.unwrap().file_name().display()));
        let paths = procedures.chain(["stepwell.yaml".into(), "tools.yaml".into()]);
        let sources: Sources = paths.map(|path| (path.clone(), fs::read_to_string(root.join(path)).unwrap())).collect();
        let problems = compile(&sources).diagnostics;
        assert!(problems.is_empty(), "{}", render(&problems, &sources, false));
    }
}
