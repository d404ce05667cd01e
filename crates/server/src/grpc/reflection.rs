//! Standard reflection, in both versions that clients use. It is built for each call, since calls
//! are rare and starting must be quick.

use std::convert::Infallible;

use axum::body::Body;
use axum::http::{Request, Response};
use futures_util::StreamExt;
use http_body_util::{BodyStream, StreamBody};
use hyper::body::Incoming;
use tonic_reflection::server::Builder;

use crate::http::body::SMALL_BYTES;
use crate::service::Service;

const VALID: &str = "the descriptors were compiled with the server";

pub async fn v1(service: &'static Service, request: Request<Incoming>) -> Body {
    let reflection = builder().build_v1().expect(VALID);
    serve(reflection.max_decoding_message_size(SMALL_BYTES), service, request).await
}

pub async fn v1alpha(service: &'static Service, request: Request<Incoming>) -> Body {
    let reflection = builder().build_v1alpha().expect(VALID);
    serve(reflection.max_decoding_message_size(SMALL_BYTES), service, request).await
}

fn builder() -> Builder<'static> {
    Builder::configure()
        .register_encoded_file_descriptor_set(intent_proto::DESCRIPTORS)
        .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
}

async fn serve<Reflection>(
    mut reflection: Reflection,
    service: &'static Service,
    request: Request<Incoming>,
) -> Body
where
    Reflection: tower_service::Service<
            Request<Body>,
            Response = Response<tonic::body::Body>,
            Error = Infallible,
        >,
{
    // Clients keep this stream open, which would keep the server from stopping.
    let until_draining = |body| BodyStream::new(body).take_until(service.health.draining());
    let request = request.map(|body| Body::new(StreamBody::new(until_draining(body))));
    let Ok(response) = reflection.call(request).await;
    Body::new(response.into_body())
}
