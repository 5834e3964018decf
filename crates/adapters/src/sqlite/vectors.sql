-- The tables of semantic search, which exist only while it is on. The triggers keep them in step
-- with `text`, whichever process or version of Hoarder writes that.

CREATE TABLE vector_model (digest TEXT NOT NULL);
CREATE TABLE vector (key INTEGER PRIMARY KEY, is_intermediate INTEGER NOT NULL, passages BLOB NOT NULL);
CREATE TABLE vector_queue (key INTEGER PRIMARY KEY);
INSERT INTO vector_queue SELECT key FROM text;

CREATE TRIGGER text_added AFTER INSERT ON text BEGIN
    INSERT INTO vector_queue VALUES (new.key);
END;
CREATE TRIGGER text_removed AFTER DELETE ON text BEGIN
    DELETE FROM vector WHERE key = old.key;
    DELETE FROM vector_queue WHERE key = old.key;
END;
