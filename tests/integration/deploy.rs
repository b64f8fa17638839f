use crate::support::*;

#[tokio::test]
async fn the_replicas_settings_load_and_name_what_is_missing() {
    let home = Home::empty();
    home.write("goalpost.toml", include_str!("../../deploy/goalpost.toml"));
    home.env("GOALPOST_API_TOKEN", "a-shared-token").env("NATS_URL", "nats://127.0.0.1:1");
    assert!(home.run(&["pair", "list"]).await.failure().contains("DATABASE_URL"));

    // The address is read only once every key has been accepted.
    home.env("DATABASE_URL", "not-an-address");
    assert!(home.run(&["pair", "list"]).await.failure().contains("postgres://"));
}
