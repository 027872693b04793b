//! Measurements to run by hand, on the lab: `./dev bench` and `./dev soak`.

#[allow(dead_code, unused_imports, reason = "the harness is shared with the tests, which use the rest")]
#[path = "../support/mod.rs"]
mod support;

mod bench;
mod soak;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let number =
        |index: usize, default: usize| arguments.get(index).map_or(default, |text| text.parse().expect("a number"));
    match arguments.first().map(String::as_str) {
        Some("fleet") => bench::fleet(number(1, 6)),
        Some("large") => bench::large(),
        Some("takeover") => bench::takeover(),
        Some("soak") => soak::soak(number(1, 200), number(2, 1) as u64),
        _ => eprintln!("give one of: fleet [HOSTS], large, takeover, soak [RUNS] [SEED]"),
    }
}
