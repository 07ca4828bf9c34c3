-- Label sets judge new photos alone, catch up with lessons when read, and can be taken back.

-- A set's photos are to be judged again while `turn` differs from `judged_turn`. `kept` is JSON:
-- the labels that a person has only agreed with, if nothing was corrected. See judging.py.
ALTER TABLE label_sets ADD COLUMN turn INTEGER NOT NULL DEFAULT 0;
ALTER TABLE label_sets ADD COLUMN judged_turn INTEGER NOT NULL DEFAULT 0;
ALTER TABLE label_sets ADD COLUMN kept TEXT NOT NULL DEFAULT '[]';

-- Whether no label applies.
ALTER TABLE verdicts ADD COLUMN bare INTEGER NOT NULL DEFAULT 0;
-- The likeliest labels that do not apply. See labels/assignments.py.
ALTER TABLE verdicts ADD COLUMN runners BLOB;
-- JSON: the labels that a person took from the photo.
ALTER TABLE verdicts ADD COLUMN denied TEXT;
-- In a set saved from clusters, the label that the photo was saved with; 0 if it was left out.
ALTER TABLE verdicts ADD COLUMN origin INTEGER;
UPDATE verdicts SET bare = 1 WHERE NOT EXISTS (
    SELECT 1 FROM assignments JOIN labels ON id = label_id
    WHERE assignments.photo_id = verdicts.photo_id AND labels.set_id = verdicts.set_id
);
UPDATE verdicts SET origin = (
    SELECT coalesce(max(label_id), 0) FROM assignments JOIN labels ON id = label_id
    WHERE assignments.photo_id = verdicts.photo_id AND labels.set_id = verdicts.set_id
) WHERE set_id IN (SELECT id FROM label_sets WHERE json_extract(rule, '$.by_centre'));
CREATE INDEX verdicts_by_certainty ON verdicts (set_id, confirmed, certainty);
CREATE INDEX bare_verdicts ON verdicts (set_id, bare) WHERE bare;
CREATE INDEX denials ON verdicts (set_id) WHERE denied IS NOT NULL;
CREATE INDEX origins ON verdicts (set_id, origin) WHERE origin IS NOT NULL;
DROP INDEX assignments_by_label;
CREATE INDEX assignments_by_label ON assignments (label_id, score);

CREATE TABLE unjudged (
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    set_id INTEGER NOT NULL REFERENCES label_sets ON DELETE CASCADE,
    PRIMARY KEY (photo_id, set_id)
) WITHOUT ROWID;
INSERT INTO unjudged SELECT photos.id, label_sets.id FROM photos, label_sets WHERE NOT EXISTS
    (SELECT 1 FROM verdicts WHERE photo_id = photos.id AND set_id = label_sets.id);
-- A second model's vector is no news: only a photo's first, or its first since it was edited.
CREATE TRIGGER photo_embedded AFTER INSERT ON vectors
    WHEN NOT EXISTS (SELECT 1 FROM vectors WHERE photo_id = new.photo_id AND space != new.space)
    BEGIN INSERT INTO unjudged SELECT new.photo_id, id FROM label_sets WHERE 1 ON CONFLICT DO NOTHING; END;

-- Which of a set's labels a photo shows at all, going by the prompts whose hash is `prompts`: a
-- float16 for each. It is costly to work out, and no lesson changes it.
CREATE TABLE evidence (
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    set_id INTEGER NOT NULL REFERENCES label_sets ON DELETE CASCADE,
    prompts INTEGER NOT NULL,
    logits BLOB NOT NULL,
    PRIMARY KEY (photo_id, set_id)
) WITHOUT ROWID;

-- `removed` is JSON: the set, label or album to put back. Nothing of a photo stands in it.
CREATE TABLE undo (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL,
    set_id INTEGER,
    removed TEXT NOT NULL
);
-- `verdict` is JSON, or NULL where there was none.
CREATE TABLE undo_verdicts (
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    step INTEGER NOT NULL REFERENCES undo ON DELETE CASCADE,
    verdict TEXT,
    PRIMARY KEY (photo_id, step)
) WITHOUT ROWID;
CREATE INDEX undo_by_step ON undo_verdicts (step);
-- An album may name the folder or the photo that is being forgotten.
CREATE TRIGGER removed_albums_forget AFTER DELETE ON photos BEGIN
    DELETE FROM undo WHERE set_id IS NULL AND (
        json_extract(removed, '$.terms.where.folder') IS NOT NULL
        OR old.id IN (SELECT value FROM json_each(removed, '$.terms.like'))
        OR old.id IN (SELECT value FROM json_each(removed, '$.terms.unlike'))
    );
END;
