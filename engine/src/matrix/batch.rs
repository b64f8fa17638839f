//! Q4_K weights times many tokens at once, with AVX2. Reading a prompt is nearly all this.
//!
//! Each lane of a register is a token, and the weights are broadcast. So they need no second layout in memory, and
//! eight tokens cost little more than one.

use crate::threads::for_each_chunk;
use bytemuck::{cast, cast_slice};
use half::f16;
use std::{arch::x86_64::*, array};

/// The weights in a block, which is eight parts of 32.
const BLOCK: usize = 256;
const BLOCK_BYTES: usize = 144;
const LANES: usize = 8;
/// The rows whose sums fit in the registers together.
const ROWS: usize = 4;
/// The rows that a thread takes at a time.
const TILE: usize = 32;
/// For fewer tokens than this, one dot product after another is faster.
const FEWEST: usize = 3;

/// One block of eight tokens' inputs, in 8 bits.
#[derive(Clone, Copy)]
struct Inputs {
    /// Four values of each token.
    values: [__m256i; BLOCK / 4],
    /// Each token's sums of two parts.
    sums: [__m256i; 4],
    scale: __m256,
}

/// One block of a row. A weight is `scale * scales[part] * value - offset * offsets[part]`.
struct Weights {
    /// Four to a number.
    values: [i32; BLOCK / 4],
    /// Each twice, in 16 bits.
    scales: [i32; 8],
    /// Two to a number.
    offsets: [i32; 4],
    scale: f32,
    offset: f32,
}

/// `None` if the processor or the shape does not suit.
pub fn multiply(weights: &[u8], columns: usize, inputs: &[f32]) -> Option<Vec<f32>> {
    let (weights, blocks, count) = (weights.as_chunks().0, columns / BLOCK, inputs.len() / columns);
    let (rows, groups) = (weights.len() / blocks, count.div_ceil(LANES));
    let has_features = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    if !has_features || count < FEWEST || !rows.is_multiple_of(TILE) {
        return None;
    }
    let zeros = [0.0f32; LANES];
    let blank = Inputs { values: [cast(zeros); BLOCK / 4], sums: [cast(zeros); 4], scale: cast(zeros) };
    let mut quantized = vec![blank; blocks * groups];
    for_each_chunk(&mut quantized, groups, |block, quantized| {
        for (tokens, quantized) in inputs.chunks(LANES * columns).zip(quantized) {
            // SAFETY: the features were detected above.
            *quantized = unsafe { quantize(tokens.chunks(columns).map(|token| &token.as_chunks().0[block])) };
        }
    });
    let mut by_row = vec![cast::<_, __m256>(zeros); rows * groups];
    for_each_chunk(&mut by_row, TILE * groups, |tile, sums| {
        // SAFETY: as above.
        unsafe { multiply_tile(&weights[tile * TILE * blocks..], &quantized, sums) }
    });
    let (by_row, mut by_token) = (cast_slice::<_, [f32; LANES]>(&by_row), vec![0.0; count * rows]);
    for_each_chunk(&mut by_token, LANES * rows, |group, tokens| {
        for (row, sums) in by_row.iter().skip(group).step_by(groups).enumerate() {
            tokens.chunks_exact_mut(rows).zip(sums).for_each(|(token, sum)| token[row] = *sum);
        }
    });
    Some(by_token)
}

#[target_feature(enable = "avx2,fma")]
fn quantize<'a>(tokens: impl Iterator<Item = &'a [f32; BLOCK]>) -> Inputs {
    let (mut values, mut scales) = ([[0i32; LANES]; BLOCK / 4], [0.0f32; LANES]);
    for (lane, token) in tokens.enumerate() {
        let token: [__m256; BLOCK / 8] = cast(*token);
        let magnitudes = token.iter().map(|values| _mm256_andnot_ps(_mm256_set1_ps(-0.0), *values));
        let largest: [f32; 8] = cast(magnitudes.fold(_mm256_setzero_ps(), |a, b| _mm256_max_ps(a, b)));
        scales[lane] = largest.into_iter().fold(f32::MIN_POSITIVE * 127.0, f32::max) / 127.0;
        let factor = _mm256_set1_ps(scales[lane].recip());
        for (part, values) in token.as_chunks::<4>().0.iter().zip(values.as_chunks_mut::<8>().0) {
            let round = |at: usize| _mm256_cvtps_epi32(_mm256_mul_ps(part[at], factor));
            let halves = (_mm256_packs_epi32(round(0), round(1)), _mm256_packs_epi32(round(2), round(3)));
            let fours: [i32; 8] = cast(_mm256_packs_epi16(halves.0, halves.1));
            // Packing works on each half of a register by itself.
            values.iter_mut().zip([0, 4, 1, 5, 2, 6, 3, 7]).for_each(|(four, at)| four[lane] = fours[at]);
        }
    }
    let values: [__m256i; BLOCK / 4] = cast(values);
    let sum = |part: usize| {
        let pairs = values[part * 8..][..8].iter().map(|four| _mm256_maddubs_epi16(_mm256_set1_epi8(1), *four));
        _mm256_madd_epi16(pairs.fold(_mm256_setzero_si256(), |a, b| _mm256_add_epi16(a, b)), _mm256_set1_epi16(1))
    };
    let sums = array::from_fn(|at| _mm256_blend_epi16::<0xAA>(sum(2 * at), _mm256_slli_epi32::<16>(sum(2 * at + 1))));
    Inputs { values, sums, scale: cast(scales) }
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn unpack(block: &[u8; BLOCK_BYTES], weights: &mut Weights) {
    let (head, nibbles) = block.split_at(16);
    let [factors, a, b, c]: [u32; 4] = bytemuck::pod_read_unaligned(head);
    (weights.scale, weights.offset) =
        (f16::from_bits(factors as u16).into(), f16::from_bits((factors >> 16) as u16).into());
    // Eight numbers of six bits: the last four keep their top two bits in the first four's bytes.
    let eight = |first: u32, low: u32| {
        let last = (low & 0x0F0F_0F0F) | ((first >> 2) & 0x3030_3030);
        _mm_set_epi32(0, 0, last as i32, (first & 0x3F3F_3F3F) as i32)
    };
    let scales = _mm256_cvtepu8_epi32(eight(a, c));
    weights.scales = cast(_mm256_or_si256(scales, _mm256_slli_epi32::<16>(scales)));
    weights.offsets = cast(_mm_cvtepu8_epi16(eight(b, c >> 4)));
    for (bytes, values) in nibbles.as_chunks::<32>().0.iter().zip(weights.values.as_chunks_mut::<16>().0) {
        let (bytes, low) = (cast(*bytes), _mm256_set1_epi8(0x0F));
        *values = cast([_mm256_and_si256(bytes, low), _mm256_and_si256(_mm256_srli_epi16::<4>(bytes), low)]);
    }
}

/// `weights` begins with the tile's rows. `inputs` is by block and group, and `sums` by row and group.
#[target_feature(enable = "avx2,fma")]
fn multiply_tile(weights: &[[u8; BLOCK_BYTES]], inputs: &[Inputs], sums: &mut [__m256]) {
    let groups = sums.len() / TILE;
    let blocks = inputs.len() / groups;
    let blank = |_| Weights { values: [0; BLOCK / 4], scales: [0; 8], offsets: [0; 4], scale: 0.0, offset: 0.0 };
    let mut rows: [Weights; ROWS] = array::from_fn(blank);
    for (block, inputs) in inputs.chunks_exact(groups).enumerate() {
        for (first, sums) in (0..).step_by(ROWS).zip(sums.chunks_exact_mut(ROWS * groups)) {
            for (row, unpacked) in (first..).zip(&mut rows) {
                let at = row * blocks + block;
                unpack(&weights[at], unpacked);
                // The processor does not foresee so many rows that are read side by side.
                let next = weights.as_ptr().wrapping_add(at + 1).cast::<i8>();
                for line in [0, 64, 128] {
                    _mm_prefetch::<_MM_HINT_T0>(next.wrapping_add(line));
                }
            }
            let (pairs, odd) = inputs.as_chunks::<2>();
            for (pair, inputs) in pairs.iter().enumerate() {
                accumulate(&rows, inputs, &mut sums[2 * pair..], groups);
            }
            if let [inputs] = odd {
                accumulate(&rows, array::from_ref(inputs), &mut sums[groups - 1..], groups);
            }
        }
    }
}

#[inline(never)]
#[target_feature(enable = "avx2,fma")]
fn accumulate<const GROUPS: usize>(
    rows: &[Weights; ROWS],
    inputs: &[Inputs; GROUPS],
    sums: &mut [__m256],
    stride: usize,
) {
    let mut scaled = [[_mm256_setzero_si256(); GROUPS]; ROWS];
    for part in 0..8 {
        // Sixteen products of at most 15 * 127 fit in 16 bits.
        let mut products = [[_mm256_setzero_si256(); GROUPS]; ROWS];
        for at in part * 8..part * 8 + 8 {
            for row in 0..ROWS {
                let weights = _mm256_set1_epi32(rows[row].values[at]);
                for group in 0..GROUPS {
                    let product = _mm256_maddubs_epi16(weights, inputs[group].values[at]);
                    products[row][group] = _mm256_add_epi16(products[row][group], product);
                }
            }
        }
        for row in 0..ROWS {
            let scale = _mm256_set1_epi32(rows[row].scales[part]);
            for group in 0..GROUPS {
                let product = _mm256_madd_epi16(products[row][group], scale);
                scaled[row][group] = _mm256_add_epi32(scaled[row][group], product);
            }
        }
    }
    for (row, weights) in rows.iter().enumerate() {
        for (group, inputs) in inputs.iter().enumerate() {
            let mut offsets = _mm256_setzero_si256();
            for at in 0..4 {
                let product = _mm256_madd_epi16(inputs.sums[at], _mm256_set1_epi32(weights.offsets[at]));
                offsets = _mm256_add_epi32(offsets, product);
            }
            let total = _mm256_mul_ps(_mm256_cvtepi32_ps(scaled[row][group]), _mm256_set1_ps(weights.scale));
            let total = _mm256_fnmadd_ps(_mm256_cvtepi32_ps(offsets), _mm256_set1_ps(weights.offset), total);
            let sum = &mut sums[row * stride + group];
            *sum = _mm256_fmadd_ps(total, inputs.scale, *sum);
        }
    }
}

#[cfg(test)]
mod tests {
    use candle_core::{
        Device, Tensor,
        quantized::{GgmlDType, QTensor},
    };

    #[test]
    fn it_agrees_with_the_product_in_floats() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut matrix = |rows, columns| {
            let values = (0..rows * columns).map(|at| (random.f32() - 0.3) * (1 + at / 32 % 5) as f32).collect();
            Tensor::from_vec(values, (rows, columns), &Device::Cpu).unwrap()
        };
        for (count, rows, columns) in [(3, 32, 256), (8, 64, 512), (17, 32, 768), (64, 96, 256)] {
            let weights = QTensor::quantize(&matrix(rows, columns), GgmlDType::Q4K).unwrap();
            let inputs = matrix(count, columns);
            let exact = inputs.matmul(&weights.dequantize(&Device::Cpu).unwrap().t().unwrap()).unwrap();
            let flat = |tensor: &Tensor| tensor.flatten_all().unwrap().to_vec1::<f32>().unwrap();
            let Some(found) = super::multiply(&weights.data().unwrap(), columns, &flat(&inputs)) else {
                return assert!(!is_x86_feature_detected!("avx2"));
            };
            assert_eq!(found.len(), count * rows);
            for (found, exact) in found.iter().zip(flat(&exact)) {
                assert!((found - exact).abs() < 1.2, "{count}x{rows}x{columns}: {found} is not {exact}");
            }
        }
    }
}
