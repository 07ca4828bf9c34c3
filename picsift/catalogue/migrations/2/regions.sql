-- What compresses the regions of an image tower's `space`. Without it they cannot be searched.
CREATE TABLE codecs (space TEXT PRIMARY KEY, weights BLOB NOT NULL);
