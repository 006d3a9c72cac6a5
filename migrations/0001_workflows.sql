-- One text for SQLite and PostgreSQL: only TEXT and BIGINT columns. Times are Unix milliseconds.

CREATE TABLE workflows (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    thread_id TEXT NOT NULL,
    node_count BIGINT NOT NULL,
    deleted BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX workflows_by_owner ON workflows (owner, deleted, updated_at);

-- The graph at some revision, so that opening a workflow replays only the end of its log.
CREATE TABLE snapshots (
    workflow_id TEXT PRIMARY KEY REFERENCES workflows (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    graph TEXT NOT NULL
);

CREATE TABLE batches (
    workflow_id TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    request_id TEXT,
    step TEXT NOT NULL,
    batch TEXT NOT NULL,
    reply TEXT,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (workflow_id, revision)
);
CREATE UNIQUE INDEX batches_by_request ON batches (workflow_id, request_id) WHERE request_id IS NOT NULL;
CREATE INDEX batches_by_step ON batches (workflow_id, step, revision);

-- The replies to edits that changed nothing, and so have no batch.
CREATE TABLE idle_requests (
    workflow_id TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    request_id TEXT NOT NULL,
    reply TEXT,
    PRIMARY KEY (workflow_id, request_id)
);

-- A turn with no workflow was stopped before its first hop arrived.
CREATE TABLE turns (
    request_id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    workflow_id TEXT REFERENCES workflows (id) ON DELETE CASCADE,
    thread_id TEXT,
    position BIGINT NOT NULL,
    record TEXT NOT NULL,
    reverted TEXT,
    updated_at BIGINT NOT NULL,
    parked TEXT
);
CREATE UNIQUE INDEX turns_by_thread ON turns (workflow_id, thread_id, position);

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE media (
    hash TEXT PRIMARY KEY,
    mime TEXT NOT NULL,
    bytes BIGINT NOT NULL,
    width BIGINT NOT NULL,
    height BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
