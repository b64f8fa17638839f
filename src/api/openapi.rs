//! The OpenAPI document: the routes' own descriptions, and what they all have in common.

use super::{
    error::{Error, GoalError, OpenAiError, Shape},
    session::EventView,
};
use utoipa::{
    OpenApi as _,
    openapi::{
        Content, OpenApi, Ref, RefOr, Response,
        path::Operation,
        security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme},
    },
};

#[derive(utoipa::OpenApi)]
#[openapi(components(schemas(Error, GoalError, OpenAiError, EventView)))]
struct Base;

pub fn document(open: OpenApi, mut guarded: OpenApi) -> OpenApi {
    for (path, item) in &mut guarded.paths.paths {
        for operation in [&mut item.get, &mut item.put, &mut item.post, &mut item.delete].into_iter().flatten() {
            operation.security = Some(vec![SecurityRequirement::new("token", [""; 0])]);
            describe_errors(operation, path);
        }
    }
    let mut document = Base::openapi().merge_from(open).merge_from(guarded);
    let scheme = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", scheme);
    document
}

fn describe_errors(operation: &mut Operation, path: &str) {
    let shape = Shape::of(path);
    let (has_body, has_parameters) = (operation.request_body.is_some(), operation.parameters.is_some());
    let responses = &mut operation.responses.responses;
    for (status, description, applies) in [
        ("400", "The request cannot be read", has_body),
        ("401", "The token is missing or wrong", true),
        ("404", "What the path names, or what is asked of it, does not exist", path.contains('{')),
        ("408", "The body did not arrive in time", has_body),
        ("413", "The body is too large", has_body),
        ("422", "A value is not allowed", has_parameters && shape != Shape::OpenAi),
        ("503", "The database failed, or the server is shutting down", has_parameters),
    ] {
        if applies {
            responses.entry(status.to_owned()).or_insert_with(|| Response::new(description).into());
        }
    }
    let schema = match shape {
        Shape::Ours => "Error",
        Shape::OpenAi => "OpenAiError",
        Shape::DeerFlow => "GoalError",
    };
    for (status, response) in responses {
        if let (true, RefOr::T(response)) = (status.starts_with(['4', '5']), response) {
            let content = Content::new(Some(Ref::from_schema_name(schema)));
            response.content.insert("application/json".to_owned(), RefOr::T(content));
        }
    }
}
