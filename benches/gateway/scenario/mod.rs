//! What is measured. Each scenario prints Markdown as its results come.

pub mod churn;
pub mod compare;
pub mod rendering;
pub mod starter;
pub mod stored;
pub mod streams;
pub mod thread;
