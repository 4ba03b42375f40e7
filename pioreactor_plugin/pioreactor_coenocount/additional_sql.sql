CREATE TABLE IF NOT EXISTS coenocount_counts (
    id TEXT NOT NULL,
    revision INTEGER NOT NULL,
    experiment TEXT REFERENCES experiments (experiment) ON DELETE CASCADE,
    pioreactor_unit TEXT,
    timestamp TEXT NOT NULL, -- of sampling
    rig TEXT NOT NULL,
    culture TEXT NOT NULL,
    status TEXT NOT NULL,
    fit INTEGER NOT NULL,
    unfit_reason TEXT,
    cells_per_ml REAL,
    low_cells_per_ml REAL,
    high_cells_per_ml REAL,
    record TEXT NOT NULL, -- the whole message
    PRIMARY KEY (id, revision) ON CONFLICT IGNORE -- a message may arrive twice
);

CREATE INDEX IF NOT EXISTS coenocount_counts_ix
ON coenocount_counts (experiment, pioreactor_unit, timestamp);

-- Each sample's highest revision, if that one is fit or was only overtaken by a dilution.
CREATE VIEW IF NOT EXISTS coenocount_densities AS
SELECT experiment, pioreactor_unit, timestamp, cells_per_ml
FROM coenocount_counts AS counted
WHERE (fit OR unfit_reason = 'outdated')
AND revision = (SELECT max(revision) FROM coenocount_counts WHERE id = counted.id);
