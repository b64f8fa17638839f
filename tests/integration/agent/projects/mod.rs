//! Threads that work in a real folder.

mod access;
mod approvals;
mod files;
mod sharing;
mod shell;

use std::{fs, path::PathBuf};

use tempfile::TempDir;

use super::*;

/// Ada's chat, in the project `site`, which Bob may use too and Carol may not.
struct Scene {
    bot: Bot,
    /// Holds the project's folder, and whatever lies outside it.
    around: TempDir,
}

impl Scene {
    async fn with(settings: &str) -> Self {
        let around = TempDir::new().unwrap();
        let folder = around.path().join("site");
        fs::create_dir(&folder).unwrap();
        let project = format!("[projects.site]\npath = '{}'\nallow = ['telegram:{}']", folder.display(), BOB.id);
        let mut bot = Bot::prepare(Channel::Telegram, &project).await;
        bot.home.configure(settings);
        bot.serve().await;
        enter(&bot.chat, "site").await;
        Self { bot, around }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.around.path().join("site").join(name)
    }

    fn put(&self, name: &str, content: &str) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    fn get(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.path(name)).ok()
    }

    fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    /// What the project's folder holds, at its top.
    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("")).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    async fn reload(&self, settings: &str) {
        self.bot.home.configure(settings);
        self.bot.home.run(&["reload"]).await.success();
    }

    async fn bob(&self) -> Chat {
        let bob = self.bot.private(BOB);
        enter(&bob, "site").await;
        bob
    }

    /// Has the model make a call that asks first, and gives the card.
    async fn card(&self, chat: &Chat, call: Reply) -> Sent {
        self.bot.model.chat(call);
        chat.ask("Change it", says("approval-request")).await
    }

    /// Sends a decision, and gives the result that the model then read.
    async fn decide(&self, chat: &Chat, command: &str) -> String {
        let answer = fresh_answer();
        self.bot.model.chat(answer.as_str());
        chat.ask(command, &answer).await;
        last_result(&self.bot)
    }
}

async fn enter(chat: &Chat, name: &str) {
    chat.ask(format!("/project {name}"), says("project-entered")).await;
}

fn writing(path: &str, content: &str) -> Reply {
    Reply::tool("write_file", json!({"path": path, "content": content}))
}

fn script(code: &str) -> Reply {
    Reply::tool("run_code", json!({"code": code}))
}

fn verdict(status: &str, quote: &str) -> Reply {
    let criteria = json!([{"number": 1, "met": !quote.is_empty(), "quote": quote}]);
    Reply::json(json!({"criteria": criteria, "status": status, "progress": true}))
}
