//! Classic PageRank.

use crate::Graph;

pub(crate) const DAMPING: f64 = 0.85;
/// The total change at which to stop. The error is then under 0.01% of an average page's rank.
const TOLERANCE: f64 = 1e-5;
const MOST_ROUNDS: usize = 200;

/// Each page's rank; together they sum to 1. A page without links spreads its rank over all pages.
pub fn pagerank(graph: &Graph) -> Vec<f64> {
    let pages = graph.pages() as f64;
    let mut rank = vec![1.0 / pages; graph.pages()];
    let mut received = vec![0.0; graph.pages()];
    for _ in 0..MOST_ROUNDS {
        let mut passed = 0.0;
        for (source, targets) in graph.lists() {
            let share = DAMPING * rank[source] / targets.len() as f64;
            targets.iter().for_each(|&target| received[target as usize] += share);
            passed += DAMPING * rank[source];
        }
        let spread = (1.0 - passed) / pages;
        let mut change = 0.0;
        for (rank, received) in rank.iter_mut().zip(&mut received) {
            let next = std::mem::take(received) + spread;
            change += (next - std::mem::replace(rank, next)).abs();
        }
        if change < TOLERANCE {
            break;
        }
    }
    rank
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_solution_of_a_small_graph() {
        // 0 links to 1, which has no links: r0 = 0.075 + 0.425 r1, and r0 + r1 = 1.
        let mut graph = Graph::new(2);
        graph.add(0, &mut vec![1, 1, 0]);
        let rank = pagerank(&graph);
        assert!((rank[0] - 0.5 / 1.425).abs() < 1e-5, "{rank:?}");
        assert_eq!(graph.links(), 1);
    }

    #[test]
    fn sums_to_one_on_any_graph() {
        let mut random = fastrand::Rng::with_seed(1);
        for pages in [1, 7, 300] {
            let mut graph = Graph::new(pages as usize);
            for source in 0..pages {
                graph.add(source, &mut (0..random.usize(..5)).map(|_| random.u32(..pages)).collect());
            }
            assert!((pagerank(&graph).iter().sum::<f64>() - 1.0).abs() < 1e-9);
        }
    }
}
