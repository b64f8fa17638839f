//! The real binary, in a home of its own.

mod api;
mod bot;
mod home;
mod process;
mod terminal;

pub use self::{
    api::{Answer, Api, Event, Events},
    bot::{Bot, Channel},
    home::Home,
    process::{Output, Server},
    terminal::Terminal,
};
