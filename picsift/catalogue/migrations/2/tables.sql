-- Every column of a user's table is kept, and a table under any name can be followed.

-- JSON: how to read a table that the user named. NULL for a metadata table that a scan came upon.
ALTER TABLE caption_tables ADD COLUMN reading TEXT;
-- JSON: for each column with few values, those values and their numbers of files.
ALTER TABLE caption_tables ADD COLUMN filters TEXT NOT NULL DEFAULT '{}';
UPDATE caption_tables SET stamp = '';

-- JSON: each column's values, from all rows that name the file. `other` is their text, to search.
ALTER TABLE captions ADD COLUMN cells TEXT NOT NULL DEFAULT '{}';
ALTER TABLE captions ADD COLUMN other TEXT NOT NULL DEFAULT '';
ALTER TABLE captions ADD COLUMN split TEXT NOT NULL DEFAULT '';
