use stepwell_store::{SessionHolder, UserChange, UserChanged, attachments::Attachment};

use crate::{places::Place, second};

async fn users_are_named_in_any_case_and_one_admin_stays(place: &Place) {
    let stores = [place.store().await, place.store().await];
    let add =
        async |name: &str| stores[0].add_user(name.into(), "admin".into(), "hash".into(), second(0)).await.unwrap();
    let (zoe, ada) = (add("Zoe").await.unwrap(), add("ada").await.unwrap());
    assert_eq!(add("ZOE").await, None);
    assert_eq!(stores[0].user_named("zOE".into()).await, Ok(Some(zoe.clone())));
    assert_eq!(stores[0].users().await, Ok(vec![ada.clone(), zoe.clone()]));

    let holder = SessionHolder::User(zoe.clone());
    stores[0].open_session([1; 32], holder.clone(), second(0), second(10)).await.unwrap();
    assert_eq!(stores[1].session([1; 32], second(9)).await, Ok(Some(holder)));
    assert_eq!(stores[1].session([1; 32], second(10)).await, Ok(None));
    stores[0].change_user(zoe.number, UserChange::Password("new".into())).await.unwrap();
    assert_eq!(stores[1].session([1; 32], second(9)).await, Ok(None));

    let removals = tokio::join!(
        stores[0].change_user(zoe.number, UserChange::Remove),
        stores[1].change_user(ada.number, UserChange::Remove)
    );
    assert!((removals.0 == Ok(UserChanged::LastAdmin)) != (removals.1 == Ok(UserChanged::LastAdmin)));
}

async fn a_key_counts_until_it_is_removed(place: &Place) {
    let store = place.store().await;
    let number = store.add_key("crm".into(), "[]".into(), [7; 32], second(0)).await.unwrap();
    store.open_session([1; 32], SessionHolder::Key([7; 32]), second(0), second(10)).await.unwrap();
    assert_eq!(store.session([1; 32], second(0)).await, Ok(Some(SessionHolder::Key([7; 32]))));
    assert_eq!(store.key([7; 32]).await.unwrap().unwrap().name, "crm");
    assert_eq!(store.remove_key(number).await.unwrap().unwrap().hash, [7; 32]);
    assert_eq!(store.key([7; 32]).await, Ok(None));
    for fresh in ["first", "second"] {
        assert_eq!(store.widget_key(fresh.into()).await.unwrap(), "first");
    }
}

async fn a_conversation_has_only_so_many_attachments(place: &Place) {
    let store = place.store().await;
    store.append(crate::commit("a", 1, 1)).await.unwrap();
    let file = |id: &str| Attachment { id: id.into(), name: "a.png".into(), media_type: "image/png".into(), size: 2 };
    for (id, is_kept) in [("1", true), ("2", false)] {
        assert_eq!(store.attach("a", file(id), [0, 255], second(0), 1).await, Ok(is_kept));
    }
    assert_eq!(store.attachment_with_content("a", "1").await, Ok(Some((file("1"), vec![0, 255]))));
    assert_eq!(store.attach("b", file("1"), [0], second(0), 1).await, Ok(false));
    assert_eq!(store.attachment("b", "1").await, Ok(None));
}

on_both!(
    users_are_named_in_any_case_and_one_admin_stays,
    a_key_counts_until_it_is_removed,
    a_conversation_has_only_so_many_attachments,
);
