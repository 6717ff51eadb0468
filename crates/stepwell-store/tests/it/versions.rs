use stepwell_store::PageRequest;
use stepwell_store::versions::{NewPublication, NewVersion, Refusal, Revision};

use crate::places::Place;

fn version(path: &str, version: u32, text: Option<&str>) -> NewVersion {
    let (path, identity, text) = (path.to_owned(), path.to_lowercase(), text.map(str::to_owned));
    NewVersion { path, version, identity, text, ..NewVersion::default() }
}

fn revision(versions: Vec<NewVersion>, number: u32, changes: &[(&str, Option<u32>)]) -> Revision {
    let changes = changes.iter().map(|(path, version)| ((*path).to_owned(), *version)).collect();
    let publication = Some(NewPublication { number, changes, ..NewPublication::default() });
    Revision { versions, publication, ..Revision::default() }
}

async fn a_refused_revision_stores_none_of_its_parts(place: &Place) {
    let store = place.store().await;
    store.revise(revision(vec![version("a", 1, Some("one"))], 1, &[("a", Some(1))])).await.unwrap().unwrap();
    let (before, other_process) = (store.shelf().await.unwrap(), place.store().await);
    let cases = [
        (version("a", 1, Some("late")), 2, Refusal::Stale { path: "a".into(), latest: 1 }),
        (version("A", 1, Some("twin")), 2, Refusal::Clash { path: "A".into(), other: "a".into() }),
        (version("a", 2, Some("two")), 1, Refusal::Overtaken { live: 1 }),
    ];
    for (new, number, refusal) in cases {
        let refused = other_process.revise(revision(vec![version("b", 1, Some("fine")), new], number, &[])).await;
        assert_eq!(refused.unwrap(), Err(refusal));
        assert_eq!(store.shelf().await.unwrap(), before);
    }
}

async fn each_publication_remembers_what_was_live(place: &Place) {
    let store = place.store().await;
    let revisions = [
        revision(vec![version("a", 1, Some("")), version("b", 1, Some(""))], 1, &[("a", Some(1)), ("b", Some(1))]),
        revision(vec![version("a", 2, Some("two")), version("b", 2, None)], 2, &[("a", Some(2)), ("b", None)]),
        revision(Vec::new(), 3, &[("a", Some(1))]),
    ];
    for revision in revisions {
        store.revise(revision).await.unwrap().unwrap();
    }
    assert_eq!(store.live_versions(1).await.unwrap(), [("a".into(), 1), ("b".into(), 1)].into());
    assert_eq!(store.live_versions(2).await.unwrap(), [("a".into(), 2)].into());
    let listed = store.sources(PageRequest::default()).await.unwrap().items;
    assert!(matches!(&listed[..], [only] if only.is_draft && only.live == Some(1) && only.latest.version == 2));
}

on_both!(a_refused_revision_stores_none_of_its_parts, each_publication_remembers_what_was_live,);
