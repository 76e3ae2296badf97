from runtime_check import Kernel
from runtime_check.kernels import evidence, without_locations

TTIR = """\
#loc = loc("/cache/k.py":3:0)
module {
  tt.func public @copy(%from: !tt.ptr<f16> {tt.divisibility = 16 : i32} loc("from"(#loc)), \
%rows: i32 {tt.divisibility = 16 : i32} loc("rows"(#loc)), %stride: i64 loc("stride"(#loc)), \
%count: i32 loc("count"(#loc))) attributes {noinline = false} {
    %a = tt.load %p : tensor<8x!tt.ptr<f16>> loc(#loc1)
    %b = tt.load %p_1, %inside evictionPolicy = evict_last : tensor<8x!tt.ptr<f16>> loc(#loc2)
    %c = tt.load %loop#1, %inside, %zero : tensor<8x!tt.ptr<f16>> loc(#loc3)
    tt.store %q, %a : tensor<8x!tt.ptr<f16>> loc(#loc4)
    tt.store %q, %b, %inside : tensor<8x!tt.ptr<f16>> loc(#loc5)
  }
}
"""
PTX = """\
ld.param.b64 %rd1, [copy_param_0];
@%p1 ld.global.b16 { %rs1 }, [ %rd1 + 0 ];
@%p2 ld.global.L1::evict_last.L2::cache_hint.v2.b32 { %r1, %r2 }, [ %rd2 + 0 ], %rd9;
ld.global.nc.v4.b32 { %r1, %r2, %r3, %r4 }, [ %rd3 + 0 ];
cp.async.cg.shared.global [ %r5 + 0 ], [ %rd4 + 0 ], 0x10, %r6;
cp.async.commit_group;
ld.shared.v4.b32 { %r1, %r2, %r3, %r4 }, [ %r7 ];
"""


def flagged(value):
    return Kernel("k", f"    IS_DIVISIBLE : tl.constexpr = {value}\n", "", "")


def test_evidence_is_read_from_ttir_and_ptx():
    kernel = Kernel("copy", "", without_locations(TTIR), PTX)
    assert kernel.unhinted_integers == ["stride", "count"]
    assert evidence([kernel]) == {
        "is_divisible": None,
        "divisibility_hints": 2,
        "masked_loads": 2,
        "unmasked_loads": 1,
        "masked_stores": 1,
        "unmasked_stores": 1,
        "load_widths": {"16": 1, "64": 1, "128": 2},
    }


def test_one_masked_kernel_makes_the_whole_masked():
    assert evidence([flagged(True), Kernel("other", "", "", "")])["is_divisible"] is True
    assert evidence([flagged(True), flagged(False)])["is_divisible"] is False


def test_locations_are_dropped():
    assert "loc" not in without_locations(TTIR)
