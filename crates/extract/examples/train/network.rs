//! Fits one network by Adam, on examples drawn in proportion to their weight.

use souluo_extract::training::{HIDDEN, logistic};

const STEPS: usize = 4000;
const RATE: f32 = 0.01;
/// The pull of weights towards zero, which keeps a network from learning its few hundred pages by heart.
const DECAY: f32 = 0.003;
const BATCH: usize = 128;

pub struct Example<'a> {
    pub inputs: &'a [f32],
    pub label: f32,
    pub weight: f32,
}

/// In the order of the file: a row per input, the biases, the output weights, and the output's bias.
pub struct Network(Vec<[f32; HIDDEN]>);

impl Network {
    fn hidden(&self, inputs: &[f32]) -> [f32; HIDDEN] {
        let mut sums = self.0[inputs.len()];
        for (value, row) in inputs.iter().zip(&self.0) {
            sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += value * weight);
        }
        sums.map(|sum| sum.max(0.0))
    }

    fn output(&self, hidden: &[f32; HIDDEN]) -> f32 {
        let [.., weights, bias] = &self.0[..] else { unreachable!("a network has both") };
        bias[0] + hidden.iter().zip(weights).map(|(value, weight)| value * weight).sum::<f32>()
    }

    pub fn score(&self, inputs: &[f32]) -> f32 {
        self.output(&self.hidden(inputs))
    }

    pub fn fit(examples: Vec<Example>) -> Self {
        let (mut random, inputs) = (fastrand::Rng::with_seed(1), examples[0].inputs.len());
        let mut network = Self((0..inputs + 3).map(|_| std::array::from_fn(|_| 0.4 * (random.f32() - 0.5))).collect());
        let mut total = 0.0;
        let add = |example: &Example| {
            total += f64::from(example.weight);
            total
        };
        let cumulative: Vec<_> = examples.iter().map(add).collect();
        let [mut momentum, mut scale] = [(); 2].map(|()| vec![[0.0f32; HIDDEN]; inputs + 3]);
        for step in 1..=STEPS {
            let mut gradient = vec![[0.0f32; HIDDEN]; inputs + 3];
            for _ in 0..BATCH {
                let draw = random.f64() * total;
                let example = &examples[cumulative.partition_point(|&sum| sum < draw)];
                network.add_gradient(example.inputs, example.label, &mut gradient);
            }
            let rate = RATE * (1.0 - step as f32 / STEPS as f32) * (step as f32 / 100.0).min(1.0);
            let state = momentum.as_flattened_mut().iter_mut().zip(scale.as_flattened_mut());
            for ((weight, gradient), (momentum, scale)) in
                network.0.as_flattened_mut().iter_mut().zip(gradient.as_flattened()).zip(state)
            {
                let gradient = gradient / BATCH as f32 + DECAY * *weight;
                (*momentum, *scale) = (0.9 * *momentum + 0.1 * gradient, 0.99 * *scale + 0.01 * gradient * gradient);
                *weight -= rate * *momentum / (scale.sqrt() + 1e-6);
            }
        }
        // Subnormal numbers are slow to multiply.
        network.0.as_flattened_mut().iter_mut().filter(|weight| weight.abs() < 1e-6).for_each(|weight| *weight = 0.0);
        network
    }

    fn add_gradient(&self, inputs: &[f32], label: f32, gradient: &mut [[f32; HIDDEN]]) {
        let hidden = self.hidden(inputs);
        let error = logistic(self.output(&hidden)) - label;
        let back: [f32; HIDDEN] =
            std::array::from_fn(|unit| if hidden[unit] > 0.0 { error * self.0[inputs.len() + 1][unit] } else { 0.0 });
        for (value, row) in inputs.iter().chain([&1.0]).zip(gradient.iter_mut()) {
            row.iter_mut().zip(back).for_each(|(sum, back)| *sum += value * back);
        }
        gradient[inputs.len() + 1].iter_mut().zip(hidden).for_each(|(sum, value)| *sum += error * value);
        gradient[inputs.len() + 2][0] += error;
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.as_flattened().iter().flat_map(|weight| weight.to_le_bytes()).collect()
    }
}
