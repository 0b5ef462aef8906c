-- The table of jtid demo: a serial and a UUID index. 10% are deleted at random.
SELECT round(3000000 * :scale) AS rows \gset

CREATE TABLE t AS
SELECT i AS id,
       encode(int8send(hashint8extended(i, 1)) || int8send(hashint8extended(i, 2)), 'hex')::uuid AS c,
       repeat('x', 120) AS pad
FROM (SELECT generate_series(1, :rows) AS i) numbers;
CREATE UNIQUE INDEX by_serial ON t (id);
CREATE INDEX by_uuid ON t (c);
VACUUM (FREEZE, ANALYZE) t;

SELECT setseed(0);
DELETE FROM t WHERE random() < 0.1;
-- A read prunes the full pages, as an application's would.
SELECT count(*) FROM t;
