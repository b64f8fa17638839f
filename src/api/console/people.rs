//! Everyone whom the bot knows: why they are let in, what they have been granted, and what they spend.

use super::{
    figures::{USUAL_DAYS, first_day},
    grants::StandingGrant,
    requests::filter,
};
use crate::{
    access::{Place, Policy, Standing},
    api::{
        Api, Routes,
        error::{ApiError, Result},
        extract::{Body, InPath, InQuery},
        listing::{Page, PageQuery},
    },
    chat::UserId,
    manager::People,
    store::Person,
};
use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_people)).routes(routes!(show_person)).routes(routes!(set_standing))
}

#[derive(Serialize, ToSchema)]
struct PersonSummary {
    id: String,
    name: String,
    handle: Option<String>,
    channel: String,
    /// Why the policy lets them in where they last wrote: `token`, `listed_admin`, `made_admin`, `listed`, `paired`
    /// or `open_group`. Otherwise `stranger`.
    grounds: &'static str,
    standing: PersonStanding,
    /// In the last 30 days.
    tokens: u64,
    cost: f64,
}

/// What a person has been given, beside what the settings say.
#[derive(Serialize, Deserialize, ToSchema)]
struct PersonStanding {
    paired: bool,
    admin: bool,
}

impl PersonSummary {
    async fn of(api: &Api, id: &UserId, person: &Person) -> Result<Self> {
        let (settings, scopes) = (api.manager.settings(), person.sighting.clone().unwrap_or_default().group);
        let (place, sender) =
            (Place { channel: id.channel(), is_group: scopes.is_some(), scopes }, person.as_sender(id));
        let policy = Policy { settings: &settings, place: &place };
        let actor = api.store.identify_with(policy, &sender, person.standing).await?;
        let days = api.store.daily_figures(Some(id), first_day(USUAL_DAYS)).await?;
        Ok(Self {
            id: id.to_string(),
            name: sender.name,
            handle: sender.handle,
            channel: place.channel.to_string(),
            grounds: actor.grounds.into(),
            standing: PersonStanding { paired: person.standing.is_paired, admin: person.standing.is_admin },
            tokens: days.iter().map(|(_, figures)| figures.tokens).sum(),
            cost: days.iter().fold(0.0, |sum, (_, figures)| sum + figures.cost),
        })
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PeopleQuery {
    /// Part of a name, a handle or an id.
    q: Option<String>,
}

/// List people by name
#[utoipa::path(get, path = "/api/v1/console/people", tag = "Console", params(PeopleQuery, PageQuery), responses(
    (status = 200, body = Page<PersonSummary>),
))]
async fn list_people(
    State(api): State<Api>,
    InQuery(PeopleQuery { q }): InQuery<PeopleQuery>,
    InQuery(page): InQuery<PageQuery>,
) -> Result<Json<Page<PersonSummary>>> {
    let (size, named) = (page.size()?, filter("q", q)?.unwrap_or_default());
    let after = page.cursor(person_id)?.map(|id| id.to_string()).unwrap_or_default();
    let mut people = api.store.people_after(named.trim_start_matches('@'), &after, i64::from(size) + 1).await?;
    let has_more = people.len() > usize::from(size);
    people.truncate(size.into());
    let mut data = Vec::new();
    for (id, person) in &people {
        data.push(PersonSummary::of(&api, id, person).await?);
    }
    Ok(Json(Page::new(data, people.last().filter(|_| has_more).map(|(id, _)| id.to_string()))))
}

fn person_id(text: &str) -> Option<UserId> {
    (text.contains(':') && !text.contains(char::is_control)).then(|| UserId::new(text))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct PersonPath {
    /// `channel:user`.
    id: String,
}

async fn find(api: &Api, id: &str) -> Result<(UserId, Person)> {
    let missing = || ApiError::not_found("PERSON_NOT_FOUND", "Nobody with that id has used the bot, or been paired.");
    let id = person_id(id).ok_or_else(missing)?;
    let person = api.store.find_person(&id).await?.ok_or_else(missing)?;
    Ok((id, person))
}

#[derive(Serialize, ToSchema)]
struct PersonDetails {
    #[serde(flatten)]
    summary: PersonSummary,
    private_chat: Option<String>,
    /// Those that they have given or hold, 200 at most.
    grants: Vec<StandingGrant>,
}

/// Read a person, with their grants
#[utoipa::path(get, path = "/api/v1/console/people/{id}", tag = "Console", params(PersonPath), responses(
    (status = 200, body = PersonDetails),
))]
async fn show_person(State(api): State<Api>, InPath(path): InPath<PersonPath>) -> Result<Json<PersonDetails>> {
    let (id, person) = find(&api, &path.id).await?;
    let grants = StandingGrant::all_of(&api, &id).await?;
    let summary = PersonSummary::of(&api, &id, &person).await?;
    Ok(Json(PersonDetails { summary, private_chat: person.private_chat.map(|chat| chat.to_string()), grants }))
}

/// Pair a person, make them an admin, or take either back
///
/// The settings' lists stay as they are, so `grounds` in the answer tells whether they can still use the bot.
#[utoipa::path(put, path = "/api/v1/console/people/{id}/standing", tag = "Console", params(PersonPath), request_body = PersonStanding, responses(
    (status = 200, body = PersonSummary),
    (status = 409, description = "NO_SUCH_CHANNEL"),
))]
async fn set_standing(
    State(api): State<Api>,
    InPath(path): InPath<PersonPath>,
    Body(PersonStanding { paired, admin }): Body<PersonStanding>,
) -> Result<Json<PersonSummary>> {
    let ((id, person), services) = (find(&api, &path.id).await?, api.manager.services());
    if (paired || admin) && services.settings.channels.get(&id.channel()).is_none() {
        return Err(ApiError::conflict("NO_SUCH_CHANNEL", "Only people of a channel in the settings can be let in."));
    }
    let standing = Standing { is_paired: paired, is_admin: admin };
    if standing != person.standing {
        People::new(&api.store, &services.audit).set_standing(&id, standing, None).await?;
    }
    let person = Person { standing, ..person };
    Ok(Json(PersonSummary::of(&api, &id, &person).await?))
}
