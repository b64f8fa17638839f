//! One crash or one failing database at a time, each at a chosen moment.

use sqlx::Executor;

use crate::support::{crowd::Crowd, *};

const CHATS: usize = 20;

fn chats(bot: &Bot) -> Vec<Chat> {
    (0..CHATS).map(|number| bot.private(User::numbered(number))).collect()
}

fn task(chat: &Chat) -> String {
    format!("task {}.", chat.user.id)
}

/// Each chat has had one answer, and nothing else but a preview that the kill cut off.
async fn expect_one_answer_each(chats: &[Chat]) {
    for chat in chats {
        chat.expect("finished").await;
        chat.ask("/status", says("status-idle")).await;
        let texts = chat.finals();
        assert_eq!(texts.len(), 2, "{texts:?}");
        assert_eq!(texts[0], format!("{} finished", task(chat)));
    }
}

#[tokio::test]
async fn twenty_turns_go_on_from_their_stored_step_after_a_kill() {
    let (mut bot, barrier) = (Bot::with(Crowd::SETTINGS).await, Barrier::new());
    let held = barrier.clone();
    bot.model.otherwise(Purpose::Chat, move |prompt| match prompt.tool_results().len() {
        0 => Reply::tool("calculator", json!({"expression": "6*7"})),
        _ => Reply::text(prompt.last_user_text()).hold(&held).then(" finished"),
    });
    let chats = chats(&bot);
    chats.iter().for_each(|chat| drop(chat.say(task(chat))));
    barrier.reached_by(CHATS).await;

    bot.kill().await;
    barrier.release();
    bot.serve().await;

    expect_one_answer_each(&chats).await;
    let prompts = bot.model.asked(Purpose::Chat);
    assert_eq!(prompts.iter().filter(|prompt| prompt.tool_results().is_empty()).count(), CHATS, "a step ran twice");
    assert!(prompts.iter().all(|prompt| prompt.texts("user").len() == 1 && prompt.tool_results().len() <= 1));
}

#[tokio::test]
async fn twenty_remote_runs_are_rejoined_after_a_kill() {
    let ((mut bot, backend), barrier) = (Backend::with_bot(Flavour::August, Crowd::SETTINGS).await, Barrier::new());
    let held = barrier.clone();
    backend.otherwise(move |run| Script::new().say_around(&run.text, &held, " finished"));
    let chats = chats(&bot);
    chats.iter().for_each(|chat| drop(chat.say(task(chat))));
    barrier.reached_by(CHATS).await;

    bot.restart().await;
    barrier.release();

    expect_one_answer_each(&chats).await;
    assert_eq!(backend.runs.all().len(), CHATS);
}

#[tokio::test]
async fn a_message_that_was_stored_but_never_confirmed_runs_once() {
    let mut bot = Bot::start().await;
    bot.chat.echo("first").await;
    bot.telegram.confirmed().await;
    let said = bot.chat.say("second");
    bot.chat.expect("echo: second").await;

    bot.kill().await;
    bot.chat.redeliver(&said);
    bot.serve().await;

    bot.chat.echo("third").await;
    assert_eq!(bot.model.last(Purpose::Chat).texts("user"), ["first", "second", "third"]);
}

#[tokio::test]
async fn a_reply_that_was_on_its_way_at_a_kill_comes_again_marked() {
    let mut bot = Bot::start().await;
    bot.telegram.refuse_previews();
    let acknowledgement = bot.telegram.faults.on("sendMessage").hold_after();
    bot.chat.say("hello");
    acknowledgement.reached().await;

    bot.restart().await;

    bot.chat.expect(says("delivery-possible-repeat").and("echo: hello")).await;
    assert_eq!(bot.model.asked(Purpose::Chat).len(), 1);
}

#[tokio::test]
async fn a_turn_that_keeps_crashing_the_process_is_set_aside_with_a_reply() {
    let (mut bot, barrier) = (on_sqlite().await, Barrier::new());
    let fatal = barrier.clone();
    bot.model.otherwise(Purpose::Chat, move |prompt| match prompt.last_user_text() {
        "poison" => Reply::empty().after(&fatal),
        text => Reply::text(&format!("echo: {text}")),
    });
    bot.serve().await;
    bot.chat.say("poison");
    barrier.reached().await;
    bot.chat.say("the next one");

    for deaths in 1..=6 {
        barrier.reached_by(deaths).await;
        bot.restart().await;
    }

    bot.chat.expect("echo: the next one").await;
    says("failure-internal").assert(&bot.chat.texts()[0]);
    assert_eq!(bot.model.asked(Purpose::Chat).len(), 7);
}

#[tokio::test]
async fn a_locked_database_confirms_nothing() {
    let mut bot = on_sqlite().await;
    bot.serve().await;
    let mut other_program = bot.home.connect().await;
    other_program.execute("BEGIN IMMEDIATE").await.unwrap();

    expect_no_confirmation(&bot, bot.server()).await;
    other_program.execute("ROLLBACK").await.unwrap();

    expect_one_late_answer(&bot).await;
}

/// Makes every statement on `table` fail, from before `act` until a step has failed for it.
async fn without_table(bot: &Bot, table: &str, act: impl FnOnce()) {
    bot.home.sql(&format!("ALTER TABLE {table} RENAME TO away")).await;
    act();
    bot.server().logged("a step failed").await;
    bot.home.sql(&format!("ALTER TABLE away RENAME TO {table}")).await;
}

#[tokio::test]
async fn a_read_that_fails_before_a_remote_run_costs_neither_the_run_nor_its_file() {
    for table in ["messages", "files"] {
        let (bot, backend) = Backend::with_bot(Flavour::August, "[gateway]\nrequest_timeout = \"5s\"").await;
        let key_is_stored = backend.faults.on("POST /threads").hold_after();
        bot.chat.say(Post::text("read it").document("a.txt", "plain words"));
        key_is_stored.reached().await;

        without_table(&bot, table, || key_is_stored.release()).await;

        bot.chat.expect("echo:").await;
        assert_eq!(backend.called("POST /uploads").await.files[0].text(), "plain words");
        assert_eq!((backend.runs.all().len(), bot.chat.finals().len()), (1, 1));
    }
}

#[tokio::test]
async fn a_thread_that_cannot_be_read_for_a_moment_still_gives_its_goal() {
    let bot = Bot::start().await;
    bot.chat.echo("Plan a trip to Oslo").await;
    bot.model.synthesis(Reply::json(json!({"objective": "Plan a trip to Oslo"})));

    without_table(&bot, "messages", || drop(bot.chat.say("/goal from-chat"))).await;

    bot.chat.expect(says("goal-saved")).await;
}

#[tokio::test]
async fn a_file_that_cannot_be_stored_for_a_moment_is_still_written() {
    let (bot, barrier) = (Bot::start().await, Barrier::new());
    let write = Reply::tool("write_file", json!({"path": "list.txt", "content": "socks"}));
    bot.model.chat(write.then_tool("read_file", json!({"path": "list.txt"})).after(&barrier)).chat("Saved");
    bot.chat.say("Make a list");
    barrier.reached().await;

    without_table(&bot, "files", || barrier.release()).await;

    bot.chat.expect("Saved").await;
    assert_eq!(bot.model.last(Purpose::Chat).tool_results(), ["Wrote 5 bytes to list.txt.", "socks"]);
}

#[cfg(target_os = "linux")]
mod full_disk {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

    use super::*;

    /// Past its limit on a file's size, a process that ignores SIGXFSZ sees its writes fail, as on a full disk.
    async fn serve(bot: &Bot) -> Server {
        bot.home.serve_after("trap '' XFSZ").await
    }

    fn set_full(server: &Server, is_full: bool) {
        let usual = getrlimit(Resource::Fsize);
        let limit = if is_full { Rlimit { current: Some(0), ..usual } } else { usual };
        prlimit(Pid::from_raw(server.id() as i32), Resource::Fsize, limit).unwrap();
    }

    #[tokio::test]
    async fn nothing_is_confirmed() {
        let bot = on_sqlite().await;
        let server = serve(&bot).await;
        set_full(&server, true);

        expect_no_confirmation(&bot, &server).await;
        set_full(&server, false);

        expect_one_late_answer(&bot).await;
    }

    #[tokio::test]
    async fn an_answer_waits_for_room_and_is_not_paid_for_twice() {
        let (bot, barrier) = (on_sqlite().await, Barrier::new());
        let server = serve(&bot).await;
        bot.model.chat(Reply::text("echo: hello").after(&barrier));
        bot.chat.say("hello");
        barrier.reached().await;

        set_full(&server, true);
        barrier.release();
        server.logged("could not be stored").await;
        assert!(bot.chat.finals().is_empty());
        set_full(&server, false);

        expect_one_late_answer(&bot).await;
    }
}

/// Not yet serving.
async fn on_sqlite() -> Bot {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    bot.home = Home::on_sqlite(&[&bot.telegram.settings(), &bot.model.settings()]).await;
    bot
}

async fn expect_no_confirmation(bot: &Bot, server: &Server) {
    bot.chat.say("hello");
    // By the second failure, a poll could have confirmed the message.
    server.logged(says("channel-store-failed").and("failures=2")).await;
    assert_eq!(bot.telegram.unconfirmed().len(), 1);
    assert!(bot.model.asked(Purpose::Chat).is_empty());
}

async fn expect_one_late_answer(bot: &Bot) {
    bot.chat.expect("echo: hello").await;
    bot.chat.echo("again").await;
    assert_eq!(bot.chat.finals(), ["echo: hello", "echo: again"]);
    assert_eq!(bot.model.asked(Purpose::Chat).len(), 2);
}

#[tokio::test]
async fn steps_that_share_a_commit_are_kept_or_dropped_each_by_itself() {
    use goalpost::internals::sending::{Address, ChannelId, ChatId, Store};
    let folder = tempfile::tempdir().unwrap();
    let store = Store::sqlite(&folder.path().join("steps.db")).await.unwrap();
    let address = |number: usize| {
        let (channel, chat) = (ChannelId::new("telegram"), ChatId::new(number.to_string()));
        Address { channel, chat, topic: None, is_group: false }
    };
    let is_kept = |number: usize| !number.is_multiple_of(3);
    let take_step = async |number| {
        let step = store.step_at(&address(number).conversation(), &address(number)).await.unwrap();
        if is_kept(number) {
            step.commit().await.unwrap();
            assert!(store.conversation(&address(number).conversation()).await.unwrap().is_some());
        }
    };
    futures_util::future::join_all((0..100).map(take_step)).await;

    for number in 0..100 {
        let stored = store.conversation(&address(number).conversation()).await.unwrap();
        assert_eq!(stored.is_some(), is_kept(number), "{number}");
    }
}
