-- One row. Its JSON has the keys that `--json` prints.
CREATE TABLE sweep (
    setup TEXT NOT NULL,     -- the build, subject, faults, settings and input files
    shard TEXT NOT NULL,     -- I/N
    summary TEXT NOT NULL,   -- coverage, findings, and the effects of passes
    tallies TEXT NOT NULL,   -- for each cause, what it takes to merge shards
    scorecard TEXT NOT NULL,
    remainder TEXT,          -- what `--resume` has yet to do; NULL once the sweep is finished
    digest TEXT              -- XXH3 of the other columns; a store without this column is not checked
);

CREATE VIEW findings AS
SELECT value ->> 'id' AS id, value ->> 'kind' AS kind, value ->> 'culprit' AS culprit,
       value ->> 'passes' AS passes, value ->> 'count' AS count, value ->> 'case' AS file,
       value ->> 'source' AS source
FROM sweep, json_each(summary, '$.findings');

CREATE VIEW passes AS
SELECT value ->> 'name' AS name, value ->> 'shrank' AS shrank, value ->> 'grew' AS grew,
       value ->> 'same_size' AS same_size, value ->> 'unchanged' AS unchanged,
       value ->> 'broke' AS broke, value ->> 'faster' AS faster, value ->> 'slower' AS slower
FROM sweep, json_each(summary, '$.passes');
