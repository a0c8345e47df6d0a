//! A form that only asks, as a search box or a set of filters does.

use serde::{Deserialize, Serialize};
use souluo_model::PageUrl;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Form {
    /// Without a query.
    pub action: String,
    /// The name of the page's encoding, in which a browser would send the values.
    pub encoding: String,
    pub inputs: Vec<Input>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub kind: InputKind,
    /// What a browser sends if the visitor leaves it alone.
    pub default: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum InputKind {
    Hidden,
    Text,
    /// A menu or a group of radio buttons, with its values.
    Choice(Vec<String>),
}

impl Form {
    /// The URL that a browser would ask for, with `values` given to some inputs by their index.
    pub fn submit(&self, values: &[(usize, &str)]) -> Option<PageUrl> {
        let encoding = encoding_rs::Encoding::for_label(self.encoding.as_bytes())?;
        let encode: &dyn Fn(&str) -> std::borrow::Cow<'_, [u8]> = &|text| encoding.encode(text).0;
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        query.encoding_override(Some(encode));
        for (index, input) in self.inputs.iter().enumerate() {
            let given = values.iter().find(|(each, _)| *each == index);
            query.append_pair(&input.name, given.map_or(&input.default, |(_, value)| value));
        }
        PageUrl::parse(&format!("{}?{}", self.action, query.finish())).ok()
    }
}
