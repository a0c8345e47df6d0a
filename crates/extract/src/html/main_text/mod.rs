//! Decides which blocks are the page's own content, which stand beside it, and which are its frame.
//!
//! Two small networks judge each block. The first sees the block, its neighbours and the elements around it. The second
//! also sees what the first made of the rest of the page. `examples/train` makes their weights.

mod amend;
mod context;
mod features;
mod network;
mod wording;

use std::sync::LazyLock;

use features::Page;
use network::{Model, logistic};
use souluo_model::PageUrl;

use super::layout::Layout;
use super::title::Naming;

static MODEL: LazyLock<Model> = LazyLock::new(|| Model::from_bytes(include_bytes!("weights.bin")));

/// A block is main text if it is at least this likely to be; where none is, if it is nearly as likely as the likeliest.
const LIKELY: f32 = 0.45;
const NEARLY: f32 = 0.6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Main,
    Side,
    /// The page's frame: menus, header and footer.
    Frame,
}

/// The role of each block.
pub fn judge(layout: &Layout, naming: &Naming, url: &PageUrl) -> Vec<Role> {
    let page = Page::new(layout, naming, url);
    let (first, partial): (Vec<_>, Vec<_>) =
        (0..layout.blocks.len()).map(|block| MODEL.first(&page.features(block))).unzip();
    let first: Vec<_> = first.into_iter().map(logistic).collect();
    let surroundings = context::Surroundings::new(&page, &first);
    let second: Vec<_> = partial
        .iter()
        .enumerate()
        .map(|(block, partial)| logistic(MODEL.second(partial, &surroundings.features(block))))
        .collect();
    let role = |(block, is_main)| match is_main {
        true => Role::Main,
        false if page.is_in_frame(block) => Role::Frame,
        false => Role::Side,
    };
    let mut roles: Vec<_> = select(&second).enumerate().map(role).collect();
    amend::apply(layout, naming.headline, &mut roles);
    roles
}

fn select(likelihoods: &[f32]) -> impl Iterator<Item = bool> {
    let threshold = LIKELY.min(NEARLY * likelihoods.iter().copied().fold(0.0, f32::max));
    likelihoods.iter().map(move |&likelihood| likelihood >= threshold)
}

/// What `examples/train` needs to see.
pub mod training {
    pub use super::context::CONTEXT_FEATURES;
    pub use super::features::FEATURES;
    pub use super::network::{HIDDEN, logistic};
    use super::*;

    pub struct Sample {
        layout: Layout,
        url: PageUrl,
    }

    impl Sample {
        pub fn new(body: &[u8], url: PageUrl) -> Self {
            Self { layout: crate::html::tokens::parse(&crate::charset::decode(body, None, &url).0), url }
        }

        pub fn blocks(&self) -> impl Iterator<Item = &str> {
            self.layout.blocks.iter().map(|block| self.layout.text_of(block))
        }

        pub fn features(&self) -> Vec<[f32; FEATURES]> {
            let page = Page::new(&self.layout, &Naming::of(&self.layout, &self.url), &self.url);
            (0..self.layout.blocks.len()).map(|block| page.features(block)).collect()
        }

        pub fn context_features(&self, first: &[f32]) -> Vec<[f32; CONTEXT_FEATURES]> {
            let page = Page::new(&self.layout, &Naming::of(&self.layout, &self.url), &self.url);
            let surroundings = context::Surroundings::new(&page, first);
            (0..first.len()).map(|block| surroundings.features(block)).collect()
        }
    }

    pub fn select(likelihoods: &[f32]) -> Vec<bool> {
        super::select(likelihoods).collect()
    }
}
