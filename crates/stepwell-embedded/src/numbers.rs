//! Arithmetic written so that the compiler vectorises it.

/// A bfloat16's bits as an `f32`.
#[inline(always)]
pub(crate) fn widen(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

/// The bits of the nearest bfloat16.
#[inline(always)]
pub(crate) fn narrow(value: f32) -> u16 {
    (value.to_bits().wrapping_add(0x8000) >> 16) as u16
}

/// Adding this to a small number leaves the nearest integer in the low bits of the sum.
const ROUNDER: f32 = 12_582_912.0;

/// The nearest integer to a value within ±127.
#[inline(always)]
pub(crate) fn round_to_byte(value: f32) -> i8 {
    (value + ROUNDER).to_bits() as i8
}

/// `e^x` to five digits, with `x` held within ±60. The system's `exp` takes one value a call.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    let x = x.clamp(-60.0, 60.0);
    let doublings = x * std::f32::consts::LOG2_E + ROUNDER;
    let rest = x - (doublings - ROUNDER) * std::f32::consts::LN_2;
    let series = [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0].iter().fold(1.0 / 120.0, |sum, term| sum * rest + term);
    series * f32::from_bits(doublings.to_bits().wrapping_add(127) << 23)
}

/// Folds in sixteen independent lanes, since the compiler may not reorder floating-point steps itself.
#[inline(always)]
fn reduce(values: &[f32], start: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<16>();
    let mut lanes = [start; 16];
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = combine(*lane, value);
        }
    }
    lanes.iter().chain(rest).fold(start, |total, &value| combine(total, value))
}

/// Turns scores into probabilities.
#[inline(always)]
pub(crate) fn softmax(scores: &mut [f32]) {
    let highest = reduce(scores, f32::MIN, |a, b| if a > b { a } else { b });
    for score in scores.iter_mut() {
        *score = exp(*score - highest);
    }
    let total = reduce(scores, 0.0, |a, b| a + b);
    for score in scores {
        *score /= total;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_agrees_with_the_system() {
        for x in (-6000..6000).map(|step| step as f32 / 100.0) {
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 2e-5, "{x}");
        }
    }
}
