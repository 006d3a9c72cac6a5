//! The assistant's own tools for outside agents, over MCP. It keeps no session, so any server takes any call.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

use crate::domain::assistant::tools::TOOLS;
use crate::domain::assistant::{Agent, BUILT_IN, ToolCall};
use crate::domain::protocol::Failure;
use crate::domain::team::Access;
use crate::server::media::Rendition;
use crate::server::turns::outside;
use crate::server::{App, Caller, Result, workflows};

const ROLE: &str = "You are an outside agent, so no <workflow> block comes: find a workflow with list_workflows or make one with \
    new_workflow, read it with read_workflow, and give its workflow_id to every other tool. A run is not approved by anyone; \
    it goes ahead within your token's daily cap, so ask plan_run first if the price matters.";

const RUN_DESCRIPTION: &str =
    "Runs what is out of date and returns the outcome. Paid calls go ahead unasked, within your token's daily cap.";

#[derive(Clone)]
struct Tools {
    app: Arc<App>,
    caller: Caller,
}

pub async fn serve(State(app): State<Arc<App>>, caller: Caller, request: Request) -> Response {
    if caller.token.is_none() {
        return Failure::new(
            401,
            "MCP needs an API token, sent as Authorization: Bearer. `hopwire token create` makes one.",
        )
        .into_response();
    }
    let request = match super::body::checked(request).await {
        Ok(request) => request,
        Err(refusal) => return refusal.into_response(),
    };
    // The server's own guard has checked the Host.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let tools = Tools { app, caller };
    StreamableHttpService::new(move || Ok(tools.clone()), Arc::new(NeverSessionManager::default()), config)
        .handle(request)
        .await
        .into_response()
}

impl Tools {
    async fn call(self, name: String, arguments: Value) -> Result<CallToolResult> {
        let (Self { app, caller }, text) =
            (&self, |name: &str| arguments[name].as_str().unwrap_or_default().to_owned());
        let said = |value: Value| Ok(CallToolResult::success(vec![ContentBlock::text(value.to_string())]));
        match &*name {
            "list_workflows" => said(json!(
                caller
                    .require(Access::Read)
                    .map(|()| text("search"))
                    .map(async |search| workflows::list(app, caller, false, &search, 0).await)?
                    .await?
            )),
            "new_workflow" => {
                caller.require(Access::Edit)?;
                said(json!({"workflow_id": workflows::create(app, caller, &text("name"), None).await?}))
            }
            _ => {
                let answer = outside::call(
                    app,
                    caller,
                    &text("workflow_id"),
                    ToolCall { id: String::new(), name, arguments: arguments.clone() },
                )
                .await?;
                let mut content = vec![ContentBlock::text(answer.text)];
                for asset in &answer.pictures {
                    content.push(
                        app.media
                            .read(asset, Rendition::ForViewing)
                            .await
                            .map(|file| ContentBlock::image(file.base64(), file.mime))?,
                    );
                }
                Ok(if answer.failed { CallToolResult::error(content) } else { CallToolResult::success(content) })
            }
        }
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        let instructions = Agent { instructions: ROLE.to_owned(), ..BUILT_IN[0].clone() }.all_instructions();
        let server = Implementation::new("hopwire", env!("CARGO_PKG_VERSION"));
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(server)
            .with_instructions(instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let one_text = |name: &str| json!({"type": "object", "properties": {name: {"type": "string"}}});
        let own = [
            (
                "list_workflows",
                "Lists the workflows that you may open, newest first.",
                one_text("search"),
                Access::Read,
            ),
            (
                "new_workflow",
                "Makes an empty workflow, which the person finds at /w/WORKFLOW_ID.",
                one_text("name"),
                Access::Edit,
            ),
        ];
        let assistants = TOOLS.iter().map(|tool| {
            let mut schema = (tool.parameters)();
            schema["properties"]["workflow_id"] = json!({"type": "string"});
            schema["required"] =
                schema["required"].as_array().into_iter().flatten().cloned().chain([json!("workflow_id")]).collect();
            let access = tool.effect.access();
            (tool.name, if access == Access::Run { RUN_DESCRIPTION } else { tool.description }, schema, access)
        });
        let tool = |(name, description, schema, access): (&'static str, &'static str, Value, Access)| {
            Tool::new(name, description, rmcp::model::object(schema))
                .with_annotations(ToolAnnotations::new().read_only(access == Access::Read))
        };
        Ok(ListToolsResult::with_all_items(
            own.into_iter()
                .chain(assistants)
                .filter(|(.., access)| self.caller.require(*access).is_ok())
                .map(tool)
                .collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call =
            tokio::spawn(self.clone().call(request.name.into_owned(), request.arguments.unwrap_or_default().into()));
        let outcome = call.await.unwrap_or_else(|panic| Err(panic.into()));
        Ok(outcome.unwrap_or_else(|failure| CallToolResult::error(vec![ContentBlock::text(failure.message)])).into())
    }
}
