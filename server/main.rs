fn main() -> std::process::ExitCode {
    changebook::cli::main()
}
