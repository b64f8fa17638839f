//! Pictures, documents and voice notes, in both directions.

use super::*;

on_every_platform!(
    a_photo_reaches_the_model_at_full_size,
    an_album_is_one_turn,
    an_album_in_a_group_needs_one_mention,
    a_document_reaches_the_workspace,
    a_voice_note_is_transcribed,
    a_voice_note_without_a_transcriber_is_explained,
    a_sticker_is_explained,
    an_oversized_file_is_explained_and_not_fetched,
    the_agents_file_comes_back_as_an_attachment,
);

/// Bytes that begin as a JPEG does.
fn picture(name: &str) -> Vec<u8> {
    [b"\xFF\xD8\xFF\xE0", name.as_bytes()].concat()
}

fn pictures_seen(bot: &Bot) -> usize {
    bot.model.last(Purpose::Chat).turns.iter().map(|turn| turn.images).sum()
}

async fn a_photo_reaches_the_model_at_full_size<S: StandIn>() {
    use base64::{Engine, prelude::BASE64_STANDARD};
    let bot = start_on::<S>("").await;
    bot.chat.ask(Post::text("what is this").photo(picture("a fox")), "what is this").await;
    assert!(bot.model.last(Purpose::Chat).mentions(&BASE64_STANDARD.encode(picture("a fox"))));
    let download = wire(&bot).calls.wait_for(bot.platform.facts().is_download).await;
    assert!(download.header("authorization").is_none() || bot.platform.lacks(Feature::OpenDownloads));
}

async fn an_album_is_one_turn<S: StandIn>() {
    let bot = start_on::<S>("").await;
    needs!(bot, Albums);
    let album = Post::text("which is cheapest").photo(picture("one")).photo(picture("two")).photo(picture("three"));
    bot.chat.ask(album, "which is cheapest").await;
    assert_eq!((runs(&bot), pictures_seen(&bot)), (1, 3));
}

async fn an_album_in_a_group_needs_one_mention<S: StandIn>() {
    let bot = start_on::<S>("").await;
    needs!(bot, Albums);
    bot.group().say(Post::default().photo(picture("private")).photo(picture("holiday")));
    bot.group().ask(Post::mention("compare").photo(picture("one")).photo(picture("two")), "compare").await;
    assert_eq!((runs(&bot), pictures_seen(&bot)), (1, 2));
}

async fn a_document_reaches_the_workspace<S: StandIn>() {
    let bot = start_on::<S>("").await;
    bot.model.chat(Reply::tool("read_file", json!({"path": "notes.txt"}))).chat("Read.");
    bot.chat.ask(Post::text("read this").document("notes.txt", "the gate code is 4711"), "Read.").await;
    Matcher::from("the gate code is 4711").assert(bot.model.last(Purpose::Chat).tool_results()[0]);
}

async fn a_voice_note_is_transcribed<S: StandIn>() {
    let mut bot = Bot::prepare_on(S::start().await, "").await;
    needs!(bot, Voice);
    bot.home.configure(&format!("[transcription]\nbase_url = \"{}\"", bot.model.base_url()));
    bot.serve().await;
    bot.model.transcript("water the plants");
    bot.chat.ask(Post::default().voice("OggS and so on"), Matcher::from("echo:").and("water the plants")).await;
    assert_eq!(bot.model.called("transcriptions").await.files[0].bytes, b"OggS and so on");
}

async fn a_voice_note_without_a_transcriber_is_explained<S: StandIn>() {
    let bot = start_on::<S>("").await;
    needs!(bot, Voice);
    bot.chat.ask(Post::default().voice("OggS"), says("voice-off")).await;
}

async fn a_sticker_is_explained<S: StandIn>() {
    let bot = start_on::<S>("").await;
    needs!(bot, Stickers);
    bot.chat.ask(Post::default().sticker(), says("unsupported-message")).await;
    assert_eq!(runs(&bot), 0);
}

async fn an_oversized_file_is_explained_and_not_fetched<S: StandIn>() {
    let bot = start_on::<S>("").await;
    needs!(bot, FileSizes);
    bot.chat.ask(Post::default().document("film.bin", "…").claiming_size(3 << 30), says("file-too-large")).await;
    assert!(wire(&bot).calls.matching(bot.platform.facts().is_download).is_empty());
}

async fn the_agents_file_comes_back_as_an_attachment<S: StandIn>() {
    let bot = start_on::<S>("").await;
    let file = report(&bot, &bot.chat).await.files.remove(0);
    assert_eq!((file.name.as_str(), file.text().as_str()), ("report.txt", "all is well"));
}

#[tokio::test]
async fn a_file_whose_response_was_lost_is_marked_as_a_possible_repeat() {
    let bot = Bot::start().await;
    bot.telegram.faults.on("sendDocument").lose();
    assert_eq!(report(&bot, &bot.chat).await.text, "");
    assert_eq!(bot.chat.expect(says("delivery-possible-repeat")).await.files[0].name, "report.txt");
}

#[tokio::test]
async fn a_file_that_a_mirror_finds_too_large_holds_nothing_up() {
    let bot = Bot::start().await;
    bot.telegram.faults.on("sendDocument").always().answer(413, "<html><h1>413 Request Entity Too Large</h1></html>");
    bot.model.chat(Reply::tool("write_file", json!({"path": "report.txt", "content": "all is well"})));
    bot.model.chat(Reply::tool("send_file", json!({"path": "report.txt"}))).chat("Here it is.");
    bot.chat.ask("write a report", "Here it is.").await;
    bot.chat.echo("next").await;
    assert_eq!(bot.telegram.calls_to("sendDocument").len(), 1);
}
