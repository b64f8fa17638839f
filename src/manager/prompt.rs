//! From people's messages to the prompt of one run.

use super::{
    background, commands::Commands, downloads::Downloads, exchange::Exchange, people, runs::Runs, skills,
    worker::Worker,
};
use crate::{
    channel::{Channels, Subject},
    chat::*,
    i18n::t,
    store::*,
};

/// A quote of the bot's own answer only points at it: the thread has the rest.
const OWN_QUOTE_CHARS: usize = 2000;
/// Anyone else's words may reach the model in no other way.
const QUOTE_CHARS: usize = 12_000;

pub(super) struct Prompts<'a> {
    pub worker: Worker<'a>,
    pub runs: Runs<'a>,
    pub downloads: Downloads<'a>,
    pub channels: &'a Channels,
}

impl Prompts<'_> {
    pub async fn take_up(self, mut exchange: Exchange, mut messages: Vec<Message>, mode: RunMode) -> Result<()> {
        let journal = self.worker.journal;
        let (command, mut attachments) = (whole_command(&messages), attachments(&messages));
        let (epoch, branch) = (exchange.step.conversation.epoch, exchange.step.conversation.branch.as_ref());
        let lacks_subject = branch.is_some_and(|branch| branch.subject_told_in != Some(epoch));
        let named_skill = skills::named_in(&messages).filter(|_| exchange.gateway().is_local());
        if command.is_none() && attachments.is_empty() && !lacks_subject && named_skill.is_none() {
            return self.runs.begin(exchange, Input::Prompt(compose(&journal.origin, &messages)), mode).await;
        }
        let Some(actor) = people::end_work_if_shut_out(&mut exchange, &journal.origin.sender).await? else {
            return exchange.end(journal, Finish::Cancelled).await;
        };
        if let Some((command, message)) = command {
            journal.remove(&mut exchange.step)?;
            let then = Box::pin(Commands::new(&mut exchange, actor, self.channels).run(command, message)).await?;
            exchange.settle(then);
            exchange.step.wake_lane(Lane::Work);
            return exchange.commit().await.map(drop);
        }
        let mut skill = None;
        if let Some(named) = named_skill {
            skill = Box::pin(skills::load(exchange, named)).await?;
            exchange = self.worker.exchange().await?;
        }
        if skill.is_some() && !skills::may_load(&exchange, &actor) {
            exchange.say(t!(exchange.lang(), "admins-only"));
            return exchange.end(journal, Finish::Refused).await;
        }
        let (has_files, mut subject, mut files) = (!attachments.is_empty(), None, Vec::new());
        if lacks_subject {
            exchange.commit().await?;
            subject = Box::pin(background::read_subject(self.worker, self.downloads.channel, &messages)).await;
            exchange = self.worker.exchange().await?;
        }
        if let Some(Subject { opening: Some(opening), .. }) = &subject {
            attachments.extend(opening.attachments.iter().filter(|file| !file.is_voice).cloned());
        }
        if !attachments.is_empty() {
            let fetched = Box::pin(self.downloads.fetch(exchange, attachments)).await?;
            exchange = self.worker.exchange().await?;
            let Some(mut fetched) = fetched else { return exchange.end(journal, Finish::Cancelled).await };
            fetched.complain(&mut exchange);
            messages.extend(fetched.speech.into_iter().map(Message::text));
            files = fetched.files;
        }
        if has_files && files.is_empty() && messages.iter().all(|message| message.text.trim().is_empty()) {
            return exchange.end(journal, Finish::Refused).await;
        }
        let mut prompt = Prompt { files, ..compose(&journal.origin, &messages) };
        if let Some(subject) = &subject {
            prompt.add_background(&background::describe_subject(subject));
        }
        if let Some(LoadedSkill { name, instructions }) = skill {
            prompt.add_background(&instructions);
            prompt.skill = Some(name);
        }
        if let Some(branch) = &mut exchange.step.conversation.branch {
            branch.subject_told_in = Some(epoch);
        }
        exchange.go_on(journal, Job::Ask { input: Input::Prompt(prompt), mode }).await
    }
}

/// A command that came in parts, as a cut paste or an album.
fn whole_command(messages: &[Message]) -> Option<(Command, Message)> {
    let first = messages.first().filter(|first| first.may_continue && first.forwarded_from.is_none())?;
    let text = messages.iter().map(|message| &*message.text).collect::<Vec<_>>().join("\n");
    let Parsed::Command(command) = parse(&text) else { return None };
    let attachments = messages.iter().flat_map(|message| message.attachments.clone()).collect();
    Some((command, Message { attachments, ..first.clone() }))
}

fn attachments(messages: &[Message]) -> Vec<Attachment> {
    let quoted = |message: &Message| message.quoted.iter().flat_map(|quote| quote.attachments.clone()).collect();
    messages.iter().flat_map(|message| [message.attachments.clone(), quoted(message)]).flatten().collect()
}

/// The messages as one text. The agent is told who is speaking, and what was quoted or forwarded.
fn compose(origin: &Origin, messages: &[Message]) -> Prompt {
    let as_quote = |text: &str| text.lines().map(|line| format!("> {line}\n")).collect::<String>();
    let parts = messages.iter().map(|Message { text, quoted, forwarded_from, .. }| {
        let quote = quoted.as_ref().filter(|quote| !quote.text.is_empty()).map(|quote| {
            let author = quote.author.as_ref().map_or("you", |author| &author.name);
            let limit = if quote.author.is_some() { QUOTE_CHARS } else { OWN_QUOTE_CHARS };
            format!("In reply to {author}:\n{}\n", as_quote(&clip(&quote.text, limit)))
        });
        match forwarded_from {
            Some(author) => format!("Forwarded from {author}:\n{}", as_quote(text)),
            None => quote.unwrap_or_default() + text,
        }
    });
    let text = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
    let name = origin.sender.name.replace(char::is_control, " ");
    let text = if origin.address.is_group { format!("{name}: {text}") } else { text };
    let has_outside_text = messages.iter().any(|message| message.quoted.is_some() || message.forwarded_from.is_some());
    Prompt { has_outside_text, ..Prompt::text(text) }
}
