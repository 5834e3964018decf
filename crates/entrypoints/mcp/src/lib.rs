//! Session Hoarder's MCP server, which gives any coding agent the history of its project.

mod stdio;

use std::{io, path::Path, pin::Pin};

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
        Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
        ToolAnnotations,
    },
    service::{RequestContext, ServerInitializeError},
};
use session_hoarder::{Error, Hoarder, Host, Result, Tool, ToolServer};

/// Serves the project of `cwd` on stdin and stdout, until stdin ends.
///
/// The future is boxed so that the protocol is compiled in this crate, which is not optimised.
pub fn serve<'a>(
    hoarder: &'a Hoarder,
    cwd: &'a Path,
) -> Pin<Box<dyn Future<Output = Result<()>> + Send + 'a>> {
    Box::pin(async move {
        match Server(hoarder.serve_tools(cwd)).serve(stdio::Stdio::open()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
        .map_err(Error::Output)
    })
}

struct Server(ToolServer);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("hoarder", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.0.tools().map_err(|why| ErrorData::internal_error(why.explained(), None));
        Ok(ListToolsResult::with_all_items(tools?.into_iter().map(definition).collect()))
    }

    /// A failure is a result and not an error of the protocol, so that the model can read it.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = Tool::named(Host::Mcp, &request.name)
            .map_err(|why| ErrorData::invalid_params(why.to_string(), None))?;
        let call = self.0.call(tool, request.arguments.unwrap_or_default().into());
        let result = match context.ct.run_until_cancelled(call).await {
            Some(Ok(answer)) => CallToolResult::success(vec![ContentBlock::text(answer.text)]),
            Some(Err(why)) => CallToolResult::error(vec![ContentBlock::text(why.explained())]),
            None => CallToolResult::error(vec![ContentBlock::text("cancelled")]),
        };
        Ok(result.into())
    }
}

/// Some agents ask the user before each call of a tool that lacks these hints.
fn definition(tool: &Tool) -> model::Tool {
    let hints = match tool.only_reads {
        true => ToolAnnotations::new().read_only(true),
        false => ToolAnnotations::new().destructive(false).open_world(false),
    };
    model::Tool::new(tool.name, tool.description, model::object(tool.parameters())).annotate(hints)
}
