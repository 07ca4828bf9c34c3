-- A photo keeps its id when its bytes change, and extractors find things in it.

ALTER TABLE photos ADD COLUMN kind TEXT NOT NULL DEFAULT 'photo';
ALTER TABLE photos ADD COLUMN duration REAL;
ALTER TABLE photos ADD COLUMN place TEXT;
-- Whether any of its files was there at the last scan. Triggers keep this and `last_path`.
ALTER TABLE photos ADD COLUMN present INTEGER NOT NULL DEFAULT 0;
-- Set only while no file shows the photo: where one last did, or empty if that is not known.
ALTER TABLE photos ADD COLUMN last_path BLOB;
-- The photo that stands for this one in results, as a JPEG does for its RAW file.
ALTER TABLE photos ADD COLUMN companion_of INTEGER REFERENCES photos ON DELETE SET NULL;
UPDATE photos SET
    present = EXISTS (SELECT 1 FROM files WHERE photo_id = id AND NOT missing),
    last_path = iif(EXISTS (SELECT 1 FROM files WHERE photo_id = id), NULL, x'');
CREATE INDEX orphans ON photos (last_path) WHERE last_path IS NOT NULL;
CREATE INDEX companions ON photos (companion_of) WHERE companion_of IS NOT NULL;
CREATE INDEX photos_by_kind ON photos (kind);

-- A tool can set a file's modification time back, but not the time of its last change.
ALTER TABLE files ADD COLUMN ctime_ns INTEGER NOT NULL DEFAULT 0;

-- One row, so that counting costs nothing.
CREATE TABLE tally (photos INTEGER NOT NULL, files INTEGER NOT NULL, missing INTEGER NOT NULL);
INSERT INTO tally VALUES (
    (SELECT count(*) FROM photos WHERE present),
    (SELECT count(*) FROM files WHERE NOT missing),
    (SELECT count(*) FROM files WHERE missing)
);

-- An extractor has run, in this version, on the present content of every photo that is not due.
CREATE TABLE extractors (name TEXT PRIMARY KEY, version TEXT NOT NULL);
CREATE TABLE due (
    extractor TEXT NOT NULL REFERENCES extractors ON DELETE CASCADE,
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    PRIMARY KEY (extractor, photo_id)
) WITHOUT ROWID;
CREATE INDEX due_by_photo ON due (photo_id);
INSERT INTO extractors VALUES ('appearance', '1'), ('tags', '1');
INSERT INTO extractors SELECT DISTINCT 'scene/' || space, '1' FROM models;
INSERT OR IGNORE INTO due SELECT 'scene/' || space, id FROM models, photos
    WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE photo_id = id AND vectors.space = models.space);

-- Facts and, where `searched`, words. The box is x0, y0 to x1, y1, and `at` is in seconds.
CREATE TABLE findings (
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    extractor TEXT NOT NULL,
    name TEXT NOT NULL,
    value NOT NULL,
    searched INTEGER NOT NULL,
    x0 REAL, y0 REAL, x1 REAL, y1 REAL, at REAL
);
CREATE INDEX findings_by_photo ON findings (photo_id, name);
CREATE INDEX facts_by_value ON findings (name, value, photo_id) WHERE NOT searched;

-- All of a photo's parts in one space: n vectors, n boxes and n moments. See stored_vectors.py.
CREATE TABLE parts (
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    space TEXT NOT NULL,
    extractor TEXT NOT NULL,
    vectors BLOB NOT NULL,
    boxes BLOB,
    moments BLOB,
    PRIMARY KEY (photo_id, space)
);

-- A forgotten file, known only by hashes: of its path below the folder `path`, and of its content.
-- `depth` is how far below the forgotten folder it lay, or 0 if it was forgotten alone.
CREATE TABLE forgotten (
    path BLOB NOT NULL,
    name BLOB NOT NULL,
    content BLOB,
    depth INTEGER NOT NULL,
    PRIMARY KEY (path, name)
) WITHOUT ROWID;
CREATE INDEX forgotten_by_content ON forgotten (content);

-- Labels change too often and too widely to be copied into Qdrant.
DROP TRIGGER label_added;
DROP TRIGGER label_removed;

DROP TRIGGER file_added;
DROP TRIGGER file_changed;
DROP TRIGGER file_removed;
CREATE VIEW file_event (photo_id, path, missing, step) AS SELECT NULL, NULL, NULL, NULL;
CREATE TRIGGER on_file_event INSTEAD OF INSERT ON file_event BEGIN
    UPDATE tally SET
        files = files + new.step * (NOT new.missing), missing = missing + new.step * new.missing;
    UPDATE photos SET
        present = EXISTS (SELECT 1 FROM files WHERE photo_id = id AND NOT missing),
        last_path = iif(EXISTS (SELECT 1 FROM files WHERE photo_id = id), NULL, new.path)
    WHERE id = new.photo_id;
    INSERT INTO touch VALUES (new.photo_id);
END;
CREATE TRIGGER file_added AFTER INSERT ON files
    BEGIN INSERT INTO file_event VALUES (new.photo_id, new.path, new.missing, 1); END;
CREATE TRIGGER file_removed AFTER DELETE ON files
    BEGIN INSERT INTO file_event VALUES (old.photo_id, old.path, old.missing, -1); END;
CREATE TRIGGER file_changed AFTER UPDATE ON files
    WHEN new.photo_id != old.photo_id OR new.missing != old.missing OR new.path != old.path
BEGIN
    INSERT INTO file_event VALUES
        (old.photo_id, old.path, old.missing, -1), (new.photo_id, new.path, new.missing, 1);
END;

CREATE TRIGGER presence_changed AFTER UPDATE OF present ON photos
    WHEN new.present != old.present
BEGIN
    UPDATE tally SET photos = photos + new.present - old.present;
    INSERT INTO touch SELECT id FROM photos WHERE companion_of = new.id;
END;
CREATE TRIGGER present_photo_removed AFTER DELETE ON photos WHEN old.present
    BEGIN UPDATE tally SET photos = photos - 1; END;
CREATE TRIGGER photo_changed
    AFTER UPDATE OF digest, width, height, taken_at, kind, place, companion_of ON photos
    BEGIN INSERT INTO touch VALUES (new.id); END;
CREATE TRIGGER parts_added AFTER INSERT ON parts
    BEGIN INSERT INTO touch VALUES (new.photo_id); END;
CREATE TRIGGER parts_removed AFTER DELETE ON parts
    BEGIN INSERT INTO touch VALUES (old.photo_id); END;
