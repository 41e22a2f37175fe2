//! What a Markdown file refers to, and what can be referred to in it.

use std::collections::BTreeSet;
use std::mem;

use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag, TagEnd};

#[derive(Default)]
pub(super) struct Page {
    pub(super) anchors: BTreeSet<String>,
    /// Each with the number of its line.
    pub(super) references: Vec<(usize, Reference)>,
}

pub(super) enum Reference {
    /// A link or an image. `code` is its text, if that begins with a code span.
    Link { url: String, code: Option<String> },
    /// `[text][label]`, where nothing defines the label.
    Undefined(String),
    /// A code span, or a line of a code block.
    Code(String),
}

impl Page {
    pub(super) fn parse(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        // A lone `[word]` is left alone: it is as likely to be prose, or a link for rustdoc.
        let keep_undefined = |link: BrokenLink<'_>| {
            let label = link.reference.into_static();
            (link.link_type == LinkType::Reference).then(|| ("".into(), label))
        };
        let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
        let parser = Parser::new_with_broken_link_callback(text, options, Some(keep_undefined));
        let mut events = parser.into_offset_iter().peekable();

        let (mut page, mut words, mut is_in_code) = (Self::default(), String::new(), false);
        while let Some((event, range)) = events.next() {
            let line = || text[..range.start].matches('\n').count() + 1;
            match event {
                Event::Start(Tag::Heading { .. }) => words.clear(),
                Event::End(TagEnd::Heading(_)) => page.add_anchor(&mem::take(&mut words)),
                Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
                Event::End(TagEnd::CodeBlock) => is_in_code = false,
                Event::Text(block) if is_in_code => {
                    let lines = block.lines().map(|it| Reference::Code(it.to_owned()));
                    page.references.extend((line()..).zip(lines));
                }
                Event::Text(part) => words.push_str(&part),
                Event::Code(code) => {
                    words.push_str(&code);
                    page.references
                        .push((line(), Reference::Code(code.into_string())));
                }
                Event::Start(
                    Tag::Link {
                        link_type,
                        dest_url,
                        title,
                        ..
                    }
                    | Tag::Image {
                        link_type,
                        dest_url,
                        title,
                        ..
                    },
                ) => {
                    let code = match events.peek() {
                        Some((Event::Code(code), _)) => Some(code.to_string()),
                        _ => None,
                    };
                    let reference = match link_type {
                        LinkType::Email => continue,
                        LinkType::ReferenceUnknown => Reference::Undefined(title.into_string()),
                        _ => Reference::Link {
                            url: dest_url.into_string(),
                            code,
                        },
                    };
                    page.references.push((line(), reference));
                }
                _ => {}
            }
        }
        page
    }

    /// As GitHub does: lower case, no punctuation, a hyphen for each space, and a number on repeats.
    fn add_anchor(&mut self, heading: &str) {
        let mut slug = heading.to_lowercase().replace(' ', "-");
        slug.retain(|it| it.is_alphanumeric() || it == '-' || it == '_');
        let (mut anchor, mut repeats) = (slug.clone(), 0);
        while !self.anchors.insert(anchor) {
            repeats += 1;
            anchor = format!("{slug}-{repeats}");
        }
    }
}
