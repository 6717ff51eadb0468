use std::fs;

use stepwell_writer::save::{create, replace};

#[test]
fn nobody_elses_text_is_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("procedures/a.md");
    create(&path, "one").unwrap();
    create(&path, "two").unwrap_err();
    replace(&path, "stale", "two").unwrap_err();
    assert_eq!(fs::read_to_string(&path).unwrap(), "one");
    replace(&path, "one", "two").unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "two");
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}
