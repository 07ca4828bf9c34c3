-- The photos that were in a cluster when a person named it. `newest` was then the highest id.
CREATE TABLE cluster_names (
    photo_id INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    name TEXT NOT NULL,
    newest INTEGER NOT NULL
);
