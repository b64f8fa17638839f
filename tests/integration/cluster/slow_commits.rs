//! A step takes longer to commit than a claim goes unchecked.

use super::bot_on;
use crate::support::*;

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_run_whose_claim_is_slow_to_commit_is_not_cancelled() {
    let postgres = Postgres::start().await;
    let mut bot = bot_on(&postgres, &[]).await;
    bot.serve().await;
    let slow =
        "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(3); RETURN NEW; END';
        CREATE TRIGGER slow BEFORE INSERT ON messages FOR EACH ROW WHEN (NEW.seq = 1) EXECUTE FUNCTION slow()";
    bot.home.sql(slow).await;
    bot.chat.echo("hello").await;
}
