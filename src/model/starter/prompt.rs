//! Between text and tokens, in the ChatML format.

use crate::{chat::Entry, model::Request};
use anyhow::{Context, Error, Result};
use std::path::Path;
use tokenizers::Tokenizer;

pub struct ChatMl {
    tokenizer: Tokenizer,
    start: u32,
    pub end: u32,
}

impl ChatMl {
    pub fn load(path: &Path) -> Result<Self> {
        let mut tokenizer = Tokenizer::from_file(path).map_err(Error::from_boxed)?;
        // A message that holds `<|im_end|>` must stay text, and not end its turn.
        tokenizer.set_encode_special_tokens(true);
        let marker = |text| tokenizer.token_to_id(text).context("its tokenizer does not know ChatML");
        Ok(Self { start: marker("<|im_start|>")?, end: marker("<|im_end|>")?, tokenizer })
    }

    /// The conversation, up to the point where the model goes on.
    pub fn prompt(&self, request: &Request) -> Result<Vec<u32>> {
        let history = request.entries.iter().map(|entry| match entry {
            Entry::User(prompt) => ("user", &prompt.text),
            Entry::Assistant(answer) => ("assistant", &answer.text),
            Entry::Tool(result) => ("user", &result.output),
        });
        let mut tokens = Vec::new();
        for (role, text) in [("system", &request.system)].into_iter().chain(history) {
            if !text.is_empty() {
                tokens.extend(self.open_turn(role, text)?);
                tokens.push(self.end);
                tokens.extend(self.encode("\n")?);
            }
        }
        tokens.extend(self.open_turn("assistant", "")?);
        Ok(tokens)
    }

    fn open_turn(&self, role: &str, text: &str) -> Result<Vec<u32>> {
        Ok([vec![self.start], self.encode(&format!("{role}\n{text}"))?].concat())
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.tokenizer.encode(text, false).map_err(Error::from_boxed)?.get_ids().to_vec())
    }

    pub fn decode(&self, tokens: &[u32]) -> Result<String> {
        self.tokenizer.decode(tokens, true).map_err(Error::from_boxed)
    }
}
