//! Causal attention, where several query heads share each head of keys and values.

use crate::threads::for_each_chunk;

/// What one head keeps of the tokens so far.
#[derive(Clone, Default)]
pub struct Head {
    pub keys: Vec<f32>,
    pub values: Vec<f32>,
}

/// `queries` are those of the last tokens in `heads`, each `width` long. The result has their layout.
pub fn attend(queries: &[f32], heads: &[Head], width: usize, head_size: usize) -> Vec<f32> {
    let (count, share) = (queries.len() / width, width / heads.len());
    let mut by_head = vec![0.0; queries.len()];
    for_each_chunk(&mut by_head, count * share, |number, mixed| {
        let Head { keys, values } = &heads[number];
        let own: Vec<&[f32]> = queries.chunks(width).map(|token| &token[number * share..][..share]).collect();
        let (seen, sharers) = (keys.len() / head_size, share / head_size);
        let mut scores = vec![0.0; count * sharers * seen];
        multiply(&own.concat(), head_size, keys, true, &mut scores);
        for (row, scores) in scores.chunks_mut(seen).enumerate() {
            let (past, future) = scores.split_at_mut(seen - count + row / sharers + 1);
            softmax(past, (head_size as f32).sqrt().recip());
            future.fill(0.0);
        }
        multiply(&scores, seen, values, false, mixed);
    });
    let by_head = &by_head;
    let parts = (0..count).flat_map(|token| by_head.chunks(share).skip(token).step_by(count));
    parts.collect::<Vec<_>>().concat()
}

fn softmax(scores: &mut [f32], scale: f32) {
    let highest = scores.iter().fold(f32::MIN, |highest, score| if *score > highest { *score } else { highest });
    scores.iter_mut().for_each(|score| *score = exp((*score - highest) * scale));
    let factor = scores.iter().sum::<f32>().recip();
    scores.iter_mut().for_each(|score| *score *= factor);
}

/// Right to six digits. Unlike a call of the system's, it is vectorised, and a token takes a million of them.
pub fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest whole number in a float's last bits.
    const ROUNDING: f32 = 12_582_912.0;
    // Further down, products with the result would be subnormal, which is slow.
    let x = x.clamp(-60.0, 80.0);
    let twos = x * std::f32::consts::LOG2_E + ROUNDING;
    let rest = x - (twos - ROUNDING) * std::f32::consts::LN_2;
    let terms = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let series = terms.into_iter().fold(1.0 / 720.0, |sum, term| sum * rest + term);
    series * f32::from_bits(twos.to_bits().wrapping_add(127) << 23)
}

/// `product = left × right`, each by rows. `inner` is the length of a row of `left`.
fn multiply(left: &[f32], inner: usize, right: &[f32], transposes_right: bool, product: &mut [f32]) {
    let (rows, columns) = (left.len() / inner, right.len() / inner);
    assert_eq!(product.len(), rows * columns);
    let (across, down) = if transposes_right { (inner as isize, 1) } else { (1, columns as isize) };
    // SAFETY: the sizes and strides are derived from the slices' own lengths.
    #[rustfmt::skip]
    unsafe {
        gemm::gemm(
            rows, columns, inner,
            product.as_mut_ptr(), 1, columns as isize, false,
            left.as_ptr(), 1, inner as isize,
            right.as_ptr(), across, down,
            0.0, 1.0, false, false, false, gemm::Parallelism::None,
        );
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_is_right_to_five_digits() {
        for x in (-6000..8000).map(|x| x as f32 / 100.0) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
        }
    }

    #[test]
    fn a_token_sees_the_past_and_itself_through_its_own_head() {
        let head = |values: [f32; 3]| Head { keys: vec![0.0, 0.0, 50.0], values: values.into() };
        let mixed = attend(
            &[1.0, 1.0, 1.0, 1.0, 1.0, -1.0, 1.0, 0.0],
            &[head([2.0, 4.0, 9.0]), head([10.0, 20.0, 60.0])],
            4,
            1,
        );
        assert_eq!(mixed.into_iter().map(f32::round).collect::<Vec<_>>(), [3.0, 3.0, 15.0, 15.0, 9.0, 3.0, 60.0, 30.0]);
    }
}
