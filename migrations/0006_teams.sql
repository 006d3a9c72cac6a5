-- The first administrator's id is 'local', which owns all that was made without accounts.
CREATE TABLE users (
    id TEXT PRIMARY KEY,
    email TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    admin BIGINT NOT NULL,
    disabled BIGINT NOT NULL,
    password TEXT,
    -- The issuer and subject of the OpenID Connect identity that first signed in as this user.
    identity TEXT UNIQUE
);

-- Sessions and API tokens. Like an invitation, each is stored only as a hash.
CREATE TABLE credentials (
    hash TEXT PRIMARY KEY,
    user_id TEXT NOT NULL,
    -- Absent for a session.
    token TEXT,
    expires_at BIGINT,
    created_at BIGINT NOT NULL
);
CREATE INDEX credentials_by_user ON credentials (user_id);

CREATE TABLE invitations (
    hash TEXT PRIMARY KEY,
    -- Absent in the link for the first administrator.
    email TEXT,
    admin BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE shares (
    workflow_id TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    user_id TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('viewer', 'editor')),
    PRIMARY KEY (workflow_id, user_id)
);
CREATE INDEX shares_by_user ON shares (user_id);

-- Who may fetch a file: a user, or whoever may see a workflow.
CREATE TABLE holders (
    hash TEXT NOT NULL,
    holder TEXT NOT NULL,
    PRIMARY KEY (hash, holder)
);

-- Each person has their own conversation about a workflow, and their own request ids and steps.
CREATE TABLE current_threads (
    workflow_id TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    owner TEXT NOT NULL,
    thread_id TEXT NOT NULL,
    PRIMARY KEY (workflow_id, owner)
);
INSERT INTO current_threads SELECT id, owner, thread_id FROM workflows;
ALTER TABLE workflows DROP COLUMN thread_id;
UPDATE batches SET request_id = 'local ' || request_id, step = 'local ' || step;
UPDATE idle_requests SET request_id = 'local ' || request_id;
UPDATE component_changes SET step = 'local ' || step;

CREATE TABLE endpoints (
    id TEXT PRIMARY KEY,
    workflow_id TEXT NOT NULL UNIQUE REFERENCES workflows (id) ON DELETE CASCADE,
    form TEXT NOT NULL,
    published TEXT NOT NULL
);
