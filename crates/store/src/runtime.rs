//! The thread that carries all traffic with PostgreSQL and S3. Callers block, wherever they run.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    #[expect(deprecated, reason = "ring builds in seconds")]
    // Fails only if a provider is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
    let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("store").enable_all().build();
    runtime.expect("a thread can be started")
});

pub fn wait<T>(work: impl Future<Output = T>) -> T {
    let _sockets_and_timers = RUNTIME.enter();
    // Within another runtime's task, tokio would make the work yield to a scheduler that this call holds up.
    futures_executor::block_on(tokio::task::unconstrained(work))
}
