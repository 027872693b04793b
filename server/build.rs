//! These folders are embedded, and cargo would not notice a new file in them by itself.

fn main() {
    for folder in ["locales", "migrations", "playbooks", "static"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
