//! Discord's objects, with only the fields in use. serenity's insist on fields that Discord may leave out or null.

use crate::channel::lenient::lenient;
use serenity::all::{
    ApplicationFlags, ApplicationId, ChannelId, ChannelType, GuildId, InteractionId, InteractionType, MessageFlags,
    MessageId, MessageType, Permissions, RoleId, Timestamp, UserId, WebhookId,
};

lenient! {
    pub struct Ready {
        pub user: User,
        pub application: Application,
        pub session_id: String,
        pub resume_gateway_url: String,
        pub guilds: Vec<GuildStub>,
    }

    pub struct Application {
        pub id: ApplicationId,
        pub flags: Option<ApplicationFlags>,
    }

    pub struct GuildStub {
        pub id: GuildId,
        pub unavailable: bool,
    }

    pub struct User {
        pub id: UserId,
        pub username: String,
        global_name: Option<String>,
        pub bot: bool,
        pub system: bool,
    }

    #[derive(Clone)]
    pub struct Membership {
        pub nick: Option<String>,
        pub roles: Vec<RoleId>,
    }

    pub struct Member {
        pub user: User,
        #[serde(flatten)]
        pub membership: Membership,
    }

    pub struct Message {
        pub id: MessageId,
        pub channel_id: ChannelId,
        pub author: User,
        pub guild_id: Option<GuildId>,
        pub member: Option<Membership>,
        #[serde(rename = "type")]
        pub kind: Option<MessageType>,
        pub timestamp: Option<Timestamp>,
        pub webhook_id: Option<WebhookId>,
        pub mention_roles: Vec<RoleId>,
        pub referenced_message: Option<Box<Message>>,
        /// What it forwards.
        pub message_snapshots: Vec<Snapshot>,
        #[serde(flatten)]
        pub body: Body,
    }

    pub struct Snapshot {
        pub message: Body,
    }

    /// What a message shows, which is also what a forward keeps of it.
    pub struct Body {
        pub content: String,
        pub mentions: Vec<User>,
        pub attachments: Vec<Attachment>,
        pub embeds: Vec<Embed>,
        pub components: Vec<Component>,
        pub poll: Option<Poll>,
        pub flags: Option<MessageFlags>,
    }

    pub struct Attachment {
        pub url: String,
        pub filename: String,
        pub content_type: Option<String>,
        pub size: Option<u64>,
    }

    pub struct Embed {
        pub author: Option<EmbedAuthor>,
        pub title: String,
        pub url: String,
        pub description: String,
        pub fields: Vec<EmbedField>,
        pub footer: Option<Label>,
    }

    pub struct EmbedAuthor {
        pub name: String,
    }

    pub struct EmbedField {
        pub name: String,
        pub value: String,
    }

    pub struct Label {
        pub text: String,
    }

    /// A piece of text, or a box of further components. Others have neither field.
    pub struct Component {
        pub content: String,
        pub components: Vec<Component>,
    }

    pub struct Poll {
        pub question: Label,
        pub answers: Vec<PollAnswer>,
    }

    pub struct PollAnswer {
        pub poll_media: Label,
    }

    pub struct Interaction {
        pub id: InteractionId,
        pub application_id: ApplicationId,
        #[serde(rename = "type")]
        pub kind: InteractionType,
        pub token: String,
        pub channel_id: Option<ChannelId>,
        pub channel: Option<ChannelStub>,
        pub guild_id: Option<GuildId>,
        /// In a server. Elsewhere there is `user`.
        pub member: Option<Member>,
        pub user: Option<User>,
        pub locale: String,
        pub app_permissions: Option<Permissions>,
        pub data: Option<Invocation>,
    }

    pub struct ChannelStub {
        pub id: ChannelId,
        #[serde(rename = "type")]
        pub kind: Option<ChannelType>,
    }

    /// A command, a subcommand or an option. A button has only its `custom_id`.
    pub struct Invocation {
        pub name: String,
        pub value: Option<String>,
        pub options: Vec<Invocation>,
        pub custom_id: String,
    }
}

impl User {
    pub fn display_name(&self) -> &str {
        self.global_name.as_deref().unwrap_or(&self.username)
    }
}

impl Message {
    /// Its own body, and those that it forwards.
    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        std::iter::once(&self.body).chain(self.message_snapshots.iter().map(|snapshot| &snapshot.message))
    }
}
