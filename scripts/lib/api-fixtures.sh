# shellcheck shell=bash
# Sourced by scripts/check-api, with a picture's path. Makes real objects and writes the .ids files that
# schemathesis.toml reads. Operations that destroy things get spares, so that the rest keep theirs.

edit() {
  post workflows/edit "{\"id\": $1, \"request_id\": \"build\", \"operations\": $2}" | jq -e '.applied > 0' >/dev/null ||
    fail "An edit did not apply: $2"
}

create() { post workflows/create '{"name": "Check"}' | jq -e .id; }
run() { post runs/start "{\"workflow_id\": $1, \"wait\": true}" | jq -e .id; }

# turn WORKFLOW REQUEST_ID COMMAND
turn() {
  local hop=1 answer
  while
    answer=$(post chat/hop "{\"workflow_id\": $1, \"request_id\": \"$2\", \"hop\": $hop, \"message\": \"$3\"}")
    jq -e .should_continue <<<"$answer" >/dev/null
  do ((hop++)); done
  jq -e .status <<<"$answer" >/dev/null || fail "A turn failed: $answer"
}

threads() { post chat/conversations "{\"workflow_id\": $1}" | jq -e '.conversations[].thread_id'; }
invite() { post people/invite "{\"email\": \"$1\"}" | jq -e '.path | ltrimstr("/join/")'; }

page=$(post workflows/create '{"name": "Page", "template": "landing-page"}' | jq -e .id | tee workflows.ids)
run "$page" >runs.ids
post workflows/publish "{\"id\": $page, \"inputs\": []}" | jq -e .id >forms.ids
get /api/media/upload --data-binary "@$1" | jq -e .asset >assets.ids

# Generated edits never reach this one, so its nodes, results and conversation last. Only cached work,
# such as a resize, has takes.
steady=$(post workflows/duplicate "{\"id\": $page}" | jq -e .id | tee steady.ids)
edit "$steady" '[
  {"op": "add_node", "id": "small", "kind": "resize", "settings": {"width": 64}},
  {"op": "add_node", "id": "result", "kind": "output"},
  {"op": "connect", "from": "photo", "to": "small"},
  {"op": "connect", "from": "small", "to": "result"}]'
run "$steady" >/dev/null
turn "$steady" turn "set width of small to 32"
run "$steady" >/dev/null
threads "$steady" >threads.ids

talk=$(create | tee talk.ids)
for n in 1 2 3; do
  turn "$talk" "turn-$n" "add a text called Idea$n"
  post chat/clear "{\"workflow_id\": $talk}" >/dev/null
done
threads "$talk" >spare-threads.ids

review=$(create)
edit "$review" '[
  {"op": "add_node", "id": "ideas", "kind": "list", "settings": {"text": "A jar\nA vase"}},
  {"op": "add_node", "id": "pick", "kind": "review"},
  {"op": "add_node", "id": "result", "kind": "output"},
  {"op": "connect", "from": "ideas", "to": "pick"},
  {"op": "connect", "from": "pick", "to": "result"}]'
# A run takes one answer, so there are several.
for _ in {1..8}; do
  paused=$(run "$(post workflows/duplicate "{\"id\": $review}" | jq -e .id)" | tee -a paused.ids)
done
post runs/get "{\"id\": $paused}" | jq -e '.reviews[].items[].key' >items.ids

# A signed link comes only in a reply that has a picture.
picture=$(create | tee answering.ids)
edit "$picture" '[
  {"op": "add_node", "id": "visitor", "kind": "chat_input"},
  {"op": "add_node", "id": "photo", "kind": "image", "settings": {"asset": '"$(<assets.ids)"'}},
  {"op": "add_node", "id": "reply", "kind": "chat_reply"},
  {"op": "connect", "from": "visitor.message", "to": "reply"},
  {"op": "connect", "from": "photo", "to": "reply"}]'
post chatbots/create '{"name": "Helper"}' | jq -e .id >chatbots.ids
bot=$(post chatbots/create "{\"name\": \"Pictures\", \"workflow_id\": $picture}" | jq -e .id | tee published.ids)
post deepchat "{\"bot\": $bot, \"messages\": [{\"role\": \"user\", \"text\": \"Hello\"}]}" |
  jq -e '.files[0].src | split("/") | last' >signatures.ids

# Many, as the check finds these addresses in people/list and invites them again, which ends the old link.
for n in {1..60}; do invite "invited$n@example.com"; done >invitations.ids
# Joining signs in, so it must not replace the administrator's cookie.
invitation=$(invite member@example.com)
jar=member.jar post session/join "{\"invitation\": $invitation, \"name\": \"Member\", \"password\": \"a long password\"}" >/dev/null

for n in 1 2 3; do
  post workflows/create '{"name": "Spare", "template": "text-to-image"}' | jq -e .id >>spare.ids
  trashed=$(create | tee -a trashed.ids)
  post workflows/delete "{\"id\": $trashed}" >/dev/null
  post chatbots/create '{"name": "Spare"}' | jq -e .id >>spare-chatbots.ids
  post components/save "{\"component\": {\"id\": \"spare$n\", \"name\": \"Spare $n\", \"html\": \"<p>Spare</p>\"}}" | jq -e .id >>spare-components.ids
  post tokens/create '{"name": "Spare"}' | jq -e .id >>spare-tokens.ids
  agents=$(post agents/save "{\"name\": \"Spare $n\", \"instructions\": \"Be brief.\", \"tools\": []}")
done
jq -e '.own_agents[].id' <<<"$agents" >spare-agents.ids
