//! The playbooks that ship with Changebook. They count as published.

#[derive(rust_embed::Embed)]
#[folder = "playbooks/"]
struct Files;

pub fn names() -> Vec<String> {
    Files::iter().filter_map(|file| Some(file.strip_suffix(".yml")?.to_string())).collect()
}

pub fn source(name: &str) -> Option<String> {
    String::from_utf8(Files::get(&format!("{name}.yml"))?.data.into()).ok()
}

/// Whether someone other than a change's author has reviewed exactly this text.
pub fn is_published(text: &str) -> bool {
    names().iter().filter_map(|name| source(name)).any(|shipped| shipped.trim() == text.trim())
}
