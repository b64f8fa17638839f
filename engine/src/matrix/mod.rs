//! A tensor, used where it lies in the mapped GGUF file.

#[cfg(target_arch = "x86_64")]
mod batch;

use anyhow::{Context, Result, bail, ensure};
use candle_core::quantized::{
    GgmlDType, GgmlType,
    gguf_file::Content,
    k_quants::{self, *},
};
use memmap2::Mmap;
use std::{ops::Range, sync::Arc};

pub struct Matrix {
    file: Arc<Mmap>,
    bytes: Range<usize>,
    kind: GgmlDType,
    pub rows: usize,
    pub columns: usize,
}

macro_rules! with_blocks {
    ($matrix:expr, $blocks:ident => $body:expr) => {
        with_blocks!($matrix, $blocks => $body;
            F32 f32, F16 half::f16, BF16 half::bf16, Q4_0 BlockQ4_0, Q4_1 BlockQ4_1, Q5_0 BlockQ5_0, Q5_1 BlockQ5_1,
            Q8_0 BlockQ8_0, Q2K BlockQ2K, Q3K BlockQ3K, Q4K BlockQ4K, Q5K BlockQ5K, Q6K BlockQ6K)
    };
    ($matrix:expr, $blocks:ident => $body:expr; $($kind:ident $block:ty),*) => {
        match $matrix.kind {
            $(GgmlDType::$kind => {
                let $blocks = $matrix.blocks::<$block>()?;
                $body
            })*
            other => bail!("weights of the type {other:?} are not supported"),
        }
    };
}

impl Matrix {
    pub fn find(file: &Arc<Mmap>, content: &Content, name: &str) -> Result<Self> {
        let info = content.tensor_infos.get(name).with_context(|| format!("it has no tensor {name}"))?;
        let (rows, columns) = info.shape.dims2().or_else(|_| info.shape.dims1().map(|columns| (1, columns)))?;
        let kind = info.ggml_dtype;
        ensure!(rows > 0 && columns > 0 && columns.is_multiple_of(kind.block_size()), "{name} has a wrong shape");
        let start = usize::try_from(content.tensor_data_offset.saturating_add(info.offset))?;
        let size = rows.saturating_mul(columns / kind.block_size()).saturating_mul(kind.type_size());
        let bytes = start..start.saturating_add(size);
        ensure!(bytes.end <= file.len(), "it is cut off in {name}");
        Ok(Self { file: file.clone(), bytes, kind, rows, columns })
    }

    fn blocks<T: GgmlType>(&self) -> Result<&[T]> {
        // SAFETY: a block is plain numbers, which any bytes are valid for.
        let (before, blocks, _) = unsafe { self.file[self.bytes.clone()].align_to() };
        ensure!(before.is_empty(), "a tensor is not aligned");
        Ok(blocks)
    }

    pub fn row(&self, row: usize) -> Result<Vec<f32>> {
        let (mut values, length) = (vec![0.0; self.columns], self.columns / self.kind.block_size());
        with_blocks!(self, blocks => {
            GgmlType::to_float(blocks.chunks_exact(length).nth(row).context("a token has no weights")?, &mut values)
        });
        Ok(values)
    }

    /// The product with each of the vectors in `inputs`, one after the other.
    pub fn apply(&self, inputs: &[f32]) -> Result<Vec<f32>> {
        let count = inputs.len() / self.columns;
        #[cfg(target_arch = "x86_64")]
        if self.kind == GgmlDType::Q4K
            && let Some(outputs) = batch::multiply(&self.file[self.bytes.clone()], self.columns, inputs)
        {
            return Ok(outputs);
        }
        let mut outputs = vec![0.0; count * self.rows];
        with_blocks!(self, blocks => k_quants::matmul((count, self.columns, self.rows), inputs, blocks, &mut outputs)?);
        Ok(outputs)
    }
}
