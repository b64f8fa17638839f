//! Writing a reply, always with the likeliest token that the grammar allows.

use crate::{
    CONTEXT_TOKENS, Call, Chat,
    cache::{Cache, Reading},
    grammar,
    network::Network,
    vocabulary::Vocabulary,
};
use anyhow::{Context, Result, ensure};
use candle_core::quantized::gguf_file::Content;
use llguidance::{ParserFactory, toktrie::TokEnv};
use memmap2::Mmap;
use std::{
    fs::File,
    io::Cursor,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

/// A prompt must leave room for at least this much of an answer.
const SHORTEST_ANSWER: usize = 256;
/// A prompt is read in pieces, which stay in the processor's cache and let a stop be noticed soon.
const PIECE_TOKENS: usize = 64;
/// This many tokens are read in little more time than one.
const LANES: usize = 8;
/// After this many tokens that stood in the text before, what followed them there is guessed to follow again.
const CUE_TOKENS: usize = 3;
/// This many tokens that only repeat one passage, back to back, are a loop.
const LOOP_TOKENS: usize = 256;
const LONGEST_PASSAGE: usize = 64;

pub struct Engine {
    network: Network,
    vocabulary: Arc<Vocabulary>,
    grammars: ParserFactory,
    cache: Cache,
}

pub trait Listener {
    /// The reply's text, as it is written.
    fn hear(&mut self, text: &str);
    fn has_left(&self) -> bool;
}

#[derive(Debug, thiserror::Error)]
pub enum Halt {
    #[error("the prompt leaves no room for an answer")]
    TooLong,
    #[error("nobody waits for the reply")]
    Abandoned,
    #[error("a tool call was cut off by the output limit")]
    CutCall,
}

#[derive(Debug, Default)]
pub struct Generation {
    pub text: String,
    pub calls: Vec<Call>,
    pub is_truncated: bool,
    pub prompt_tokens: usize,
    /// The prompt's tokens that had been read before.
    pub cached_tokens: usize,
    pub written_tokens: usize,
    pub reading_time: Duration,
    pub writing_time: Duration,
}

/// A reading, with the states after its last tokens.
struct Reader<'a> {
    network: &'a Network,
    reading: Reading,
    states: Vec<Vec<f32>>,
}

impl Engine {
    pub fn load(gguf: &Path) -> Result<Self> {
        // SAFETY: our own file is renamed into place and never written there.
        let file = Arc::new(unsafe { Mmap::map(&File::open(gguf)?)? });
        let content =
            Content::read(&mut Cursor::new(&file[..])).ok().context("it is not a GGUF file, or is cut off")?;
        let network = Network::load(&file, &content)?;
        let vocabulary = Arc::new(Vocabulary::load(content)?);
        let mut grammars = ParserFactory::new_simple(&(vocabulary.clone() as TokEnv))?;
        grammars.quiet();
        Ok(Self { network, vocabulary, grammars, cache: Cache::default() })
    }

    /// An error may be a [`Halt`].
    pub fn generate(&mut self, chat: &Chat, listener: &mut dyn Listener) -> Result<Generation> {
        let prompt = chat.prompt(&self.vocabulary)?;
        ensure!(prompt.len() + SHORTEST_ANSWER.min(chat.max_tokens) <= CONTEXT_TOKENS, Halt::TooLong);
        let end = prompt.len().saturating_add(chat.max_tokens).min(CONTEXT_TOKENS);
        let mut reader = Reader { network: &self.network, reading: self.cache.take(&prompt, end), states: Vec::new() };
        let generation = self.write(&mut reader, chat, prompt, end, listener);
        // Any other error may have left a layer half done.
        if generation.as_ref().err().is_none_or(|error| error.is::<Halt>()) {
            self.cache.keep(reader.reading);
        }
        generation
    }

    fn write(
        &self,
        reader: &mut Reader,
        chat: &Chat,
        mut tokens: Vec<u32>,
        end: usize,
        listener: &mut dyn Listener,
    ) -> Result<Generation> {
        let (markers, start, began) = (self.vocabulary.markers, tokens.len(), Instant::now());
        let mut matcher = grammar::matcher(&self.grammars, chat, markers.call)?;
        let cached_tokens = reader.reading.shared_with(&tokens);
        let mut done = Generation { prompt_tokens: start, cached_tokens, is_truncated: true, ..Generation::default() };
        reader.state_after(&tokens, listener)?;
        done.reading_time = began.elapsed();

        let (mut unshown, mut call) = (start, None);
        while tokens.len() < end {
            let mut allowed = matcher.compute_mask_or_eos()?;
            if let Some(token) = looping(&tokens[start..]).filter(|_| allowed.num_set() > 1) {
                allowed.disallow_token(token);
            }
            let token = if allowed.num_set() == 1 {
                allowed.iter().next()
            } else {
                let scores = self.network.scores(reader.state_after(&tokens, listener)?)?;
                let scored = allowed.iter().filter_map(|token| Some((token, scores.get(token as usize)?)));
                scored.max_by(|a, b| a.1.total_cmp(b.1)).map(|best| best.0)
            };
            let token = token.context("the grammar allows no token")?;
            if token == markers.turn.close {
                done.is_truncated = false;
                break;
            }
            matcher.consume_token(token)?;
            tokens.push(token);
            if token == markers.call.open {
                call = Some(tokens.len());
            } else if let Some(first) = call.take_if(|_| token == markers.call.close) {
                done.calls.push(serde_json::from_slice(&self.vocabulary.decode(&tokens[first..tokens.len() - 1]))?);
            } else if call.is_none()
                && done.calls.is_empty()
                && let Ok(text) = String::from_utf8(self.vocabulary.decode(&tokens[unshown..]))
            {
                unshown = tokens.len();
                listener.hear(&text);
                done.text.push_str(&text);
            }
        }
        ensure!(call.is_none(), Halt::CutCall);
        Ok(Generation {
            written_tokens: tokens.len() - start,
            writing_time: began.elapsed() - done.reading_time,
            ..done
        })
    }
}

impl Reader<'_> {
    /// Reads what is new in `tokens`, and with it a guess at the next ones. A right guess saves their reading.
    fn state_after(&mut self, tokens: &[u32], listener: &dyn Listener) -> Result<&[f32]> {
        let shared = self.reading.shared_with(tokens);
        if shared < tokens.len() || self.reading.tokens.len() - shared >= self.states.len() {
            let first = shared.min(tokens.len() - 1);
            self.reading.rewind(first);
            let spare = (tokens.len() - first).next_multiple_of(LANES) - (tokens.len() - first);
            let unread: Vec<_> = tokens[first..].iter().chain(guess(tokens).iter().take(spare)).copied().collect();
            for piece in unread.chunks(PIECE_TOKENS) {
                ensure!(!listener.has_left(), Halt::Abandoned);
                self.states = self.network.read(&mut self.reading, piece)?;
            }
        }
        Ok(&self.states[self.states.len() - 1 - (self.reading.tokens.len() - tokens.len())])
    }
}

/// What followed the latest earlier place where the last few tokens stood.
fn guess(tokens: &[u32]) -> &[u32] {
    let last = tokens.len().saturating_sub(CUE_TOKENS);
    (0..last).rev().find_map(|at| tokens[at..].strip_prefix(&tokens[last..])).unwrap_or_default()
}

/// The token that would carry on a loop.
fn looping(written: &[u32]) -> Option<u32> {
    let last = written.last_chunk::<LOOP_TOKENS>()?;
    let period = (1..=LONGEST_PASSAGE).find(|period| last[*period..] == last[..LOOP_TOKENS - period])?;
    Some(last[LOOP_TOKENS - period])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guess_is_what_followed_the_same_words_last() {
        let cases: [(&[u32], &[u32]); 4] = [
            (&[], &[]),
            (&[1, 2, 3, 4, 2, 3], &[]),
            (&[1, 2, 3, 4, 1, 2, 3], &[4, 1, 2, 3]),
            (&[1, 2, 3, 4, 1, 2, 3, 5, 1, 2, 3], &[5, 1, 2, 3]),
        ];
        for (tokens, expected) in cases {
            assert_eq!(guess(tokens), expected);
        }
    }

    #[test]
    fn only_a_long_run_of_one_passage_is_a_loop() {
        let repeated = |(period, length)| (0..period).cycle().take(length).collect::<Vec<_>>();
        let found = [(30, 255), (30, 260), (100, 400)].map(|case| looping(&repeated(case)));
        assert_eq!(found, [None, Some(20), None]);
    }
}
