"""The option names of the search grid's axes. This imports nothing, so messages can use it without SciPy."""

# For an axis of the grid, the option's name is singular and the field holds all of its values.
AXIS_FIELD_BY_OPTION = {
    "dropout": "dropouts",
    "l2": "l2s",
    "hidden": "hidden",
    "branch": "branches",
    "noise": "noises",
    "smoothing": "smoothings",
    "optimiser": "optimisers",
    "rate": "rates",
    "schedule": "schedules",
    "ridge-l2": "ridge_l2s",
}
