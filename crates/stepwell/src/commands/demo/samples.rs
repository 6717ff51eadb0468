//! Two weeks of sample conversations. The real engine plays them, with scripted moves and stubbed tools.

use anyhow::{Context, Result, anyhow, bail};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use stepwell_lab::scenario::{self, Action, Moment, Scenario, Setup, Turn};
use stepwell_runtime::{Release, Runtime};

const STORIES: &str = include_str!("samples.yaml");
/// Gone through again and again.
const MIX: [&str; 13] = [
    "status",
    "refund",
    "cancellation",
    "replacement",
    "silent",
    "status",
    "refund",
    "shipped",
    "helped-by-staff",
    "status",
    "replacement",
    "declined",
    "refund",
];
/// How many samples each of the past days has, the earliest first.
const PER_DAY: [i64; 14] = [2, 3, 1, 4, 3, 2, 1, 3, 5, 4, 2, 4, 5, 3];
/// With how many minutes ago each began.
const IN_THE_INBOX: [(&str, i64); 3] = [("approval", 48), ("handoff", 31), ("unknown", 12)];
const NAMES: [&str; 11] = ["Ada", "Bruno", "Chidi", "Dana", "Emil", "Farah", "Goran", "Hana", "Iris", "Jonas", "Keiko"];
const ITEMS: [(&str, &str); 7] = [
    ("floor lamp", "112"),
    ("serving dish", "38.5"),
    ("picture frame", "24"),
    ("side table", "149"),
    ("plant pot", "31.9"),
    ("water jug", "27"),
    ("bread bin", "46"),
];
const PAUSE: SignedDuration = SignedDuration::from_secs(50);

pub async fn store(runtime: &Runtime, release: &Release) -> Result<()> {
    let now = runtime.parts().clock.now();
    let days = PER_DAY.iter().zip((1..=PER_DAY.len() as i64).rev());
    let earlier = days.flat_map(|(count, ago)| (0..*count).map(move |nth| ago * 24 * 60 - 90 - nth * 67));
    let setup = Setup { model: runtime.parts().model.clone(), live: false };
    for (index, (story, minutes)) in MIX.into_iter().cycle().zip(earlier).chain(IN_THE_INBOX).enumerate() {
        let report =
            scenario::run(release, &sample(story, index, now - SignedDuration::from_mins(minutes))?, &setup).await;
        if let Some(failure) = report.failures.first() {
            bail!("In the sample `{story}`, {}", failure.message);
        }
        runtime.import(&format!("sample-{}", index + 1), &report.trace).await?;
    }
    Ok(())
}

fn sample(story: &str, index: usize, began: Timestamp) -> Result<Scenario> {
    let text = STORIES
        .split("---")
        .find(|text| text.lines().any(|line| line.strip_prefix("name: ") == Some(story)))
        .context("no such story")?;
    let (order, (item, total)) = ((2001 + 7 * index).to_string(), ITEMS[index % ITEMS.len()]);
    let mut text = text.replace("ORDER", &order).replace("ITEM", item).replace("TOTAL", total);
    for (date, days) in [("RECENT", -4), ("OLD", -52), ("SOON", 3)] {
        text = text.replace(date, &(began + SignedDuration::from_hours(24 * days)).strftime("%F").to_string());
    }
    let mut parsed = scenario::parse("samples.yaml", &text).map_err(|errors| anyhow!("{errors:?}"))?;
    let mut scenario = parsed.pop().context("an empty story")?;
    let name = NAMES[index % NAMES.len()];
    let customer = [("name", json!(name)), ("email", json!(format!("{}@example.com", name.to_lowercase())))];
    scenario.customer = customer.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    scenario.turns = scenario.turns.into_iter().flat_map(|turn| [pause_before(&turn), turn]).skip(1).collect();
    Ok(Scenario { now: Some(Moment::Exact(began)), channel: "sample".to_owned(), ..scenario })
}

fn pause_before(turn: &Turn) -> Turn {
    Turn { action: Action::Advance(PAUSE), moves: Vec::new(), expect: Vec::new(), ..turn.clone() }
}
