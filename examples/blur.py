"""Blur an image with a 3 by 3 box."""

SIZE = 2048


def blur(x: f32[SIZE, SIZE]):
    # Each value of `across` is read three
    # times. The schedule chooses between
    # computing it again and keeping it.
    across = (x[:, :-2] + x[:, 1:-1] + x[:, 2:]) / 3
    return (across[:-2] + across[1:-1] + across[2:]) / 3
