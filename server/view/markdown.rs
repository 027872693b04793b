//! People's prose as HTML. Their own HTML stays text, and nothing loads from another site.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

pub fn markdown(text: &str) -> String {
    let is_safe =
        |url: &str| ["http://", "https://", "mailto:", "/changes/"].iter().any(|start| url.starts_with(start));
    let events =
        Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).map(|event| match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            // An SOP is typed line by line.
            Event::SoftBreak => Event::HardBreak,
            Event::Start(
                Tag::Image { link_type, dest_url, title, id } | Tag::Link { link_type, dest_url, title, id },
            ) => Event::Start(Tag::Link {
                link_type,
                dest_url: if is_safe(&dest_url) { dest_url } else { "".into() },
                title,
                id,
            }),
            Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
            // The page's own headings rank above the author's.
            Event::Start(Tag::Heading { id, classes, attrs, .. }) => {
                Event::Start(Tag::Heading { level: HeadingLevel::H4, id, classes, attrs })
            }
            Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(HeadingLevel::H4)),
            // Alignment is written as an inline style, which the content policy forbids.
            Event::Start(Tag::Table(columns)) => {
                Event::Start(Tag::Table(vec![pulldown_cmark::Alignment::None; columns.len()]))
            }
            event => event,
        });
    let mut rendered = String::new();
    html::push_html(&mut rendered, events);
    rendered
}
