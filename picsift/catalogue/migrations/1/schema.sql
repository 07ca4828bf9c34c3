-- Format 1. docs/storage.md explains the tables. Paths are the file system's own bytes.

CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE models (name BLOB PRIMARY KEY, space TEXT NOT NULL);

CREATE TABLE folders (path BLOB PRIMARY KEY);
-- A glob that holds below `path`; with an empty glob, `path` itself was forgotten.
CREATE TABLE exclusions (path BLOB NOT NULL, glob BLOB NOT NULL, PRIMARY KEY (path, glob));

-- AUTOINCREMENT, so that an id in a URL or in Qdrant never comes to mean another photo.
CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    taken_at TEXT,
    lat REAL,
    lon REAL,
    description TEXT,
    signature BLOB NOT NULL
);
CREATE INDEX photos_by_date ON photos (taken_at);

CREATE TABLE files (
    path BLOB PRIMARY KEY,
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    size INTEGER NOT NULL,
    mtime_ns INTEGER NOT NULL,
    missing INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX files_by_photo ON files (photo_id, missing);
CREATE INDEX missing_files ON files (photo_id) WHERE missing;

-- `space` is an image tower's fingerprint; `vector` is little-endian float16.
CREATE TABLE vectors (
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    space TEXT NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (photo_id, space)
);

CREATE TABLE caption_tables (path BLOB PRIMARY KEY, stamp TEXT NOT NULL);
CREATE TABLE captions (
    path BLOB NOT NULL REFERENCES files ON DELETE CASCADE ON UPDATE CASCADE,
    source BLOB NOT NULL REFERENCES caption_tables ON DELETE CASCADE ON UPDATE CASCADE,
    text TEXT NOT NULL,
    PRIMARY KEY (path, source)
);
CREATE INDEX captions_by_source ON captions (source);
CREATE VIRTUAL TABLE words USING fts5 (names, captions, tokenize = 'unicode61 remove_diacritics 2');

-- `rule` is JSON: the options by which the set labels photos.
CREATE TABLE label_sets (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, rule TEXT NOT NULL);
CREATE TABLE labels (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    set_id INTEGER NOT NULL REFERENCES label_sets ON DELETE CASCADE,
    name TEXT NOT NULL,
    prompts TEXT NOT NULL,
    position INTEGER NOT NULL,
    UNIQUE (set_id, name)
);
-- A photo that a set has judged. With no assignment beside it, no label applies.
CREATE TABLE verdicts (
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    set_id INTEGER NOT NULL REFERENCES label_sets ON DELETE CASCADE,
    certainty REAL NOT NULL,
    confirmed INTEGER NOT NULL,
    PRIMARY KEY (photo_id, set_id)
) WITHOUT ROWID;
CREATE TABLE assignments (
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    label_id INTEGER NOT NULL REFERENCES labels ON DELETE CASCADE,
    score REAL NOT NULL,
    PRIMARY KEY (photo_id, label_id)
) WITHOUT ROWID;
CREATE INDEX assignments_by_label ON assignments (label_id);

-- `terms` is JSON: what to search for, never the results.
CREATE TABLE saved_searches (name TEXT PRIMARY KEY, terms TEXT NOT NULL);

-- One row a write transaction. The random token tells a replica whether this is the history it
-- has followed, or one that parted from it, as when a backup is restored.
CREATE TABLE history (version INTEGER PRIMARY KEY, token TEXT NOT NULL);
-- The last version that changed what Qdrant holds of a photo. It outlives the photo.
CREATE TABLE changes (photo_id INTEGER PRIMARY KEY, version INTEGER NOT NULL);
CREATE INDEX changes_by_version ON changes (version);

CREATE VIEW touch (photo_id) AS SELECT NULL;
CREATE TRIGGER on_touch INSTEAD OF INSERT ON touch BEGIN
    DELETE FROM changes WHERE photo_id = new.photo_id;
    INSERT INTO changes SELECT new.photo_id, max(version) FROM history;
END;
CREATE TRIGGER file_added AFTER INSERT ON files
    BEGIN INSERT INTO touch VALUES (new.photo_id); END;
CREATE TRIGGER file_changed AFTER UPDATE ON files
    WHEN new.photo_id != old.photo_id OR new.missing != old.missing OR new.path != old.path
    BEGIN INSERT INTO touch VALUES (old.photo_id), (new.photo_id); END;
CREATE TRIGGER file_removed AFTER DELETE ON files
    BEGIN INSERT INTO touch VALUES (old.photo_id); END;
CREATE TRIGGER vector_added AFTER INSERT ON vectors
    BEGIN INSERT INTO touch VALUES (new.photo_id); END;
CREATE TRIGGER label_added AFTER INSERT ON assignments
    BEGIN INSERT INTO touch VALUES (new.photo_id); END;
CREATE TRIGGER label_removed AFTER DELETE ON assignments
    BEGIN INSERT INTO touch VALUES (old.photo_id); END;
CREATE TRIGGER photo_removed AFTER DELETE ON photos
    BEGIN DELETE FROM words WHERE rowid = old.id; END;

INSERT INTO settings VALUES ('id', lower(hex(randomblob(8))));
INSERT INTO history (token) VALUES ('');
