//! The languages in which Souluo speaks to people.

crate::coded_enum! {
    pub enum Locale {
        Simplified = 0 "zh-Hans",
        Traditional = 1 "zh-Hant",
        English = 2 "en",
    }
}

/// A count as all three languages write it: `1,234,567`.
pub fn grouped(count: impl std::fmt::Display) -> String {
    let mut digits = count.to_string();
    (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
    digits
}

impl Locale {
    /// Of a language tag (`zh-TW`) or a POSIX locale (`zh_TW.UTF-8`). `None` for any other language.
    pub fn of_tag(tag: &str) -> Option<Self> {
        let tag = tag.trim().to_ascii_lowercase();
        let mut parts = tag.split(['-', '_', '.', '@']);
        match (parts.next()?, parts.next()) {
            ("en", _) => Some(Self::English),
            ("zh", Some("hant" | "tw" | "hk" | "mo")) => Some(Self::Traditional),
            ("zh", _) => Some(Self::Simplified),
            _ => None,
        }
    }

    /// Takes the text for this language from Simplified Chinese, Traditional Chinese and English, in that order.
    pub const fn pick<T: Copy>(self, texts: [T; 3]) -> T {
        texts[self as usize]
    }

    pub const fn own_name(self) -> &'static str {
        self.pick(["简体中文", "繁體中文", "English"])
    }
}

/// Declares a struct of texts, each in the order of [`Locale::pick`], so that none can lack a language.
#[macro_export]
macro_rules! words {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $simplified:literal, $traditional:literal, $english:literal;)*
    }) => {
        $(#[$meta])*
        $vis struct $name {
            $($(#[$field_meta])* pub $field: &'static str,)*
        }

        impl $name {
            pub fn of(locale: $crate::Locale) -> &'static Self {
                static ALL: [$name; 3] =
                    [$name { $($field: $simplified,)* }, $name { $($field: $traditional,)* }, $name { $($field: $english,)* }];
                &ALL[usize::from(locale.code())]
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use super::Locale::{self, *};

    #[test]
    fn the_script_outranks_the_region() {
        let tags = ["zh", "zh-Hans-HK", "zh_TW.UTF-8", "ZH-hant", "en_GB", "enm", "C"];
        let locales =
            [Some(Simplified), Some(Simplified), Some(Traditional), Some(Traditional), Some(English), None, None];
        assert_eq!(tags.map(Locale::of_tag), locales);
    }

    #[test]
    fn digits_are_grouped_in_threes() {
        assert_eq!(
            [0, 999, 1000, 100_020, 1_234_567].map(super::grouped),
            ["0", "999", "1,000", "100,020", "1,234,567"]
        );
    }
}
