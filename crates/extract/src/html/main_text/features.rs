//! The evidence about one block that needs no judgement of the others. None of it names a site.

use foldhash::HashMap;
use souluo_model::PageUrl;
use xxhash_rust::xxh3::xxh3_64;

use super::wording::Wording;
use crate::html::hints::{Hint, Hints};
use crate::html::layout::{Layout, Node};
use crate::html::tag::Tag;
use crate::html::title::Naming;

pub const FEATURES: usize = 85;
/// The enclosing elements that are looked at, not counting those that only wrap another.
pub const LEVELS: usize = 3;
/// Prose that is part of sentences counts for this much more than labels and fragments.
const SENTENCE_BONUS: f32 = 2.0;

/// Sums over the blocks in an element, or in like elements.
#[derive(Clone, Copy, Default)]
struct Totals {
    bytes: f32,
    link_bytes: f32,
    prose: f32,
    blocks: f32,
}

impl Totals {
    fn add(&mut self, other: Self) {
        *self = Self {
            bytes: self.bytes + other.bytes,
            link_bytes: self.link_bytes + other.link_bytes,
            prose: self.prose + other.prose,
            blocks: self.blocks + other.blocks,
        };
    }

    fn link_share(self) -> f32 {
        self.link_bytes / self.bytes.max(1.0)
    }
}

struct BlockFacts {
    wording: Wording,
    own: Totals,
    size: f32,
    prose_before: f32,
    is_repeat: bool,
    is_repeated: bool,
}

pub struct Page<'a> {
    pub layout: &'a Layout,
    pub headline: Option<usize>,
    blocks: Vec<BlockFacts>,
    nodes: Vec<Totals>,
    /// Per node, the nearest element around it that holds more text.
    wider: Vec<usize>,
    /// Per node, how strongly each hint holds: 1 if it is on a small element around it, 0 if on one around the whole page.
    hints: Vec<[u8; Hint::COUNT]>,
    /// Per block, the number of its group of blocks with the same path.
    pub group_of: Vec<usize>,
    groups: Vec<Totals>,
    largest_group: f32,
    in_article: Vec<bool>,
    description: &'a str,
    whole: [f32; 10],
}

/// About log2(1 + x) / 8, without a call to the mathematics library.
#[inline]
pub fn magnitude(amount: f32) -> f32 {
    ((1.0 + amount).to_bits() as f32 / (1 << 23) as f32 - 127.0) / 8.0
}

fn hints_of(node: &Node) -> Hints {
    match node.tag {
        Tag::Nav => node.hints.with(Hint::Navigation),
        Tag::Header => node.hints.with(Hint::Header),
        Tag::Footer => node.hints.with(Hint::Footer),
        Tag::Aside => node.hints.with(Hint::Side),
        Tag::Figure => node.hints.with(Hint::Caption),
        Tag::Form => node.hints.with(Hint::Overlay),
        Tag::Main => node.hints.with(Hint::Main),
        _ => node.hints,
    }
}

impl<'a> Page<'a> {
    pub fn new(layout: &'a Layout, naming: &Naming, url: &PageUrl) -> Self {
        let mut nodes = vec![Totals::default(); layout.nodes.len()];
        let mut blocks: Vec<BlockFacts> = Vec::with_capacity(layout.blocks.len());
        let (mut first_with_text, mut group_with_path) = (HashMap::default(), HashMap::default());
        first_with_text.reserve(layout.blocks.len());
        let (mut groups, mut group_of, mut prose_before) =
            (Vec::<Totals>::new(), Vec::with_capacity(layout.blocks.len()), 0.0);
        for (index, block) in layout.blocks.iter().enumerate() {
            let wording = Wording::of(layout.text_of(block));
            let is_sentence = wording.ends_sentence || wording.commas.saturating_add(wording.stops.min(1)) > 1;
            let prose = block.prose_bytes() as f32
                * if is_sentence { SENTENCE_BONUS } else { 1.0 }
                * if block.hidden { 0.2 } else { 1.0 };
            let own =
                Totals { bytes: block.text.len() as f32, link_bytes: block.link_bytes as f32, prose, blocks: 1.0 };
            let first = *first_with_text.entry(xxh3_64(layout.text_of(block).as_bytes())).or_insert(index);
            blocks.push(BlockFacts {
                wording,
                own,
                size: magnitude(own.bytes),
                prose_before,
                is_repeat: first != index,
                is_repeated: false,
            });
            blocks[first].is_repeated |= first != index;
            prose_before += prose;
            nodes[block.node].add(own);
            let group = *group_with_path.entry(layout.nodes[block.node].path).or_insert(groups.len());
            groups.resize(groups.len().max(group + 1), Totals::default());
            groups[group].add(own);
            group_of.push(group);
        }
        for (index, node) in layout.nodes.iter().enumerate().skip(1).rev() {
            let child = nodes[index];
            nodes[node.parent].add(child);
        }
        let all_prose = nodes[0].prose.max(1.0);
        let (mut wider, mut hints, mut in_article) =
            (vec![0; nodes.len()], vec![[0; Hint::COUNT]; nodes.len()], vec![false; nodes.len()]);
        for (index, node) in layout.nodes.iter().enumerate().skip(1) {
            wider[index] = if nodes[node.parent].bytes > nodes[index].bytes { node.parent } else { wider[node.parent] };
            in_article[index] =
                in_article[node.parent] || (node.tag == Tag::Article && nodes[index].prose > 0.15 * all_prose);
            let mut strengths = hints[node.parent];
            let share = nodes[index].prose / all_prose;
            for hint in hints_of(node).indexes() {
                // A good name counts on a large element, and a bad one on a small.
                let is_good = (Hint::Article as usize..=Hint::Main as usize).contains(&hint);
                let strength =
                    if is_good { (4.0 * share).min(1.0) * (1.3 - share).min(1.0) } else { 1.0 - share * share };
                strengths[hint] = strengths[hint].max((255.0 * strength) as u8);
            }
            hints[index] = strengths;
        }
        let share_with = |hint: Hint| {
            let marked = layout.blocks.iter().zip(&blocks).filter(|(block, _)| hints[block.node][hint as usize] > 64);
            marked.map(|(_, facts)| facts.own.prose).sum::<f32>() / all_prose
        };
        let largest_group = groups.iter().map(|group| group.prose).fold(1.0, f32::max);
        let whole = [
            magnitude(all_prose) - 1.0,
            nodes[0].link_share(),
            share_with(Hint::Comments),
            share_with(Hint::Forum),
            f32::from(crate::html::kind::is_forum(layout, url)),
            f32::from(
                layout.head.meta("og:type") == Some("article") || layout.head.meta("article:published_time").is_some(),
            ),
            // An article has its prose in one run of like blocks; a page of products or services has many kinds.
            largest_group / all_prose,
            magnitude(largest_group) - 1.0,
            magnitude(layout.blocks.iter().filter(|block| block.heading > 1).count() as f32),
            f32::from(
                layout
                    .head
                    .structured_data
                    .iter()
                    .any(|json| json.contains("\"Product\"") || json.contains("\"ItemList\"")),
            ),
        ];
        let description = layout.head.meta("description").or(layout.head.meta("og:description")).unwrap_or_default();
        let description = &description[..description.floor_char_boundary(45)];
        Self {
            layout,
            headline: naming.headline,
            blocks,
            nodes,
            wider,
            hints,
            group_of,
            groups,
            largest_group,
            in_article,
            description,
            whole,
        }
    }

    pub fn groups(&self) -> usize {
        self.groups.len()
    }

    /// The elements around a block, from the nearest that holds more than the block.
    pub fn around(&self, block: usize) -> [usize; LEVELS] {
        let node = self.layout.blocks[block].node;
        let nearest = if self.nodes[node].blocks > 1.0 { node } else { self.wider[node] };
        [nearest, self.wider[nearest], self.wider[self.wider[nearest]]]
    }

    pub fn is_in_frame(&self, block: usize) -> bool {
        let hints = &self.hints[self.layout.blocks[block].node];
        [Hint::Navigation, Hint::Header, Hint::Footer, Hint::Trail].into_iter().any(|hint| hints[hint as usize] > 190)
    }

    #[inline]
    pub fn features(&self, index: usize) -> [f32; FEATURES] {
        let (block, facts, all_prose) = (&self.layout.blocks[index], &self.blocks[index], self.nodes[0].prose.max(1.0));
        let (wording, tag) = (facts.wording, self.layout.nodes[block.node].tag);
        let neighbour = |index: Option<usize>| {
            let Some((other, facts)) =
                index.and_then(|index| self.layout.blocks.get(index).zip(self.blocks.get(index)))
            else {
                return [0.0; 4];
            };
            [
                facts.size,
                facts.own.link_share(),
                facts.wording.ends_sentence.into(),
                (self.layout.nodes[other.node].parent == self.layout.nodes[block.node].parent).into(),
            ]
        };
        let totals = |totals: Totals| [totals.prose / all_prose, totals.link_share(), magnitude(totals.blocks)];
        let from_headline = self.headline.map_or([0.0; 3], |headline| {
            let between = (facts.prose_before - self.blocks[headline].prose_before).abs() / all_prose;
            [(index < headline).into(), (index == headline).into(), if index > headline { 1.0 - between } else { 0.0 }]
        });
        let mut features = Features { values: [0.0; FEATURES], length: 0 };
        features.put([
            facts.size,
            magnitude(facts.own.prose),
            facts.own.link_share(),
            magnitude(block.links.into()),
            (facts.own.prose / all_prose).sqrt(),
        ]);
        features.put([
            block.emphasis_bytes as f32 / facts.own.bytes.max(1.0),
            magnitude(wording.commas.into()) * 2.0,
            magnitude(wording.stops.into()) * 2.0,
        ]);
        features.put([wording.digits, wording.capitals, wording.wide, facts.prose_before / all_prose]);
        features.flags([
            wording.ends_sentence,
            wording.ends_open,
            wording.ends_with_colon,
            facts.is_repeat,
            facts.is_repeated,
        ]);
        features.flags(wording.phrases);
        features.flags([
            block.hidden,
            block.is_control,
            block.heading == 1,
            block.heading > 1,
            self.in_article[block.node],
        ]);
        features.flags([
            tag == Tag::Paragraph,
            matches!(tag, Tag::Item | Tag::Definition),
            tag == Tag::Cell,
            matches!(tag, Tag::Preformatted | Tag::Quote),
        ]);
        features.flags([
            self.nodes[block.node].blocks > 1.0,
            self.description.len() > 20 && self.layout.text_of(block).starts_with(self.description),
        ]);
        features.put(std::array::from_fn::<_, { Hint::COUNT - 1 }, _>(|hint| {
            f32::from(self.hints[block.node][hint]) / 255.0
        }));
        features.put(neighbour(index.checked_sub(1)));
        features.put(neighbour(Some(index + 1)));
        for node in self.around(index) {
            features.put(totals(self.nodes[node]));
        }
        let group = self.groups[self.group_of[index]];
        features.put(totals(group));
        features.put([
            magnitude(group.prose / group.blocks),
            f32::from(self.hints[block.node][Hint::Trail as usize]) / 255.0,
        ]);
        features.put([(group.prose / self.largest_group).sqrt()]);
        features.put(from_headline);
        features.put(self.whole);
        features.flags([self.headline.is_none()]);
        debug_assert_eq!(features.length, FEATURES);
        features.values
    }
}

pub struct Features<const N: usize> {
    pub values: [f32; N],
    pub length: usize,
}

impl<const N: usize> Features<N> {
    #[inline]
    pub fn put<const COUNT: usize>(&mut self, values: [f32; COUNT]) {
        self.values[self.length..][..COUNT].copy_from_slice(&values);
        self.length += COUNT;
    }

    #[inline]
    pub fn flags<const COUNT: usize>(&mut self, flags: [bool; COUNT]) {
        self.put(flags.map(f32::from));
    }
}
