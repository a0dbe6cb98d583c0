"""Asking any replica about its policies."""

from typing import Any, NamedTuple

from playcall.core.fleet import Fleet
from playcall.core.inputs import policy_name
from playcall.core.jobs import Job, Operation
from playcall.core.session import Session
from playcall.results import Policy
from playcall.v1 import policy_service_pb2 as wire


class Description(NamedTuple):
    policy: Policy
    max_message_bytes: int


def policies(fleet: Fleet) -> Job[list[Policy]]:
    def ask(session: Session) -> Operation[list[Policy]]:
        reply: wire.ListPoliciesResponse = yield from session.call(wire.ListPoliciesRequest())
        return [Policy.from_proto(policy) for policy in reply.policies]

    return Job(fleet.anywhere(ask))


def describe(fleet: Fleet, policy: Any) -> Job[Description]:
    request = wire.GetPolicyRequest(policy=policy_name(policy))

    def ask(session: Session) -> Operation[Description]:
        reply: wire.GetPolicyResponse = yield from session.call(request)
        return Description(Policy.from_proto(reply.policy), reply.max_message_bytes)

    return Job(fleet.anywhere(ask))
