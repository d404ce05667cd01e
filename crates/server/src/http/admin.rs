//! `/admin`, once its token has been checked.

use axum::http::header::ALLOW;
use axum::http::{Method, Request};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;

use super::{Api, HttpError, body, json, parse};
use crate::service::Call;

const MODELS: &str = "/admin/models";

pub async fn respond(
    Api { service, admin, .. }: &Api,
    call: &Call<'_>,
    request: Request<Incoming>,
) -> Result<Response, HttpError> {
    let (head, body) = request.into_parts();
    let (body, _reservation) = body::read(service, call.started, body).await?;
    // No name needs percent-encoding, so none is decoded.
    let model = match head.uri.path().strip_prefix(MODELS) {
        Some("") => None,
        rest => Some(rest.and_then(|rest| rest.strip_prefix('/')).ok_or(HttpError::UnknownPath)?),
    };
    Ok(match (head.method, model) {
        (Method::GET, None) => json::response(&admin.statuses().await?),
        (Method::GET, Some(model)) => json::response(&admin.status(model).await?),
        (Method::POST, Some(model)) => {
            let action = serde_json::from_str(parse::json_object(&body)?);
            let action = action.map_err(|cause| match cause.is_data() {
                true => HttpError::InvalidField(cause.to_string()),
                false => HttpError::MalformedJson(cause),
            })?;
            json::response(&admin.apply(model, action, call.id()).await?)
        }
        (_, None) => ([(ALLOW, "GET")], HttpError::WrongMethod).into_response(),
        (_, Some(_)) => ([(ALLOW, "GET,POST")], HttpError::WrongMethod).into_response(),
    })
}
