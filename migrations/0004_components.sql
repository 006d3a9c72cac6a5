-- The owner's own components. The shipped ones are in the binary.
CREATE TABLE components (
    id TEXT PRIMARY KEY,
    definition TEXT NOT NULL,
    revision BIGINT NOT NULL
);

-- What a step of a workflow's log did to the components, so that it can be taken back with the step.
CREATE TABLE component_changes (
    workflow_id TEXT NOT NULL REFERENCES workflows (id) ON DELETE CASCADE,
    step TEXT NOT NULL,
    position BIGINT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (workflow_id, step, position)
);
