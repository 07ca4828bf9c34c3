-- Python folds the texts and cuts them into tokens, so SQLite has only to part them at spaces.
-- The migration then fills the table.
DROP TABLE words;
CREATE VIRTUAL TABLE words USING fts5 (
    names, parts, folders, places, written, seen, tokenize = 'ascii', columnsize = 0
);

CREATE INDEX photos_by_place ON photos (place);
