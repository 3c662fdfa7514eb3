
-- A file gets its digest once it has arrived, and stops expiring once an instance takes it.
CREATE TABLE mediator_files (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    digest     text COLLATE "C",
    uploader   text COLLATE "C" NOT NULL,
    size       bigint NOT NULL,
    expires_at bigint
);
CREATE UNIQUE INDEX mediator_files_digest ON mediator_files (digest);
CREATE INDEX mediator_files_expiring ON mediator_files (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX mediator_files_unused ON mediator_files (uploader, size) WHERE expires_at IS NOT NULL;

CREATE TABLE mediator_file_chunks (
    file  bigint NOT NULL,
    start bigint NOT NULL,
    body  bytea NOT NULL,
    PRIMARY KEY (file, start)
);
-- Most attachments are compressed already.
ALTER TABLE mediator_file_chunks ALTER COLUMN body SET STORAGE EXTERNAL;
