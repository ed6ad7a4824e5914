"""Decides which networks run in PyTorch, on which devices, and fed by how many workers."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from ucphrase_index._base.extras import require
from ucphrase_index._base.options.enriching import DeviceOptions, Hardware
from ucphrase_index._base.parallel import usable_cores
from ucphrase_index._models.phrase_model import Model
from ucphrase_index._models.type_model import STUDENT
from ucphrase_index._pipeline.recipe import Recipe
from ucphrase_index._tagging.registry import TAGGERS, TYPES

D = TypeVar("D", bound=DeviceOptions)


class Placement(NamedTuple):
    devices: list[str]  # Each worker's device. A lone worker is this process.
    networks: tuple[str, ...] = ()  # The networks that a device server runs for the workers.


def runs_full_types(model: Model, recipe: Recipe) -> bool:
    """Whether a type model's full network runs, and not its student."""
    return bool(model.types and (recipe.type_tagger == "full" or STUDENT not in model.types.files))


def needs_torch(model: Model, recipe: Recipe) -> bool:
    return TAGGERS[recipe.tagger].needs_torch or runs_full_types(model, recipe)


def check_installed(model: Model, recipe: Recipe, device: DeviceOptions) -> None:
    """Raise, without importing anything heavy, if running these would need a missing PyTorch."""
    if TAGGERS[recipe.tagger].needs_torch:
        require("torch", f"The {recipe.tagger} tagger")
    if runs_full_types(model, recipe):
        is_asked = recipe.type_tagger == "full"
        require("torch", "The full type tagger" if is_asked else "A type model with no student")
    if device.on_gpu:
        require("torch", "A GPU")


def with_device(model: Model, recipe: Recipe, options: D, note: Callable[[str], None]) -> D:
    """Returns `options` with a device in place of `auto`.

    A transformer gets a GPU, because the network is nearly all of the work. The fast tagger does
    not, because its network is too small to repay the GPU's start-up time.
    """
    check_installed(model, recipe, options)
    if options.device != "auto":
        return options
    if needs_torch(model, recipe) and options.precision != "int8" and (name := _first_gpu(note)):
        note(f'Using the GPU cuda:0 ({name}). `device="cpu"` leaves it alone.')
        return replace(options, device="cuda:0")
    return replace(options, device="cpu")


def torch_networks(model: Model, recipe: Recipe, on_gpu: bool) -> tuple[str, ...]:
    """The names of the networks to run in PyTorch."""
    is_wanted = on_gpu or TAGGERS[recipe.tagger].needs_torch
    names = (recipe.tagger,) if is_wanted and not _reads_sentences(model, recipe) else ()
    return (*names, TYPES) if runs_full_types(model, recipe) else names


def place_workers(model: Model, recipe: Recipe, hardware: Hardware) -> Placement:
    """Chooses the number of workers and their devices. Call `with_device` first."""
    devices, can_use_server = hardware.devices, not _reads_sentences(model, recipe)
    if hardware.on_gpu:
        count = max(len(devices), hardware.workers or (usable_cores() if can_use_server else 1))
    else:  # PyTorch uses every core itself.
        count = hardware.workers or (1 if needs_torch(model, recipe) else usable_cores())
    networks = (
        torch_networks(model, recipe, hardware.on_gpu) if count > 1 and can_use_server else ()
    )
    return Placement([devices[number % len(devices)] for number in range(count)], networks)


def _reads_sentences(model: Model, recipe: Recipe) -> bool:
    """Whether the tagger is one of the paper's baselines, which no device server can run."""
    return recipe.tagger == "attention" and "classifier" in model.manifest["attention"]


def _first_gpu(note: Callable[[str], None]) -> str | None:
    """Returns the first GPU's name, if PyTorch can run on that GPU."""
    if not (shutil.which("nvidia-smi") or shutil.which("rocm-smi")):
        return None  # PyTorch takes seconds to import.
    from ucphrase_index._tagging.torch.devices import first_gpu

    return first_gpu(note)
