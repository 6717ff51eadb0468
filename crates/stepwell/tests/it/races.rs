//! Messages that overlap, or come twice.

use serde_json::json;

use crate::support::{Project, REFUND};

#[tokio::test]
async fn two_yeses_at_once_give_one_refund() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    for round in 1..=10 {
        let id = format!("c{round}");
        server.reach_question(&id, 80).await;
        let answers = tokio::join!(server.say(&id, "Yes"), server.say(&id, "Yes"));
        assert_eq!(json!(answers).to_string().matches("R-77").count(), 1, "{answers:?}");
        assert_eq!(project.shop.requests("/refunds").len(), round);
    }
}

#[tokio::test]
async fn a_yes_delivered_twice_leaves_the_next_question_open() {
    let again = REFUND.replace("{{ customer.order }}", "90");
    let project = Project::with_steps(&format!("{REFUND}{again}"));
    let server = project.serve();
    server.reach_question("c", 80).await;
    let yes = || server.send("c", json!({"id": "m-2", "text": "Yes"}));
    let (first, at_once) = tokio::join!(yes(), yes());
    assert_eq!(first["status"], "awaiting_confirmation");
    assert_eq!([&at_once, &yes().await], [&first, &first]);
    assert_eq!(project.shop.requests("/refunds").len(), 1);
    assert_eq!(server.conversation("c").await["status"], "awaiting_confirmation");
}

#[tokio::test]
async fn a_message_during_a_slow_look_up_is_kept_and_answers_no_question() {
    for words in ["hello?", "Yes"] {
        let project = Project::with_steps(REFUND);
        let server = project.serve();
        server.open("c", 80).await;
        project.shop.hold("/orders");
        let interrupt = async {
            project.shop.receives("/orders").await;
            server.say_and_go("c", words).await;
            project.shop.release();
        };
        let (answer, ()) = tokio::join!(server.say("c", "It came broken"), interrupt);
        assert_eq!(answer["status"], "awaiting_confirmation", "{answer}");
        assert_eq!([server.count("c", "customer_said").await, server.count("c", "confirmation_asked").await], [2, 1]);
        assert_eq!([project.shop.requests("/orders").len(), project.shop.requests("/refunds").len()], [1, 0]);
    }
}

#[tokio::test]
async fn a_turn_goes_on_when_its_caller_hangs_up() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    server.reach_question("c", 80).await;
    project.shop.hold("/refunds");
    tokio::select! {
        answer = server.say("c", "Yes") => panic!("answered before the shop did: {answer}"),
        () = project.shop.receives("/refunds") => project.shop.release(),
    }
    server.hears("c", "R-77").await;
    assert_eq!(project.shop.requests("/refunds").len(), 1);
}

#[tokio::test]
async fn an_ordinary_turn_does_not_wait_for_the_checker() {
    let project = Project::empty();
    let model =
        |path: &str| format!("{{provider: openai, model: m, base_url: \"${{SHOP_URL}}/{path}\", timeout: 10m}}");
    project.write("stepwell.yaml", format!("models: {{agent: {}, checker: {}}}", model("polite"), model("checker")));
    project.write("agents/main.prompt", "{{#step Greet}}Ask for their name.{{/step}}");
    project.shop.hold("/checker/chat/completions");
    let server = project.serve();
    server.open("c", 1).await;
    assert_eq!(server.say("c", "Hello").await["replies"][0]["text"], "Who is this?");
    project.shop.receives("/checker/chat/completions").await;
    assert_eq!(server.say("c", "Guess").await["replies"][0]["text"], "Who is this?");
}
