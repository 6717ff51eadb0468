//! `stepwell push` and `stepwell pull`

use std::fs;

use serde_json::json;

use super::{As, HELP, address, greeter, greeting};
use crate::support::{KEY, Project, Ran, Server, has_in_order};

fn run(folder: &Project, server: &Server, args: &[&str]) -> Ran {
    let url = server.greeting.rsplit(' ').next().unwrap().trim();
    folder.run(&[args, &["--server", url, "--key", KEY]].concat())
}

fn read(folder: &Project, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

#[tokio::test]
async fn a_folder_and_a_server_are_kept_in_step() {
    let (served, clone) = (greeter(), Project::empty());
    let server = served.serve();
    let admin = As::admin(&server);
    run(&clone, &server, &["pull"]).exits(0);
    assert_eq!(read(&clone, HELP), read(&served, HELP));

    clone.set_steps("\n    - say: Two.\n");
    clone.write("knowledge/50% off.md", "# Sale\r\n");
    admin.save("knowledge/unfinished.md", "# Soon").await.is(201);
    let pushed = run(&clone, &server, &["push"]).exits(0).out;
    has_in_order(&pushed, &["pushed   knowledge/50% off.md", "to pull  knowledge/unfinished.md", "pushed", "drafts"]);
    assert_eq!(greeting(&server).await, "One.");
    assert_eq!(run(&clone, &server, &["push", "--publish", "--json"]).exits(0).json_lines()[0]["release"], 2);
    assert_eq!(greeting(&server).await, "Two.");
    assert_eq!(admin.get(&address("knowledge/unfinished.md")).await.is(200)["live"], json!(null));

    run(&served, &server, &["pull"]).exits(0);
    assert_eq!(read(&served, "knowledge/50% off.md"), "# Sale\r\n");
    fs::remove_file(served.path("knowledge/50% off.md")).unwrap();
    run(&served, &server, &["push", "--publish"]).exits(0);
    run(&clone, &server, &["pull"]).exits(0);
    assert!(!clone.path("knowledge/50% off.md").exists());
    clone.write(HELP, read(&clone, HELP).replace('\n', "\r\n"));
    assert!(run(&clone, &server, &["push"]).exits(0).out.contains("in step"));

    clone.set_steps("\n    - sya: Three.\n");
    assert!(run(&clone, &server, &["push", "--publish"]).exits(1).out.contains("procedures/help.yaml:6:"));
}

#[tokio::test]
async fn a_conflict_overwrites_nothing_until_it_is_settled() {
    let project = greeter();
    project.write("knowledge/a.md", "# Start");
    let server = project.serve();
    let admin = As::admin(&server);
    admin.edit(HELP, "One.", "Console.").await.is(201);
    admin.save("knowledge/a.md", "# Console").await.is(201);
    project.set_steps("\n    - say: Folder.\n");
    project.write("knowledge/a.md", "# Folder");
    for command in ["push", "pull"] {
        has_in_order(&run(&project, &server, &[command]).exits(1).out, &["CONFLICT", HELP, "--overwrite"]);
        assert!(read(&project, HELP).contains("Folder.") && admin.text(HELP).await.contains("Console."));
    }
    run(&project, &server, &["pull", "--overwrite", "knowledge/a.md"]).exits(1);
    run(&project, &server, &["push", "--overwrite", HELP, "--publish"]).exits(0);
    assert_eq!((read(&project, "knowledge/a.md"), greeting(&server).await), ("# Console".into(), json!("Folder.")));
}

#[cfg(unix)]
#[tokio::test]
async fn pull_follows_no_link_out_of_the_folder() {
    let (served, clone) = (greeter(), Project::empty());
    let server = served.serve();
    fs::create_dir_all(clone.path("outside")).unwrap();
    fs::create_dir_all(clone.path("project")).unwrap();
    std::os::unix::fs::symlink(clone.path("outside"), clone.path("project/procedures")).unwrap();
    assert!(run(&clone, &server, &["pull", "project"]).exits(1).err.contains("is a link"));
    assert_eq!(fs::read_dir(clone.path("outside")).unwrap().count(), 0);
}
