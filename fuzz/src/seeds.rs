//! Where the search begins: the project's own examples, tests and manual.

use std::{collections::BTreeSet, fs, path::Path};

use serde_json::{Value, json};
use stepwell_lang::{Sources, text::pattern};
use walkdir::WalkDir;

use crate::bundle::pack;

const PROJECTS: [&str; 7] = [
    "examples/shop",
    "examples/billing",
    "examples/helpdesk",
    "crates/stepwell/starter",
    "crates/stepwell-lab/tests/projects/desk",
    "crates/stepwell-lab/tests/projects/rental",
    "benchmarks/side_by_side/sop",
];

/// The text files under a folder of the repository.
pub fn project(folder: &str) -> Sources {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder);
    let read = |entry: walkdir::DirEntry| {
        let name = entry.path().strip_prefix(&folder).ok()?.to_str()?.replace('\\', "/");
        Some((name, fs::read_to_string(entry.path()).ok()?))
    };
    WalkDir::new(&folder).into_iter().flatten().filter_map(read).collect()
}

/// The manual's examples count as one more, each in the file that its fence names.
fn projects() -> Vec<Sources> {
    let mut manual = Sources::new();
    for page in project("docs").values() {
        for example in pattern!(r"(?ms)^```\w* (\S+)\n(.*?)^```").captures_iter(page) {
            manual.entry(example[1].to_owned()).or_default().push_str(&example[2]);
        }
    }
    PROJECTS.map(project).into_iter().chain([manual]).collect()
}

fn files_under(start: &str, ending: &str) -> Vec<(String, String)> {
    projects().into_iter().flatten().filter(|(path, _)| path.starts_with(start) && path.ends_with(ending)).collect()
}

/// Each such file with what it names, and no more: the smaller a seed, the likelier that a change falls in the file.
fn with_what_they_name(start: &str, ending: &str) -> Vec<String> {
    let mut bundles = Vec::new();
    for all in projects() {
        for (path, text) in all.iter().filter(|(path, _)| path.starts_with(start) && path.ends_with(ending)) {
            let mut kept = Sources::from([(path.clone(), text.clone())]);
            while add_named(&all, &mut kept) {}
            bundles.push(pack(&kept));
        }
    }
    bundles
}

/// Whether anything was added.
fn add_named(all: &Sources, kept: &mut Sources) -> bool {
    let before = pack(kept);
    for (path, text) in all {
        let stem = Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
        if path == "tools.yaml" {
            let named = tools(text).filter(|tool| tool.split(':').next().is_some_and(|name| before.contains(name)));
            kept.insert(path.clone(), named.collect());
        } else if path == "stepwell.yaml" || (stepwell_lang::is_source(path) && before.contains(stem)) {
            kept.insert(path.clone(), text.clone());
        }
    }
    pack(kept) != before
}

fn tools(text: &str) -> impl Iterator<Item = &str> {
    pattern!(r"(?m)^\w+:.*\n(?:[ \t].*\n)*").find_iter(text).map(|tool| tool.as_str())
}

pub fn flows() -> Vec<String> {
    with_what_they_name("procedures/", ".yaml")
}

pub fn plain() -> Vec<String> {
    with_what_they_name("procedures/", ".md")
}

pub fn prompts() -> Vec<String> {
    with_what_they_name("agents/", ".prompt")
}

pub fn definitions() -> Vec<String> {
    let with_flow = |path: &str, text: &str, step: &str| {
        let files = [(path, text.to_owned()), ("procedures/p.yaml", format!("procedure: [{step}]"))];
        pack(&files.map(|(path, text)| (path.to_owned(), text)).into())
    };
    let mut seeds = Vec::new();
    for (path, text) in files_under("tools.yaml", "") {
        let call = |tool: &str| format!("{{call: {}}}", tool.split(':').next().unwrap_or_default());
        seeds.extend(tools(&text).map(|tool| with_flow(&path, tool, &call(tool))));
    }
    let fenced = in_manual(pattern!(r"(?ms)^```yaml[^\n]*\n(.*?)^```"));
    let settings = fenced.into_iter().filter(|text| pattern!(r"(?m)^(models|channels|webhooks|hours):").is_match(text));
    let settings = settings.chain(files_under("stepwell.yaml", "").into_iter().map(|(_, text)| text));
    seeds.extend(settings.map(|text| with_flow("stepwell.yaml", &text, "Greet them.")));
    seeds
}

pub fn files() -> Vec<String> {
    let awkward = project("crates/stepwell-blocks/tests/it").remove("awkward.yaml");
    let files = [files_under("procedures/", ""), files_under("agents/", ""), files_under("stepwell.yaml", "")].concat();
    let files = files.into_iter().chain(awkward.map(|text| ("procedures/awkward.yaml".to_owned(), text)));
    files.map(|file| pack(&[file].into())).collect()
}

pub fn prose() -> Vec<String> {
    [files_under("procedures/", ".md"), files_under("agents/", "")].concat().into_iter().map(|(_, text)| text).collect()
}

pub fn scenarios() -> Vec<String> {
    let files = files_under("tests/", ".yaml");
    let each = files.iter().flat_map(|(_, text)| pattern!(r"(?m)^- name:.*\n(?:[ \t].*\n)*").find_iter(text));
    each.map(|scenario| scenario.as_str().to_owned()).collect()
}

pub fn rules() -> Vec<String> {
    let page = project("docs").remove("rules.md").unwrap_or_default();
    let calls = "a.items.filter(i, i.price > 0).map(i, money(i.price))|text.split(' ')[2].substring(1, 4)|\
                 timestamp(a.delivered_at).getDayOfWeek('Asia/Tokyo')|round(number(b) / x, 2) % n|join(list, b)";
    let quoted = pattern!(r"`([^`\n]+)`").captures_iter(&page).map(|found| found[1].to_owned());
    let written =
        in_files(pattern!(r"(?m)rule: ([^}\n]+)")).into_iter().chain(in_files(pattern!(r"(\w* ?\{\{.*\}\})")));
    quoted.chain(written).chain(calls.split('|').map(str::to_owned)).collect()
}

pub fn talk() -> Vec<String> {
    let said = in_files(pattern!(r"(?:customer|say): ([^{}\n]+)"));
    said.into_iter().map(|text| format!("{text}\nI'll refund $1,200.50 for order A-1001. Shall I go ahead?")).collect()
}

pub fn openapi() -> Vec<String> {
    project("crates/stepwell-import/tests/it").remove("hotel.yaml").into_iter().collect()
}

pub fn transcripts() -> Vec<String> {
    let call = |tool: &str, args: Value, result: Value| {
        let function = json!({"name": tool, "arguments": args.to_string()});
        [
            json!({"role": "assistant", "tool_calls": [{"id": "c", "function": function}]}),
            json!({"role": "tool", "tool_call_id": "c", "content": result}),
        ]
    };
    let order = json!({"id": "1001", "total": 86.4, "status": "delivered", "delivered_at": "2027-03-20"});
    let messages = [
        call("lookup_order", json!({"order_number": "1001"}), order),
        [json!({"role": "assistant", "content": "Refund $86.40?"}), json!({"role": "user", "content": "Yes, 1001"})],
        call("issue_refund", json!({"order_id": "1001", "amount": 86.4}), json!("{\"ok\": true}")),
    ];
    let whole = json!({"now": "2027-03-24T10:00", "customer": {"id": "c-1"}, "messages": messages.concat()});
    vec![whole.to_string(), whole["messages"].to_string()]
}

/// Whatever the manual sets as code, and what pasted text brings along.
pub fn dictionary() -> Vec<String> {
    let pasted = "\r|\t|é|🚲|İ|ﷺ|\u{a0}|\u{feff}|\u{2028}|\u{85}|\u{301}|“|”|→|&a |*a|<<: |---\n|<!--|-->|1e308|\
                  79228162514264337593543950335|9223372036854775807|0.0000000000000000000000000001|9999-12-31";
    let words = in_manual(pattern!(r"`([^`\n]{1,30})`")).into_iter().chain(pasted.split('|').map(str::to_owned));
    BTreeSet::from_iter(words).into_iter().collect()
}

fn in_manual(pattern: &stepwell_lang::text::Regex) -> Vec<String> {
    found_in(project("docs").values(), pattern)
}

fn in_files(pattern: &stepwell_lang::text::Regex) -> Vec<String> {
    found_in(projects().iter().flat_map(Sources::values), pattern)
}

fn found_in<'a>(texts: impl Iterator<Item = &'a String>, pattern: &stepwell_lang::text::Regex) -> Vec<String> {
    let found = texts.flat_map(|text| pattern.captures_iter(text)).map(|found| found[1].to_owned());
    BTreeSet::from_iter(found).into_iter().collect()
}
