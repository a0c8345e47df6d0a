//! The evidence about one block that comes from the first judgement of all the others: main text keeps together.

use super::features::{Features, Page, magnitude};

pub const CONTEXT_FEATURES: usize = 22;
/// How many bytes away a neighbour's verdict counts half: near, and far.
const REACHES: [f32; 2] = [60.0, 600.0];

/// Bytes, and how many of them are expected to be main text.
#[derive(Clone, Copy, Default)]
struct Mass {
    bytes: f32,
    main: f32,
}

impl Mass {
    fn add(&mut self, other: Self) {
        (self.bytes, self.main) = (self.bytes + other.bytes, self.main + other.main);
    }

    /// What choosing all of it gains.
    fn gain(self) -> f32 {
        2.0 * self.main - self.bytes
    }
}

pub struct Surroundings<'a> {
    page: &'a Page<'a>,
    first: &'a [f32],
    nodes: Vec<Mass>,
    groups: Vec<Mass>,
    /// Per node, whether it lies in the one element that is the best choice as a whole.
    in_best: Vec<bool>,
    /// The stretch of blocks that is.
    best_stretch: std::ops::Range<usize>,
    /// Per block, the main text before it, and the running verdicts from the left and from the right.
    before: Vec<f32>,
    drifts: [Vec<[f32; 2]>; 2],
    likeliest: f32,
}

impl<'a> Surroundings<'a> {
    pub fn new(page: &'a Page<'a>, first: &'a [f32]) -> Self {
        let layout = page.layout;
        let mass = |block: usize| {
            let bytes = layout.blocks[block].text.len() as f32;
            Mass { bytes, main: bytes * first[block] }
        };
        let (mut nodes, mut groups) = (vec![Mass::default(); layout.nodes.len()], vec![Mass::default(); page.groups()]);
        let (mut before, mut sum) = (Vec::with_capacity(first.len()), 0.0);
        let (mut best_stretch, mut best_gain, mut start, mut gain) = (0..0, 0.0, 0, 0.0);
        for (index, block) in layout.blocks.iter().enumerate() {
            nodes[block.node].add(mass(index));
            groups[page.group_of[index]].add(mass(index));
            before.push(sum);
            sum += mass(index).main;
            gain += mass(index).gain();
            if gain <= 0.0 {
                (start, gain) = (index + 1, 0.0);
            } else if gain > best_gain {
                (best_stretch, best_gain) = (start..index + 1, gain);
            }
        }
        for (index, node) in layout.nodes.iter().enumerate().skip(1).rev() {
            let child = nodes[index];
            nodes[node.parent].add(child);
        }
        let best = (0..nodes.len()).max_by(|&a, &b| nodes[a].gain().total_cmp(&nodes[b].gain())).unwrap_or(0);
        let mut in_best = vec![false; nodes.len()];
        for (index, node) in layout.nodes.iter().enumerate() {
            in_best[index] = index == best || in_best[node.parent];
        }
        let drift = |order: &mut dyn Iterator<Item = usize>| {
            let (mut drifts, mut running) = (vec![[0.0; 2]; first.len()], [0.0; 2]);
            for block in order {
                drifts[block] = running;
                let bytes = mass(block).bytes;
                running = std::array::from_fn(|at| {
                    running[at] + (first[block] - running[at]) * bytes / (bytes + REACHES[at])
                });
            }
            drifts
        };
        let drifts = [drift(&mut (0..first.len())), drift(&mut (0..first.len()).rev())];
        Self {
            page,
            first,
            nodes,
            groups,
            in_best,
            best_stretch,
            before,
            drifts,
            likeliest: first.iter().copied().fold(0.0, f32::max),
        }
    }

    #[inline]
    pub fn features(&self, index: usize) -> [f32; CONTEXT_FEATURES] {
        let all_main = self.nodes[0].main.max(1.0);
        let verdict = |mass: Mass| [mass.main / mass.bytes.max(1.0), mass.main / all_main];
        let at = |index: Option<usize>| index.and_then(|index| self.first.get(index)).copied().unwrap_or(0.0);
        let mut features = Features { values: [0.0; CONTEXT_FEATURES], length: 0 };
        features.put([self.first[index], at(index.checked_sub(1)), at(Some(index + 1))]);
        features.put(self.drifts[0][index]);
        features.put(self.drifts[1][index]);
        for node in self.page.around(index) {
            features.put(verdict(self.nodes[node]));
        }
        features.put(verdict(self.groups[self.page.group_of[index]]));
        let is_in_best = self.in_best[self.page.layout.blocks[index].node];
        features.flags([
            is_in_best,
            self.best_stretch.contains(&index),
            index >= self.best_stretch.end,
            self.page.headline.is_some_and(|headline| headline < index && index < self.best_stretch.end),
        ]);
        features.put([self.before[index] / all_main, magnitude(all_main) - 1.0, self.likeliest]);
        debug_assert_eq!(features.length, CONTEXT_FEATURES);
        features.values
    }
}
