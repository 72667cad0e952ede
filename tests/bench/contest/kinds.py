"""A kernel's name starts with its kind, which picks the peers' idioms and the target."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Group:
    title: str
    kinds: str
    ratio: float  # of the fastest peer's time to ours, at least
    tuned_ratio: float
    roofline_share: float | None = None


GROUPS = [
    Group("matmul", "matmul matmul_nt matmul_tn", 0.95, 1.0),
    Group("convolution, linear_gelu, prefix_sum", "conv3x3 linear_gelu prefix_sum", 1.0, 1.0),
    Group("attention", "attention", 1.3, 1.3),
    Group(
        "softmax, layernorm, sums, matvec, fused_gelu, blur, transpose",
        "softmax layernorm total row_sums column_sums matvec vecmat fused_gelu blur transpose",
        1.0,
        1.0,
        roofline_share=0.8,
    ),
]
GROUP_OF = {kind: group for group in GROUPS for kind in group.kinds.split()}


def kind_of(name: str) -> str | None:
    """`matmul_tn_odd` is a `matmul_tn`, and `long_attention` an `attention`."""
    words = name.removeprefix("long_") + "_"
    return max((kind for kind in GROUP_OF if words.startswith(kind + "_")), key=len, default=None)
