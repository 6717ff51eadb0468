//! Arithmetic on vectors and small matrices.

const LANES: usize = 16;

/// Keeps several running sums, since the compiler may not reorder a single one into SIMD instructions.
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

pub(crate) fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    vector
}

/// Solves `matrix · x = target` by Cholesky's method. `matrix` is positive definite, and is given as the rows of
/// its lower triangle.
pub(crate) fn solve(mut matrix: Vec<Vec<f32>>, target: Vec<f32>) -> Vec<f32> {
    for size in 0..matrix.len() {
        let (factor, rest) = matrix.split_at_mut(size);
        let (row, diagonal) = rest[0].split_at_mut(size);
        substitute(factor, row);
        diagonal[0] = (diagonal[0] - dot(row, row)).sqrt();
    }
    let mut x = target;
    substitute(&matrix, &mut x);
    for (i, row) in matrix.iter().enumerate().rev() {
        x[i] /= row[i];
        let solved = x[i];
        x[..i].iter_mut().zip(row).for_each(|(value, weight)| *value -= weight * solved);
    }
    x
}

/// Divides `vector` by a lower triangular matrix.
fn substitute(triangle: &[Vec<f32>], vector: &mut [f32]) {
    for (i, row) in triangle.iter().enumerate() {
        vector[i] = (vector[i] - dot(&row[..i], &vector[..i])) / row[i];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_solution_multiplies_back_to_the_target() {
        for size in [0, 1, 2, LANES, 3 * LANES + 5] {
            let entry = |i: usize, j: usize| 0.8_f32.powi(i.abs_diff(j) as i32);
            let target: Vec<f32> = (0..size).map(|i| (i as f32).cos()).collect();
            let x = solve((0..size).map(|i| (0..=i).map(|j| entry(i, j)).collect()).collect(), target.clone());
            for (i, wanted) in target.iter().enumerate() {
                let got: f32 = (0..size).map(|j| entry(i, j) * x[j]).sum();
                assert!((got - wanted).abs() < 1e-4, "row {i} of {size}: {got} is not {wanted}");
            }
        }
    }
}
