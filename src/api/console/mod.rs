//! The operator's console: a page that holds no data, and the routes that it calls with the token.

mod audit;
mod conversations;
mod figures;
mod goal_card;
mod goals;
mod grants;
mod health;
mod overview;
mod pages;
mod people;
mod requests;
mod search;
mod threads;
mod transcript;
mod views;

pub use goal_card::{GoalSummary, state_text as goal_state_text};
pub use pages::pages;

use super::Routes;

pub fn routes() -> Routes {
    overview::routes()
        .merge(figures::routes())
        .merge(health::routes())
        .merge(goals::routes())
        .merge(people::routes())
        .merge(grants::routes())
        .merge(conversations::routes())
        .merge(search::routes())
        .merge(threads::routes())
        .merge(transcript::routes())
        .merge(audit::routes())
}
