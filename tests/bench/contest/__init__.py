"""The parts of `./dev bench`: who is timed, how they take turns, and what is reported."""
