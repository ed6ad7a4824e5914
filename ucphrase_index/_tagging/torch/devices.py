"""Finds a PyTorch device that works, and copies to it."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from ucphrase_index._base.errors import ModelError, UsageError, reason

T = TypeVar("T")


def find_device(name: str, note: Callable[[str], None] = lambda _: None) -> torch.device:
    """`auto` is the first GPU if that can run a kernel, and otherwise the CPU."""
    if name == "auto":
        if not torch.cuda.is_available():
            return torch.device("cpu")
        if problem := _kernel_problem(gpu := torch.device("cuda:0")):
            note(f"Using the CPU, because PyTorch cannot run on the GPU: {problem}.")
        return torch.device("cpu") if problem else gpu
    if (device := torch.device(name)).type != "cuda":
        return device
    if (device.index or 0) >= torch.cuda.device_count():
        raise UsageError(
            f"There is no device {name}: PyTorch sees {torch.cuda.device_count()} GPUs. "
            'Use `device="cpu"`, or install a CUDA build of PyTorch on a machine with a GPU.'
        )
    if problem := _kernel_problem(device):
        raise UsageError(
            f'PyTorch cannot run on {name}: {problem}. Use `device="cpu"`, or install a build of '
            "PyTorch that supports this GPU."
        )
    return device


def first_gpu(note: Callable[[str], None]) -> str | None:
    return torch.cuda.get_device_name(0) if find_device("auto", note).type == "cuda" else None


def _kernel_problem(device: torch.device) -> str | None:
    """PyTorch reports a GPU as available even if it was not built for that card."""
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(8, device=device).sum().item()
    except (RuntimeError, AssertionError) as error:
        return reason(error).partition("\n")[0].rstrip(".")
    return None


def no_memory_left(device: torch.device) -> ModelError:
    return ModelError(
        f'{device} has no memory left for even one sentence. Free some, or use `device="cpu"`.'
    )


def with_cpu_fallback(work: Callable[[str], T], device: str, note: Callable[[str], None]) -> T:
    """Runs `work` on `device`, and again on the CPU if the GPU runs out of memory."""
    try:
        return work(device)
    except torch.OutOfMemoryError:
        if device == "cpu":
            raise ModelError("There is not enough memory. Free some, and run again.") from None
    torch.cuda.empty_cache()
    note(f"{device} ran out of memory, so the CPU takes over. That is slower.")
    return with_cpu_fallback(work, "cpu", note)


@contextmanager
def deterministic(device: str) -> Iterator[None]:
    """On CUDA, use kernels that add in a fixed order. PyTorch warns of any that it lacks."""
    if device == "cpu" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        with sdpa_kernel(SDPBackend.MATH):
            yield
    finally:
        torch.use_deterministic_algorithms(False)


def lanes(name: str) -> list[AbstractContextManager[object]]:
    """Returns a context for each thread that runs networks: on CUDA, two streams.

    Call this function after the networks are loaded.
    """
    if (device := find_device(name)).type != "cuda":
        return [nullcontext()]
    torch.cuda.synchronize(device)  # The weights were copied on another stream.
    return [torch.cuda.stream(torch.cuda.Stream(device)) for _ in range(2)]


def upload(array: NDArray[Any], device: torch.device) -> Tensor:
    """Copy to `device`; on CUDA through pinned memory, so that the host runs ahead."""
    tensor = torch.from_numpy(array)
    if device.type == "cuda":
        tensor = tensor.pin_memory()
    return tensor.to(device, non_blocking=True)
