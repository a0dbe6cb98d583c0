// One agent's arrays in the policy's own types, and the checks that a server makes on their values.
// A check throws BAD_INPUT. `role`, such as "observation", is for its message.

#pragma once

#include "playcall/local/spec.h"

namespace playcall::detail {

// Writes numbers of the tensor's size. They must be finite, fit its type, and be among its choices if it is discrete.
void encode(const Numbers& numbers, const GraphTensor& tensor, const char* role, char* bytes);
void encode(const std::vector<double>& numbers, const GraphTensor& tensor, const char* role, char* bytes);

std::vector<double> decode(const GraphTensor& tensor, const char* bytes);

// Whether the tensor has no NaN, and no infinity unless that is allowed.
bool is_sound(const GraphTensor& tensor, const char* bytes, bool allow_infinity = false);

// Checks that the mask, if the policy has one, leaves each action a choice, and allows the `shown` one if there is one.
void check_mask(const Spec& spec, const Observation& observation, const Members& shown);

// A demonstration as the policy would have given it. It must be within its spaces' bounds.
Members checked_action(const Spec& spec, const Members& shown);

// The state "last_action" after this action: a one-hot table of the choices, and then the amounts scaled to [-1, 1].
std::vector<float> action_features(const Spec& spec, const Members& action);

}  // namespace playcall::detail
