"""The tables. Migration n takes a store from version n to n + 1; add one, never edit one."""

# What a person or the instrument once recorded is never changed: the triggers see to that.
_APPEND_ONLY = ("revisions", "captures", "photos", "analyses", "edits", "events", "voided_events")

_TABLES = """
CREATE TABLE cultures (name TEXT PRIMARY KEY, folded TEXT NOT NULL UNIQUE, strain TEXT NOT NULL);
CREATE TABLE events (
    id INTEGER PRIMARY KEY, culture TEXT NOT NULL REFERENCES cultures, kind TEXT NOT NULL,
    at REAL NOT NULL, factor REAL, note TEXT NOT NULL
);
CREATE INDEX events_by_culture ON events (culture, at);
CREATE TABLE voided_events (event INTEGER PRIMARY KEY REFERENCES events);

-- An index of each sample's latest revision, and its timer.
CREATE TABLE samples (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, registered TEXT NOT NULL, loaded TEXT,
    next_number INTEGER NOT NULL DEFAULT 0, head INTEGER REFERENCES revisions,
    culture TEXT REFERENCES cultures, sampled_at REAL, state TEXT, simulated INTEGER,
    cells_per_ml REAL, relative_error REAL, blank_cells_per_ml REAL,
    published INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX samples_by_culture ON samples (culture, sampled_at);
CREATE INDEX samples_by_time ON samples (sampled_at);
CREATE INDEX open_samples ON samples (seq) WHERE state = 'open';
CREATE INDEX blanks ON samples (seq) WHERE blank_cells_per_ml IS NOT NULL;
CREATE TABLE revisions (
    id INTEGER PRIMARY KEY, sample TEXT NOT NULL REFERENCES samples (id),
    number INTEGER NOT NULL, record TEXT NOT NULL, UNIQUE (sample, number)
);

CREATE TABLE captures (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,
    sample TEXT NOT NULL REFERENCES samples (id), at REAL NOT NULL, record TEXT NOT NULL
);
CREATE TABLE unanalysed (
    loading TEXT PRIMARY KEY REFERENCES captures (id), sample TEXT NOT NULL REFERENCES samples (id),
    retries INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE photos (
    loading TEXT NOT NULL REFERENCES captures (id), field INTEGER NOT NULL, name TEXT NOT NULL,
    file TEXT NOT NULL, PRIMARY KEY (loading, field)
);
CREATE INDEX photos_by_file ON photos (file);
CREATE TABLE removed_photos (file TEXT PRIMARY KEY);
CREATE TABLE analyses (
    id INTEGER PRIMARY KEY, loading TEXT NOT NULL REFERENCES captures (id),
    centres BLOB NOT NULL, count BLOB NOT NULL
);
CREATE TABLE edits (
    id INTEGER PRIMARY KEY, analysis INTEGER NOT NULL REFERENCES analyses, at REAL NOT NULL,
    action TEXT NOT NULL, step TEXT NOT NULL
);
CREATE INDEX edits_by_analysis ON edits (analysis);
CREATE TABLE drafts (
    analysis INTEGER PRIMARY KEY REFERENCES analyses, sample TEXT NOT NULL REFERENCES samples (id)
);

-- Reviewed loadings that speak for a model, as the samples' latest revisions have them.
CREATE TABLE proofs (
    sample TEXT NOT NULL REFERENCES samples (id), model TEXT NOT NULL, strain TEXT NOT NULL,
    simulated INTEGER NOT NULL
);
CREATE INDEX proofs_by_sample ON proofs (sample);
CREATE INDEX proofs_by_model ON proofs (model, strain, simulated);
CREATE TABLE baseline (source TEXT NOT NULL, um_per_px REAL NOT NULL, light REAL NOT NULL);

CREATE TABLE outbox (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, culture TEXT NOT NULL,
    revision INTEGER NOT NULL REFERENCES revisions, parked TEXT
);
CREATE INDEX parked_rows ON outbox (culture, seq) WHERE parked IS NOT NULL;
"""

_TRIGGERS = "".join(
    f"CREATE TRIGGER no_{verb}_{table} BEFORE {verb} ON {table} "
    f"BEGIN SELECT RAISE(ABORT, '{table} are never overwritten'); END;\n"
    for table in _APPEND_ONLY
    for verb in ("update", "delete")
)

MIGRATIONS: tuple[str, ...] = (_TABLES + _TRIGGERS,)
