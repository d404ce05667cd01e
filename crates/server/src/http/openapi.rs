//! The OpenAPI document. Its schemas come from the types that the handlers read and write.

use intent_classifier::{FromModel, Reply};
use intent_registry::{Action, Change, Status};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::Failure;
use super::embed::Embedding;
use super::fields::{ClassifyFields, EmbedFields};
use super::json::Results;
use super::status::{Liveness, Readiness};
use super::v2::{self, InferRequest, InferResponse, ModelReadiness};
use crate::inference::{ModelMetadata, ServerMetadata};
use crate::service::ModelList;
use crate::versions::Statuses;

const CLASSIFY: &str = "Classify";
const STATUS: &str = "Status";
const V2: &str = "Open Inference Protocol";
const ADMIN: &str = "Admin";

const ERRORS: [(u16, &str); 9] = [
    (400, "The request is malformed, or a field is wrong."),
    (401, "The key or token is missing or wrong."),
    (404, "There is no such model, version or path."),
    (408, "The body took too long to arrive."),
    (409, "The repository cannot make that change."),
    (413, "The request is past a limit."),
    (500, "The model or the server failed."),
    (503, "The server is overloaded, or has no model yet."),
    (504, "The deadline passed, and the work was stopped."),
];
const OF_ANY: &[u16] = &[401, 503];
const OF_A_MODEL: &[u16] = &[400, 401, 404, 503];
const OF_QUERIES: &[u16] = &[400, 401, 404, 408, 413, 500, 503, 504];
const OF_ADMIN: &[u16] = &[400, 401, 404, 408, 409, 413, 500, 503];

/// A type is described as it is read, or as it is written: a null field may be left out of a
/// request, and never is from a reply.
struct Document {
    read: SchemaGenerator,
    written: SchemaGenerator,
    paths: Value,
}

struct Operation<'d> {
    document: &'d mut Document,
    path: &'d str,
    method: &'static str,
}

pub fn document() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut document = Document {
        read: settings.clone().for_deserialize().into(),
        written: settings.for_serialize().into(),
        paths: json!({}),
    };
    describe_answers(&mut document);
    describe_status(&mut document);
    describe_v2(&mut document);
    describe_admin(&mut document);

    let failure = document.written.subschema_for::<Failure>();
    let errors = ERRORS.map(|(status, why)| (status.to_string(), json_body(why, &failure)));
    let mut schemas = document.read.take_definitions(true);
    schemas.extend(document.written.take_definitions(true));
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": env!("CARGO_PKG_NAME"),
            "version": env!("CARGO_PKG_VERSION"),
            "description": concat!(env!("CARGO_PKG_DESCRIPTION"), "."),
        },
        "tags": ([CLASSIFY, STATUS, V2, ADMIN].map(|name| json!({ "name": name }))),
        "paths": document.paths,
        // A key is needed only if the server has one.
        "security": [{}, { "bearer": [] }, { "header": [] }],
        "components": {
            "schemas": schemas,
            "responses": Map::from_iter(errors),
            "securitySchemes": {
                "bearer": { "type": "http", "scheme": "bearer", "description": "An API key." },
                "header": { "type": "apiKey", "in": "header", "name": "X-API-Key" },
                "admin": { "type": "http", "scheme": "bearer", "description": "The admin token." },
            },
        },
    })
}

fn describe_answers(document: &mut Document) {
    document
        .add("post", "/classify", CLASSIFY, "classify", "Classifies one query, or many")
        .takes::<ClassifyFields>()
        .gives_one_or_many::<Reply>()
        .fails(OF_QUERIES);
    document
        .add("get", "/classify", CLASSIFY, "classifyFromUrl", "Classifies one query in the URL")
        .takes_in_url::<ClassifyFields>()
        .gives::<FromModel<Reply>>(200, "The answer.")
        .fails(OF_QUERIES);
    document
        .add("post", "/embed", CLASSIFY, "embed", "Gives the vector of one query, or of many")
        .takes::<EmbedFields>()
        .gives_one_or_many::<Embedding>()
        .fails(OF_QUERIES);
}

fn describe_status(document: &mut Document) {
    document
        .add("get", "/models", STATUS, "listModels", "Lists what the server has loaded")
        .gives::<ModelList>(200, "The models.")
        .fails(OF_ANY);
    for (path, tag, id) in [("/healthz", STATUS, "live"), ("/v2/health/live", V2, "v2Live")] {
        document
            .add("get", path, tag, id, "Tells whether the server works")
            .gives::<Liveness>(200, "It does.")
            .gives::<Liveness>(503, "It needs a restart.")
            .set("security", json!([]));
    }
    for (path, tag, id) in [("/readyz", STATUS, "ready"), ("/v2/health/ready", V2, "v2Ready")] {
        document
            .add("get", path, tag, id, "Tells whether the server should be sent traffic")
            .gives::<Readiness>(200, "It should.")
            .gives::<Readiness>(503, "It has no model, is stopping, or is broken.")
            .set("security", json!([]));
    }
    let text = json!({ "description": "The metrics.", "content": { "text/plain": {} } });
    document
        .add("get", "/metrics", STATUS, "metrics", "Gives metrics in Prometheus's text format")
        .set("responses", json!({ "200": text }))
        .set("security", json!([]));
}

fn describe_v2(document: &mut Document) {
    document
        .add("get", "/v2", V2, "v2Server", "Describes the server")
        .gives::<ServerMetadata>(200, "Its name, version and extensions.")
        .fails(OF_ANY);
    for (model, id) in [("{model}", "v2Model"), ("{model}/versions/{version}", "v2Version")] {
        let path = format!("{}{model}", v2::MODELS);
        document
            .add("get", &path, V2, id, "Describes a model's tensors")
            .gives::<ModelMetadata>(200, "The metadata.")
            .fails(OF_A_MODEL);
        document
            .add(
                "get",
                &format!("{path}/ready"),
                V2,
                &format!("{id}Ready"),
                "Tells that it is loaded",
            )
            .gives::<ModelReadiness>(200, "It is.")
            .fails(OF_A_MODEL);
        document
            .add("post", &format!("{path}/infer"), V2, &format!("{id}Infer"), "Runs a model")
            .takes::<InferRequest>()
            .gives::<InferResponse>(200, "The outputs.")
            .with_binary_tensors()
            .fails(OF_QUERIES);
    }
}

fn describe_admin(document: &mut Document) {
    let (path, token) = ("/admin/models/{model}", json!([{ "admin": [] }]));
    document
        .add("get", "/admin/models", ADMIN, "listRollouts", "Gives every model's rollout")
        .gives::<Statuses>(200, "What the repository holds.")
        .fails(OF_ADMIN)
        .set("security", token.clone());
    document
        .add("get", path, ADMIN, "getRollout", "Gives a model's rollout")
        .gives::<Status>(200, "What the repository holds.")
        .fails(OF_ADMIN)
        .set("security", token.clone());
    document
        .add("post", path, ADMIN, "changeRollout", "Pins, promotes, rolls back or tries a version")
        .takes::<Action>()
        .gives::<Change>(200, "The rollout before and after.")
        .fails(OF_ADMIN)
        .set("security", token);
}

impl Document {
    fn add<'d>(
        &'d mut self,
        method: &'static str,
        path: &'d str,
        tag: &str,
        id: &str,
        summary: &str,
    ) -> Operation<'d> {
        let in_path = [
            ("model", json!({ "type": "string", "examples": ["search"] })),
            ("version", json!({ "type": "integer", "minimum": 0, "examples": [1] })),
        ];
        let parameters = (in_path.into_iter())
            .filter(|(name, _)| path.contains(&format!("{{{name}}}")))
            .map(|(name, schema)| json!({ "name": name, "in": "path", "required": true, "schema": schema }));
        let parameters = Vec::from_iter(parameters);
        self.paths[path][method] = json!({ "tags": [tag], "operationId": id, "summary": summary, "parameters": parameters });
        Operation { document: self, path, method }
    }
}

impl Operation<'_> {
    fn takes<Fields: JsonSchema>(self) -> Self {
        let mut body = json_body("The fields.", &self.document.read.subschema_for::<Fields>());
        body["required"] = true.into();
        self.set("requestBody", body)
    }

    /// The fields for one query, each as a parameter.
    fn takes_in_url<Fields: JsonSchema>(self) -> Self {
        let schema = Fields::json_schema(&mut self.document.read).to_value();
        let fields = schema["properties"].as_object().into_iter().flatten();
        let parameters = fields.filter(|(name, _)| *name != "queries").map(|(name, field)| {
            let mut schema = field.clone();
            // The other type is null, which a URL cannot say.
            schema["type"] = field["type"][0].clone();
            let (required, description) = (name == "query", &field["description"]);
            json!({ "name": name, "in": "query", "required": required, "description": description, "schema": schema })
        });
        self.set("parameters", parameters.collect())
    }

    fn gives<Body: JsonSchema>(mut self, status: u16, meaning: &str) -> Self {
        let schema = self.document.written.subschema_for::<Body>();
        self.fields()["responses"][status.to_string()] = json_body(meaning, &schema);
        self
    }

    fn gives_one_or_many<Row: JsonSchema>(mut self) -> Self {
        let one = self.document.written.subschema_for::<FromModel<Row>>();
        let many = self.document.written.subschema_for::<FromModel<Results<Row>>>();
        let meaning = "The answer to `query`, or `results` for `queries`.";
        self.fields()["responses"]["200"] = json_body(meaning, &json!({ "oneOf": [one, many] }));
        self
    }

    fn with_binary_tensors(mut self) -> Self {
        let description = "Either body may be JSON and then raw tensors, with the length of the \
                           JSON in the header `Inference-Header-Content-Length`.";
        self.fields()["responses"]["200"]["content"]["application/octet-stream"] = json!({});
        self.set("description", description.into())
    }

    fn fails(mut self, statuses: &[u16]) -> Self {
        for status in statuses {
            let error = json!({ "$ref": format!("#/components/responses/{status}") });
            self.fields()["responses"][status.to_string()] = error;
        }
        self
    }

    fn set(mut self, field: &str, value: Value) -> Self {
        self.fields()[field] = value;
        self
    }

    fn fields(&mut self) -> &mut Value {
        &mut self.document.paths[self.path][self.method]
    }
}

fn json_body(description: &str, schema: &impl serde::Serialize) -> Value {
    json!({ "description": description, "content": { "application/json": { "schema": schema } } })
}
