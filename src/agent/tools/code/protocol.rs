//! What goes over a script's pipes. A frame is one line of JSON, with a message and a length, and then a body of that
//! many bytes.
//!
//! The first frame is the server's: the time that the script has, and its source. Then the script sends [`Request`]s.

use serde::{Deserialize, Serialize};
use std::io;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Its reply has the content.
    Read {
        path: String,
    },
    /// Its reply has the paths, as JSON.
    List {
        folder: String,
    },
    /// The body is the content, and `summary` is how the result describes it. It has a reply.
    Write {
        path: String,
        summary: String,
    },
    /// The body is a line of output.
    Print,
    /// The body is a remark of ours, which follows the output.
    Note,
    Succeed,
    /// The body says why.
    Fail,
}

/// After `Refused`, the body says why.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    Done,
    Refused,
}

pub fn header(message: &impl Serialize, body: &[u8]) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(&(message, body.len()))?;
    line.push(b'\n');
    Ok(line)
}
