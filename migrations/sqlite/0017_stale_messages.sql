-- Messages of ours that are to be deleted on their platform, such as a preview that did not become its answer.
CREATE TABLE stale_messages (
    conversation TEXT NOT NULL,
    message TEXT NOT NULL,
    address TEXT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    due BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (conversation, message)
);
