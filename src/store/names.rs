//! An `@name` in an access list is the first person's who uses it. Anyone can take a name that its owner has dropped.

use super::{Result, Store};
use crate::{
    access::Bindings,
    chat::{ChannelId, Sender, UserId},
    config::Settings,
};

impl Store {
    /// It reads nothing unless a list has a name.
    pub async fn bindings(&self, settings: &Settings, sender: &Sender) -> Result<Bindings> {
        let mut bindings = Bindings::default();
        for (name, person) in self.bound_names(settings, &sender.id.channel()).await? {
            if person == sender.id {
                bindings.own.push(name);
            } else {
                bindings.is_handle_taken |= sender.goes_by(&name);
            }
        }
        Ok(bindings)
    }

    /// The names that the settings list now and that someone has used, each with that person.
    pub async fn bound_names(&self, settings: &Settings, channel: &ChannelId) -> Result<Vec<(String, UserId)>> {
        let listed = settings.listed_names(channel);
        if listed.is_empty() {
            return Ok(Vec::new());
        }
        let query = sqlx::query_as("SELECT name, person FROM bound_names WHERE channel = $1 ORDER BY name");
        let rows: Vec<(String, String)> = query.bind(&**channel).fetch_all(self.reader()).await?;
        let rows = rows.into_iter().filter(|(name, _)| listed.contains(name));
        Ok(rows.map(|(name, person)| (name, UserId::new(person))).collect())
    }

    /// Binds the sender's name to them, if it is listed and free.
    pub async fn bind_name(&self, settings: &Settings, sender: &Sender) -> Result<()> {
        let (channel, user) = (sender.id.channel(), sender.id.local());
        let Some(name) = settings.listed_names(&channel).into_iter().find(|name| sender.goes_by(name)) else {
            return Ok(());
        };
        match self.bound_names(settings, &channel).await?.into_iter().find(|(bound, _)| *bound == name) {
            Some((_, owner)) if owner == sender.id => {}
            Some((_, owner)) => {
                let owner = owner.local();
                tracing::warn!(%channel, "@{name} is bound to {owner}, so it gives {user} no rights; list their id instead");
            }
            None => {
                let sql = "INSERT INTO bound_names (channel, name, person) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
                if self.write(sqlx::query(sql).bind(&*channel).bind(name.as_str()).bind(&*sender.id)).await? > 0 {
                    tracing::info!(%channel, "@{name} in the settings is now bound to {user}");
                }
            }
        }
        Ok(())
    }
}
