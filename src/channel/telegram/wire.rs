//! What the Bot API sends, as far as it is used. teloxide's types reject shapes that are newer than they are.
//!
//! Only the fields marked `skip_apply` are needed. Any other that is absent or cannot be read gets its default.

use serde::{Deserialize, Deserializer, de::IgnoredAny};
use serde_json::Value;
use serde_with::{As, DefaultOnError, apply};

/// The fields that make a message Telegram's notice of an event. One of a kind that is new counts as a person's.
const NOTICES: &str = "new_chat_members left_chat_member chat_owner_left chat_owner_changed new_chat_title \
    new_chat_photo delete_chat_photo group_chat_created supergroup_chat_created channel_chat_created \
    message_auto_delete_timer_changed pinned_message successful_payment refunded_payment users_shared chat_shared \
    gift unique_gift gift_upgrade_sent connected_website write_access_allowed passport_data \
    proximity_alert_triggered boost_added chat_background_set checklist_tasks_done checklist_tasks_added \
    direct_message_price_changed forum_topic_created forum_topic_edited forum_topic_closed forum_topic_reopened \
    general_forum_topic_hidden general_forum_topic_unhidden giveaway_created giveaway_completed managed_bot_created \
    paid_message_price_changed poll_option_added poll_option_deleted suggested_post_approved \
    suggested_post_approval_failed suggested_post_declined suggested_post_paid suggested_post_refunded \
    video_chat_scheduled video_chat_started video_chat_ended video_chat_participants_invited web_app_data";

pub fn is_notice(message: &Value) -> bool {
    NOTICES.split(' ').any(|field| message.get(field).is_some())
}

fn lenient<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(field: D) -> Result<T, D::Error> {
    As::<DefaultOnError>::deserialize(field)
}

#[derive(Deserialize)]
pub struct Update {
    pub message: Option<Message>,
    pub callback_query: Option<CallbackQuery>,
    pub my_chat_member: Option<MemberChange>,
}

#[apply(_ => #[serde(default, deserialize_with = "lenient")])]
#[derive(Deserialize)]
pub struct Message {
    #[serde_with(skip_apply)]
    pub message_id: i64,
    #[serde_with(skip_apply)]
    pub chat: Chat,
    pub date: Option<i64>,
    pub from: Option<User>,
    pub sender_chat: Option<Chat>,
    pub message_thread_id: Option<i64>,
    pub is_topic_message: bool,
    pub is_automatic_forward: bool,
    pub forward_origin: Option<Origin>,
    pub reply_to_message: Option<Box<Message>>,
    pub external_reply: Option<ExternalReply>,
    pub quote: Option<TextQuote>,
    pub text: Option<String>,
    pub entities: Vec<Entity>,
    pub caption: Option<String>,
    pub caption_entities: Vec<Entity>,
    /// A tree whose kinds are open-ended.
    pub rich_message: Option<Value>,
    pub media_group_id: Option<String>,
    #[serde_with(skip_apply)]
    #[serde(flatten)]
    pub media: Media,
    pub migrate_to_chat_id: Option<i64>,
    pub migrate_from_chat_id: Option<i64>,
    pub new_chat_members: Vec<User>,
    pub group_chat_created: bool,
    pub supergroup_chat_created: bool,
    pub forum_topic_created: Option<IgnoredAny>,
}

#[apply(_ => #[serde(default, deserialize_with = "lenient")])]
#[derive(Deserialize)]
pub struct Chat {
    #[serde_with(skip_apply)]
    pub id: i64,
    #[serde(rename = "type")]
    pub kind: ChatKind,
    pub title: Option<String>,
    pub username: Option<String>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChatKind {
    Private,
    Channel,
    #[default]
    #[serde(other)]
    Group,
}

#[apply(_ => #[serde(default, deserialize_with = "lenient")])]
#[derive(Deserialize)]
pub struct User {
    #[serde_with(skip_apply)]
    pub id: i64,
    pub is_bot: bool,
    pub first_name: String,
    pub last_name: Option<String>,
    pub username: Option<String>,
    pub language_code: Option<String>,
}

/// Who first wrote a message. Each kind has one of these.
#[apply(_ => #[serde(default, deserialize_with = "lenient")])]
#[derive(Deserialize)]
pub struct Origin {
    pub sender_user: Option<User>,
    pub sender_user_name: Option<String>,
    pub sender_chat: Option<Chat>,
    pub chat: Option<Chat>,
}

/// A message of another chat or topic. Its words, if any, come as a [`TextQuote`].
#[apply(_ => #[serde(default, deserialize_with = "lenient")])]
#[derive(Deserialize)]
pub struct ExternalReply {
    pub origin: Option<Origin>,
    #[serde_with(skip_apply)]
    #[serde(flatten)]
    pub media: Media,
}

#[apply(_ => #[serde(default, deserialize_with = "lenient")])]
#[derive(Deserialize)]
pub struct TextQuote {
    #[serde_with(skip_apply)]
    pub text: String,
    pub entities: Vec<Entity>,
}

#[apply(_ => #[serde(default, deserialize_with = "lenient")])]
#[derive(Deserialize)]
pub struct Entity {
    #[serde(rename = "type")]
    pub kind: EntityKind,
    pub offset: usize,
    pub length: usize,
    pub url: Option<String>,
    pub language: Option<String>,
    pub user: Option<User>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntityKind {
    Blockquote,
    ExpandableBlockquote,
    Pre,
    TextLink,
    Strikethrough,
    Spoiler,
    Code,
    #[default]
    #[serde(other)]
    Other,
}

#[apply(_ => #[serde(default, deserialize_with = "lenient")])]
#[derive(Deserialize)]
pub struct Media {
    /// In several sizes.
    pub photo: Vec<File>,
    pub document: Option<File>,
    pub audio: Option<File>,
    pub video: Option<File>,
    pub animation: Option<File>,
    #[serde(alias = "voice_note")]
    pub voice: Option<File>,
}

#[apply(_ => #[serde(default, deserialize_with = "lenient")])]
#[derive(Deserialize)]
pub struct File {
    #[serde_with(skip_apply)]
    pub file_id: String,
    pub file_name: Option<String>,
    pub mime_type: Option<String>,
    pub file_size: Option<u64>,
    pub width: u32,
}

#[apply(_ => #[serde(default, deserialize_with = "lenient")])]
#[derive(Deserialize)]
pub struct CallbackQuery {
    #[serde_with(skip_apply)]
    pub id: String,
    pub from: Option<User>,
    pub message: Option<Message>,
    pub data: Option<String>,
}

#[derive(Deserialize)]
pub struct MemberChange {
    pub chat: Chat,
    pub from: User,
    pub date: Option<i64>,
    pub old_chat_member: Member,
    pub new_chat_member: Member,
}

#[apply(_ => #[serde(default, deserialize_with = "lenient")])]
#[derive(Deserialize)]
pub struct Member {
    status: Status,
    is_member: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Left,
    Kicked,
    Restricted,
    #[default]
    #[serde(other)]
    Present,
}

impl Member {
    pub fn is_present(&self) -> bool {
        match self.status {
            Status::Left | Status::Kicked => false,
            Status::Restricted => self.is_member,
            Status::Present => true,
        }
    }
}

#[apply(_ => #[serde(default, deserialize_with = "lenient")])]
#[derive(Deserialize)]
pub struct Me {
    #[serde_with(skip_apply)]
    pub id: i64,
    pub username: String,
    pub can_join_groups: Option<bool>,
    pub can_read_all_group_messages: bool,
}

#[apply(_ => #[serde(default, deserialize_with = "lenient")])]
#[derive(Deserialize)]
pub struct WebhookInfo {
    /// Empty if there is no webhook.
    pub url: String,
    pub pending_update_count: u64,
    pub last_error_date: Option<i64>,
    pub last_error_message: Option<String>,
}

#[apply(_ => #[serde(default, deserialize_with = "lenient")])]
#[derive(Deserialize)]
pub struct ResponseParameters {
    pub retry_after: Option<u32>,
    pub migrate_to_chat_id: Option<i64>,
}
