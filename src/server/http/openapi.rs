//! The OpenAPI document, drawn from the routes.

use axum::http::Method;
use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use crate::domain::protocol::Failure;
use crate::domain::team::Access;

/// Gives the schemas of a request's body and of its answer.
pub type Shapes = fn(&mut SchemaGenerator) -> (Schema, Schema);

#[derive(Clone, Copy)]
pub enum Takes {
    Nothing,
    Query(fn(&mut SchemaGenerator) -> Schema),
    File,
    /// The answer may be a stream.
    Json(fn(&mut SchemaGenerator) -> Schema),
    JsonForJson(Shapes),
}

pub(super) struct Described {
    pub method: Method,
    pub path: &'static str,
    pub access: Access,
    pub summary: &'static str,
    pub takes: Takes,
}

fn query(object: &Schema) -> Vec<Value> {
    let object = object.as_value();
    let parameter = |(name, schema): (&String, &Value)| {
        let required = object["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        json!({"name": name, "in": "query", "required": required, "schema": schema})
    };
    object["properties"].as_object().into_iter().flatten().map(parameter).collect()
}

pub(super) fn document(routes: &[Described]) -> Value {
    let mut generator = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into())
        .into_generator();
    let (json, mut paths) = (|schema: Schema| json!({"application/json": {"schema": schema}}), Map::new());
    let failure = json!({"description": "What was wrong", "content": json(generator.subschema_for::<Failure>())});
    for Described { method, path, access, summary, takes } in routes {
        let names = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let mut operation = json!({
            "summary": summary,
            "x-access": access,
            "security": if *access == Access::Public { json!([]) } else { json!([{"token": []}, {"session": []}]) },
            "parameters": Vec::from_iter(names.map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}))),
            "responses": {"200": {"description": "Done"}, "default": {"description": "What was wrong"}},
        });
        let body = |content: Value| json!({"required": true, "content": content});
        match takes {
            Takes::Nothing => {}
            Takes::Query(shape) => operation["parameters"]
                .as_array_mut()
                .into_iter()
                .for_each(|all| all.extend(query(&shape(&mut generator)))),
            Takes::File => operation["requestBody"] = body(json!({"application/octet-stream": {}})),
            Takes::Json(shape) => operation["requestBody"] = body(json(shape(&mut generator))),
            Takes::JsonForJson(shapes) => {
                let (request, answer) = shapes(&mut generator);
                operation["operationId"] = path.trim_start_matches("/api/").replace(['/', '-'], "_").into();
                operation["requestBody"] = body(json(request));
                operation["responses"] =
                    json!({"200": {"description": "Done", "content": json(answer)}, "default": failure});
            }
        }
        paths.entry(*path).or_insert(json!({}))[method.as_str().to_lowercase()] = operation;
    }
    let schemes = json!({"token": {"type": "http", "scheme": "bearer"}, "session": {"type": "apiKey", "in": "cookie", "name": super::session::COOKIE}});
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Hopwire", "version": env!("CARGO_PKG_VERSION")},
        "paths": paths,
        "components": {"schemas": generator.take_definitions(true), "securitySchemes": schemes},
    })
}
