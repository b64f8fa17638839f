//! Albums and cut pastes in groups. Only one part holds the mention, and the others are addressed through it.

use super::decode::{Event, Origin};
use crate::chat::{Address, Content, Inbound, UserId};
use parking_lot::Mutex;
use std::collections::VecDeque;

const KEPT: usize = 256;
const PASTE_SECONDS: i64 = 2;
const ALBUM_SECONDS: i64 = 60;

#[derive(Default)]
pub struct Parts(Mutex<Recent>);

/// Searched by time and sender rather than by a key, so they are queues and no cache.
#[derive(Default)]
struct Recent {
    /// Messages that were meant for the bot and may have more parts.
    openers: VecDeque<Opener>,
    /// Parts of albums that nobody has addressed yet. The caption may be on a later part, or in a slower webhook call.
    strays: VecDeque<(Inbound, Origin)>,
}

struct Opener {
    address: Address,
    sender: UserId,
    origin: Origin,
}

impl Parts {
    /// Also adds the parts that came in earlier updates. If this one is read again, so are they.
    pub fn spread_mentions(&self, events: &mut Vec<Event>) {
        let in_groups = events.iter_mut().filter_map(|event| match event {
            Event::Message(inbound, origin) if inbound.address.is_group => Some((inbound, &*origin)),
            _ => None,
        });
        let (addressed, others): (Vec<_>, Vec<_>) = in_groups.partition(|(inbound, _)| inbound.addressed);
        let Recent { openers, strays } = &mut *self.0.lock();
        let mut earlier = Vec::new();
        for (inbound, origin) in addressed {
            if matches!(&inbound.content, Content::Message(message) if message.may_continue) {
                let opener = Opener {
                    address: inbound.address.clone(),
                    sender: inbound.sender.id.clone(),
                    origin: origin.clone(),
                };
                earlier.extend(strays.iter().rev().filter(|(stray, origin)| opener.covers(stray, origin)).cloned());
                openers.push_front(opener);
                openers.truncate(KEPT);
            }
        }
        for (inbound, origin) in others {
            inbound.addressed = openers.iter().any(|opener| opener.covers(inbound, origin));
            strays.retain(|(_, stray)| origin.second - stray.second <= ALBUM_SECONDS);
            if !inbound.addressed && origin.album.is_some() {
                strays.push_front((inbound.clone(), origin.clone()));
                strays.truncate(KEPT);
            }
        }
        let revived =
            earlier.into_iter().map(|(stray, origin)| Event::Message(Inbound { addressed: true, ..stray }, origin));
        events.splice(..0, revived);
    }
}

impl Opener {
    fn covers(&self, inbound: &Inbound, part: &Origin) -> bool {
        let is_part = match self.origin.album {
            Some(_) => part.album == self.origin.album,
            None => part.number > self.origin.number && part.second - self.origin.second <= PASTE_SECONDS,
        };
        is_part && self.address == inbound.address && self.sender == inbound.sender.id
    }
}
