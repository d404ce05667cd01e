//! `intent.v1.IntentService`: its messages to the service's requests, and the answers back.

use axum::body::Body;
use intent_classifier::{Reason, Reply, Scored, TokenWeight};
use intent_proto::v1 as proto;
use intent_registry::{Problem, Version};
use serde_json::json;

use super::GrpcError;
use super::reply::{Encoded, unary};
use crate::service::{
    Call, ModelList, ModelSummary, Outputs, Queries, ReplyWriter, Request, ServedModel, Service,
    Tensors,
};

pub async fn classify(
    service: &Service,
    call: &mut Call<'_>,
    proto::ClassifyRequest { query, routing, options }: proto::ClassifyRequest,
) -> Result<proto::ClassifyResponse, GrpcError> {
    Ok(service.classify(call, request(Queries::One(query.into()), routing, options)).await?)
}

pub async fn classify_bulk(
    service: &Service,
    call: &mut Call<'_>,
    proto::ClassifyBulkRequest { queries, routing, options }: proto::ClassifyBulkRequest,
) -> Result<Body, GrpcError> {
    let response: Encoded =
        service.classify(call, request(queries.into(), routing, options)).await?;
    Ok(response.into_body())
}

pub async fn embed(
    service: &Service,
    call: &mut Call<'_>,
    proto::EmbedRequest { queries, routing }: proto::EmbedRequest,
) -> Result<Body, GrpcError> {
    let request = Request { outputs: Outputs::EMBEDDING, ..request(queries.into(), routing, None) };
    let encode = |tensors: &Tensors| {
        let rows = tensors.embeddings()?.nonzero_rows();
        let embeddings =
            rows.map(|row| proto::Embedding { values: row.unwrap_or_default().into() });
        let (model, version) = (tensors.model.name.clone(), tensors.model.version);
        Ok(unary(&proto::EmbedResponse { model, version, embeddings: embeddings.collect() }))
    };
    Ok(service.tensors(call, request, encode).await?)
}

pub fn models(service: &Service, _: proto::ListModelsRequest) -> proto::ListModelsResponse {
    let snapshot = service.catalog.snapshot();
    let ModelList { models, default_model, problems } =
        ModelList::of(&snapshot, service.catalog.default_model());
    proto::ListModelsResponse {
        models: models.into_iter().map(model).collect(),
        default_model: default_model.map(String::from),
        problems: problems.iter().map(problem).collect(),
    }
}

fn request(
    queries: Queries<'static>,
    routing: Option<proto::Routing>,
    options: Option<proto::Options>,
) -> Request<'static> {
    let proto::Routing { model, version, key } = routing.unwrap_or_default();
    let proto::Options { top_k, threshold, explain } = options.unwrap_or_default();
    let (model, key) = (Some(model.into()), Some(key.into()));
    let top_k = top_k.map(|count| count as usize);
    Request { model, version, key, top_k, threshold, explain, ..Request::new(queries) }
}

impl ReplyWriter for proto::ClassifyResponse {
    fn new(model: &ServedModel, _: &Queries<'_>, _: usize) -> Self {
        Self { model: model.name.clone(), version: model.version, result: None }
    }

    fn push(&mut self, _: &ServedModel, reply: &Reply<'_>) {
        self.result = Some(answer(reply));
    }
}

/// A `ClassifyBulkResponse`, a row at a time.
impl ReplyWriter for Encoded {
    fn new(model: &ServedModel, _: &Queries<'_>, _: usize) -> Self {
        let (model, version) = (model.name.clone(), model.version);
        Self::new(&proto::ClassifyBulkResponse { model, version, results: Vec::new() })
    }

    fn push(&mut self, _: &ServedModel, reply: &Reply<'_>) {
        let results = vec![answer(reply)];
        self.merge(&proto::ClassifyBulkResponse { results, ..Default::default() });
    }
}

fn answer(reply: &Reply<'_>) -> proto::Answer {
    let Reply { intent, reason, intents, labels, parent, parents, tokens } = reply;
    let scored = |&Scored { label, probability }: &Scored<'_>| proto::Scored {
        label: label.into(),
        probability,
    };
    let token = |&TokenWeight { ref text, start, end, weight }: &TokenWeight| proto::Token {
        text: text.clone(),
        start: start as u32,
        end: end as u32,
        weight,
    };
    let reason = match reason {
        Reason::Model => proto::Reason::Model,
        Reason::Rule => proto::Reason::Rule,
        Reason::Unsure => proto::Reason::Unsure,
        Reason::OutOfScope => proto::Reason::OutOfScope,
        Reason::Blank => proto::Reason::Blank,
    };
    proto::Answer {
        intent: intent.map(String::from),
        reason: reason.into(),
        intents: intents.iter().map(scored).collect(),
        labels: labels.iter().flatten().map(|&label| label.into()).collect(),
        parent: parent.flatten().map(String::from),
        parents: parents.iter().flatten().map(scored).collect(),
        tokens: tokens.iter().flatten().map(token).collect(),
    }
}

fn model(summary: ModelSummary<'_>) -> proto::Model {
    proto::Model {
        name: summary.name.into(),
        version: summary.version,
        pinned: summary.pinned,
        canary: summary.canary.map(|canary| proto::Canary {
            version: canary.version.get(),
            percent: canary.percent.into(),
        }),
        shadow: summary.shadow.map(Version::get),
        architecture: summary.architecture.into(),
        backend: summary.backend.into(),
        labels: summary.labels.into(),
        multi_label: summary.multi_label,
        out_of_scope: summary.out_of_scope.map(String::from),
        parents: summary.parents.unwrap_or_default().into(),
        embedding_size: summary.embedding_size.map(|size| size as u32),
    }
}

fn problem(problem: &Problem) -> proto::Problem {
    proto::Problem {
        kind: json!(problem.kind).as_str().unwrap_or_default().into(),
        model: problem.model.clone(),
        version: problem.version.map(Version::get),
        reason: problem.reason.clone(),
    }
}
