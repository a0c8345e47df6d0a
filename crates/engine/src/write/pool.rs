//! Runs a stream of work on all cores, in bounded memory, and hands the results on in their order.

use crossbeam_channel::{Sender, bounded};

use super::Preparer;
use crate::Result;

/// Work travels in batches of this many items or bytes, so that threads seldom wait for each other.
const BATCH_ITEMS: usize = 128;
const BATCH_BYTES: usize = 1 << 19;

/// `produce` gets a function to call with each item and its size; that returns false when no more are wanted.
pub fn in_order<In: Send, Out: Send>(
    threads_per_core: usize,
    produce: impl FnOnce(&mut dyn FnMut(In, usize) -> bool) -> Result<()> + Send,
    work: impl Fn(&mut Preparer, In) -> Out + Sync,
    consume: impl FnMut(Out) -> Result<()>,
) -> Result<()> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from) * threads_per_core;
    let (batches, inbox) = bounded::<(Vec<In>, Sender<Vec<Out>>)>(threads);
    let (promises, promised) = bounded(2 * threads);
    std::thread::scope(|scope| {
        for _ in 0..threads {
            let (inbox, work) = (inbox.clone(), &work);
            scope.spawn(move || {
                let mut preparer = Preparer::default();
                for (batch, results) in inbox {
                    // Nobody listens once the consumer has failed.
                    let _ = results.send(batch.into_iter().map(|item| work(&mut preparer, item)).collect());
                }
            });
        }
        drop(inbox);
        let producer = scope.spawn(move || {
            let send = |batch: Vec<In>| {
                let (results, promise) = bounded(1);
                promises.send(promise).is_ok() && batches.send((batch, results)).is_ok()
            };
            let (mut batch, mut bytes) = (Vec::new(), 0);
            let produced = produce(&mut |item, size| {
                batch.push(item);
                bytes += size;
                if batch.len() < BATCH_ITEMS && bytes < BATCH_BYTES {
                    return true;
                }
                bytes = 0;
                send(std::mem::take(&mut batch))
            });
            send(batch);
            produced
        });
        let consumed = promised
            .into_iter()
            .flat_map(|promise| promise.recv().expect("a worker has panicked"))
            .try_for_each(consume);
        super::release_parsers();
        consumed.and(producer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
