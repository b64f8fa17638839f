//! The transformer itself.

use crate::{
    attention::{Head, attend, exp},
    cache::Reading,
    matrix::Matrix,
    threads::for_each_chunk,
};
use anyhow::{Context, Result, ensure};
use candle_core::quantized::gguf_file::Content;
use memmap2::Mmap;
use std::sync::Arc;

pub const ARCHITECTURE: &str = "smollm3";
/// Every fourth layer sees no positions.
pub const POSITIONLESS_EVERY: usize = 4;

pub struct Network {
    embeddings: Matrix,
    layers: Vec<Layer>,
    last_norm: Vec<f32>,
    output: Matrix,
    head_size: usize,
    epsilon: f32,
    rope_base: f64,
}

struct Layer {
    attention_norm: Vec<f32>,
    query: Matrix,
    key: Matrix,
    value: Matrix,
    mix: Matrix,
    feed_norm: Vec<f32>,
    gate: Matrix,
    up: Matrix,
    down: Matrix,
}

impl Network {
    pub fn load(file: &Arc<Mmap>, content: &Content) -> Result<Self> {
        let value = |key: &str| content.metadata.get(key).with_context(|| format!("it has no {key}"));
        let architecture = value("general.architecture")?.to_string()?;
        ensure!(architecture == ARCHITECTURE, "it is a {architecture} model, and only SmolLM3 can be run");
        let own = |key: &str| value(&format!("{ARCHITECTURE}.{key}"));
        let matrix = |name: &str| Matrix::find(file, content, &format!("{name}.weight"));
        let layer = |number| {
            let matrix = |name: &str| matrix(&format!("blk.{number}.{name}"));
            Ok(Layer {
                attention_norm: matrix("attn_norm")?.row(0)?,
                query: matrix("attn_q")?,
                key: matrix("attn_k")?,
                value: matrix("attn_v")?,
                mix: matrix("attn_output")?,
                feed_norm: matrix("ffn_norm")?.row(0)?,
                gate: matrix("ffn_gate")?,
                up: matrix("ffn_up")?,
                down: matrix("ffn_down")?,
            })
        };
        let embeddings = matrix("token_embd")?;
        let has_own_output = content.tensor_infos.contains_key("output.weight");
        Ok(Self {
            layers: (0..own("block_count")?.to_u32()?).map(layer).collect::<Result<_>>()?,
            last_norm: matrix("output_norm")?.row(0)?,
            output: matrix(if has_own_output { "output" } else { "token_embd" })?,
            head_size: embeddings.columns / own("attention.head_count")?.to_u32()?.max(1) as usize,
            epsilon: own("attention.layer_norm_rms_epsilon")?.to_f32()?,
            rope_base: own("rope.freq_base")?.to_f32()?.into(),
            embeddings,
        })
    }

    /// Adds `tokens` to `reading`, and gives the state after each of them.
    pub fn read(&self, reading: &mut Reading, tokens: &[u32]) -> Result<Vec<Vec<f32>>> {
        let width = self.embeddings.columns;
        let rows = tokens.iter().map(|token| self.embeddings.row(*token as usize));
        let mut states = rows.collect::<Result<Vec<_>>>()?.concat();
        let turns = self.turns(reading.tokens.len(), tokens.len());
        let add = |states: &mut [f32], changes: Vec<f32>| states.iter_mut().zip(changes).for_each(|(a, b)| *a += b);
        for (number, layer) in self.layers.iter().enumerate() {
            let inputs = self.normalised(&states, &layer.attention_norm);
            let (mut queries, mut keys) = (layer.query.apply(&inputs)?, layer.key.apply(&inputs)?);
            if !(number + 1).is_multiple_of(POSITIONLESS_EVERY) {
                rotate(&mut queries, &turns);
                rotate(&mut keys, &turns);
            }
            let count = layer.key.rows / self.head_size;
            reading.heads.resize_with(count * self.layers.len(), Head::default);
            let heads = &mut reading.heads[number * count..][..count];
            let values = layer.value.apply(&inputs)?;
            for (at, (key, value)) in keys.chunks(self.head_size).zip(values.chunks(self.head_size)).enumerate() {
                heads[at % count].keys.extend(key);
                heads[at % count].values.extend(value);
            }
            add(&mut states, layer.mix.apply(&attend(&queries, heads, width, self.head_size))?);

            let inputs = self.normalised(&states, &layer.feed_norm);
            let (gates, mut hidden) = (layer.gate.apply(&inputs)?, layer.up.apply(&inputs)?);
            for_each_chunk(&mut hidden, layer.up.rows, |token, hidden| {
                let gates = &gates[token * layer.up.rows..];
                hidden.iter_mut().zip(gates).for_each(|(value, gate)| *value *= gate / (1.0 + exp(-gate)));
            });
            add(&mut states, layer.down.apply(&hidden)?);
        }
        reading.tokens.extend(tokens);
        Ok(states.chunks(width).map(Vec::from).collect())
    }

    /// Each token's score for coming next.
    pub fn scores(&self, state: &[f32]) -> Result<Vec<f32>> {
        self.output.apply(&self.normalised(state, &self.last_norm))
    }

    fn normalised(&self, states: &[f32], weights: &[f32]) -> Vec<f32> {
        let mut states = states.to_vec();
        for_each_chunk(&mut states, weights.len(), |_, state| {
            let mean_square = state.iter().map(|value| value * value).sum::<f32>() / state.len() as f32;
            let factor = (mean_square + self.epsilon).sqrt().recip();
            state.iter_mut().zip(weights).for_each(|(value, weight)| *value *= factor * weight);
        });
        states
    }

    /// For each of `count` positions, the sine and cosine by which each pair of a head is turned.
    fn turns(&self, first: usize, count: usize) -> Vec<Vec<(f32, f32)>> {
        let pairs = self.head_size / 2;
        let turn = |position: usize, pair: usize| {
            let (sine, cosine) = (position as f64 / self.rope_base.powf(pair as f64 / pairs as f64)).sin_cos();
            (sine as f32, cosine as f32)
        };
        (first..first + count).map(|position| (0..pairs).map(|pair| turn(position, pair)).collect()).collect()
    }
}

fn rotate(vectors: &mut [f32], turns: &[Vec<(f32, f32)>]) {
    for (vector, turns) in vectors.chunks_mut(vectors.len() / turns.len()).zip(turns) {
        for head in vector.as_chunks_mut().0.chunks_mut(turns.len()) {
            for ([x, y], (sine, cosine)) in head.iter_mut().zip(turns) {
                (*x, *y) = (*x * cosine - *y * sine, *x * sine + *y * cosine);
            }
        }
    }
}
