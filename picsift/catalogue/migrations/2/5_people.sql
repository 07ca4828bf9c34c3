-- Faces, the people whom they show, and what someone has decided about them.

-- A person who was merged stays, with no faces, so that the merge can be undone.
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT,
    hidden INTEGER NOT NULL DEFAULT 0,
    merged_into INTEGER REFERENCES people ON DELETE SET NULL
);
CREATE INDEX named_people ON people (name) WHERE name IS NOT NULL;
CREATE INDEX merged_people ON people (merged_into) WHERE merged_into IS NOT NULL;
-- The names under which a person stands in XMP, so that a new name here still means them.
CREATE TABLE written_names (
    folded TEXT NOT NULL,
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    PRIMARY KEY (person_id, folded)
) WITHOUT ROWID;

-- A face keeps its id when its photo is read again. `pinned` is 1 where the file names the person,
-- and 2 where someone did so here. `fresh` faces have yet to be grouped.
CREATE TABLE faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    x0 REAL NOT NULL, y0 REAL NOT NULL, x1 REAL NOT NULL, y1 REAL NOT NULL, at REAL,
    clear INTEGER NOT NULL,
    quality REAL NOT NULL,
    person_id INTEGER REFERENCES people ON DELETE SET NULL,
    pinned INTEGER NOT NULL DEFAULT 0,
    fresh INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX faces_by_photo ON faces (photo_id, person_id);
CREATE INDEX faces_by_person ON faces (person_id, photo_id, quality);
CREATE INDEX fresh_faces ON faces (id) WHERE fresh;
-- `space` is the version of the extractor; `vector` is little-endian float16.
CREATE TABLE face_vectors (
    face_id INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    space TEXT NOT NULL,
    vector BLOB NOT NULL
);
CREATE TABLE portraits (
    face_id INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    webp BLOB NOT NULL
);

-- The latest decisions, each with the rows that it changed as they were before.
CREATE TABLE decisions (id INTEGER PRIMARY KEY AUTOINCREMENT, summary TEXT NOT NULL);
CREATE TABLE faces_before (
    decision_id INTEGER NOT NULL REFERENCES decisions ON DELETE CASCADE,
    face_id INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    person_id INTEGER REFERENCES people ON DELETE SET NULL,
    pinned INTEGER NOT NULL,
    PRIMARY KEY (decision_id, face_id)
) WITHOUT ROWID;
CREATE INDEX faces_before_by_face ON faces_before (face_id);
CREATE INDEX faces_before_by_person ON faces_before (person_id);
CREATE TABLE people_before (
    decision_id INTEGER NOT NULL REFERENCES decisions ON DELETE CASCADE,
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    name TEXT,
    hidden INTEGER NOT NULL,
    PRIMARY KEY (person_id, decision_id)
) WITHOUT ROWID;

-- "Not this person", and "not the same person". Both follow `merged_into`.
CREATE TABLE refusals (
    face_id INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    decision_id INTEGER NOT NULL
);
CREATE INDEX refusals_by_face ON refusals (face_id);
CREATE INDEX refusals_by_person ON refusals (person_id);
CREATE TABLE distinctions (
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    other_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    decision_id INTEGER NOT NULL
);

CREATE VIEW decided_faces AS SELECT id, photo_id FROM faces
    WHERE pinned = 2 OR EXISTS (SELECT 1 FROM refusals WHERE face_id = faces.id);
