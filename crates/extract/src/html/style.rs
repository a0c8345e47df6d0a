//! What an element's own `style` does to its text.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Shown,
    /// Not displayed for now, as menus and tabs are.
    Hidden,
    /// Displayed so that nobody can read it: tiny, far off the screen, or in the colour of its background.
    Concealed,
}

const FAR_OFF_SCREEN: f32 = -999.0;

pub fn visibility(style: &[u8]) -> Visibility {
    let (mut colour, mut background) = (None, None);
    for declaration in style.split(|&byte| byte == b';') {
        let mut parts = declaration.split(|&byte| byte == b':' || byte == b'!').map(<[u8]>::trim_ascii);
        let (property, value) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let is = |name: &str| property.eq_ignore_ascii_case(name.as_bytes());
        let number = || {
            std::str::from_utf8(value)
                .ok()?
                .trim_end_matches(|unit: char| unit.is_ascii_alphabetic() || unit == '%')
                .parse::<f32>()
                .ok()
        };
        if (is("display") && value.eq_ignore_ascii_case(b"none"))
            || (is("visibility") && value.eq_ignore_ascii_case(b"hidden"))
        {
            return Visibility::Hidden;
        }
        let is_tiny = is("font-size")
            && (number() == Some(0.0) || (value.ends_with(b"px") && number().is_some_and(|size| size <= 2.0)));
        if is_tiny
            || ((is("text-indent") || is("left") || is("top"))
                && number().is_some_and(|offset| offset <= FAR_OFF_SCREEN))
        {
            return Visibility::Concealed;
        }
        if is("color") {
            colour = Some(value);
        } else if is("background") || is("background-color") {
            background = Some(value);
        }
    }
    let is_plain = |value: &[u8]| !matches!(value, b"inherit" | b"initial" | b"unset" | b"");
    match colour.zip(background) {
        Some((colour, background)) if colour.eq_ignore_ascii_case(background) && is_plain(colour) => {
            Visibility::Concealed
        }
        _ => Visibility::Shown,
    }
}
