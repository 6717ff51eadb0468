//! The outbox: nothing lost, nothing out of order, nothing from before.

use std::sync::Arc;

use stepwell_channels::courier::{Courier, report};
use stepwell_engine::{Message, Values};
use stepwell_runtime::Runtime;
use stepwell_store::Store;

use crate::support::{Received, Receiver, World, release};

const STEPS: &str = "[{say: One.}, {say: Two.}, {escalate: {team: billing}}]";
const EVENTS: [&str; 4] = ["reply.sent", "reply.sent", "run.finished", "handoff.requested"];
const SECRET: &str = "whsec_c2VjcmV0LW9mLXRoZS13ZWJob29rLXRlc3Rz";

fn settings(receiver: &Receiver, more: &str) -> String {
    stepwell_net::secrets::provide("HOOK_SECRET", SECRET);
    format!("webhooks: [{{url: '{}/hook', secret: '${{HOOK_SECRET}}'{more}}}]", receiver.url)
}

async fn talk(runtime: &Runtime, id: &str, channel: &str) {
    runtime.open(Some(id.into()), Values::new(), channel.into()).await.unwrap();
    runtime.send(id, Message { text: "hi".into(), ..Message::default() }).await.unwrap();
}

fn kinds(received: &[Received], id: &str) -> Vec<String> {
    let own = received.iter().filter(|received| received.body["data"]["conversation"] == id);
    own.map(|received| received.body["type"].as_str().unwrap().to_owned()).collect()
}

async fn pass(world: &World, courier: &mut Courier, steps: u32, seconds: i64) {
    for _ in 0..steps {
        world.advance(seconds);
        courier.catch_up().await.unwrap();
    }
}

async fn one_conversation(status: u16) -> (Arc<World>, Receiver, Runtime, Courier) {
    let (world, receiver) = (Arc::<World>::default(), Receiver::start().await);
    let runtime = world.start(Store::in_memory().unwrap(), &settings(&receiver, ""), STEPS).await;
    let mut courier = Courier::new(runtime.clone()).await.unwrap();
    receiver.answers(status);
    talk(&runtime, "a", "web").await;
    courier.catch_up().await.unwrap();
    (world, receiver, runtime, courier)
}

#[tokio::test]
async fn nothing_is_lost_across_a_restart_and_an_hours_outage() {
    let (world, receiver, folder) = (Arc::<World>::default(), Receiver::start().await, tempfile::tempdir().unwrap());
    let path = folder.path().join("store.db");
    let start = async || {
        let runtime = world.start(Store::open(&path).unwrap(), &settings(&receiver, ""), STEPS).await;
        (Courier::new(runtime.clone()).await.unwrap(), runtime)
    };
    receiver.answers(503);
    let (mut courier, runtime) = start().await;
    talk(&runtime, "queued", "web").await;
    pass(&world, &mut courier, 30, 60).await;
    talk(&runtime, "only-committed", "web").await;
    drop((courier, runtime));

    let (mut courier, runtime) = start().await;
    pass(&world, &mut courier, 30, 60).await;
    assert_eq!(report(&runtime).await.unwrap()[0].waiting, 8);
    assert!((4..20).contains(&receiver.all().len()), "{} attempts", receiver.all().len());
    receiver.answers(200);
    pass(&world, &mut courier, 70, 60).await;

    assert_eq!(kinds(&receiver.accepted(), "queued"), EVENTS);
    assert_eq!(kinds(&receiver.accepted(), "only-committed"), EVENTS);
    for (one, other) in receiver.all().iter().flat_map(|one| receiver.all().into_iter().map(move |other| (one, other)))
    {
        assert_eq!(one.body == other.body, one.headers["webhook-id"] == other.headers["webhook-id"]);
    }
    for file in std::fs::read_dir(&folder).unwrap() {
        assert!(!String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).contains(&SECRET[6..]));
    }
}

#[tokio::test]
async fn a_new_webhook_gets_its_topics_from_then_on_and_no_samples() {
    let (world, receiver) = (Arc::<World>::default(), Receiver::start().await);
    let runtime = world.start(Store::in_memory().unwrap(), "name: Shop", STEPS).await;
    let mut courier = Courier::new(runtime.clone()).await.unwrap();
    talk(&runtime, "before", "web").await;
    courier.catch_up().await.unwrap();
    runtime.publish(release(&settings(&receiver, ", events: [handoffs]"), STEPS)).await.unwrap();
    talk(&runtime, "after", "web").await;
    talk(&runtime, "made-up", "sample").await;
    courier.catch_up().await.unwrap();
    assert_eq!((receiver.all().len(), kinds(&receiver.all(), "after")), (1, vec!["handoff.requested".to_owned()]));
    assert_eq!(receiver.all()[0].body["data"]["team"], "billing");
}

#[tokio::test]
async fn gone_disables_the_endpoint_until_a_setting_changes() {
    let (world, receiver, runtime, mut courier) = one_conversation(410).await;
    receiver.answers(200);
    pass(&world, &mut courier, 3, 3600).await;
    assert!(report(&runtime).await.unwrap()[0].disabled && receiver.all().len() == 1);
    runtime.publish(release(&settings(&receiver, ", events: [replies]"), STEPS)).await.unwrap();
    courier.catch_up().await.unwrap();
    assert_eq!(kinds(&receiver.accepted(), "a"), EVENTS);
}

#[tokio::test]
async fn a_redirect_is_a_failure_and_what_is_given_up_can_be_sent_again() {
    let (world, receiver, runtime, mut courier) = one_conversation(307).await;
    pass(&world, &mut courier, 71, 3600).await;
    assert_eq!(report(&runtime).await.unwrap()[0].given_up, 0);
    pass(&world, &mut courier, 40, 3600).await;
    let failed = report(&runtime).await.unwrap().remove(0);
    assert!(failed.given_up == 4 && failed.last_error.unwrap().contains("redirect"));
    assert!(receiver.all().iter().all(|received| received.path == "/hook"));
    receiver.answers(200);
    runtime.parts().store.retry_deliveries(runtime.parts().clock.now()).await.unwrap();
    courier.catch_up().await.unwrap();
    assert_eq!(kinds(&receiver.accepted(), "a"), EVENTS);
}
