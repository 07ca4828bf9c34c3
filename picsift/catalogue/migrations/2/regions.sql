-- What compresses the regions of an image tower's `space`. Without it they cannot be searched.
CREATE TABLE codecs (space TEXT PRIMARY KEY, weights BLOB NOT NULL);

-- Once a photo has regions, which labels it shows must be worked out again.
CREATE TRIGGER regions_found AFTER INSERT ON parts WHEN new.extractor LIKE 'scene/%' BEGIN
    INSERT INTO unjudged SELECT new.photo_id, id FROM label_sets WHERE
        json_extract(rule, '$.multi') OR json_extract(rule, '$.allow_none') ON CONFLICT DO NOTHING;
    DELETE FROM evidence WHERE photo_id = new.photo_id;
END;
