"""Generate and compile CUDA code with no GPU.

Inductor and Triton are real. Only their questions about the device get prepared answers, the
tensors are fake, and nothing is measured or launched.
"""

import functools
import json
import os
from types import SimpleNamespace
from typing import Any

import torch
from torch._dynamo import symbolic_convert
from torch._dynamo.device_interface import CudaInterface
from torch._inductor import config, cpu_vec_isa
from torch._inductor.runtime import triton_helpers
from torch._inductor.select_algorithm import AlgorithmSelectorCache
from torch._subclasses import fake_tensor
from triton.backends.compiler import GPUTarget
from triton.runtime import driver

from runtime_check.process import DEVICE_VARIABLE
from runtime_check.worker.gradients import run_backward

_H100 = SimpleNamespace(
    name="NVIDIA H100 80GB HBM3",
    gcnArchName="NVIDIA H100 80GB HBM3",
    major=9,
    minor=0,
    multi_processor_count=132,
    regs_per_multiprocessor=65536,
    max_threads_per_multi_processor=2048,
    max_threads_per_block=1024,
    warp_size=32,
    total_memory=80 * 2**30,
    L2_cache_size=50 * 2**20,
    shared_memory_per_block=48 * 2**10,
    shared_memory_per_block_optin=227 * 2**10,
    shared_memory_per_multiprocessor=228 * 2**10,
)
# On a machine with a GPU, that is the one to imitate.
_DEVICE = SimpleNamespace(**vars(_H100) | json.loads(os.environ.get(DEVICE_VARIABLE, "{}")))
_CUDA_ANSWERS = {
    "is_available": True,
    "is_bf16_supported": True,
    "device_count": 1,
    "current_device": 0,
    "get_device_properties": _DEVICE,
    "get_device_capability": (_DEVICE.major, _DEVICE.minor),
    "get_device_name": _DEVICE.name,
    "_lazy_init": None,
    "synchronize": None,
    "set_device": None,
    "_exchange_device": 0,
    "_maybe_exchange_device": 0,
    "get_rng_state": torch.zeros(16, dtype=torch.uint8),
    "set_rng_state": None,
}


@functools.cache
def simulate_device() -> None:
    for name, value in _CUDA_ANSWERS.items():
        setattr(torch.cuda, name, _answer(value))
        if name in vars(CudaInterface):
            setattr(CudaInterface, name, staticmethod(_answer(value)))
    torch.accelerator.is_available = _answer(False)  # Or Dynamo asks for the current stream.
    driver.set_active(
        SimpleNamespace(
            get_current_target=_answer(
                GPUTarget("cuda", 10 * _DEVICE.major + _DEVICE.minor, _DEVICE.warp_size)
            ),
            get_current_device=_answer(0),
        )
    )
    triton_helpers.set_driver_to_gpu = _answer(None)
    fake_tensor.init_gpu_context = _answer(None)
    fake_tensor.FakeTensorMode.avoid_device_init = True
    # Both would make real tensors on the device.
    config.joint_graph_constant_folding = False
    config.shape_padding = False
    AlgorithmSelectorCache.do_autotuning = _answer({})  # With no timings Inductor takes a default.
    cpu_vec_isa.VecISA.check_build = _answer(True)  # It takes seconds, and no C++ is compiled here.
    symbolic_convert.get_funcname = _answer(None)  # It reads whole files, to word a log line.
    torch.autograd._engine_run_backward = run_backward


def _answer(value: Any) -> Any:
    return lambda *_, **__: value
