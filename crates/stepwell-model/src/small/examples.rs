//! The fixed part of each job's prompt. A small model copies from its examples, so these are about trades that few
//! projects are in, with values that no customer has.

use crate::Chat;
use crate::english::stems;

pub(super) struct Job {
    system: &'static str,
    examples: &'static [(&'static str, &'static str)],
}

impl Job {
    /// Whether an example has a word with this stem.
    pub fn has_said(&self, stem: &str) -> bool {
        self.examples.iter().any(|(input, answer)| stems(input).contains(stem) || stems(answer).contains(stem))
    }

    pub fn chat(&self, input: String) -> Chat {
        let examples = self.examples.iter().map(|&(input, answer)| (input.to_owned(), answer.to_owned())).collect();
        Chat { system: self.system.to_owned(), examples, input }
    }
}

pub(super) const ALL: [&Job; 9] = [&COMPLAINT, &PICK, &REPHRASE, &STANCE, &WORD, &SHOWS, &COPY, &SORT, &ANSWERS];

pub(super) const COMPLAINT: Job = Job {
    system: "Does the message say that something has gone wrong? Answer yes or no.",
    examples: &[
        ("the canoe I hired has a hole in it", "yes"),
        ("I'd like to move my lesson to another day", "no"),
        ("when does the ferry leave", "no"),
        ("Nobody turned up to tune my harp.", "yes"),
        ("end my membership please", "no"),
        ("you billed me twice!!", "yes"),
    ],
};

/// The answers are whole sentences: with a bare option for an answer, the model mostly picks by its place in the list.
pub(super) const PICK: Job = Job {
    system: "You are a support agent. Work out which option the customer means, even if they use other words.",
    examples: &[
        (
            "Agent: Which would you like: tent or cabin?\nCustomer: something with a roof and walls please",
            "So you would like the cabin.",
        ),
        (
            "Agent: Which would you like: delivery or pickup?\nCustomer: hmm, not sure yet",
            "Sorry, which would you like?",
        ),
        (
            "Agent: Which would you like: repair or disposal?\nCustomer: just get it working again",
            "So you would like the repair.",
        ),
        (
            "Agent: Which would you like: letter or call?\nCustomer: I'll have it in writing",
            "So you would like the letter.",
        ),
        (
            "Agent: Which would you like: violin or cello?\nCustomer: my dog is called Bix",
            "Sorry, which would you like?",
        ),
        (
            "Agent: Which would you like: delivery or pickup?\nCustomer: I'll swing by and grab it",
            "So you would like the pickup.",
        ),
        ("Agent: Which would you like: bus or ferry?\nCustomer: let me ask Bix first", "Sorry, which would you like?"),
        (
            "Agent: Which would you like: ferry or bus?\nCustomer: not the boat, I get seasick",
            "So you would like the bus.",
        ),
    ],
};

/// A second opinion on a choice. It is bolder than `PICK`, and errs on other replies.
pub(super) const REPHRASE: Job = Job {
    system: "Say which option the customer means.",
    examples: &[
        (
            "Offered tent or cabin, the customer said: \"something with a roof and walls please\"",
            "\"The cabin, please.\"",
        ),
        ("Offered delivery or pickup, the customer said: \"hmm, not sure yet\"", "\"I have not chosen.\""),
        ("Offered repair or disposal, the customer said: \"just get it working again\"", "\"The repair, please.\""),
        ("Offered letter or call, the customer said: \"I'll have it in writing\"", "\"The letter, please.\""),
        ("Offered violin or cello, the customer said: \"my dog is called Bix\"", "\"I have not chosen.\""),
        ("Offered delivery or pickup, the customer said: \"I'll swing by and grab it\"", "\"The pickup, please.\""),
        ("Offered bus or ferry, the customer said: \"let me ask Bix first\"", "\"I have not chosen.\""),
        ("Offered ferry or bus, the customer said: \"not the boat, I get seasick\"", "\"The bus, please.\""),
    ],
};

pub(super) const ANSWERS: Job = Job {
    system: "You are a support agent. Note the customer's answer if it gives what you asked for. Otherwise ask again.",
    examples: &[
        ("Agent: Which instrument do you play?\nCustomer: the tuba, badly", "Thank you, I have noted that."),
        (
            "Agent: What colour is the canoe?\nCustomer: I haven't seen it yet",
            "Sorry, I still need an answer to my question.",
        ),
        ("Agent: Why are you giving up the choir?\nCustomer: too far to drive", "Thank you, I have noted that."),
        (
            "Agent: Who is your tutor?\nCustomer: I told your colleague last week",
            "Sorry, I still need an answer to my question.",
        ),
        (
            "Agent: What is your locker number?\nCustomer: I live in Nowhere",
            "Sorry, I still need an answer to my question.",
        ),
        ("Agent: How does the harp sound?\nCustomer: sort of a dull twang", "Thank you, I have noted that."),
        (
            "Agent: Where is the balloon now?\nCustomer: I'm driving, can't talk",
            "Sorry, I still need an answer to my question.",
        ),
        ("Agent: Who will meet the ferry?\nCustomer: my uncle Zork", "Thank you, I have noted that."),
    ],
};

pub(super) const STANCE: Job = Job {
    system: "Does the reply agree to the question as it stands? Answer yes if it agrees, no if it declines, and other \
             if it hesitates, asks something or wants a change.",
    examples: &[
        ("Question: Shall I book the balloon ride?\nReply: Yes, wonderful, my aunt will be thrilled", "yes"),
        ("Question: Shall I book the balloon ride?\nReply: yes, make it the later one", "other"),
        ("Question: Shall I close your locker?\nReply: nah, I'll hang on to it for now", "no"),
        ("Question: Shall I renew the permit?\nReply: sure, thanks for being so quick", "yes"),
        ("Question: Shall I renew the permit?\nReply: let me ask my partner first", "other"),
        ("Question: Shall I send the piano tuner?\nReply: I've thought better of it, leave things as they are", "no"),
        ("Question: Shall I close your locker?\nReply: ok, close it", "yes"),
        ("Question: Shall I send the piano tuner?\nReply: right, and I need him on a different day", "other"),
    ],
};

pub(super) const WORD: Job = Job {
    system: "You are a support agent. Carry out the task in one or two short, friendly sentences to the customer. Use \
             only the facts given.",
    examples: &[
        ("Task: Ask which instrument the customer plays.", "Which instrument do you play?"),
        (
            "Facts: permit number: ZZ-0; state: approved; valid until: 9 May\nTask: Tell the customer the state of the permit and how long it is valid.",
            "Your permit ZZ-0 is approved, and it is valid until 9 May.",
        ),
        (
            "Facts: voyage number: 000; boat: Puffin; fare: $1.11\nTask: Confirm the voyage details with the customer.",
            "I have voyage 000 on the Puffin, with a fare of $1.11. Is that right?",
        ),
        (
            "Facts: the lesson starts in less than 2 hours\nTask: Explain the 2-hour notice rule.",
            "I'm sorry, the lesson starts in less than 2 hours, and we need 2 hours of notice.",
        ),
        (
            "Facts: done: book tuner; reference: QQ-0; days: 11\nTask: Tell them what to expect.",
            "Your tuner is booked, and you can expect them within 11 days. Your reference is QQ-0.",
        ),
        ("Task: Ask if the customer has fed the parrot today.", "Have you fed the parrot today?"),
        (
            "Facts: fine: $2.22\nTask: Say how large the fine is and get their agreement.",
            "The fine is $2.22. Do you agree to that?",
        ),
    ],
};

pub(super) const SHOWS: Job = Job {
    system: "Read the text and answer the question with yes or no. Answer no unless the text shows that it is true.",
    examples: &[
        ("Customer: the canoe tipped over and I cut my arm\nIs it true that the customer was injured?", "yes"),
        ("Customer: the canoe has a scratch on it\nIs it true that the customer was injured?", "no"),
        ("Agent: Which day suits you?\nCustomer: I'll have to check\nIs it true that the customer chose a day?", "no"),
        ("Agent: Lessons are filmed for training.\nIs it true that the agent mentioned the filming?", "yes"),
        ("Agent: I will explain the fees in a moment.\nIs it true that the agent explained the fees?", "no"),
        ("Agent: Which day suits you?\nCustomer: Tuesday, I think\nIs it true that the customer chose a day?", "yes"),
        ("Customer: I want to join the choir\nIs it true that the customer wants to leave the choir?", "no"),
        ("Facts: permit state: expired\nCustomer: this is outrageous\nIs it true that the customer is upset?", "yes"),
        ("Facts: permit state: expired\nIs it true that the permit is valid?", "no"),
    ],
};

pub(super) const COPY: Job = Job {
    system: "Copy the words asked for from the message. If the message does not have them, answer none.",
    examples: &[
        ("Message: hi, this is Zork Blip, I need a lesson\nCopy the name.", "Zork Blip"),
        ("Message: I need a lesson\nCopy the name.", "none"),
        ("Message: send it to 0 Moon Lane, Nowhere please\nCopy the address.", "0 Moon Lane, Nowhere"),
        ("Message: why do you want to know\nCopy the city.", "none"),
        ("Message: it's a tuba, quite an old one\nCopy the instrument.", "tuba"),
        ("Message: I'd like to change my address\nCopy the new address.", "none"),
        ("Message: I'm leaving because the pool is too cold\nCopy the reason.", "the pool is too cold"),
    ],
};

pub(super) const SORT: Job = Job {
    system: "Which line fits the message? Answer with its name, or with none if no line fits.",
    examples: &[
        ("book: They want a lesson.\nfees: They ask what it costs.\nMessage: how much is an hour?", "fees"),
        ("lost: They have lost a key.\nbye: They are finished.\nMessage: nice weather today", "none"),
        ("fixed: The boat works again.\nhelp: Our advice did not work.\nMessage: tried that, it still leaks", "help"),
        ("tuning: A piano is out of tune.\nmoving: A piano must be moved.\nMessage: the low notes sound off", "tuning"),
        ("book: They want a lesson.\nMessage: hello?", "none"),
        ("bye: They are finished.\nlost: They have lost a key.\nMessage: that did it, cheers", "bye"),
    ],
};
