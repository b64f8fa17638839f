//! Uploads and artifacts.

use super::{detail, talking};
use crate::support::*;

const OUTPUTS: &str = "/mnt/user-data/outputs";

#[tokio::test]
async fn files_are_uploaded_under_names_of_their_own_and_announced() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
    bot.chat.ask(Post::text("compare").document("报告.txt", "first").document("报告.txt", "second"), "echo:").await;
    let uploads: Vec<_> = backend.calls_to("POST /uploads").into_iter().flat_map(|call| call.files).collect();
    assert_eq!(uploads.iter().map(File::text).collect::<Vec<_>>(), ["first", "second"]);
    assert_ne!(uploads[0].name, uploads[1].name);
    assert_eq!(
        backend.last_run().body["input"]["messages"][0]["additional_kwargs"]["files"][0],
        json!({"filename": "报告.txt", "size": 5, "path": "/mnt/user-data/uploads/报告.txt", "is_image": false})
    );
}

#[tokio::test]
async fn a_refused_upload_is_reported_and_the_message_still_runs() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
    backend.faults.on("POST /uploads").answer(413, detail("File too large"));
    bot.chat.ask(Post::text("read it").document("big.txt", "…"), "echo:").await;
    bot.chat.expect(says("notice-file-lost")).await;
}

#[tokio::test]
async fn langgraph_gets_images_and_text_inside_the_message() {
    let (bot, backend) = Backend::with_bot(Flavour::LangGraph, "").await;
    backend.script("A cat.").script("Read.");
    bot.chat.ask(Post::text("what is it?").photo(b"\xFF\xD8\xFF"), "A cat.").await;
    assert!(backend.last_run().text.contains("data:image/jpeg;base64,/9j/"));
    bot.chat.ask(Post::text("read").document("a.txt", "plain words").document("b.bin", b"\0\xFF"), "Read.").await;
    assert!(backend.last_run().text.contains("plain words"));
    bot.chat.expect(says("notice-file-lost")).await;
    assert!(backend.refusals.all().is_empty());
}

#[tokio::test]
async fn only_this_turns_artifacts_are_sent() {
    let (bot, backend, _) = talking(Flavour::August, "").await;
    backend.script(Script::new().present(&format!("{OUTPUTS}/plan #1?.txt"), "the plan").say("Here it is."));
    bot.chat.say("write it");
    let sent = bot.chat.expect_where(|sent| !sent.files.is_empty()).await;
    assert_eq!((&*sent.files[0].name, &*sent.files[0].text()), ("plan #1?.txt", "the plan"));
    bot.chat.echo("thanks").await;
    assert_eq!(backend.calls.matching(|call| call.path.contains("/artifacts/")).len(), 1);
}

#[tokio::test]
async fn an_artifact_survives_a_summary_in_the_middle_of_its_run() {
    let (bot, backend, _) = talking(Flavour::August, "").await;
    backend.script(Script::new().present(&format!("{OUTPUTS}/plan.txt"), "the plan").summarise("…").say("Done."));
    bot.chat.say("write it");
    assert_eq!(bot.chat.expect_where(|sent| !sent.files.is_empty()).await.files[0].text(), "the plan");
}

#[tokio::test]
async fn nothing_outside_the_outputs_folder_is_fetched() {
    let (bot, backend, _) = talking(Flavour::August, "").await;
    let paths = [
        "/mnt/user-data/uploads/a.txt".to_owned(),
        format!("{OUTPUTS}/../uploads/a.txt"),
        format!("{OUTPUTS}-old/a.txt"),
    ];
    backend.script(paths.iter().fold(Script::new(), |script, path| script.present(path, "private")).say("Here."));
    bot.chat.ask("send it", says("notice-file-lost")).await;
    assert!(backend.calls.matching(|call| call.path.contains("a.txt")).is_empty());
}
