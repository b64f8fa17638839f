fn main() -> std::process::ExitCode {
    goalpost::main()
}
