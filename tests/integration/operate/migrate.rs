//! `goalpost migrate`

use super::{sqlite_home, the_error};
use crate::support::*;

#[tokio::test]
async fn what_cannot_be_moved_is_refused_before_the_target_is_touched() {
    let (home, _model) = sqlite_home().await;
    let target = dead_url().replace("http", "postgres");
    says("cli-no-database").assert(&the_error(home.run(&["migrate", "--to", &target]).await));
    let _server = home.serve().await;
    says("cli-home-busy").assert(&the_error(home.run(&["migrate", "--to", &target]).await));
    says("cli-migrate-not-postgres").assert(&the_error(home.run(&["migrate", "--to", "other.db"]).await));
}
