import pytest

from runtime_check.programs.signs import NO_EVIDENCE, Traits, gains, losses

LAUNCH = "        triton_poi_0.run(x)\n"
TILED = "size_hints={'y': 64, 'x': 8}, inductor_meta={'tiling_scores': {}}\n"
FLAT = "size_hints={'x': 512}\n"


def traits(text=LAUNCH, **evidence):
    return Traits(text, NO_EVIDENCE | evidence)


@pytest.mark.parametrize(
    ("good", "bad", "loss"),
    [
        (traits(), traits(LAUNCH + "        extern_kernels.mm(a, b)\n"), "more kernels: 1 → 2"),
        (traits(""), traits("        buf = torch.ops.aten.sort.default(a)\n"), "more kernels"),
        (traits(""), traits("        cpp_fused_add_0(a)\n"), "more kernels"),
        (traits(TILED), traits(FLAT), "lost tiling: 1 → 0 extra"),
        (traits(TILED), traits(TILED.replace("tiling_", "")), "lost tiling: 1 → 0 kernels"),
        (
            traits(divisibility_hints=4),
            traits(divisibility_hints=3, unhinted_arguments=1),
            "lost hints: 4 → 3",
        ),
        (traits(unmasked_loads=2), traits(unmasked_loads=1, masked_loads=1), "more masks: 0 → 1"),
        (traits(load_widths={"128": 1}), traits(load_widths={"16": 8}), "narrower loads: 128 → 16"),
        (traits("V::loadu(p)"), traits("p[i]"), "narrower loads: 1 → 0 vector"),
    ],
)
def test_a_loss_one_way_is_a_gain_the_other(good, bad, loss):
    (found,) = losses(good, bad)
    assert found.startswith(loss)
    assert (gains(good, bad), losses(bad, good), len(gains(bad, good))) == ([], [], 1)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (traits(divisibility_hints=4), traits(divisibility_hints=3)),
        (traits(masked_loads=1), traits(masked_loads=2)),
        (traits(load_widths={"128": 8}), traits(load_widths={"128": 8, "32": 1})),
        (traits(TILED + LAUNCH * 2), traits(FLAT + LAUNCH)),
    ],
    ids=["an argument is gone", "a load is new", "one scalar load", "fewer kernels"],
)
def test_what_is_no_loss(before, after):
    assert losses(before, after) == []
