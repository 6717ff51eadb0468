//! Seeded chance.

pub(crate) struct Dice(fastrand::Rng);

impl Dice {
    /// Each stream of a seed is independent, so the outcome does not depend on how work is shared among threads.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mixed = fastrand::Rng::with_seed(seed).u64(..) ^ fastrand::Rng::with_seed(!stream).u64(..);
        Self(fastrand::Rng::with_seed(mixed))
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.0.u32(..100) < percent
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0.usize(..end.max(1))
    }

    pub fn pick<'i, T>(&mut self, items: &'i [T]) -> Option<&'i T> {
        items.get(self.below(items.len()))
    }

    /// The default when there is nothing to choose from.
    pub fn one<T: Clone + Default>(&mut self, items: &[T]) -> T {
        self.pick(items).cloned().unwrap_or_default()
    }
}
