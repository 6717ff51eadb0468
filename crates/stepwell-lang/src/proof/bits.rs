//! A set of small numbers, which takes room only where it has members.

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Bits(Vec<Block>);

/// The members from 64 times the first number on. Blocks are in order, and none is empty.
type Block = (usize, u64);

impl Bits {
    pub fn insert(&mut self, member: usize) {
        let (block, bit) = (member / 64, 1 << (member % 64));
        match self.0.binary_search_by_key(&block, |(at, _)| *at) {
            Ok(index) => self.0[index].1 |= bit,
            Err(index) => self.0.insert(index, (block, bit)),
        }
    }

    pub fn contains(&self, member: usize) -> bool {
        let found = self.0.binary_search_by_key(&(member / 64), |(at, _)| *at);
        found.is_ok_and(|index| self.0[index].1 >> (member % 64) & 1 == 1)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|(_, word)| word.count_ones() as usize).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flat_map(|&(block, word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & (rest - 1)).filter(|rest| *rest != 0));
            rests.map(move |rest| block * 64 + rest.trailing_zeros() as usize)
        })
    }

    pub fn or(&self, other: &Self) -> Self {
        if other.is_empty() {
            return self.clone();
        }
        let (mut blocks, mut rest) = (Vec::with_capacity(self.0.len() + other.0.len()), other.0.as_slice());
        for &(at, mut word) in &self.0 {
            while let Some((&first, later)) = rest.split_first().filter(|(first, _)| first.0 <= at) {
                if first.0 == at {
                    word |= first.1
                } else {
                    blocks.push(first)
                }
                rest = later;
            }
            blocks.push((at, word));
        }
        blocks.extend(rest);
        Self(blocks)
    }

    pub fn and(&self, other: &Self) -> Self {
        Self(self.beside(other).map(|(at, ours, theirs)| (at, ours & theirs)).filter(|block| block.1 != 0).collect())
    }

    pub fn without(&self, other: &Self) -> Self {
        if other.is_empty() {
            return self.clone();
        }
        Self(self.beside(other).map(|(at, ours, theirs)| (at, ours & !theirs)).filter(|block| block.1 != 0).collect())
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.beside(other).all(|(_, ours, theirs)| ours & !theirs == 0)
    }

    /// Each member plus `by`, which must not take it out of its block.
    pub fn shifted(&self, by: usize) -> Self {
        Self(self.0.iter().map(|(at, word)| (*at, word << by)).collect())
    }

    /// Each of our blocks, with the other's members in the same place.
    fn beside(&self, other: &Self) -> impl Iterator<Item = (usize, u64, u64)> {
        let mut next = 0;
        self.0.iter().map(move |&(at, word)| {
            while next < other.0.len() && other.0[next].0 < at {
                next += 1;
            }
            (at, word, other.0.get(next).filter(|block| block.0 == at).map_or(0, |block| block.1))
        })
    }
}

impl Extend<usize> for Bits {
    fn extend<I: IntoIterator<Item = usize>>(&mut self, members: I) {
        members.into_iter().for_each(|member| self.insert(member));
    }
}

impl FromIterator<usize> for Bits {
    fn from_iter<I: IntoIterator<Item = usize>>(members: I) -> Self {
        let mut bits = Self::default();
        bits.extend(members);
        bits
    }
}
