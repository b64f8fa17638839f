//! goalpost's internals. This library offers nothing: any of it may change in any release.
#![doc(hidden)]

mod access;
mod acp;
mod agent;
mod api;
mod app;
mod audit;
mod channel;
mod chat;
mod cli;
mod config;
mod delivery;
mod gateway;
mod goal;
mod i18n;
mod manager;
mod model;
mod net;
mod process;
mod store;
mod text;

pub use cli::main;

/// For the tests, the benchmarks and the fuzz targets.
pub mod internals {
    pub use crate::agent::{AddressRefusal as Refusal, is_public_address, permitted_addresses};
    pub mod text {
        pub use crate::text::{Editable, decode, decode_page, decode_typed, fold, indexed_terms, query_terms};
        pub use crate::text::{charset_in, read_duration};
    }
    pub mod sending {
        pub use crate::channel::{Capabilities, Channel, ChannelFault, DownloadError, Health, Inlet, Inspection};
        pub use crate::channel::{Caveat, Download, Markup, Notes, Post, SendError, Stage, Upload};
        pub use crate::channel::{discord::MARKUP as DISCORD_MARKDOWN, telegram::MARKUP as TELEGRAM_HTML};
        pub use crate::chat::{Action, Address, Attachment, Button, CardId, ChannelId, ChatId, MessageId};
        pub use crate::chat::{BlobId, Outbound, Progress, RequestId};
        pub use crate::delivery::{Budget, Delivery, Part, Priority, markdown_tree, render};
        pub use crate::{config::Secret, i18n::Lang, store::Store};
    }
    pub mod hearing {
        pub use crate::app::http::serve as serve_http;
        pub use crate::channel::formatting::{Span, Style, to_markdown};
        pub use crate::channel::{ChatCursor, RawUpdate, open as open_channel};
        pub use crate::chat::{Admission, CommandSpec, Receipt, Time};
        pub use crate::store::{DeferOutcome, DeferredUpdate, MessagePart, StoreError};
    }
    pub mod adapting {
        pub use crate::channel::{http, intake, markup, prefix, socket, token};
        pub use crate::config::scrub;
        pub use crate::store::{Ticket, TicketUse};
    }
    pub mod platforms {
        pub mod dingtalk {
            pub use crate::channel::dingtalk::{
                MARKUP,
                decode::{inbound, ticket},
                wire::{Envelope, Event},
            };
        }
        pub mod discord {
            pub use crate::channel::discord::{
                decode::{Me, read},
                directory::Place,
                plain::parts,
                wire::Message,
            };
        }
        pub mod feishu {
            pub use crate::channel::feishu::frame::{Fragments, Frame, Outcome};
            pub use crate::channel::feishu::{card::MARKUP, content::read, events::Event, wire::Message};
        }
        pub mod qq {
            pub use crate::channel::qq::{MARKUP, decode::Decoder, wire::Envelope};
        }
        pub mod slack {
            pub use crate::channel::slack::text::{escape, mentions, of_blocks, readable};
            pub use crate::channel::slack::{
                MARKUP, Me, Slack,
                wire::{Envelope, Event, Message, Ts},
            };
        }
        pub mod telegram {
            pub use crate::channel::telegram::content::{quote, words};
            pub use crate::channel::telegram::wire::{Me, Update};
        }
    }
    pub mod managing {
        pub use crate::chat::{Content, Inbound, Message, Sender, UserId};
        pub use crate::config::{Home, Settings};
        pub use crate::gateway::Gateways;
        pub use crate::manager::{Manager, Parts, Services};
        pub use crate::{agent::Agent, audit::Audit, model::Models};
    }
    pub mod settings {
        pub use crate::app::with_channels;
        pub use crate::config::{Settings, unhide_all};
    }
    pub mod tables {
        pub use crate::agent::{chart, extract_document, read_amount, table::*};
    }
    pub mod skills {
        pub use crate::agent::{SkillFault, SkillManifest};
    }
    pub mod timing {
        pub use crate::chat::{DueTimes, ScheduleKind, ScheduleRefusal, ScheduleRequest, Timing, read_schedule};
        pub use crate::chat::{Time, Zone, backoff};
        pub use crate::model::speaks_of_time;
    }
    pub mod policy {
        pub use crate::access::*;
        pub use crate::chat::{ChannelId, Grant, GrantScope, ScheduleKind, Sender, UserId, Verb};
        pub use crate::config::Settings;
    }
    pub mod approvals {
        pub use crate::chat::{Action, Decision, PauseId, Site, ToolCall, web_address};
        pub use crate::manager::{Reference, read_decision, request_text};
    }
    pub mod coding_agents {
        pub use crate::acp::wire::{Frame, Opened, Permission, Stop, Update};
        pub use crate::acp::{Call, Fault, Folders, Reach, RpcError, defuse_mentions};
    }
    pub mod goals {
        pub use crate::chat::{
            Budget, Criterion, Goal, GoalState, Halt, Need, Plan, Sender, Spent, Time, UserId, Wait, read_numbers,
        };
        pub use crate::goal::{Cause, Effect, Event, Rules, RunOutcome, Standing, Verdict, advance, with_dates};
        pub use crate::goal::{Edit, Writing, asked_for, discrepancies, has_quote};
        pub use crate::manager::read_budget;
    }
    pub mod replies {
        pub use crate::chat::{Answer, Basis, MAX_CRITERION_CHARS, MAX_OBJECTIVE_CHARS, MAX_PLAN_ITEMS};
        pub use crate::goal::{Case, Exhibit, Role, Situation, Sources};
        pub use crate::goal::{WrittenAmendment, WrittenVerdict, read_json, read_plan};
    }
    pub mod importing {
        pub use crate::cli::import::{Installation, take_over, wanted_tables};
    }
    pub mod requests {
        pub use crate::api::{ApiError, action, is_id, read_body, read_object, read_query};
        pub use crate::api::{
            CallCursor, ChatRequest, CompletionRequest, Incoming, MessageQuery, NewSession, PageQuery,
        };
        pub use crate::config::GatewayKind;
    }
    pub mod gateway_events {
        pub use crate::chat::{Ask, Entry, Response};
        pub use crate::gateway::{Ending, remote::read::*};
    }
    pub use crate::chat::{COMMANDS, Command, Parsed, Verb, parse};
    pub use crate::chat::{Progress, ReasoningFilter, strip_reasoning};
    pub use crate::model::{AnthropicDecoder, Decoder, Draft, ModelError, OpenAiDecoder, Request};
    pub use crate::model::{ResponsesDecoder, ToolSpec, read_written_calls, schema};
    pub use crate::{api::time_and_id, chat::without_unseen, cli::command_line, i18n::Lang};
}
