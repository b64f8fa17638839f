//! What commands say of the platform that they were typed on.

use super::Commands;
use crate::channel::{Caveat, prefix};

impl Commands<'_> {
    /// A page of `/help` with the commands as they work here. The first page also says what does not.
    pub(super) fn fit_help(&self, mut page: String, is_first: bool) -> String {
        let address = &self.exchange.origin.address;
        let Some(channel) = self.channels.get(&address.channel) else { return page };
        if is_first && let Some(caveat) = channel.caveat(Caveat::General, address, self.lang()) {
            page = format!("{page}\n\n{caveat}");
        }
        prefix::in_own_text(&page, channel.capabilities().command_prefix)
    }

    pub(super) fn can_overhear(&self) -> bool {
        let channel = self.channels.get(&self.exchange.origin.address.channel);
        channel.is_none_or(|channel| channel.capabilities().can_overhear)
    }
}
