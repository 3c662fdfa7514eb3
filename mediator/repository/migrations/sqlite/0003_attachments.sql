
-- A file gets its digest once it has arrived, and stops expiring once an instance takes it.
-- AUTOINCREMENT keeps a late removal from meeting another file under the same id.
CREATE TABLE mediator_files (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    digest     TEXT,
    uploader   TEXT NOT NULL,
    size       INTEGER NOT NULL,
    expires_at INTEGER
);
CREATE UNIQUE INDEX mediator_files_digest ON mediator_files (digest);
CREATE INDEX mediator_files_expiring ON mediator_files (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX mediator_files_unused ON mediator_files (uploader, size) WHERE expires_at IS NOT NULL;

CREATE TABLE mediator_file_chunks (
    file  INTEGER NOT NULL,
    start INTEGER NOT NULL,
    body  BLOB NOT NULL,
    PRIMARY KEY (file, start)
);
