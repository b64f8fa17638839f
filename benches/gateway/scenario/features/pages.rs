//! The console's routes.

use std::{cell::RefCell, collections::HashMap, rc::Rc, time::Instant};

use anyhow::Result;

use super::cost::{Cost, MANY, measure};
use crate::{
    figures::millis,
    rig::{Rig, time},
    scenario::console,
};

/// One home of each size, for all the routes: growing and indexing it takes far longer than they do.
#[derive(Clone, Default)]
pub struct Homes(Rc<RefCell<HashMap<usize, Rc<Rig>>>>);

impl Homes {
    /// The routes that come after it find its home indexed.
    pub async fn first_search(self, conversations: usize) -> Result<Cost> {
        let rig = self.grow(conversations).await?;
        measure(&rig, 1, async |_| {
            let began = Instant::now();
            console::index(&rig).await?;
            Ok(millis(began.elapsed()))
        })
        .await
    }

    pub async fn route(self, route: &'static str, expected: &'static str, conversations: usize) -> Result<Cost> {
        let known = self.0.borrow().get(&conversations).cloned();
        let rig = match known {
            Some(rig) => rig,
            None => self.grow(conversations).await?,
        };
        if route.starts_with("search") {
            console::index(&rig).await?;
        }
        measure(&rig, MANY, async |_| time(console::get(&rig, route), expected).await).await
    }

    async fn grow(&self, conversations: usize) -> Result<Rc<Rig>> {
        let rig = Rc::new(console::grown(conversations).await?);
        self.0.borrow_mut().insert(conversations, rig.clone());
        Ok(rig)
    }
}
