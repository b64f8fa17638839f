//! What has been read already. The agent, the goal's writer and its judge take turns, and each keeps its own.

use crate::{CONTEXT_TOKENS, attention::Head};

/// For all readings together. With the weights, this stays under 4 GB.
const MAX_TOKENS: usize = CONTEXT_TOKENS + 1024;
/// A reading that would lose more than this to a new prompt is copied instead.
const EXPENDABLE_TOKENS: usize = 128;

#[derive(Default)]
pub struct Reading {
    pub tokens: Vec<u32>,
    /// By layer, then by head.
    pub heads: Vec<Head>,
}

impl Reading {
    pub fn shared_with(&self, tokens: &[u32]) -> usize {
        self.tokens.iter().zip(tokens).take_while(|(a, b)| a == b).count()
    }

    fn head_size(&self) -> usize {
        self.heads.first().map_or(0, |head| head.keys.len() / self.tokens.len().max(1))
    }

    pub fn rewind(&mut self, tokens: usize) {
        let length = tokens * self.head_size();
        self.tokens.truncate(tokens);
        for head in &mut self.heads {
            head.keys.truncate(length);
            head.values.truncate(length);
        }
    }

    fn beginning(&self, tokens: usize) -> Self {
        let length = tokens * self.head_size();
        let head = |head: &Head| Head { keys: head.keys[..length].into(), values: head.values[..length].into() };
        Self { tokens: self.tokens[..tokens].into(), heads: self.heads.iter().map(head).collect() }
    }
}

/// The reading that was used last comes last.
#[derive(Default)]
pub struct Cache(Vec<Reading>);

impl Cache {
    /// As much of `prompt` as has been read, with room for it to grow to `length` tokens.
    pub fn take(&mut self, prompt: &[u32], length: usize) -> Reading {
        let best = self.0.iter().map(|reading| reading.shared_with(prompt)).enumerate().max_by_key(|found| found.1);
        let reading = best.map_or_else(Reading::default, |(at, shared)| {
            let held = self.0[at].tokens.len();
            if held - shared > EXPENDABLE_TOKENS && held + length <= MAX_TOKENS {
                self.shrink_to(MAX_TOKENS - length, Some(at));
                return self.0.last().map_or_else(Reading::default, |source| source.beginning(shared));
            }
            self.0.remove(at)
        });
        self.shrink_to(MAX_TOKENS.saturating_sub(length.max(reading.tokens.len())), None);
        reading
    }

    pub fn keep(&mut self, mut reading: Reading) {
        for head in &mut reading.heads {
            head.keys.shrink_to_fit();
            head.values.shrink_to_fit();
        }
        self.0.push(reading);
    }

    /// Drops the oldest readings. `spared` becomes the newest.
    fn shrink_to(&mut self, tokens: usize, spared: Option<usize>) {
        if let Some(at) = spared {
            self.0[at..].rotate_left(1);
        }
        while self.0.iter().map(|reading| reading.tokens.len()).sum::<usize>() > tokens {
            self.0.remove(0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(tokens: impl Iterator<Item = u32>) -> Reading {
        let tokens: Vec<_> = tokens.collect();
        let keys: Vec<_> = tokens.iter().flat_map(|token| [*token as f32; 2]).collect();
        Reading { tokens, heads: vec![Head { values: keys.clone(), keys }] }
    }

    #[test]
    fn a_prompt_that_parts_early_leaves_the_other_reading_whole() {
        let mut cache = Cache::default();
        cache.keep(reading(0..1000));
        let other = cache.take(&[0, 1, 2, 77], 100);
        assert_eq!((&other.tokens[..], &other.heads[0].values[..]), (&[0, 1, 2][..], &[0., 0., 1., 1., 2., 2.][..]));
        cache.keep(other);
        assert_eq!(cache.take(&Vec::from_iter(0..1001), 1100).tokens.len(), 1000);
    }

    #[test]
    fn the_oldest_readings_make_room() {
        let mut cache = Cache::default();
        (1..=3).for_each(|first| cache.keep(reading(first..first + 3000)));
        assert_eq!(cache.take(&[1, 2, 9], 3000).tokens, [1, 2]);
        assert_eq!(cache.0.iter().map(|reading| reading.tokens[0]).collect::<Vec<_>>(), [3, 1]);
    }
}
