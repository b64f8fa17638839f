//! A Bot API server in `--local` mode, which gives a file as a path on its disk.

use super::{adapter::Adapter, *};
use goalpost::internals::sending::{Attachment, DownloadError};
use std::path::Path;

#[tokio::test]
async fn a_file_is_read_from_the_servers_folder() {
    let bot = Bot::start().await;
    for (folder, code) in [(Telegram::TOKEN.to_owned(), "4711"), (Telegram::TOKEN.replace(':', "~"), "0815")] {
        bot.telegram.keep_files_in(bot.home.path("server").join(folder));
        let (name, done) = (format!("{code}.txt"), format!("Read {code}."));
        bot.model.chat(Reply::tool("read_file", json!({"path": name}))).chat(done.as_str());
        bot.chat.ask(Post::text("read this").document(&name, format!("the gate code is {code}")), done.as_str()).await;
        let prompt = bot.model.last(Purpose::Chat);
        assert!(prompt.tool_results().pop().unwrap().contains(&format!("the gate code is {code}")), "{prompt:?}");
    }
}

async fn refusal(adapter: &Adapter, path: &Path, limit: u64) -> DownloadError {
    let file = json!({"file_id": "7", "file_unique_id": "7", "file_path": path});
    adapter.telegram.faults.on("getFile").answer(200, json!({"ok": true, "result": file}));
    let file = Attachment { source: "7".into(), name: "a".into(), mime: "a/b".into(), size: None, is_voice: false };
    let Err(error) = adapter.channel.download(&file, limit).await else { panic!("{path:?} was read") };
    error
}

#[tokio::test]
async fn nothing_but_a_file_in_the_bots_folder_is_read_and_no_error_names_a_path() {
    let (adapter, disk) = (Adapter::open(Channel::Telegram).await, Home::empty());
    let (outside, folder) = (disk.write("outside.txt", "private"), disk.path(Telegram::TOKEN));
    let inside = disk.write(&format!("{}/documents/a.txt", Telegram::TOKEN), "12345");
    std::os::unix::fs::symlink(&outside, folder.join("link.txt")).unwrap();
    let names = ["../outside.txt", "link.txt", "documents", "missing.txt"];
    for path in names.map(|name| folder.join(name)).into_iter().chain([outside]) {
        let error = refusal(&adapter, &path, 100).await.to_string();
        assert!(error.contains("folder") && !error.contains('/'), "{error}");
    }
    assert!(matches!(refusal(&adapter, &inside, 4).await, DownloadError::TooLarge));
}
