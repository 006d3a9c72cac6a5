// A streamed Chat Completions reply, for the mock models.

export function completionEvents(id: string, deltas: object[], finish_reason: string): string[] {
  const head = { id, object: "chat.completion.chunk", created: 1, model: "mock" };
  const usage = { prompt_tokens: 500, completion_tokens: 50, total_tokens: 550 };
  const chunks = [
    ...deltas.map((delta, index) => ({
      choices: [
        { index: 0, delta: index ? delta : { role: "assistant", ...delta }, finish_reason: null },
      ],
    })),
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    { choices: [], usage },
  ];
  const events = chunks.map((chunk) => `data: ${JSON.stringify({ ...head, ...chunk })}\n\n`);
  return [...events, "data: [DONE]\n\n"];
}
