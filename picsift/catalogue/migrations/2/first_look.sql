-- A large import's first look gives rough vectors, which stand in until the real ones come.
ALTER TABLE vectors ADD COLUMN rough INTEGER NOT NULL DEFAULT 0;

CREATE TRIGGER rough_vector_replaced AFTER UPDATE ON vectors BEGIN
    INSERT INTO touch VALUES (new.photo_id);
    INSERT INTO unjudged SELECT new.photo_id, id FROM label_sets WHERE 1 ON CONFLICT DO NOTHING;
    DELETE FROM evidence WHERE photo_id = new.photo_id;
    UPDATE label_sets SET turn = turn + 1, kept = '[]' WHERE id IN (
        SELECT set_id FROM verdicts
        WHERE photo_id = new.photo_id AND (confirmed OR denied IS NOT NULL)
    );
END;
