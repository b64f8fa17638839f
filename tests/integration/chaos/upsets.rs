//! The faults of the platform, the gateway and the model.

use fastrand::Rng;
use parking_lot::Mutex;

use crate::support::{
    crowd::{self, THE_END},
    *,
};

pub fn upset_platform(platform: &dyn StandIn, random: &mut Rng) {
    let (Facts { send_route, rate_limit, .. }, faults) = (platform.facts(), &platform.wire().faults);
    faults.at_random(send_route, random.u64(..), 0.1, Fault::of_a_platform(rate_limit));
    faults.at_random(send_route, random.u64(..), 0.01, vec![Fault::Hang]);
    platform.upset_hearing(random);
}

pub fn upset_backend(backend: &Backend, random: &mut Rng) {
    let faults = vec![
        Fault::Lose,
        Fault::Disconnect,
        Fault::Hang,
        Fault::Answer(Canned::new(429, json!({"detail": "Too many requests"}))),
        Fault::Answer(Canned::new(503, "Service Unavailable")),
        Fault::AnswerAfter(Canned::new(504, "Gateway Timeout")),
    ];
    backend.faults.at_random("POST /runs", random.u64(..), 0.1, faults.clone());
    backend.faults.at_random("*", random.u64(..), 0.03, faults);
    let random = Mutex::new(random.fork());
    backend.otherwise(move |run| {
        let random = &mut random.lock();
        match random.u8(..20) {
            0 => crowd::slow_echo(&run.text, random).cut(),
            1 => Script::new().hold(&crowd::pause(random)).cut().say(&format!("{}{THE_END}", run.text)),
            2 => Script::new().hold(&crowd::pause(random)).overflow().say(&format!("{}{THE_END}", run.text)),
            _ => crowd::slow_echo(&run.text, random),
        }
    });
}

/// The reply after a pause, or a fault in its place. What is added to it comes only if there was no fault.
pub fn upset_reply(reply: Reply, random: &mut Rng) -> Reply {
    let error = |status| Reply::error(status, json!({"error": {"message": "Try again later"}}));
    match random.u8(..40) {
        0 => reply.cut(),
        1 => reply.stall(),
        2 => Reply::hang(),
        3 => error(429),
        4 => error(503),
        _ => reply.hold(&crowd::pause(random)),
    }
}
