use base64::{Engine, prelude::BASE64_STANDARD};

use super::*;

#[tokio::test]
async fn a_file_of_many_chunks_passes_through_the_shell_unchanged() {
    let bot = Bot::with("[agent]\napproval_mode = \"auto\"\n[tools]\nshell = true\nsandbox = \"none\"").await;
    let content = noise(1, 700_001);
    bot.model.chat(Reply::tool("shell", json!({"command": "cat in.bin in.bin > out.bin"})));
    bot.model.chat(Reply::tool("send_file", json!({"path": "out.bin"}))).chat("Doubled");
    bot.chat.say(Post::text("double it").document("in.bin", &content));
    let sent = bot.chat.expect_where(|sent| !sent.files.is_empty()).await;
    assert!(sent.files[0].bytes == content.repeat(2));
}

#[tokio::test]
async fn an_image_of_many_chunks_reaches_the_model_whole_and_again_on_a_retry() {
    let (bot, image) = (Bot::start().await, noise(2, 600_001));
    bot.model.chat(Reply::error(503, "busy")).chat("A cat");
    bot.chat.ask(Post::text("what is it?").photo(&image), "A cat").await;
    let (asked, url) = (bot.model.asked(Purpose::Chat), format!("base64,{}\"", BASE64_STANDARD.encode(&image)));
    assert_eq!(asked.len(), 2);
    for prompt in asked {
        assert!(prompt.call.body.to_string().contains(&url));
        assert!(prompt.call.header("content-length").is_some());
    }
}

#[tokio::test]
async fn a_remote_gateway_gets_and_gives_files_of_many_chunks() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
    let (upload, report) = (noise(3, 600_000), "a line of the report\n".repeat(30_000));
    backend.faults.on("GET /report.txt").answer(503, json!({"detail": "busy"}));
    backend.script(Script::new().present("/mnt/user-data/outputs/report.txt", &report).say("Here it is."));
    bot.chat.say(Post::text("report on it").document("data.bin", &upload));
    assert!(bot.chat.expect_where(|sent| !sent.files.is_empty()).await.files[0].text() == report);
    assert!(backend.called("POST /uploads").await.files[0].bytes == upload);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn images_that_wait_for_the_model_are_not_in_memory() {
    const CHATS: usize = 8;
    const IMAGE_BYTES: usize = 4 << 20;
    let (bot, barrier) = (Bot::with("[channels.telegram]\nallow = [\"*\"]").await, Barrier::new());
    let peak_bytes = || {
        let status = fs::read_to_string(format!("/proc/{}/status", bot.server().id())).unwrap();
        let line = status.lines().find(|line| line.starts_with("VmHWM")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap() << 10
    };
    let image = Post::text("look").photo(noise(4, IMAGE_BYTES));
    bot.chat.ask(image.clone(), "echo:").await;
    let before = peak_bytes();

    let chats: Vec<_> = (0..CHATS).map(|number| bot.private(User::numbered(number))).collect();
    for (index, chat) in chats.iter().enumerate() {
        bot.model.chat(Reply::text("A cat").after(&barrier));
        chat.say(image.clone());
        barrier.reached_by(index + 1).await;
    }
    let grown = peak_bytes().saturating_sub(before);
    barrier.release();

    for chat in &chats {
        chat.expect("A cat").await;
    }
    assert!(grown < CHATS * IMAGE_BYTES * 3 / 4, "{grown} bytes");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn cluster_writes_of_files_that_hang_take_few_connections_and_hold_up_no_chat() {
    use sqlx::Executor;
    let (postgres, mut bot) = (Postgres::start().await, Bot::prepare(Channel::Telegram, "").await);
    let open = "[channels.telegram]\nallow = [\"*\"]";
    bot.home = Home::on_postgres(&postgres.url, &[&bot.telegram.settings(), &bot.model.settings(), open]).await;
    bot.serve().await;
    let mut other_program = bot.home.connect().await;
    other_program.execute("BEGIN; LOCK TABLE file_chunks IN EXCLUSIVE MODE").await.unwrap();
    let chats: Vec<_> = (0..16).map(|number| bot.private(User::numbered(number))).collect();
    for chat in &chats {
        chat.say(Post::text("keep it").document("a.bin", noise(5, 600_000)));
    }
    let waiting = async || bot.home.count("pg_locks WHERE NOT granted").await;
    until("writes that wait", async || waiting().await >= 3).await;

    bot.chat.echo("anyone there?").await;
    assert!(waiting().await <= 4);

    other_program.execute("ROLLBACK").await.unwrap();
    for chat in &chats {
        chat.expect("echo: keep it").await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn cluster_lease_is_renewed_while_every_writer_is_taken() {
    use sqlx::Executor;
    let postgres = Postgres::start().await;
    let model = Model::start().await;
    let home = Home::on_postgres(&postgres.url, &[&model.settings()]).await;
    let server = home.serve().await;
    let mut other_program = home.connect().await;
    other_program.execute("BEGIN; LOCK TABLE conversations IN EXCLUSIVE MODE").await.unwrap();
    let mut requests = tokio::task::JoinSet::new();
    for _ in 0..16 {
        requests.spawn(server.api().request("POST", "/api/v1/sessions").json(&json!({})).send());
    }
    until("every writer to wait", async || home.count("pg_locks WHERE NOT granted").await >= 12).await;

    let lease = async || home.sql("SELECT alive_until FROM replicas").await;
    let before = lease().await;
    until("a renewal", async || lease().await != before).await;
}
