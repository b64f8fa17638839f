//! Between text and tokens.

use anyhow::{Context, Error, Result};
use candle_core::quantized::{
    gguf_file::{Content, Value},
    tokenizer::TokenizerFromGguf,
};
use llguidance::toktrie::{TokRxInfo, TokTrie, TokenizerEnv};
use serde_json::json;
use tokenizers::Tokenizer;

pub struct Vocabulary {
    tokenizer: Tokenizer,
    trie: TokTrie,
    pub markers: Markers,
}

/// The tokens that give a chat its form. No text is ever read as one, so a message cannot end its own turn.
#[derive(Clone, Copy)]
pub struct Markers {
    pub turn: Pair,
    pub thought: Pair,
    pub call: Pair,
    pub result: Pair,
}

#[derive(Clone, Copy)]
pub struct Pair {
    pub open: u32,
    pub close: u32,
}

impl Vocabulary {
    pub fn load(mut content: Content) -> Result<Self> {
        // SmolLM3 was trained so, but GGUF files do not say it.
        content.metadata.insert("tokenizer.ggml.ignore_merges".to_owned(), Value::Bool(true));
        let mut tokenizer = Tokenizer::from_gguf(&content)?;
        tokenizer.set_encode_special_tokens(true);
        let id = |text| tokenizer.token_to_id(text).with_context(|| format!("its tokenizer lacks {text}"));
        let pair = |open, close| anyhow::Ok(Pair { open: id(open)?, close: id(close)? });
        let markers = Markers {
            turn: pair("<|im_start|>", "<|im_end|>")?,
            thought: pair("<think>", "</think>")?,
            call: pair("<tool_call>", "</tool_call>")?,
            result: pair("<tool_response>", "</tool_response>")?,
        };
        let added = tokenizer.get_added_tokens_decoder().into_iter();
        let added: Vec<_> =
            added.map(|(id, token)| json!({"id": id, "content": token.content, "special": true})).collect();
        let vocab = tokenizer.get_vocab(false);
        let described = json!({"decoder": {"type": "ByteLevel"}, "added_tokens": added, "model": {"vocab": vocab}});
        let bytes = llguidance::token_bytes_from_tokenizer_json(&described)?;
        let trie = TokTrie::from(&TokRxInfo::new(bytes.len() as u32, markers.turn.close), &bytes);
        Ok(Self { tokenizer, trie, markers })
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.tokenizer.encode_fast(text, false).map_err(Error::from_boxed)?.get_ids().to_vec())
    }

    /// A character can take several tokens, so these may end in the middle of one.
    pub fn decode(&self, tokens: &[u32]) -> Vec<u8> {
        self.trie.decode_raw(tokens)
    }
}

impl TokenizerEnv for Vocabulary {
    fn tok_trie(&self) -> &TokTrie {
        &self.trie
    }

    fn tokenize_bytes(&self, bytes: &[u8]) -> Vec<u32> {
        self.trie.tokenize_with_greedy_fallback(bytes, |text| self.encode(text).unwrap_or_default())
    }
}
