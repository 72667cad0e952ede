"""A size and a scalar that arrive at run time."""


# A quoted size is a variable, so one compiled
# kernel serves every n. It comes from an
# input's file (--in x=x.npy) or from
# --set n=1000, which is `:set n=1000` in the
# REPL. A bare dtype is a scalar.
def saxpy(x: f32["n"], y: f32["n"], a: f32 = 2.0):
    return a * x + y
