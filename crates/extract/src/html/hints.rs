//! What an element's `class`, `id` and `role` suggest about its content.

/// A set of hints.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Hints(u32);

#[derive(Debug, Clone, Copy)]
pub enum Hint {
    Navigation,
    Header,
    Footer,
    Side,
    Related,
    Promotion,
    Sharing,
    Comments,
    Byline,
    Caption,
    Overlay,
    Forum,
    Title,
    Article,
    Content,
    Main,
    Trail,
}

impl Hint {
    pub const COUNT: usize = Self::Trail as usize + 1;
}

impl Hints {
    pub fn has(self, hint: Hint) -> bool {
        self.0 & (1 << hint as u32) != 0
    }

    pub fn with(self, hint: Hint) -> Self {
        Self(self.0 | 1 << hint as u32)
    }

    /// The index of each hint in the set.
    pub fn indexes(self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.0), |bits| Some(bits & bits.wrapping_sub(1)))
            .take_while(|&bits| bits != 0)
            .map(|bits| bits.trailing_zeros() as usize)
    }

    /// Reads the words of a name such as `mainNav site-footer`.
    pub fn add_name(&mut self, name: &[u8]) {
        let mut word = [0; 16];
        let mut length = 0;
        let mut after_lower_case = false;
        for &byte in name.iter().take(200).chain(b" ") {
            if length > 0 && (!byte.is_ascii_alphabetic() || (byte.is_ascii_uppercase() && after_lower_case)) {
                self.0 |= hint_of(&word[..length]).map_or(0, |hint| 1 << hint as u32);
                length = 0;
            }
            if byte.is_ascii_alphabetic() && length < word.len() {
                word[length] = byte.to_ascii_lowercase();
                length += 1;
            }
            after_lower_case = byte.is_ascii_lowercase();
        }
    }
}

fn hint_of(word: &[u8]) -> Option<Hint> {
    Some(match word {
        b"nav" | b"navi" | b"navbar" | b"navigation" | b"navheader" | b"navfooter" | b"topnav" | b"subnav"
        | b"menu" | b"menubar" | b"submenu" | b"dropdown" | b"pager" | b"pagination" | b"toolbar" | b"daohang" => {
            Hint::Navigation
        }
        b"breadcrumb" | b"breadcrumbs" | b"crumb" | b"crumbs" | b"bread" | b"position" | b"location" => Hint::Trail,
        b"header" | b"head" | b"masthead" | b"topbar" | b"banner" | b"logo" => Hint::Header,
        b"footer" | b"foot" | b"copyright" | b"contentinfo" | b"disclaimer" | b"legal" | b"shengming" => Hint::Footer,
        b"sidebar" | b"side" | b"aside" | b"complementary" | b"widget" | b"rail" => Hint::Side,
        b"related" | b"recommend" | b"recommended" | b"popular" | b"trending" | b"recent" | b"latest" | b"hot"
        | b"more" | b"teaser" | b"excerpt" | b"similar" | b"tuijian" | b"xiangguan" | b"next" | b"prev" => {
            Hint::Related
        }
        b"ad" | b"ads" | b"advert" | b"advertisement" | b"sponsor" | b"sponsored" | b"promo" | b"newsletter"
        | b"subscribe" | b"subscription" | b"signup" | b"cta" | b"donate" | b"qrcode" => Hint::Promotion,
        b"share" | b"sharing" | b"social" | b"follow" | b"like" | b"vote" | b"actions" | b"tools" | b"btn"
        | b"button" | b"buttons" => Hint::Sharing,
        b"comment" | b"comments" | b"commentlist" | b"respond" | b"disqus" | b"pinglun" | b"review" | b"reviews" => {
            Hint::Comments
        }
        b"byline" | b"author" | b"bio" | b"meta" | b"date" | b"time" | b"info" | b"source" | b"tags" | b"tag"
        | b"editor" | b"user" | b"profile" | b"avatar" | b"signature" | b"stats" => Hint::Byline,
        b"caption" | b"credit" | b"figure" | b"gallery" | b"photo" | b"image" | b"img" | b"video" | b"slide"
        | b"carousel" => Hint::Caption,
        b"cookie" | b"cookies" | b"consent" | b"gdpr" | b"popup" | b"modal" | b"dialog" | b"overlay" | b"login"
        | b"search" | b"hidden" | b"hide" | b"tooltip" | b"alert" => Hint::Overlay,
        b"forum" | b"thread" | b"topic" | b"reply" | b"replies" | b"message" | b"answer" | b"answers" | b"question"
        | b"postbody" | b"postmessage" | b"postlist" | b"floor" => Hint::Forum,
        b"title" | b"headline" | b"tit" | b"biaoti" | b"bt" => Hint::Title,
        b"article" | b"articlebody" | b"post" | b"entry" | b"story" | b"detail" | b"zoom" | b"trs" | b"zhengwen"
        | b"zw" => Hint::Article,
        b"content" | b"contents" | b"body" | b"text" | b"txt" | b"con" | b"cont" | b"description" | b"prose"
        | b"markdown" | b"section" => Hint::Content,
        b"main" | b"primary" | b"maincontent" => Hint::Main,
        _ => return None,
    })
}
