//! Turns and the thread.

use super::endpoint;
use crate::domain::assistant::HopReply;
use crate::domain::memory::{ChatMessage, Conversations};
use crate::domain::protocol::{Done, History, Quickstarted, RevertReply, Thread};
#[cfg(feature = "ssr")]
use crate::{domain::assistant::Request, server::edits, server::turns};

endpoint!(Edit "chat/hop", fn take_hop(
    workflow_id: String,
    request_id: String,
    hop: u32,
    message: Option<String>,
    selected_tool: Option<String>,
    selection: Option<Vec<String>>,
    only_selection: Option<bool>,
    images: Option<Vec<String>>,
    history: Option<Vec<ChatMessage>>,
) -> HopReply, |app, caller| {
    let request = Request {
        text: message.unwrap_or_default(),
        images: images.unwrap_or_default(),
        selection: selection.unwrap_or_default(),
        only_selection: only_selection.unwrap_or(false),
        tool: selected_tool.filter(|tool| !tool.is_empty()),
    };
    turns::hop(&app, &caller, &turns::Hop { workflow_id, request_id, number: hop, request, history: history.unwrap_or_default() }).await
});

endpoint!(Edit "chat/stop", fn stop_turn(request_id: String) -> Done,
    |app, caller| turns::stop(&app, &caller, &request_id).await.map(|()| Done {}));

endpoint!(Edit "chat/revert", fn revert_turn(request_id: String, revert_id: Option<String>) -> RevertReply,
    |app, caller| edits::revert(&app, &caller, &request_id, revert_id).await);

endpoint!(Read "chat/history", fn chat_history(workflow_id: String) -> History,
    |app, caller| turns::thread::history(&app, &caller, &workflow_id).await);

endpoint!(Read "chat/thread", fn chat_thread(workflow_id: String, skip: Option<u32>) -> Thread,
    |app, caller| turns::thread::page(&app, &caller, &workflow_id, skip.unwrap_or(0)).await);

endpoint!(Edit "chat/clear", fn clear_chat(workflow_id: String) -> Done,
    |app, caller| turns::thread::clear(&app, &caller, &workflow_id).await.map(|()| Done {}));

endpoint!(Read "chat/conversations", fn list_conversations(workflow_id: String, search: Option<String>, offset: Option<u32>) -> Conversations,
    |app, caller| turns::conversations::list(&app, &caller, &workflow_id, &search.unwrap_or_default(), offset.unwrap_or(0)).await);

endpoint!(Edit "chat/reopen", fn reopen_conversation(workflow_id: String, thread_id: String) -> Done,
    |app, caller| turns::conversations::reopen(&app, &caller, &workflow_id, &thread_id).await.map(|()| Done {}));

endpoint!(Edit "chat/delete", fn delete_conversation(workflow_id: String, thread_id: String) -> Done,
    |app, caller| turns::conversations::delete(&app, &caller, &workflow_id, &thread_id).await.map(|()| Done {}));

endpoint!(Edit "quickstart", fn quickstart(description: String) -> Quickstarted,
    |app, caller| turns::quickstart(&app, &caller, description).await);
