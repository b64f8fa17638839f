//! What is measured. Each scenario prints Markdown as its results come.

pub mod answer;
pub mod backlog;
pub mod churn;
pub mod compare;
pub mod console;
pub mod features;
pub mod files;
pub mod idle;
pub mod join;
pub mod pages;
pub mod project;
pub mod queue;
pub mod rendering;
pub mod schedules;
pub mod starter;
pub mod statements;
pub mod stored;
pub mod streams;
pub mod thread;
pub mod throughput;
pub mod upgrade;
