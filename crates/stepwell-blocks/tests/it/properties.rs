//! Seeded random edits.

use fastrand::Rng;
use serde_json::{Value, json};
use stepwell_blocks::{Block, Format};

pub const AWKWARD: &str = include_str!("awkward.yaml");
const BARE: &str = "procedure:\n- One step.\n- {decide: [{if: x, then: [a b]}, {else: c d}]} # beside\n";
const JSON: &str = "{\"name\":\"J\",\"procedure\":{\"main\":[{\"say\":\"hi\"},\"end\"]}}\n";
const PLAIN: &str = "Procedure: P\n<!--\n7. not a step\n-->\n\n1. Ask.\n\n2. If cross:\n     apologise.\n   Otherwise:\n\tsmile.\n4. Done.  \n";
const PROMPT: &str =
    "---\n# note\nsteps:\n  a: {attempts: 2} # why\n---\nHi {{ #step  A }}use {{tool: x}} {{ odd }}{{/step}} é\n";

const SLIPS: u64 = 1000;

const STRINGS: [&str; 36] = [
    "",
    " ",
    "two words",
    "a: b",
    "a #b",
    "# c",
    "- d",
    "? e",
    "@tool now",
    "{{ x }}",
    "[a, b]",
    "a, b",
    "it's",
    "say \"x\"",
    "it's \"x\"",
    "back\\slash",
    "true",
    "null",
    "~",
    "12",
    "1e3",
    "007",
    "end",
    "<end />",
    "a\nb",
    "a\n\n  b\n# c",
    " lead",
    "trail ",
    "a\n",
    "tab\there",
    "a\r\nb",
    "“smart”",
    "é ☂ 𝄞",
    "\u{a0}- x\u{2028}\u{0}",
    "*a &b !c |",
    "a -",
];

fn as_saved(text: &str) -> [String; 4] {
    let crlf = text.replace('\n', "\r\n");
    [text.to_owned(), format!("\u{feff}{crlf}"), text.trim_end().to_owned(), text.replacen('\n', "\r\n", 3)]
}

/// As a browser gives them back.
fn read(format: Format, text: &str) -> Block {
    let blocks = format.read(text).unwrap_or_else(|refusal| panic!("{refusal}\n{text}"));
    serde_json::from_str(&json!(blocks).to_string().replace("1.0", "1")).unwrap()
}

#[test]
fn no_edit_changes_no_byte() {
    let aliases =
        "procedure:\n  main: &all\n    - &a {say: hi}\n    - <<: *a\n      id: b\n    - *a\n    - ? x\n  more: *all\n";
    let yaml = [AWKWARD, BARE, JSON, aliases].map(|text| (Format::Yaml, text));
    for (format, text) in yaml.into_iter().chain([(Format::Plain, PLAIN), (Format::Prompt, PROMPT)]) {
        for text in as_saved(text) {
            assert_eq!(format.write(&text, &read(format, &text)).unwrap(), text);
        }
    }
}

fn string(rng: &mut Rng) -> Value {
    STRINGS[rng.usize(..STRINGS.len())].into()
}

fn value(rng: &mut Rng) -> Value {
    match rng.u8(..7) {
        0 => json!(rng.u8(..)),
        1 => json!([string(rng), string(rng)]),
        2 => json!({"rule": string(rng)}),
        3 => json!({string(rng).as_str().unwrap(): {"enum": [string(rng)], "n": null}}),
        _ => string(rng),
    }
}

fn new_step(rng: &mut Rng) -> Block {
    let (id, text) = (rng.u64(1 << 20..1 << 40), string(rng));
    let arm = json!({"id": id + 1, "kind": "if", "fields": {"if": text}, "lists": {"then": []}});
    let steps = [
        json!({"id": id, "kind": "do", "fields": {"do": text}}),
        json!({"id": id, "kind": "say", "fields": {"say": text, "choices": value(rng)}}),
        json!({"id": id, "kind": "end", "fields": {"end": true}}),
        json!({"id": id, "kind": "decide", "lists": {"decide": [arm]}}),
    ];
    serde_json::from_value(steps[rng.usize(..4)].clone()).unwrap()
}

/// Calls `change` on a list of steps, chosen by walking down at random.
fn in_some_steps(block: &mut Block, rng: &mut Rng, change: &mut dyn FnMut(&mut Vec<Block>, &mut Rng)) -> bool {
    let mut keys: Vec<String> = block.lists.keys().cloned().collect();
    rng.shuffle(&mut keys);
    keys.iter().any(|key| {
        let (is_branch, list) = (block.kind == "branch", &mut block.lists[key]);
        let at = rng.usize(..list.len().max(1));
        if !is_branch && list.get_mut(at).is_some_and(|inner| in_some_steps(inner, rng, change)) {
            return true;
        }
        ["steps", "then", "else", "otherwise"].contains(&key.as_str()) && rng.bool() && {
            change(list, rng);
            true
        }
    })
}

fn edit_step(step: &mut Block, rng: &mut Rng) {
    match rng.u8(..4) {
        0 if ["do", "say", "note"].contains(&step.kind.as_str()) => {
            _ = step.fields.insert(step.kind.clone(), string(rng))
        }
        1 => _ = step.lists.entry("otherwise".into()).or_default(),
        _ => _ = step.fields.insert(["id", "with", "done_when"][rng.usize(..3)].into(), value(rng)),
    }
}

/// Adds, changes and moves, and never deletes.
fn edit(root: &mut Block, rng: &mut Rng) {
    let mut held = rng.bool().then(|| new_step(rng));
    in_some_steps(root, rng, &mut |steps, rng| match rng.usize(..steps.len().max(1)) {
        _ if steps.is_empty() => {}
        at if held.is_none() && rng.bool() => held = Some(steps.remove(at)),
        at => edit_step(&mut steps[at], rng),
    });
    while held.is_some() {
        in_some_steps(root, rng, &mut |steps, rng| steps.insert(rng.usize(..=steps.len()), held.take().unwrap()));
    }
    let sections = &mut root.lists["procedure"];
    match rng.u8(..12) {
        0 => sections.reverse(),
        1 => _ = sections[0].fields.insert("name".into(), format!("part: {}", rng.u32(..)).into()),
        2 => _ = root.fields.insert(["name", "examples", "trigger"][rng.usize(..3)].into(), value(rng)),
        _ => {}
    }
}

#[test]
fn edited_blocks_come_back_from_their_text_and_no_comment_is_lost() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let original = [AWKWARD, AWKWARD, BARE, JSON][rng.usize(..4)];
        let mut text = as_saved(original)[rng.usize(..4)].clone();
        for _ in 0..2 {
            let mut blocks = read(Format::Yaml, &text);
            (0..rng.u8(1..5)).for_each(|_| edit(&mut blocks, rng));
            let written = Format::Yaml.write(&text, &blocks).unwrap_or_else(|refusal| panic!("seed {seed}: {refusal}"));
            assert!(read(Format::Yaml, &written).says(&blocks), "seed {seed}:\n{written}");
            text = written;
        }
        let comments = original.lines().filter_map(|line| Some(&line[line.find("# ")?..]));
        for comment in comments.filter(|comment| !comment.contains("is text")) {
            let times = |text: &str| text.lines().filter(|line| line.ends_with(comment)).count();
            assert_eq!(times(&text), times(original), "seed {seed}: {comment}\n{text}");
        }
    }
}

#[test]
fn a_mistyped_file_that_has_blocks_keeps_its_bytes_and_takes_edits() {
    let slips = [
        "#", " #", "\n", " ", "-", "- ", ": ", "? ", "&a ", "*a", "!!str ", "[", "]", "{", "}", ",", "'", "\"", "|",
        "é", "\t", "",
    ];
    let (mut readable, mut refused) = (0, 0);
    for seed in 0..SLIPS {
        let rng = &mut Rng::with_seed(seed);
        let mut text = AWKWARD.to_owned();
        for _ in 0..rng.u8(1..4) {
            let at = text.floor_char_boundary(rng.usize(..text.len()));
            text.replace_range(at..text.floor_char_boundary(at + rng.usize(..3)), slips[rng.usize(..slips.len())]);
        }
        let Ok(mut blocks) = Format::Yaml.read(&text) else { continue };
        assert_eq!(Format::Yaml.write(&text, &blocks).as_ref(), Ok(&text), "seed {seed}");
        if !blocks.list("procedure").is_empty() {
            edit(&mut blocks, rng);
            readable += 1;
            refused += usize::from(Format::Yaml.write(&text, &blocks).is_err());
        }
    }
    assert!(readable > SLIPS as usize / 5 && refused * 50 < readable, "{refused} of {readable} edits were refused");
}

#[test]
fn numbered_steps_and_prompts_come_back_from_their_text() {
    let words = ["Say so.", "If late:\n  stop.\nOtherwise:\n  1. smile", "2. é", "a\n\nb"];
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let text = &as_saved(PLAIN)[rng.usize(..4)];
        let mut blocks = read(Format::Plain, text);
        let steps = &mut blocks.lists["steps"];
        steps.push(Block { id: 99, ..Block::new("line", [("text", words[rng.usize(..4)].into())]) });
        rng.shuffle(steps);
        steps[0].fields["text"] = words[rng.usize(..4)].into();
        steps.iter_mut().zip(1..).for_each(|(step, n)| _ = step.fields.insert("number".into(), format!("{n}").into()));
        assert!(read(Format::Plain, &Format::Plain.write(text, &blocks).unwrap()).says(&blocks), "seed {seed}");

        let text = &as_saved(PROMPT)[rng.usize(..4)];
        let mut blocks = read(Format::Prompt, text);
        blocks.fields["steps"][["a", "b"][rng.usize(..2)]]["done_when"] = value(rng);
        blocks.lists["pieces"].swap(1, 3);
        blocks.lists["pieces"][1].fields["name"] = "other".into();
        let written = Format::Prompt.write(text, &blocks).unwrap();
        assert!(read(Format::Prompt, &written).says(&blocks), "seed {seed}:\n{written}");
        assert!(written.contains("# why") && written.contains("{{ #step  A }}"), "seed {seed}:\n{written}");
    }
}
