//! Model text as HTML that can run nothing and load nothing.

use std::collections::HashSet;
use std::sync::LazyLock;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

/// Deeper text is kept without its tags, since the sanitiser's time grows with the square of the depth.
const MAX_NESTING: i32 = 32;

static SANITISER: LazyLock<ammonia::Builder> = LazyLock::new(|| {
    let mut builder = ammonia::Builder::default();
    builder.rm_tags(["img"]).url_schemes(HashSet::from(["http", "https", "mailto"]));
    builder.set_tag_attribute_value("a", "target", "_blank");
    builder
});

pub fn render(markdown: &str) -> String {
    render_on(markdown, None)
}

/// Relative links resolve against `site`.
pub fn render_on(markdown: &str, site: Option<&reqwest::Url>) -> String {
    let events =
        Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).map(|event| match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            // Loading an image would send its address, and whatever a model put in it, to a stranger.
            Event::Start(
                Tag::Image { link_type, dest_url, title, id } | Tag::Link { link_type, dest_url, title, id },
            ) => {
                let resolved = site.filter(|_| link_type != LinkType::Email).and_then(|site| site.join(&dest_url).ok());
                let dest_url = resolved.map_or(dest_url, |url| String::from(url).into());
                Event::Start(Tag::Link { link_type, dest_url, title, id })
            }
            Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
            other => other,
        });
    let mut depth = 0;
    let events = events.filter(|event| {
        let before = depth;
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        depth == before || depth.max(before) <= MAX_NESTING
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    SANITISER.clean(&html).to_string()
}
