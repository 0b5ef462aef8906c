\echo Use "ALTER EXTENSION jtid UPDATE" to load this file. \quit

-- CREATE EXTENSION runs this script too, after jtid--0.1.0.sql. Users' views may depend on the
-- objects of 0.1.0, so none of them is dropped.
