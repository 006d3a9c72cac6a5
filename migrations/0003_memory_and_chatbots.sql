-- The threads of the memory backends that live in this database.
CREATE TABLE threads (
    id TEXT PRIMARY KEY,
    backend TEXT NOT NULL,
    -- How many messages it ever had, which is the next one's position.
    length BIGINT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX expiring_threads ON threads (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE messages (
    thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (thread_id, position)
);

-- An ended turn's record is blank: its words are in this memory backend, for as long as that keeps them.
ALTER TABLE turns ADD COLUMN memory TEXT NOT NULL DEFAULT 'persistent';

INSERT INTO threads (id, backend, length)
SELECT thread_id, 'persistent', max(position) + 1 FROM turns WHERE thread_id IS NOT NULL GROUP BY thread_id;
INSERT INTO messages (thread_id, position, message)
SELECT thread_id, position, '{"role":"assistant","text":"","turn":' || record || '}' FROM turns
WHERE thread_id IS NOT NULL AND record NOT LIKE '%"ending":null}';
UPDATE turns SET record = '' WHERE record NOT LIKE '%"ending":null}';
CREATE INDEX live_turns ON turns (updated_at) WHERE record <> '';

CREATE TABLE chatbots (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    settings TEXT NOT NULL,
    -- The allowed origins, each between spaces.
    origins TEXT NOT NULL,
    -- A copy of the workflow, which later edits leave alone.
    published TEXT,
    last_error TEXT,
    created_at BIGINT NOT NULL
);

CREATE TABLE visitors (
    bot_id TEXT NOT NULL REFERENCES chatbots (id) ON DELETE CASCADE,
    visitor TEXT NOT NULL,
    memory TEXT NOT NULL,
    thread_id TEXT NOT NULL,
    PRIMARY KEY (bot_id, visitor, memory)
);
CREATE INDEX visitors_by_thread ON visitors (thread_id);

-- Recent events that count towards a rate limit. A key is a hash, so no address is stored.
CREATE TABLE flood (
    key TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX flood_by_key ON flood (key, expires_at);

-- What a call also counts against, besides the day's cap.
ALTER TABLE calls ADD COLUMN purse TEXT;
CREATE INDEX calls_by_purse ON calls (purse, day, state, micros) WHERE purse IS NOT NULL;
