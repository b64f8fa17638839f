//! A paste that is too long for a message, which Discord's clients send as a file.

use super::{intake::Intake, text};
use crate::{
    channel::Channel,
    chat::{Attachment, Content, Inbound, Message},
};
use futures_util::StreamExt;
use std::time::Duration;
use tokio::time::timeout;

const FILE_NAME: &str = "message.txt";
/// The rest of its chat waits for it.
const DEADLINE: Duration = Duration::from_secs(10);

impl Intake<'_> {
    /// The message with its paste as text. `None` if it has none, or one that is too long or cannot be fetched now.
    pub async fn unfold_paste(&self, inbound: &Inbound) -> Option<Message> {
        let Content::Message(message) = &inbound.content else { return None };
        let index = message.attachments.iter().position(|file| file.name == FILE_NAME)?;
        let limit = self.until_stored(|| self.inlet.text_limit(inbound)).await?;
        let paste = timeout(DEADLINE, self.fetch_text(&message.attachments[index], limit)).await.ok()??;
        let mut unfolded = Message { text: text::join([message.text.clone(), paste], "\n\n"), ..message.clone() };
        unfolded.attachments.remove(index);
        (1..=limit).contains(&unfolded.text.chars().count()).then_some(unfolded)
    }

    async fn fetch_text(&self, file: &Attachment, most_chars: usize) -> Option<String> {
        let mut chunks = self.discord.download(file, (most_chars as u64).saturating_mul(4)).await.ok()?;
        let mut bytes = Vec::new();
        while let Some(chunk) = chunks.next().await {
            bytes.extend_from_slice(&chunk.ok()?);
        }
        String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
    }
}
