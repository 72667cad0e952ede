"""Sum, max, min and mean along an axis."""

ROWS = 2048
COLUMNS = 2048

# Along axis 1 the terms of one result are
# neighbours in memory. With `--set AXIS=0`
# the results are, and the schedule changes.
AXIS = 1


def max_along(x: f32[ROWS, COLUMNS]):
    return x.max(axis=AXIS)


def min_along(x: f32[ROWS, COLUMNS]):
    return x.min(axis=AXIS)


def mean_along(x: f32[ROWS, COLUMNS]):
    return x.mean(axis=AXIS)


def sum_along(x: f32[ROWS, COLUMNS]):
    return x.sum(axis=AXIS)
