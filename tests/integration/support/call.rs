//! One HTTP request to a stand-in, decoded the same way whether it came as JSON, a form or multipart.

use std::{collections::BTreeMap, fmt, time::Instant};

use axum::{
    body::to_bytes,
    extract::{FromRequest, Multipart, Request},
    http::HeaderMap,
};
use serde_json::{Map, Value};

#[derive(Clone)]
pub struct Call {
    pub method: String,
    pub path: String,
    pub query: BTreeMap<String, String>,
    pub headers: HeaderMap,
    /// The JSON body, or a form's text fields as an object of strings. Null if there is none.
    pub body: Value,
    pub files: Vec<File>,
    /// The form fields that held them.
    pub file_fields: Vec<String>,
    pub at: Instant,
}

/// A file that travels in either direction.
#[derive(Clone, PartialEq)]
pub struct File {
    pub name: String,
    pub mime: String,
    pub bytes: Vec<u8>,
}

impl File {
    /// A file whose type follows from its name.
    pub fn new(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let mime = mime_guess::from_path(name).first_or_octet_stream().to_string();
        Self { name: name.to_owned(), mime, bytes: bytes.as_ref().to_vec() }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}

impl Call {
    /// Whether the path ends as `route` does, in any case: `"sendMessage"`, `"POST /channels/*/messages"`.
    /// A `*` stands for one segment, so `"*"` is every call.
    pub fn is(&self, route: &str) -> bool {
        let (method, ending) = route.split_once(' ').unwrap_or((self.method.as_str(), route));
        let mut segments = self.path.rsplit('/');
        method == self.method
            && ending.trim_matches('/').rsplit('/').all(|wanted| {
                segments.next().is_some_and(|segment| wanted == "*" || wanted.eq_ignore_ascii_case(segment))
            })
    }

    /// Whether `text` occurs in any string of the body.
    pub fn mentions(&self, text: &str) -> bool {
        let quoted = Value::from(text).to_string();
        self.body.to_string().contains(&quoted[1..quoted.len() - 1])
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// A text parameter of the body or the query.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.body[name].as_str().or_else(|| self.query.get(name).map(String::as_str))
    }

    /// A whole-number parameter, also when it came as text.
    pub fn int(&self, name: &str) -> Option<i64> {
        self.body[name].as_i64().or_else(|| self.text(name)?.parse().ok())
    }

    /// A structured parameter, also when it came as JSON inside a form field. Null if there is none.
    pub fn json(&self, name: &str) -> Value {
        self.text(name).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| self.body[name].clone())
    }

    pub(super) async fn read(request: Request) -> Result<Self, String> {
        let query = request.uri().query().unwrap_or_default();
        let mut call = Self {
            method: request.method().to_string(),
            path: request.uri().path().to_owned(),
            query: url::form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            headers: request.headers().clone(),
            body: Value::Null,
            files: Vec::new(),
            file_fields: Vec::new(),
            at: Instant::now(),
        };
        let kind = call.header("content-type").unwrap_or_default().to_owned();
        if kind.starts_with("multipart/") {
            call.read_parts(request).await?;
            return Ok(call);
        }
        let bytes = to_bytes(request.into_body(), usize::MAX).await.map_err(|error| error.to_string())?;
        if kind.contains("x-www-form-urlencoded") {
            let fields = url::form_urlencoded::parse(&bytes).into_owned();
            call.body = Value::Object(fields.map(|(name, value)| (name, Value::String(value))).collect());
        } else if !bytes.is_empty() {
            if !kind.contains("json") {
                return Err(format!("a body of type {kind:?} is neither JSON nor a form"));
            }
            call.body = serde_json::from_slice(&bytes).map_err(|error| error.to_string())?;
        }
        Ok(call)
    }

    async fn read_parts(&mut self, request: Request) -> Result<(), String> {
        let mut parts = Multipart::from_request(request, &()).await.map_err(|error| error.to_string())?;
        let mut fields = Map::new();
        while let Some(part) = parts.next_field().await.map_err(|error| error.to_string())? {
            let field = part.name().unwrap_or_default().to_owned();
            let file_name = part.file_name().map(str::to_owned);
            let mime = part.content_type().unwrap_or_default().to_owned();
            let bytes = part.bytes().await.map_err(|error| error.to_string())?.to_vec();
            if let Some(name) = file_name {
                self.files.push(File { name, mime, bytes });
                self.file_fields.push(field);
            } else {
                fields.insert(field, Value::String(String::from_utf8_lossy(&bytes).into_owned()));
            }
        }
        self.body = Value::Object(fields);
        Ok(())
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {:?} {:.600} {:?}", self.method, self.path, self.query, self.body.to_string(), self.files)
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, {} bytes)", self.name, self.mime, self.bytes.len())
    }
}
