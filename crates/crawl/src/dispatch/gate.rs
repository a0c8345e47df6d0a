//! The limit on requests in flight. When connections are scarce, the most urgent request gets the next one.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::oneshot;

pub struct Gate(Arc<Mutex<State>>);

struct State {
    free: usize,
    /// By rank, then by arrival.
    waiting: BTreeMap<(i64, u64), oneshot::Sender<Pass>>,
    arrivals: u64,
}

/// Dropping it frees the connection.
pub struct Pass(Option<Arc<Mutex<State>>>);

impl Gate {
    pub fn new(connections: usize) -> Self {
        Self(Arc::new(Mutex::new(State { free: connections, waiting: BTreeMap::new(), arrivals: 0 })))
    }

    pub fn free(&self) -> usize {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).free
    }

    /// A lower rank goes first.
    pub async fn enter(&self, rank: i64) -> Pass {
        let turn = {
            let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            if state.free > 0 {
                state.free -= 1;
                return Pass(Some(Arc::clone(&self.0)));
            }
            let (sender, turn) = oneshot::channel();
            state.arrivals += 1;
            let place = (rank, state.arrivals);
            state.waiting.insert(place, sender);
            turn
        };
        turn.await.expect("a waiter leaves the queue only with a pass")
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        let Some(shared) = self.0.take() else { return };
        loop {
            let mut state = shared.lock().unwrap_or_else(PoisonError::into_inner);
            let Some((_, waiter)) = state.waiting.pop_first() else {
                state.free += 1;
                return;
            };
            drop(state);
            match waiter.send(Self(Some(Arc::clone(&shared)))) {
                Ok(()) => return,
                Err(mut unwanted) => unwanted.0 = None,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_lowest_rank_goes_first() {
        let (gate, order) = (Arc::new(Gate::new(1)), Arc::new(Mutex::new(Vec::new())));
        let held = gate.enter(0).await;
        let tasks = [5, 1, 3].map(|rank| {
            let (gate, order) = (Arc::clone(&gate), Arc::clone(&order));
            tokio::spawn(async move {
                let _pass = gate.enter(rank).await;
                order.lock().unwrap().push(rank);
            })
        });
        tokio::task::yield_now().await;
        drop(held);
        for task in tasks {
            task.await.unwrap();
        }
        assert_eq!(*order.lock().unwrap(), [1, 3, 5]);
    }
}
