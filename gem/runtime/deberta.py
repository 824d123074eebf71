"""A shortcut for DeBERTa, the family of most NLI models, that changes none of its results.

Every layer scores each token against 512 relative distances, though a pair of sentences spans a tenth of them.
"""

from typing import Any

from torch import nn


def _trim(attention: Any, given: tuple[Any, ...], named: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
    table, distances = named.get("rel_embeddings"), named.get("relative_pos")
    if table is None or distances is None:
        return given, named
    middle = len(table) // 2
    attention.pos_ebd_size = reach = min(middle, distances.size(-1))
    return given, named | {"rel_embeddings": table[middle - reach : middle + reach]}


def skip_unused_distances(model: nn.Module) -> None:
    for module in model.modules():
        if type(module).__name__ == "DisentangledSelfAttention" and hasattr(module, "pos_ebd_size"):
            module.register_forward_pre_hook(_trim, with_kwargs=True)
