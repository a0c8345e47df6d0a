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
    Promotion,
}

impl Hints {
    pub fn has(self, hint: Hint) -> bool {
        self.0 & (1 << hint as u32) != 0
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
        | b"menu" | b"menubar" | b"breadcrumb" | b"breadcrumbs" | b"crumb" | b"crumbs" | b"pager" | b"pagination"
        | b"toolbar" | b"daohang" => Hint::Navigation,
        b"header" | b"masthead" | b"topbar" | b"banner" => Hint::Header,
        b"footer" | b"foot" | b"copyright" | b"contentinfo" => Hint::Footer,
        b"sidebar" | b"aside" | b"complementary" | b"widget" | b"related" | b"recommend" => Hint::Side,
        b"share" | b"social" | b"ad" | b"ads" | b"advert" | b"cookie" | b"newsletter" | b"popup" => Hint::Promotion,
        _ => return None,
    })
}
