//! The stylesheet, scripts and icon, embedded in the binary.

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

#[derive(rust_embed::Embed)]
#[folder = "static/"]
struct Assets;

/// The address changes with the content, so browsers may keep each for good.
pub fn url(path: &str) -> String {
    let version = Assets::get(path).map(|file| hex::encode(&file.metadata.sha256_hash()[..5]));
    format!("/static/{path}?v={}", version.unwrap_or_default())
}

pub async fn serve(Path(path): Path<String>) -> Response {
    let Some(file) = Assets::get(&path) else { return StatusCode::NOT_FOUND.into_response() };
    let headers = [
        (header::CONTENT_TYPE, file.metadata.mimetype()),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
    ];
    (headers, file.data.clone()).into_response()
}
