//! One user in one chat. It is the same type on every platform, so one test can run on all.

use std::sync::Arc;

use super::{
    log::{Watched, in_time},
    matcher::{Matcher, says},
    post::{Post, Said, User},
    screen::{Place, Screen, Sent, View},
};

const UNFINISHED: &str = "\n\n…";

/// What a stand-in does when a user acts.
pub(super) trait Platform: Send + Sync {
    fn post(&self, place: Place, user: User, post: &Post) -> Said;
    fn redeliver(&self, said: &Said);

    /// Not every platform tells a bot of an edit or a pin.
    fn edit(&self, _said: &Said, _text: &str) {}
    fn pin(&self, _place: Place, _user: User, _message: i64) {}

    fn press(&self, _place: Place, _user: User, _message: i64, _data: &str) -> Said {
        panic!("this platform has no buttons")
    }
}

#[derive(Clone)]
pub struct Chat {
    pub place: Place,
    pub user: User,
    platform: Arc<dyn Platform>,
    view: Watched<View>,
}

impl Chat {
    pub(super) fn new(platform: impl Platform + 'static, screen: &Screen, place: Place, user: User) -> Self {
        Self { place, user, platform: Arc::new(platform), view: screen.view(place) }
    }

    /// The same chat, with someone else at the keyboard.
    pub fn by(&self, user: User) -> Self {
        Self { user, ..self.clone() }
    }

    /// Sends a string or a [`Post`], and waits for nothing.
    pub fn say(&self, post: impl Into<Post>) -> Said {
        self.platform.post(self.place, self.user, &post.into())
    }

    /// Sends, and waits for a message that comes afterwards and matches.
    pub async fn ask(&self, post: impl Into<Post>, expected: impl Into<Matcher>) -> Sent {
        let earlier = self.view.read(|view| view.sent.len());
        self.say(post);
        self.take_text(earlier, expected.into()).await
    }

    /// Sends `text`, and waits for the scripted model's default answer to it.
    pub async fn echo(&self, text: &str) -> Sent {
        self.ask(text, Matcher::from("echo:").and(text)).await
    }

    /// Waits for a matching message, past or future, that no earlier wait has returned. An answer that is still
    /// being written does not count.
    pub async fn expect(&self, expected: impl Into<Matcher>) -> Sent {
        self.take_text(0, expected.into()).await
    }

    /// Waits for an answer that is still being written.
    pub async fn expect_start(&self, words: &str) -> Sent {
        self.take(0, words, |sent| sent.text.ends_with(UNFINISHED) && sent.text.contains(words)).await
    }

    pub async fn ask_for_start(&self, post: impl Into<Post>, words: &str) -> Sent {
        self.say(post);
        self.expect_start(words).await
    }

    /// Like [`Chat::expect`], by any property: `|sent| !sent.buttons.is_empty()`.
    pub async fn expect_where(&self, wanted: impl Fn(&Sent) -> bool) -> Sent {
        self.take(0, "a message that meets the condition", wanted).await
    }

    /// Waits until `message` is as wanted, as after an edit or its deletion.
    pub async fn changed(&self, message: &Sent, wanted: impl Fn(&Sent) -> bool) -> Sent {
        let what = format!("a change to message {}", message.id);
        self.watch(&what, |view| view.sent.iter().find(|sent| sent.id == message.id && wanted(sent)).cloned()).await
    }

    /// Waits until the chat's messages, taken together, are as wanted.
    pub async fn until(&self, wanted: impl Fn(&[Sent]) -> bool) -> Vec<Sent> {
        self.watch("the messages to meet the condition", |view| Some(visible(view)).filter(|all| wanted(all))).await
    }

    /// Waits for a message that matches, and gives its text. A later wait may return the answer that it grows into.
    pub async fn expect_preview(&self, expected: impl Into<Matcher>) -> String {
        let expected: Matcher = expected.into();
        let find = |view: &View| visible(view).into_iter().map(|sent| sent.text).find(|text| expected.matches(text));
        self.watch(&format!("a preview: {expected}"), find).await
    }

    /// Waits for the bot to react to a message, and gives the emoji.
    pub async fn expect_reaction(&self, said: &Said) -> String {
        self.watch("a reaction", |view| view.reactions.iter().find(|(id, _)| *id == said.id).cloned()).await.1
    }

    pub async fn expect_typing(&self) {
        self.watch("a typing sign", |view| (view.typing > 0).then_some(())).await;
    }

    /// Presses the button with the shortest label that matches. A stale copy of a message can still be pressed, as
    /// on a phone that has not caught up. Where the choices are listed by number, it types the number.
    #[track_caller]
    pub fn press(&self, message: &Sent, label: impl Into<Matcher>) -> Said {
        let label: Matcher = label.into();
        let matching = message.buttons.iter().filter(|button| label.matches(&button.label));
        let Some(button) = matching.min_by_key(|button| button.label.len()) else {
            let Some(number) = listed_number(&message.text, &label) else {
                panic!("no button or numbered choice is {label} on {message:#?}")
            };
            let needs_mention = says("delivery-mention-number").matches(&message.text);
            return self.say(if needs_mention { Post::mention(&number) } else { Post::text(&number) });
        };
        self.press_data(message, &button.data)
    }

    /// Presses a button with any data, whether or not the message has it.
    pub fn press_data(&self, message: &Sent, data: &str) -> Said {
        self.platform.press(self.place, self.user, message.id, data)
    }

    pub fn edit(&self, said: &Said, text: &str) {
        self.platform.edit(said, text);
    }

    /// Pins the message with this id, which makes the platform post a notice in the user's name.
    pub fn pin(&self, message: i64) {
        self.platform.pin(self.place, self.user, message);
    }

    /// Has the platform deliver the same events again.
    pub fn redeliver(&self, said: &Said) {
        self.platform.redeliver(said);
    }

    /// The bot's messages that are not deleted, oldest first.
    pub fn messages(&self) -> Vec<Sent> {
        self.view.read(visible)
    }

    /// The bot's messages and files that notified, deleted ones too, oldest first.
    pub fn rings(&self) -> Vec<Sent> {
        self.view.read(|view| view.sent.iter().filter(|sent| !sent.silent && !sent.ephemeral).cloned().collect())
    }

    pub fn texts(&self) -> Vec<String> {
        self.messages().into_iter().map(|sent| sent.text).collect()
    }

    /// The texts without previews, which are deleted only after their answers have come.
    pub fn finals(&self) -> Vec<String> {
        self.texts().into_iter().filter(|text| !text.ends_with('…')).collect()
    }

    /// How many of the messages match now.
    pub fn count(&self, expected: impl Into<Matcher>) -> usize {
        let expected: Matcher = expected.into();
        self.texts().iter().filter(|text| expected.matches(text)).count()
    }

    /// As [`Chat::count`], without previews.
    pub fn count_finals(&self, expected: impl Into<Matcher>) -> usize {
        let expected: Matcher = expected.into();
        self.finals().iter().filter(|text| expected.matches(text)).count()
    }

    pub fn typing_signs(&self) -> usize {
        self.view.read(|view| view.typing)
    }

    async fn take_text(&self, from: usize, expected: Matcher) -> Sent {
        self.take(from, &expected.to_string(), |sent| !sent.text.ends_with(UNFINISHED) && expected.matches(&sent.text))
            .await
    }

    async fn take(&self, from: usize, what: &str, wanted: impl Fn(&Sent) -> bool) -> Sent {
        let find = |view: &View| {
            let position = (from..view.sent.len())
                .find(|at| !view.sent[*at].deleted && wanted(&view.sent[*at]) && !view.taken.contains(at))?;
            Some((position, view.sent[position].clone()))
        };
        let (position, sent) = self.watch(what, find).await;
        self.view.update(|view| view.taken.push(position));
        sent
    }

    async fn watch<R>(&self, what: &str, check: impl FnMut(&View) -> Option<R>) -> R {
        in_time(self.view.until(check), || format!("{what} in {:?}, which shows {:#?}", self.place, self.texts())).await
    }
}

fn listed_number(text: &str, label: &Matcher) -> Option<String> {
    let text = text.replace('\\', "");
    let choices = text.lines().rev().filter_map(|line| line.split_once(". "));
    let matching = choices.filter(|(number, words)| number.parse::<u8>().is_ok() && label.matches(words));
    matching.min_by_key(|(_, words)| words.len()).map(|(number, _)| number.to_owned())
}

fn visible(view: &View) -> Vec<Sent> {
    view.sent.iter().filter(|sent| !sent.deleted).cloned().collect()
}
