-- With all that browsing asks of a photo, so that a range of dates is counted from the index alone.
DROP INDEX photos_by_date;
CREATE INDEX photos_by_date ON photos (taken_at, id, present, companion_of);
