//! What `serve` makes of its folder at each start.

use std::fs;

use serde_json::json;

use super::{As, HELP, address, greeter, greeting};
use crate::support::{KEY, Project, Server, TOOLS, has_in_order};

/// Also gives what it told the operator.
fn restart(project: &Project, running: Server) -> (Server, String) {
    drop(running);
    let mut command = std::process::Command::new("sh");
    let serve = project.serve_command();
    command.args(["-c", "exec \"$@\" 2>.told", "sh"]).arg(serve.get_program()).args(serve.get_args());
    command.current_dir(project.path("")).env_clear().env("STEPWELL_API_KEY", KEY);
    command.envs(serve.get_envs().filter_map(|(name, value)| Some((name, value?))));
    (Server::start(&mut command), fs::read_to_string(project.path(".told")).unwrap())
}

#[tokio::test]
async fn a_file_that_changed_on_both_sides_becomes_a_draft() {
    let project = greeter();
    project.write("knowledge/hours.md", "# Hours\nNine to five.");
    let server = project.serve();
    As::admin(&server).edit(HELP, "One.", "Console.").await.is(201);
    As::admin(&server).publish(json!({})).await.is(201);
    fs::remove_file(project.path("knowledge/hours.md")).unwrap();
    let (mut server, told) = restart(&project, server);
    assert!(!told.contains("warning"), "{told}");
    assert_eq!(server.get("/v1/sources").await.is(200)["items"].as_array().unwrap().len(), 2);

    for (version, words) in [(3, "Folder."), (4, "Folder again.")] {
        project.set_steps(&format!("\n    - say: {words}\n"));
        let told;
        (server, told) = restart(&project, server);
        has_in_order(&told, &[HELP, "both", &format!("draft, version {version}")]);
        assert_eq!(greeting(&server).await, "Console.");
    }
    As::admin(&server).publish(json!({})).await.is(201);
    project.set_steps("\n    - say: Last.\n");
    let (server, _) = restart(&project, server);
    assert_eq!(greeting(&server).await, "Last.");
    let (server, _) = restart(&project, server);
    assert_eq!(server.get("/v1/releases").await.is(200)["items"][0]["number"], 5);
}

#[tokio::test]
async fn changes_that_do_not_fit_wait_until_they_do() {
    let project = greeter();
    let server = project.serve();
    let finder = "description: Find.\nprocedure:\n  main:\n    - call: lookup_order\n";
    As::admin(&server).save("procedures/find.yaml", finder).await.is(201);
    As::admin(&server).publish(json!({})).await.is(201);
    project.write("tools.yaml", TOOLS.replace("lookup_order", "find_order"));
    project.set_steps("\n    - say: Two.\n");
    let (server, told) = restart(&project, server);
    has_in_order(&told, &["procedures/help.yaml, tools.yaml", "drafts", "lookup_order", "procedures/find.yaml"]);
    assert_eq!(greeting(&server).await, "One.");
    assert_eq!(server.get(&address(HELP)).await.is(200)["draft"], true);

    project.write("tools.yaml", TOOLS);
    let (server, told) = restart(&project, server);
    assert!(!told.contains("warning"), "{told}");
    assert_eq!(greeting(&server).await, "Two.");
    assert_eq!(server.get(&address("procedures/find.yaml")).await.is(200)["live"], 1);
}
