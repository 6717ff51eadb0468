use stepwell_words::{asks_for_person, gives_up};

use crate::{cases, check};

fn sorts(read: fn(&str) -> bool, yes: &str, no: &str) {
    check(cases(yes).map(|text| (text, true)).chain(cases(no).map(|text| (text, false))), |text| read(text));
}

#[test]
fn asking_for_a_person() {
    sorts(
        asks_for_person,
        "human | Agent please | a real person! | Can I talk to a human? | I want to speak with your manager about this
        I don't want a bot, get me a person | let me speak to someone | Ich möchte mit einem Mitarbeiter sprechen
        Je veux parler à un conseiller | Quiero hablar con una persona | Vorrei parlare con un operatore",
        "Are you a real person? | I spoke to an agent yesterday | I don't want to talk to a human | A table for one person
        I need a manager account | If this fails I want a human | Do I need to talk to an agent? | The delivery person was rude
        I want a person added to my booking | human?",
    );
}

#[test]
fn giving_up() {
    sorts(
        gives_up,
        "never mind | Nevermind, thanks | Oh, forget it. | ugh I give up | No, don't bother | Vergiss es | Laissez tomber | Olvídalo",
        "cancel my order | I always forget it | never mind the mug, refund the kettle | no | thanks | leave it at the door",
    );
}
