//! From a model as Hugging Face stores it to a GGUF file of 4 bits, one tensor at a time.

use crate::{
    network::{ARCHITECTURE, POSITIONLESS_EVERY},
    threads::for_each_chunk,
};
use anyhow::{Context, Result, ensure};
use candle_core::{
    DType, Device, Tensor,
    quantized::{
        GgmlDType, GgmlType, QStorage, QTensor,
        gguf_file::{self, Value},
        k_quants::{BlockQ4K, BlockQ6K},
    },
    safetensors::MmapedSafetensors,
};
use serde::{Deserialize, de::DeserializeOwned};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::{BufWriter, Write},
    path::Path,
    sync::OnceLock,
};

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const INDEX: &str = "model.safetensors.index.json";

/// Each part of a layer, as Hugging Face and as GGUF name it.
const PARTS: [(&str, &str); 9] = [
    ("input_layernorm", "attn_norm"),
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.o_proj", "attn_output"),
    ("post_attention_layernorm", "ffn_norm"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
];

#[derive(Deserialize)]
struct Config {
    model_type: String,
    hidden_size: u32,
    num_hidden_layers: u32,
    num_attention_heads: u32,
    rms_norm_eps: f32,
    rope_theta: f32,
    no_rope_layer_interval: Option<usize>,
}

#[derive(Deserialize)]
struct Index {
    /// Each tensor's file.
    weight_map: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct TokenizerFile {
    model: Bpe,
    added_tokens: Vec<AddedToken>,
}

#[derive(Deserialize)]
struct Bpe {
    vocab: BTreeMap<String, u32>,
    merges: Vec<[String; 2]>,
}

#[derive(Deserialize)]
struct AddedToken {
    id: u32,
    content: String,
}

/// The files that [`quantize`] needs, as far as those in `folder` tell: its index names the weights.
pub fn source_files(folder: &Path) -> Result<Vec<String>> {
    let mut files = BTreeSet::new();
    if folder.join(CONFIG).exists() {
        config(folder)?;
        if folder.join(INDEX).exists() {
            files.extend(read::<Index>(folder, INDEX)?.weight_map.into_values());
        }
    }
    ensure!(files.iter().all(|file| !file.contains(['/', '\\'])), "{INDEX} names a file in another folder");
    Ok([CONFIG, INDEX, TOKENIZER].map(String::from).into_iter().chain(files).collect())
}

/// `gguf` appears only once it is whole. `progress` hears how many of how many tensors are done.
pub fn quantize(folder: &Path, gguf: &Path, progress: &dyn Fn(usize, usize)) -> Result<()> {
    let (config, index) = (config(folder)?, read::<Index>(folder, INDEX)?);
    let mut names = vec![("model.embed_tokens".to_owned(), "token_embd".to_owned())];
    names.push(("model.norm".to_owned(), "output_norm".to_owned()));
    names.extend(index.weight_map.contains_key("lm_head.weight").then(|| ("lm_head".to_owned(), "output".to_owned())));
    for layer in 0..config.num_hidden_layers {
        names.extend(PARTS.map(|(from, to)| (format!("model.layers.{layer}.{from}"), format!("blk.{layer}.{to}"))));
    }
    let mut tensors = Vec::new();
    for (from, to) in &names {
        let name = format!("{from}.weight");
        let file = index.weight_map.get(&name).with_context(|| format!("it has no tensor {name}"))?;
        // SAFETY: downloads are renamed into place. The file is mapped for each tensor, so that what was read is let go.
        let tensor = unsafe { MmapedSafetensors::new(folder.join(file))? }.load(&name, &Device::Cpu)?;
        tensors.push((format!("{to}.weight"), convert(to, tensor, &config).context(name)?));
        progress(tensors.len(), names.len());
    }
    let metadata = metadata(&config, read(folder, TOKENIZER)?);
    let metadata: Vec<_> = metadata.iter().map(|(key, value)| (key.as_str(), value)).collect();
    let tensors: Vec<_> = tensors.iter().map(|(name, tensor)| (name.as_str(), tensor)).collect();
    let mut out = BufWriter::new(tempfile::NamedTempFile::new_in(gguf.parent().context("it has no folder")?)?);
    gguf_file::write(&mut out, &metadata, &tensors)?;
    out.flush()?;
    out.get_ref().as_file().sync_all()?;
    out.into_parts().0.persist(gguf)?;
    Ok(())
}

fn read<T: DeserializeOwned>(folder: &Path, file: &str) -> Result<T> {
    let parse = || anyhow::Ok(serde_json::from_slice(&fs::read(folder.join(file))?)?);
    parse().with_context(|| format!("cannot read {file}"))
}

fn config(folder: &Path) -> Result<Config> {
    let config: Config = read(folder, CONFIG)?;
    let kind = &config.model_type;
    let is_ours = kind == ARCHITECTURE && config.no_rope_layer_interval == Some(POSITIONLESS_EVERY);
    ensure!(is_ours && config.num_attention_heads > 0, "it is a {kind} model, and only SmolLM3 can be run");
    Ok(config)
}

fn convert(name: &str, tensor: Tensor, config: &Config) -> Result<QTensor> {
    let Ok((rows, columns)) = tensor.dims2() else { return Ok(QTensor::quantize(&tensor, GgmlDType::F32)?) };
    match name.rsplit('.').next() {
        // These lose the most by rounding, and are a small part of the work.
        Some("token_embd" | "output" | "attn_v") => in_blocks::<BlockQ6K>(&tensor),
        // GGUF interleaves the two halves of each head that is rotated.
        Some("attn_q" | "attn_k") => {
            let half = (config.hidden_size / config.num_attention_heads / 2) as usize;
            in_blocks::<BlockQ4K>(&tensor.reshape(((), 2, half, columns))?.transpose(1, 2)?.reshape((rows, columns))?)
        }
        _ => in_blocks::<BlockQ4K>(&tensor),
    }
}

fn in_blocks<T: GgmlType + 'static>(tensor: &Tensor) -> Result<QTensor> {
    let (rows, columns) = tensor.dims2()?;
    ensure!(columns > 0 && columns.is_multiple_of(T::BLCK_SIZE), "its rows are no multiple of {}", T::BLCK_SIZE);
    let (mut blocks, failure) = (vec![T::zeros(); rows * columns / T::BLCK_SIZE], OnceLock::new());
    for_each_chunk(&mut blocks, columns / T::BLCK_SIZE, |row, blocks| {
        match tensor.get(row).and_then(|row| row.to_dtype(DType::F32)?.to_vec1()) {
            Ok(values) => T::from_float(&values, blocks),
            Err(error) => drop(failure.set(error)),
        }
    });
    failure.into_inner().map_or(Ok(()), Err)?;
    Ok(QTensor::new(QStorage::Cpu(Box::new(blocks)), (rows, columns))?)
}

fn metadata(config: &Config, tokenizer: TokenizerFile) -> Vec<(String, Value)> {
    const NORMAL: i32 = 1;
    const CONTROL: i32 = 3;
    let normal = tokenizer.model.vocab.into_iter().map(|(text, id)| (id, (text, NORMAL)));
    let added = tokenizer.added_tokens.into_iter().map(|token| (token.id, (token.content, CONTROL)));
    let tokens = normal.chain(added).collect::<BTreeMap<_, _>>().into_values();
    let (texts, kinds) = tokens.map(|(text, kind)| (Value::String(text), Value::I32(kind))).unzip();
    let merges = tokenizer.model.merges.into_iter().map(|pair| Value::String(pair.join(" "))).collect();
    let general = [
        ("general.architecture", Value::String(ARCHITECTURE.to_owned())),
        ("tokenizer.ggml.model", Value::String("gpt2".to_owned())),
        ("tokenizer.ggml.pre", Value::String("smaug-bpe".to_owned())),
        ("tokenizer.ggml.tokens", Value::Array(texts)),
        ("tokenizer.ggml.token_type", Value::Array(kinds)),
        ("tokenizer.ggml.merges", Value::Array(merges)),
    ];
    let own = [
        ("block_count", Value::U32(config.num_hidden_layers)),
        ("attention.head_count", Value::U32(config.num_attention_heads)),
        ("attention.layer_norm_rms_epsilon", Value::F32(config.rms_norm_eps)),
        ("rope.freq_base", Value::F32(config.rope_theta)),
    ];
    let own = own.map(|(key, value)| (format!("{ARCHITECTURE}.{key}"), value));
    general.map(|(key, value)| (key.to_owned(), value)).into_iter().chain(own).collect()
}
