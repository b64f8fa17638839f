//! Greedy decoding on the CPU. Everything here blocks.

use super::{
    files::{CONFIG, TOKENIZER, WEIGHTS},
    prompt::ChatMl,
};
use crate::{
    chat::{Answer, Usage, strip_reasoning},
    model::{ModelError, Reply, Request, profile::STARTER_CONTEXT_TOKENS},
};
use anyhow::{Context, Result, ensure};
use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::llama::{Cache, Llama, LlamaConfig};
use std::{collections::HashSet, path::Path, time::Instant};
use tokio::sync::mpsc::Sender;

const DEFAULT_MAX_TOKENS: usize = 384;
/// A prompt must leave room for at least this much of an answer.
const SHORTEST_ANSWER: usize = 64;
/// A prompt is read in pieces, so that a stop is noticed soon.
const PIECE_TOKENS: usize = 128;
const REPETITION_PENALTY: f32 = 1.1;
const REPETITION_WINDOW: usize = 64;

pub struct Engine {
    llama: Llama,
    format: ChatMl,
    blank: Cache,
    /// What the last generation read. A chat's next prompt begins with it, and is read from there on.
    last: Option<Reading>,
}

struct Reading {
    tokens: Vec<u32>,
    cache: Cache,
}

impl Engine {
    pub fn load(folder: &Path) -> Result<Self> {
        let config: LlamaConfig = serde_json::from_slice(&std::fs::read(folder.join(CONFIG))?)?;
        let config = LlamaConfig { max_position_embeddings: STARTER_CONTEXT_TOKENS, ..config }.into_config(false);
        // SAFETY: downloads are renamed into place, never written there, and the map ends with this function.
        let weights =
            unsafe { VarBuilder::from_mmaped_safetensors(&[folder.join(WEIGHTS)], DType::F16, &Device::Cpu)? };
        Ok(Self {
            llama: Llama::load(weights, &config)?,
            format: ChatMl::load(&folder.join(TOKENIZER))?,
            blank: Cache::new(true, DType::F16, &config, &Device::Cpu)?,
            last: None,
        })
    }

    /// Sends the text to `out` as it is written, and gives up once nobody listens.
    pub fn generate(&mut self, request: &Request, out: &Sender<String>) -> Result<Reply> {
        let prompt = self.format.prompt(request)?;
        let room = STARTER_CONTEXT_TOKENS.saturating_sub(prompt.len());
        let wanted = request.max_tokens.map_or(DEFAULT_MAX_TOKENS, |tokens| tokens as usize);
        ensure!(room >= SHORTEST_ANSWER.min(wanted).max(1), ModelError::ContextOverflow);
        let choices: Vec<_> = request.choices.iter().map(|choice| self.format.encode(choice)).collect::<Result<_>>()?;
        let limit = if choices.is_empty() { wanted.min(room) } else { room };

        let began = Instant::now();
        let known =
            self.last.take().filter(|last| last.tokens.len() < prompt.len() && prompt.starts_with(&last.tokens));
        let mut reading = known.unwrap_or_else(|| Reading { tokens: Vec::new(), cache: self.blank.clone() });
        let unread = &prompt[reading.tokens.len()..];
        let mut logits = self.read(&mut reading, unread, out)?;
        let prompt_seconds = began.elapsed().as_secs_f64();

        let mut text = String::new();
        let (mut written, mut shown) = (Vec::new(), 0);
        while written.len() < limit {
            let token =
                if choices.is_empty() { freely(logits, &written) } else { self.among(&choices, &logits, &written) };
            let Some(token) = token.filter(|token| *token != self.format.end) else { break };
            written.push(token);
            // One character can take several tokens.
            let piece = self.format.decode(&written[shown..])?;
            if !piece.ends_with(char::REPLACEMENT_CHARACTER) {
                shown = written.len();
                text.push_str(&piece);
                out.blocking_send(piece)?;
            }
            logits = self.read(&mut reading, &[token], out)?;
        }
        self.last = Some(reading);

        let tokens_per_second = written.len() as f64 / (began.elapsed().as_secs_f64() - prompt_seconds).max(1e-6);
        tracing::debug!(tokens_per_second, tokens = written.len(), prompt_tokens = unread.len(), prompt_seconds);
        let usage = Usage { prompt_tokens: prompt.len() as u64, completion_tokens: written.len() as u64, cost: 0.0 };
        let answer = Answer::text(strip_reasoning(&text));
        Ok(Reply { answer, usage, is_truncated: written.len() == limit, used_fallback: false })
    }

    /// Gives each token's score for coming after `tokens`.
    fn read(&self, reading: &mut Reading, tokens: &[u32], out: &Sender<String>) -> Result<Vec<f32>> {
        let mut logits = None;
        for piece in tokens.chunks(PIECE_TOKENS) {
            ensure!(!out.is_closed(), "stopped");
            let input = Tensor::new(piece, &Device::Cpu)?.unsqueeze(0)?;
            logits = Some(self.llama.forward(&input, reading.tokens.len(), &mut reading.cache)?);
            reading.tokens.extend(piece);
        }
        Ok(logits.context("the prompt is empty")?.squeeze(0)?.to_vec1()?)
    }

    /// The best token that keeps what is written the start of a choice.
    fn among(&self, choices: &[Vec<u32>], logits: &[f32], written: &[u32]) -> Option<u32> {
        let rests = choices.iter().filter_map(|choice| choice.strip_prefix(written));
        best(rests.map(|rest| rest.first().copied().unwrap_or(self.format.end)), logits)
    }
}

fn freely(mut logits: Vec<f32>, written: &[u32]) -> Option<u32> {
    for token in written.iter().rev().take(REPETITION_WINDOW).collect::<HashSet<_>>() {
        let score = logits.get_mut(*token as usize)?;
        *score = if *score > 0.0 { *score / REPETITION_PENALTY } else { *score * REPETITION_PENALTY };
    }
    best(0..logits.len() as u32, &logits)
}

fn best(tokens: impl Iterator<Item = u32>, logits: &[f32]) -> Option<u32> {
    let scored = tokens.filter_map(|token| Some((token, *logits.get(token as usize)?)));
    scored.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(token, _)| token)
}
