-- Earlier snapshots, so that reading an old revision does not undo all the history after it.
CREATE TABLE checkpoints (
    workflow_id TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    graph TEXT NOT NULL,
    PRIMARY KEY (workflow_id, revision)
);

-- The check of the daily cap reads only this index.
DROP INDEX calls_by_day;
CREATE INDEX calls_by_day ON calls (day, state, micros);

CREATE INDEX failed_calls ON calls (run_id, key) WHERE error IS NOT NULL;
