-- The cache. A key has several takes when a person asked to generate again.
CREATE TABLE results (
    key TEXT NOT NULL,
    take BIGINT NOT NULL,
    produced TEXT NOT NULL,
    run_id TEXT NOT NULL,
    -- The workflow that paid for it or approved it, for whose life it is kept.
    kept_for TEXT,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (key, take)
);

-- The take that a node feeds on, where that is not the first.
CREATE TABLE choices (
    workflow_id TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    node BIGINT NOT NULL,
    key TEXT NOT NULL,
    take BIGINT NOT NULL,
    PRIMARY KEY (workflow_id, node, key)
);

-- What a node last made, and what last failed in it.
CREATE TABLE last_results (
    workflow_id TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    node BIGINT NOT NULL,
    record TEXT NOT NULL,
    keys TEXT NOT NULL,
    PRIMARY KEY (workflow_id, node)
);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    workflow_id TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    is_open BIGINT NOT NULL,
    started_at BIGINT NOT NULL,
    job TEXT NOT NULL,
    summary TEXT NOT NULL,
    results TEXT NOT NULL
);
CREATE INDEX runs_by_workflow ON runs (workflow_id, started_at);
CREATE INDEX open_runs ON runs (workflow_id, started_at) WHERE is_open = 1;

-- Every call to a model. It outlives its workflow, since the money is spent either way.
CREATE TABLE calls (
    id TEXT PRIMARY KEY,
    day BIGINT NOT NULL,
    run_id TEXT,
    turn_id TEXT,
    key TEXT,
    model TEXT NOT NULL,
    -- Millionths of a dollar; null where the price is unknown. While pending, the most it can cost.
    micros BIGINT,
    state TEXT NOT NULL CHECK (state IN ('pending', 'done', 'uncertain', 'unpaid')),
    job TEXT,
    error TEXT
);
CREATE INDEX calls_by_day ON calls (day);
CREATE INDEX calls_by_run ON calls (run_id) WHERE run_id IS NOT NULL;
CREATE INDEX pending_calls ON calls (key) WHERE state = 'pending';
