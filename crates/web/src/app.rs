//! What all handlers share.

use std::net::IpAddr;
use std::sync::{Arc, OnceLock};

use souluo_engine::{Library, PublicUrl, ServingSettings};

use crate::error::Failure;
use crate::guards::{Load, Overload, RateLimit};
use crate::theme::Theme;

pub struct App {
    pub library: Library,
    pub metrics: crate::protocols::Metrics,
    /// The readers' and the operator's. Either shows private pages.
    pub tokens: [String; 2],
    pub theme: Theme,
    pub rate_limit: RateLimit,
    pub load: Load,
    pub console: crate::admin::Console,
    /// The first proxy inside the network that did not say, or was not believed, whom it forwards for.
    pub doubted_proxy: OnceLock<IpAddr>,
}

impl App {
    pub fn new(library: Library) -> std::io::Result<Self> {
        let settings = &library.settings().serving;
        Ok(Self {
            tokens: library.reader_tokens().map_err(std::io::Error::other)?,
            theme: Theme::new(settings)?,
            rate_limit: RateLimit::new(settings.rate_limit),
            load: Load::default(),
            metrics: Default::default(),
            console: Default::default(),
            doubted_proxy: OnceLock::new(),
            library,
        })
    }

    pub fn settings(&self) -> &ServingSettings {
        &self.library.settings().serving
    }

    /// What every link to this server starts with: nothing, or a path such as `/find`. Routes never see it.
    pub fn base_path(&self) -> &str {
        self.settings().public_url.as_ref().map_or("", PublicUrl::base_path)
    }

    /// What the operator calls this search engine.
    pub fn name(&self, locale: souluo_model::Locale) -> &str {
        self.settings().name.as_deref().unwrap_or(locale.pick(["搜罗", "搜羅", "Souluo"]))
    }

    /// Runs work that may take longer than a search, off the threads that serve connections.
    pub async fn run<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Library) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let job = self.load.queue_job()?;
        let run = move || if job.is_late() { Err(self.load.refuse(Overload::Work)) } else { work(&self.library) };
        tokio::task::spawn_blocking(run).await.unwrap_or_else(|error| Err(Failure::internal(&error)))
    }
}
