fn main() {
    // sqlx embeds the migrations, and cannot tell cargo so itself.
    println!("cargo::rerun-if-changed=migrations");
}
