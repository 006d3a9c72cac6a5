use serde_json::json;

use crate::support::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_lasting_fault_ends_the_turn_with_what_to_do() {
    let (_server, fake, workflow) = start_as("compatible/test", &[("HOPWIRE_COMPATIBLE_KEY", "sk-secret")]).await;
    let error = |code, error| status(code, json!({"error": error}));
    let edit = || edits(json!([set_text("idea", "b")]));
    let cases = [
        (
            error(401, json!({"message": "Incorrect key sk-secret"})),
            1,
            "refused the API key. Check the key in Settings. (Incorrect key [key])",
        ),
        (error(400, json!({"details": [{"reason": "API_KEY_INVALID"}]})), 1, "refused the API key"),
        (error(429, json!({"code": "insufficient_quota"})), 1, "Check the account's billing"),
        (error(429, json!({})).header("retry-after", "120"), 1, "Wait 120 seconds"),
        (error(429, json!({"details": [{"retryDelay": "45.5s"}]})), 1, "Wait 45 seconds"),
        (error(429, json!({})).header("retry-after-ms", "1"), 4, "rate limit"),
        (error(529, json!({})).header("retry-after", "0"), 4, "overloaded"),
        (error(500, json!({})).header("x-should-retry", "false"), 1, "overloaded or failing"),
        (raw(302, "").header("location", &fake.address), 1, "does not know this model or address"),
        (edit().cut_after(2), 4, "cut its answer off"),
        (
            chat(
                &[
                    json!({"tool_calls": [{"id": "c", "function": {"name": "create_workflow", "arguments": "{\"template\":\"social-post\"}"}}]}),
                ],
                "length",
            ),
            1,
            "length limit",
        ),
        (chat(&[], "content_filter"), 1, "declined to answer"),
        (says(""), 1, "empty answer"),
    ];
    for (index, (answer, attempts, advice)) in cases.into_iter().enumerate() {
        let before = fake.count();
        fake.script(vec![answer; attempts]);
        let reply = workflow.hop(&index.to_string(), 1).await;
        assert_has(&reply["message"], advice);
        assert_eq!(
            (&reply["status"], &reply["should_continue"], fake.count() - before),
            (&json!(false), &json!(false), attempts)
        );
    }
    assert_eq!(workflow.get().await["revision"], 1);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_passing_fault_is_tried_again_and_leaves_no_trace() {
    let (_server, fake, workflow) = start().await;
    fake.script([
        status(429, json!({})).header("retry-after", "0"),
        says("Half an answer").cut_after(2),
        says("Whole answer."),
    ]);
    assert_eq!(workflow.turn("t").await["message"], "Whole answer.");
    assert_eq!(workflow.history().await, ["user: message t", "assistant: Whole answer."]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn broken_arguments_go_back_to_the_model_to_repair() {
    let (_server, fake, workflow) = start().await;
    fake.script([calls("edit_workflow", "{\"operations\": [{"), edits(json!([set_text("idea", "b")])), says("Done.")]);
    assert_eq!(workflow.turn("t").await["message"], "Done.");
    assert_has(&fake.requests()[1].body, "not a valid JSON object");
    assert_eq!(workflow.idea().await, "b");
}
