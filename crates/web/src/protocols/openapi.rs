//! `/openapi.json`. Each protocol describes its own routes, and the schemas come from the types that are sent.

use std::sync::{Arc, LazyLock};

use axum::Json;
use axum::extract::State;
use schemars::generate::SchemaSettings;
use schemars::transform::RestrictFormats;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use crate::app::App;

/// A module that has routes for programs adds its line here.
const PARTS: &[fn(&mut Api)] = &[
    super::api::describe,
    super::click::describe,
    super::opensearch::describe,
    super::searxng::describe,
    super::mcp::http::describe,
    crate::pages::describe,
    super::submission::describe,
    super::metrics::describe,
    crate::admin::describe,
];

pub struct Api {
    paths: Value,
    /// Holds the schemas of replies, which operations refer to by name.
    replies: SchemaGenerator,
}

pub struct Operation<'a> {
    fields: &'a mut Value,
    replies: &'a mut SchemaGenerator,
}

/// Why a request was not answered.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "`Failure` writes it")]
struct Error {
    error: String,
}

/// The schema of what a client sends, whole in itself.
pub fn input_schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    // Some assistants refuse a tool for a format such as `uint`.
    let mut formats = RestrictFormats::default();
    formats.infer_from_meta_schema = false;
    formats.allowed_formats = ["date", "date-time", "uri"].map(Into::into).into();
    let mut schema = settings.with_transform(formats).into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.to_value()
}

/// The same for parameters, which are left out and never null.
pub fn parameters_schema<T: JsonSchema>() -> Value {
    let mut schema = input_schema::<T>();
    let fields = schema.get_mut("properties").and_then(Value::as_object_mut);
    for field in fields.into_iter().flat_map(|fields| fields.values_mut()).filter_map(Value::as_object_mut) {
        field.retain(|_, value| !value.is_null());
        if let Some(Value::Array(types)) = field.get("type") {
            field.insert("type".to_owned(), types[0].clone());
        }
        if let Some(Value::Array(values)) = field.get_mut("enum") {
            values.retain(|value| !value.is_null());
        }
    }
    schema
}

impl Api {
    /// `route` is as in `GET /api/v1/search`. `id` names the method in generated clients.
    pub fn operation(&mut self, route: &str, id: &str, summary: &str) -> Operation<'_> {
        let (method, path) = route.split_once(' ').expect("a route is a method and a path");
        let fields = &mut self.paths[path][method.to_lowercase()];
        *fields = json!({"operationId": id, "summary": summary});
        Operation { fields, replies: &mut self.replies }
            .fails(401, "A token is needed, and is missing or wrong")
            .fails(429, "Too many requests")
            .fails(503, "The server is busy; `Retry-After` says when to try again")
    }
}

impl Operation<'_> {
    /// Each field of `T` is a parameter of the query, or with the `place` `path` one of the route's `{names}`.
    pub fn parameters<T: JsonSchema>(self, place: &str) -> Self {
        let schema = parameters_schema::<T>();
        let is_required = |name: &str| schema["required"].as_array().is_some_and(|names| names.contains(&name.into()));
        let mut parameters = self.fields["parameters"].as_array().cloned().unwrap_or_default();
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            let mut field = field.as_object().cloned().unwrap_or_default();
            let description = field.remove("description").unwrap_or_else(|| "".into());
            let mut parameter =
                json!({"name": name, "in": place, "required": is_required(name), "description": description});
            parameter["schema"] = field.into();
            parameters.push(parameter);
        }
        parameters.sort_by_key(|parameter| parameter["required"] != true);
        self.fields["parameters"] = parameters.into();
        self
    }

    pub fn query<T: JsonSchema>(self) -> Self {
        self.parameters::<T>("query")
    }

    /// Gives parameters their defaults, by name. An empty value stands for the default too.
    pub fn defaults(self, defaults: &Value) -> Self {
        for parameter in self.fields["parameters"].as_array_mut().into_iter().flatten() {
            if let Some(default) = parameter["name"].as_str().and_then(|name| defaults.get(name)) {
                parameter["schema"]["default"] = default.clone();
            }
            if parameter["schema"].get("default").is_some() {
                parameter["allowEmptyValue"] = true.into();
            }
        }
        self
    }

    pub fn body<T: JsonSchema>(self, media_type: &str) -> Self {
        self.fields["requestBody"] =
            json!({"required": true, "content": {media_type: {"schema": input_schema::<T>()}}});
        self
    }

    pub fn returns<T: JsonSchema>(self, status: u16, meaning: &str) -> Self {
        self.returns_as::<T>(status, "application/json", meaning)
    }

    pub fn returns_as<T: JsonSchema>(self, status: u16, media_type: &str, meaning: &str) -> Self {
        let (schema, response) = (self.replies.subschema_for::<T>(), &mut self.fields["responses"][status.to_string()]);
        response["description"] = meaning.into();
        response["content"][media_type] = json!({"schema": schema});
        self
    }

    pub fn returns_nothing(self, status: u16, meaning: &str) -> Self {
        self.fields["responses"][status.to_string()] = json!({"description": meaning});
        self
    }

    /// Answers `{"error": "…"}`.
    pub fn fails(self, status: u16, meaning: &str) -> Self {
        self.returns::<Error>(status, meaning)
    }

    /// Sets any other field of the operation, such as `tags` or `security`.
    pub fn with(self, name: &str, value: Value) -> Self {
        self.fields[name] = value;
        self
    }
}

static DOCUMENT: LazyLock<Value> = LazyLock::new(|| {
    let settings = SchemaSettings::draft2020_12()
        .for_serialize()
        .with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut api = Api { paths: json!({}), replies: settings.into_generator() };
    PARTS.iter().for_each(|describe| describe(&mut api));
    let token = |file| json!({"type": "http", "scheme": "bearer", "description": format!("The data folder's {file}")});
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Souluo", "version": env!("CARGO_PKG_VERSION"), "description": "A self-hosted web search engine"},
        "paths": api.paths,
        "components": {
            "schemas": api.replies.take_definitions(true),
            "securitySchemes": {"reader": token("reader.token"), "admin": token("admin.token")},
        },
    })
});

pub async fn document(State(app): State<Arc<App>>) -> Json<Value> {
    let mut document = DOCUMENT.clone();
    document["servers"] = json!([{"url": if app.base_path().is_empty() { "/" } else { app.base_path() }}]);
    document["security"] =
        if app.settings().require_token { json!([{"reader": []}]) } else { json!([{}, {"reader": []}]) };
    Json(document)
}
