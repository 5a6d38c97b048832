"""The largest input that polyfit takes. The reference manual is generated from this list."""

ORDER = 200
POINTS = 100_000_000
FITS = 50_000_000
AXIS_VALUES = 100_000
SOLVERS = 1_000
ITERATIONS = 1_000_000_000
FOLDS = 1_000
GROUPS = 100_000
JOBS = 256
MAGNITUDE = 1e100  # squares of such numbers, summed over all points, still fit in a float
SPEC_BYTES = 1_000_000
SPEC_NESTING = 8
SPEC_VALUES = 120_000
SPEC_ALIASES = 50
EXPRESSION_LENGTH = 500
LINE_LENGTH = 1_000_000
MODEL_BYTES = 700_000_000  # the most groups, at the highest order that is chosen unasked
EXPLORE_NUMBERS = 450_000  # with plotly.js, they make a page of just under 10 MB
EXPLORE_FITS = 1_000_000

DESCRIPTIONS = {
    "Order": ORDER,
    "Points in a sample, or rows in a file": POINTS,
    "Fits in a run (cells times repeats)": FITS,
    "Groups": GROUPS,
    "Values on one axis": AXIS_VALUES,
    "Solvers in a run, after lists expand": SOLVERS,
    "`max_iter`": ITERATIONS,
    "`folds`": FOLDS,
    "`--jobs`": JOBS,
    "Size of a data value (and 1 / the smallest `y_err`)": MAGNITUDE,
    "Bytes in a spec": SPEC_BYTES,
    "Levels of nesting in a spec": SPEC_NESTING,
    "Values in a spec, counting what aliases repeat": SPEC_VALUES,
    "Aliases in a spec": SPEC_ALIASES,
    "Characters in an expression": EXPRESSION_LENGTH,
    "Characters in one line of a data file": LINE_LENGTH,
    "Bytes in a `model.json`": MODEL_BYTES,
    "Numbers in a page of `explore` (about two for each weight)": EXPLORE_NUMBERS,
    "Fits behind a page of `explore` (cells times repeats)": EXPLORE_FITS,
}
