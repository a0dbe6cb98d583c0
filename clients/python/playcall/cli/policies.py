"""`playcall list` and `playcall describe`."""

import json
from typing import Any

import playcall
from playcall.cli.options import AsJson, PolicyName
from playcall.formats.spec import Space, without_counts
from playcall.formats.text import columns

_MOST_BOUNDS_SHOWN = 8


def list_policies(client: playcall.Client, as_json: AsJson = False) -> None:
    """List the policies that a server runs."""
    policies = client.policies()
    if as_json:
        print(json.dumps({"policies": [_as_json(policy) for policy in policies]}))
    else:
        print(columns([("POLICY", "VERSION", "GAME", "OBSERVATIONS", "ACTIONS"), *map(_summary, policies)]))


def describe(client: playcall.Client, policy: PolicyName, as_json: AsJson = False) -> None:
    """Show a policy's observations, actions, state and training details."""
    found = client.describe(policy)
    if as_json:
        print(json.dumps(_as_json(found)))
        return
    spec = found.spec
    rows = [("policy", f"{found.name}@{found.version}")]
    if spec.game:
        rows.append(("game", f"{spec.game.id} {json.dumps(spec.game.options) if spec.game.options else ''}"))
    kinds = {
        "observation": without_counts(spec.observations),
        "ignored": without_counts(spec.critic_only),
        "action": spec.actions,
        "state": spec.state,
        "output": spec.outputs,
    }
    rows += [(kind, f"{_outline(space)} {_range(space)}") for kind, spaces in kinds.items() for space in spaces]
    rows += [("can sample", "yes" if spec.noise_size else "no"), ("uses reward", "yes" if spec.uses_reward else "no")]
    print(columns(rows + sorted(spec.about.items())))


def _as_json(policy: playcall.Policy) -> dict[str, Any]:
    return {"name": policy.name, "version": policy.version, "spec": json.loads(policy.spec.to_json())}


def _summary(policy: playcall.Policy) -> tuple[str, ...]:
    spec = policy.spec
    observations, actions = (
        ", ".join(map(_outline, each)) for each in (without_counts(spec.observations), spec.actions)
    )
    return policy.name, str(policy.version), spec.game.id if spec.game else "-", observations, actions


def _outline(space: Space) -> str:
    kind = f"one of {space.choices[0]}" if space.discrete and not space.shape else f"{space.dtype}{list(space.shape)}"
    if space.count:
        kind = f"up to {space.shape[0]} of {space.dtype}{list(space.shape[1:])}"
    if space.critic_only:
        kind += " (critic only)"
    return f"{space.name}: {kind}" if space.name else kind


def _range(space: Space) -> str:
    def bound(values: tuple[float, ...]) -> str:
        return f"{values[0]:g}" if len(values) == 1 else f"[{', '.join(f'{value:g}' for value in values)}]"

    if max(len(space.low), len(space.high)) > _MOST_BOUNDS_SHOWN:
        return "with bounds per element"
    return " ".join(f"{word} {bound(values)}" for word, values in (("from", space.low), ("to", space.high)) if values)
